import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from qgcore.documents.limits import MAX_MARKUP_BYTES
from qgcore.documents.reading import read_document
from qgcore.errors import QgError

JUNK = "This is a sentence that nobody should be asked about."


def read(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return [(p.section, p.text) for p in read_document(buffer.getvalue(), "a.docx").passages]


def test_reads_headings_lists_and_tables_but_no_furniture():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = JUNK
    for style in ("toc 1", "Source Code"):
        document.add_paragraph(JUNK, document.styles.add_style(style, 1))
    document.add_heading("Mill", 1)
    document.add_paragraph("Zoë’s mill™ sells:")
    document.add_paragraph("rye", "List Bullet")
    document.add_paragraph("oats", "List Bullet")
    document.add_paragraph().add_run("Parts").bold = True
    label, cell = document.add_table(1, 2).rows[0].cells
    label.text, cell.text = "Wheel", "It turns the stones."
    assert read(document) == [
        ("Mill", "Zoë’s mill™ sells: rye, oats."),
        ("Parts", "Wheel: It turns the stones."),
    ]


def test_tracked_changes_are_accepted_and_hidden_text_is_left_out():
    document = docx.Document()
    paragraph = f"""<w:p {nsdecls("w")}><w:r><w:t xml:space="preserve">The mill is </w:t></w:r>
        <w:del><w:r><w:delText>new</w:delText></w:r></w:del>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>secret</w:t></w:r>
        <w:ins><w:r><w:t>old.</w:t></w:r></w:ins></w:p>"""
    document.element.body.insert(0, parse_xml(paragraph))
    assert read(document) == [("", "The mill is old.")]


def test_a_zip_bomb_is_refused():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(MAX_MARKUP_BYTES + 1))
    with pytest.raises(QgError, match=r"unpacked text .* past the limit"):
        read_document(buffer.getvalue(), "a.docx")


def test_an_encrypted_file_says_so():
    with pytest.raises(QgError, match="encrypted"):
        read_document(b"\xd0\xcf\x11\xe0" + bytes(500), "a.docx")
