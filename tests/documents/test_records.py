import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from qgcore.documents.records import Record, read_records
from qgcore.errors import QgError

COLUMNS = {"passage": ("text", "body"), "section": ("title",), "answer_start": ()}
TEXT = "The café sells “buns”, tea; and jam."
PLAIN = f'title,text\nShop,"{TEXT}"\n'


def read(content, name="a.csv"):
    data = content.encode() if isinstance(content, str) else content
    return read_records(data, name, COLUMNS, ["passage"])


@pytest.mark.parametrize(
    "content",
    [
        *(PLAIN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        f'title;text\nShop;"{TEXT}"\n',
        f"title\ttext\nShop\t{TEXT}\n",
        f"sep=:\r\ntitle:text\r\nShop:{TEXT}",
        f'Title, TEXT \nShop, "{TEXT}"\n',
        f"Our shops, by name\n\n{PLAIN}",
        f"Text\n{PLAIN}",
        f'title,text,,\nShop,"{TEXT}",,\n',
        f"{PLAIN}title,text\n",
    ],
)
def test_tables_as_people_save_them(content):
    assert [row.values for row in read(content).rows] == [{"section": "Shop", "passage": TEXT}]


def test_cells_stay_whole_and_rows_know_their_line():
    huge = "word " * 100_000
    records = read(f'text,Answer Start\n" a\nb ",007\n\n,\n{huge},1\n')
    assert records.rows == [
        Record("line 2", {"passage": " a\nb ", "answer_start": "007"}),
        Record("line 6", {"passage": huge, "answer_start": "1"}),
    ]
    assert records.empty_rows == 2


def test_commas_in_a_single_column_are_text():
    assert read(f"text\n{TEXT}\n").rows[0].values == {"passage": TEXT}


def test_tsv_without_quoting_may_open_with_a_quote():
    (row,) = read('title\ttext\nShop\t"Buns," she said.\n', "a.tsv").rows
    assert row.values["passage"] == '"Buns," she said.'


def test_the_canonical_header_beats_an_alias():
    assert read("text,passage\na,b\n").rows[0].values == {"passage": "b"}


def test_jsonl_rows_may_differ_in_their_keys():
    records = read('{"Text": "a\u2028b", "title": null}\n\n{"title": "t"}\n', "a.JSONL")
    assert records.rows == [
        Record("line 1", {"passage": "a\u2028b"}),
        Record("line 3", {"passage": "", "section": "t"}),
    ]
    assert records.empty_rows == 1


def test_parquet_keeps_its_types():
    buffer = io.BytesIO()
    pq.write_table(pa.table({"Body": ["a", None], "answer_start": [3, None]}), buffer)
    records = read(buffer.getvalue(), "a.parquet")
    assert records.rows == [Record("row 1", {"passage": "a", "answer_start": 3})]
    assert records.empty_rows == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id;words\n1;a\n", "no passage column.*found 'id', 'words'"),
        ("a.csv", "text,body\na,b\n", "'text' and 'body' could each be"),
        ("a.csv", "title,text\nShop,tea, jam\n", "line 2: 3 cells under 2 headers"),
        ("a.csv", 'title,text\na,b\nShop,"tea\nc,d\n', "line 3: a quoted cell"),
        ("a.csv", PLAIN.encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        ("a.jsonl", '{"text": "a"}\n{"text": }\n', "line 2, column 10: malformed"),
        ("a.jsonl", "[1]\n", "line 1: expected a JSON object"),
        ("a.jsonl", '{"words": "a"}\n', "no passage column"),
        ("a.parquet", "text\na\n", "not a Parquet file"),
        ("a.xls", "text\na\n", "unknown table format"),
    ],
)
def test_errors_name_the_file_and_the_cause(name, content, message):
    with pytest.raises(QgError, match=f"{name}.*{message}"):
        read(content, name)
