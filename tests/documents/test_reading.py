import random
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgcore.documents.limits import MAX_FILE_BYTES
from qgcore.documents.passages import Passage
from qgcore.documents.reading import SUFFIXES, find_documents, read_document, read_file
from qgcore.documents.sentences import MAX_PASSAGE_CHARACTERS, split_long
from qgcore.errors import QgError

CAFE = "Zoë’s Café™ opened in 1998 and sells “well-made” buns to the people who walk the pier."
MILL = "The mill grinds flour for the whole valley. It was rebuilt by the council after a fire."
GERMAN = "Die Mühle mahlt seit vielen Jahren Mehl für das ganze Tal."


def read(text, name):
    return [(p.section, p.text) for p in read_document(text.encode(), name).passages]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["a.txt", "A.MD", "-"])
def test_text_as_people_save_it(encoding, newline, name):
    text = f"Shops\n=====\n\n{textwrap.fill(CAFE, 53)}\n\n{textwrap.fill(MILL, 53)}\n"
    document = read_document(text.replace("\n", newline).encode(encoding), name)
    assert document.passages == [Passage(name, "Shops", CAFE), Passage(name, "Shops", MILL)]


def test_plain_text_without_blank_lines():
    wrapped = (textwrap.fill(text, 60, initial_indent="     ") for text in (CAFE, MILL))
    assert read("Shops\n" + "\n".join(wrapped), "a.txt") == [("Shops", CAFE), ("Shops", MILL)]


def test_plain_text_with_numbered_headings_a_list_and_contents():
    text = f"1. Mill ........ 2\n\n1. Mill\n\n{MILL}\n\nIt sells:\n- rye\n- oats\n"
    assert read(text, "a.txt") == [("Mill", MILL), ("Mill", "It sells: rye, oats.")]


@pytest.mark.parametrize("name", ["a.md", "-"])
def test_markdown_loses_its_markup(name):
    text = """---
title: This is the front matter of the page.
---
<!-- This is a comment for the editors. -->
* [Where the mill is and what it grinds](#mill)

## The *mill* {#mill}

The **mill** grinds [flour](flour.md) for `42` farms 😀.[^1] ![A view of it.](mill.png)

```
This line is code, and it is not prose.
```

A <script> tag in the text is a word of it.

The mill sells:

- rye flour
- oats

Its rules are these:

1. Visitors must sign the book at the gate.
2. Children are not allowed near the wheel.

| Part | Use |
|---|---|
| Wheel | It turns the stones. |
| Age | 120 |
"""
    assert read(text, name) == [
        ("The mill", "The mill grinds flour for 42 farms 😀."),
        ("The mill", "A <script> tag in the text is a word of it."),
        ("The mill", "The mill sells: rye flour, oats."),
        ("The mill", "Visitors must sign the book at the gate."),
        ("The mill", "Children are not allowed near the wheel."),
        ("The mill", "Wheel: It turns the stones."),
    ]


def test_a_leading_rule_is_not_front_matter():
    assert read(f"---\n\n{MILL}\n\n---\n\n{CAFE}", "a.md") == [("", MILL), ("", CAFE)]


def test_html_loses_its_furniture():
    junk = "This is a sentence that nobody should be asked about."
    page = f"""<title>{junk}</title><header><h1>Valley</h1><p>{junk}</header><nav>{junk}</nav>
    <div class="cookie-banner">{junk}</div><script>{junk}</script>
    <div class="sidebar">{junk}</div>
    <form><div class="with-sidebar"><p>{MILL}<sup><a href="#n">1</a></sup>
    <section id="menu"><p><b>Shops</b><div>{CAFE}<br><br>The hall covers 90 m<sup>2</sup>
    &amp; is <em>warm</em>.</div></section></div></form>
    <p hidden>{junk}<pre>{junk}</pre><p><a href="/">{junk}</a><footer>{junk}</footer>
    <p>© 2020 Valley Mills Ltd. All rights reserved."""
    assert read(page, "a.html") == [
        ("Valley", MILL),
        ("Shops", CAFE),
        ("Shops", "The hall covers 90 m² & is warm."),
    ]


def test_a_wrapper_around_most_of_the_page_is_content_whatever_its_name():
    assert read(f'<div class="menu"><p>{MILL}</div><p>Home', "a.html") == [("", MILL)]


def test_html_keeps_to_its_main_element_however_deep():
    assert read(f"<p>{CAFE}<main>{'<div>' * 2000}{MILL}", "a.htm") == [("", MILL)]


