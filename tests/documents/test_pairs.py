import csv
import io
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgcore.documents.pairs import (
    OUTPUT_SUFFIXES,
    Pair,
    check_output,
    encode_pairs,
    pairs_table,
    read_pairs,
    write_pairs,
)
from qgcore.errors import QgError

PASSAGE = "Zoë’s mill™ opened in 1821 and closed in 1904."
PAIR = Pair("a.md", "Mill", PASSAGE, "When did it open?", "1821", 22, ("mill", "open"), 0.75)

awkward = st.text(
    st.sampled_from("'\"=+-@,;[]\t\r\n a\u2028😀") | st.characters(codec="utf-8", min_codepoint=32),
    max_size=8,
)
filled = awkward.filter(str.strip)


@st.composite
def pairs(draw):
    before, answer = draw(awkward), draw(filled)
    return Pair(
        source=draw(st.sampled_from(["a.md", "b.md"]) | awkward),
        section=draw(awkward),
        passage=before + answer + draw(awkward),
        question=draw(filled),
        answer=answer,
        answer_start=len(before),
        aux=tuple(draw(st.lists(awkward, max_size=2))),
        score=draw(st.floats(-1, 1)),
    )


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(pairs(), max_size=3))
def test_every_format_reads_back_exactly(written):
    for suffix in OUTPUT_SUFFIXES:
        assert read_pairs(encode_pairs(written, suffix), f"out{suffix}").pairs == written


@pytest.mark.parametrize("text", ["=1+1", "+1", "-a", "@SUM(A1)", "\t=1", " =1", "'=1"])
def test_no_csv_cell_can_run_as_a_formula(text):
    pair = Pair(text, text, text, text, text, 0, (text.strip(),), 1.0)
    data = encode_pairs([pair], ".csv")
    (row,) = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert data.startswith(b"\xef\xbb\xbf")
    assert [key for key, cell in row.items() if cell[0] != "'"] == ["answer_start", "score"]
    assert read_pairs(data, "a.csv").pairs == [pair]


def test_squad_ids_are_unique_and_stable_and_order_survives_grouping():
    def ids(written):
        articles = json.loads(encode_pairs(written, ".json"))["data"]
        return [qa["id"] for a in articles for p in a["paragraphs"] for qa in p["qas"]]

    written = [PAIR, replace(PAIR, source="b.md"), PAIR]
    assert len(set(ids(written))) == 3
    assert ids(written[1:2])[0] in ids(written)
    assert read_pairs(encode_pairs(written, ".json"), "a.json").pairs == written


def test_an_empty_table_has_the_same_schema():
    assert pairs_table([]).schema.equals(pairs_table([PAIR]).schema, check_metadata=True)
    assert pairs_table([]).schema.metadata == {b"qgcore.format": b"1"}


def test_reads_a_sheet_that_a_person_corrected():
    sheet = (
        "Source;Section;Passage;Question;Answer;Answer start;Aux;Score\r\n"
        f'a.md;Mill;{PASSAGE};When did it open?;1821;22,00;"mill; open";0,75\r\n'
        ";;;;;;;\r\n"
        f"a.md;Mill;{PASSAGE};;1821;22;;\r\n"
        f"a.md;Mill;{PASSAGE};When did it close?;1904 ;;;\r\n"
    )
    found = read_pairs(sheet.encode("cp1252"), "a.csv")
    assert found.pairs == [
        PAIR,
        Pair("a.md", "Mill", PASSAGE, "When did it close?", "1904", 41, (), 0.0),
    ]
    assert found.dropped == {"empty row": 1, "empty question": 1}


def test_offsets_survive_an_editor_that_changes_line_ends():
    pair = replace(PAIR, passage=PASSAGE.replace(" ", "\n", 1))
    data = encode_pairs([pair], ".csv").replace(b"s\n", b"s\r\n")
    assert read_pairs(data, "a.csv").pairs == [pair]


def test_a_users_own_set_needs_three_columns():
    row = {"context": PASSAGE, "question": "When?", "answer": 1821}
    found = read_pairs(json.dumps(row).encode(), "own.jsonl")
    assert found.pairs == [Pair("own.jsonl", "", PASSAGE, "When?", "1821", 22, (), 0.0)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("1821,3,", "not at answer_start 3.*clear the cell"),
        (".,-1,", "not at answer_start -1"),
        ("1821,2.5,", "not a whole number"),
        ("1999,,", "not in the passage"),
        ("in,,", "several times"),
        ("1821,22,good", "not a number"),
    ],
)
def test_a_bad_row_is_named(cells, message):
    sheet = f"passage,question,answer,answer_start,score\n{PASSAGE},When?,{cells}\n"
    with pytest.raises(QgError, match=f"a.csv, line 2: .*{message}"):
        read_pairs(sheet.encode(), "a.csv")


def test_writes_one_whole_file(tmp_path):
    path = tmp_path / "new" / "out.CSV"
    check_output(path, [tmp_path / "missing.md"])
    write_pairs([PAIR], path)
    assert path.read_bytes() == encode_pairs([PAIR], ".csv")
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("out.xlsx", "unknown output format"),
        ("folder.csv", "is a folder"),
        ("in.csv/out.csv", "not a folder"),
        ("in.csv", "overwrite the input"),
        ("new/../in.csv", "overwrite the input"),
        ("soft.csv", "overwrite the input"),
        ("hard.csv", "overwrite the input"),
    ],
)
def test_bad_outputs_are_refused_up_front(tmp_path, name, message):
    source = tmp_path / "in.csv"
    source.write_text("text\n")
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    with pytest.raises(QgError, match=message):
        check_output(tmp_path / name, [source])
