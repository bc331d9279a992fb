import io

import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from qgcore.documents.hyphenation import LineJoiner
from qgcore.documents.reading import read_document
from qgcore.errors import QgError

BODY, HEADING, CODE, NOTE = (
    ("Helvetica", 11),
    ("Helvetica-Bold", 15),
    ("Courier", 11),
    ("Times-Roman", 8),
)
SCAN = "scan"
MILL = "The mill grinds flour for the whole valley and the farms around it."


def pdf(*pages, **options):
    """Each page is a list of lines, "" for a gap, or a font for the lines that follow."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, **options)
    for number, page in enumerate(pages, 1):
        canvas.setFont(*BODY)
        if page == SCAN:
            canvas.drawInlineImage(Image.new("L", (8, 8)), 0, 0, 590, 840)
        else:
            if len(pages) > 1:
                canvas.drawString(72, 800, f"This is the handbook of the mill, part {number}.")
            y = 760
            for line in page:
                if isinstance(line, tuple):
                    canvas.setFont(*line)
                else:
                    canvas.drawString(72, y, line)
                    y -= 14
        canvas.setFont(*BODY)
        canvas.drawString(290, 40, f"Page {number}")
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def read(data):
    return [(p.section, p.text) for p in read_document(data, "a.pdf").passages]


def test_a_paragraph_runs_on_past_footnotes_headers_and_page_numbers():
    first = [
        *(HEADING, "The mill", BODY),
        "Zoë’s mill™ grinds flour for the valley. It was rebuilt by the coun-",
        "cil after a fire, and since that year it has been run by a family from",
        *("", NOTE, "The fire began in the loft."),
    ]
    second = ["Leeds.", "", CODE, "This line is code and it is not prose.", BODY, "", MILL]
    assert read(pdf(first, second)) == [
        (
            "The mill",
            "Zoë’s mill™ grinds flour for the valley. It was rebuilt by the council after a "
            "fire, and since that year it has been run by a family from Leeds.",
        ),
        ("The mill", "The fire began in the loft."),
        ("The mill", MILL),
    ]


def test_without_headings_the_section_is_the_page():
    contents = "The mill and the valley that it serves . . . . . . . . 2"
    assert read(pdf([contents, MILL], ["It sells:", "- rye", "- oats"])) == [
        ("page 1", MILL),
        ("page 2", "It sells: rye, oats."),
    ]


@pytest.mark.parametrize(
    ("lines", "elsewhere", "joined"),
    [
        (["infor-", "mation"], "", "information"),
        (["stone-", "ground"], "stone-ground", "stone-ground"),
        (["stone-", "ground"], "stoneground", "stoneground"),
        (["stone-", "ground"], "a stone on the ground", "stone-ground"),
        (["Anglo-", "Saxon"], "", "Anglo-Saxon"),
        (["in 1821-", "1904"], "", "in 1821-1904"),
        (["a mill -", "old"], "", "a mill - old"),
    ],
)
def test_hyphens_at_line_ends(lines, elsewhere, joined):
    assert LineJoiner([*lines, elsewhere]).join(lines) == joined


def test_scanned_pages_among_text_are_counted():
    assert read_document(pdf([MILL], SCAN), "a.pdf").notes == ["1 scanned page dropped"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pdf(SCAN, SCAN), "a scanned PDF"),
        (pdf([MILL], encrypt="secret"), "encrypted"),
        (pdf([MILL])[:200], "corrupt"),
        (pdf([]), "no prose"),
    ],
    ids=["scanned", "encrypted", "corrupt", "blank"],
)
def test_an_unusable_pdf_says_why(data, message):
    with pytest.raises(QgError, match=f"a.pdf: {message}"):
        read(data)