def test_rows_are_passages_and_dropped_rows_are_counted():
    rows = f"Title,Body\nMill,{MILL}\n,\nNone,\nAgain,{MILL}\nN,42\nDe,{GERMAN}\nC,<p>{CAFE}</p>\n"
    document = read_document(rows.encode(), "a.csv")
    assert document.passages == [Passage("a.csv", "Mill", MILL), Passage("a.csv", "C", CAFE)]
    assert document.notes == [
        "2 empty rows dropped",
        "1 repeated row dropped",
        "1 non-prose row dropped",
        "1 non-English passage dropped",
    ]


def test_a_long_paragraph_is_split_at_sentence_ends_and_nothing_is_lost():
    text = " ".join(f"Dr. Lee met J. Park in room {n} of the U.S. Mint." for n in range(2000))
    pieces = [piece for _, piece in read(text, "a.txt")]
    assert " ".join(pieces) == text
    assert all(piece.endswith("Mint.") and 900 < len(piece) <= 2000 for piece in pieces)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(st.sampled_from(["Mill", "a.", "end.", "so,", "x" * 700, "é" * 2100]), min_size=1))
def test_splitting_keeps_every_word(words):
    pieces = list(split_long(" ".join(words)))
    assert " ".join(pieces) == " ".join(words)
    assert all(len(piece) <= MAX_PASSAGE_CHARACTERS or " " not in piece for piece in pieces)


@pytest.mark.parametrize(
    "text",
    [
        "Paris is in France",
        "Nginx proxies gRPC via HTTP/2.",
        "Escherichia coli ferments lactose.",
        "Gabriel García Márquez wrote Cien años de soledad.",
    ],
)
def test_short_and_technical_english_is_kept(text):
    assert read(text, "-") == [("", text)]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", GERMAN.encode(), "not English"),
        ("a.txt", "Los datos se eliminan después de treinta días.".encode(), "not English"),
        ("a.md", "这座磨坊多年来一直为整个山谷磨面粉。".encode(), "not English"),
        ("a.txt", random.Random(0).randbytes(500), "binary data"),
        ("a.md", b"# Title\n\n    code()\n", "no prose"),
        ("a.txt", b"for (i = 0; i < n; i++) { total += i; }\n", "no prose"),
        ("a.txt", b"", "empty"),
        ("a.odt", b"text", "unsupported format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_named_with_the_cause(name, data, message):
    with pytest.raises(QgError, match=f"{name}: .*{message}"):
        read_document(data, name)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_junk_is_refused_in_every_format(suffix):
    with pytest.raises(QgError, match=f"junk{suffix}"):
        read_document(random.Random(1).randbytes(2000), f"junk{suffix}")


def test_a_file_past_the_limit_is_not_read(tmp_path, monkeypatch):
    path = tmp_path / "big.pdf"
    with path.open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    monkeypatch.setattr(Path, "read_bytes", None)
    with pytest.raises(QgError, match="past the limit of 200 MB"):
        read_file(path)


def test_finds_each_visible_file_once_in_order(tmp_path):
    for name in ["b.md", "a/z.TXT", "a/c.png", ".git/x.md", "~$b.docx", ".hidden.md"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/up").symlink_to(tmp_path)
    (tmp_path / "link.md").symlink_to(tmp_path / "b.md")
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    found = find_documents([tmp_path, tmp_path / "b.md", tmp_path / "missing"])
    assert found.files == [tmp_path / "a/z.TXT", tmp_path / "b.md", tmp_path / "missing"]
    assert found.unsupported == [tmp_path / "a/c.png", tmp_path / "loop"]
    with pytest.raises(QgError, match="missing: No such file"):
        read_file(found.files[-1])


def test_an_unreadable_folder_does_not_look_empty(tmp_path, monkeypatch):
    def refuse(_folder):
        raise PermissionError(13, "Permission denied")

    # File modes would not stop a test that runs as root.
    monkeypatch.setattr(Path, "iterdir", refuse)
    with pytest.raises(QgError, match="Permission denied"):
        find_documents([tmp_path])


def test_importing_loads_no_format_library():
    heavy = {"bs4", "docx", "markdown_it", "numpy", "pyarrow", "pypdfium2", "selectolax"}
    code = "import sys, qgcore.documents.reading, qgcore.documents.pairs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not heavy.intersection(loaded)
