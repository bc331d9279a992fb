import pytest

from qgcore.errors import QgError
from qgcore.scoring.lines import read_aligned


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (b"a\nb\n", ["a", "b"]),
        (b"a\r\nb", ["a", "b"]),
        (b"\na\n\n", ["", "a", ""]),
        (b"", []),
        ("a\u2028b\x0cc\rd\n".encode(), ["a\u2028b\x0cc\rd"]),
        ("café\nb\n".encode("utf-8-sig"), ["café", "b"]),
        ("café\r\nb\r\n".encode("utf-16"), ["café", "b"]),
    ],
)
def test_lines_end_at_line_feeds_only(tmp_path, content, lines):
    path = tmp_path / "questions.txt"
    path.write_bytes(content)
    assert read_aligned(path, path) == (lines, lines)


def test_a_mismatch_names_both_counts(tmp_path):
    (tmp_path / "predicted.txt").write_text("a\nb\n")
    (tmp_path / "expected.txt").write_text("a\nb\nc\n")
    with pytest.raises(QgError, match=r"predicted\.txt has 2 .*expected\.txt has 3"):
        read_aligned(tmp_path / "predicted.txt", tmp_path / "expected.txt")
