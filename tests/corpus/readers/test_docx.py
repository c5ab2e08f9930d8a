import zipfile
from io import BytesIO

import docx
import pytest
from PIL import Image

from termloop import read_documents

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
PAGE_BREAK_RUN = "<w:r><w:lastRenderedPageBreak/></w:r>"


def build_docx(body, footnotes="", page_count=1):
    def build_relationships(**targets):
        return "<Relationships>{}</Relationships>".format(
            "".join(f'<Relationship Type="x/{kind}" Target="{target}"/>' for kind, target in targets.items())
        )

    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(
            "_rels/.rels",
            build_relationships(officeDocument="/word/document2.xml", **{"extended-properties": "app.xml"}),
        )
        archive.writestr("app.xml", f"<Properties><Pages>{page_count}</Pages></Properties>")
        archive.writestr("word/_rels/document2.xml.rels", build_relationships(footnotes="footnotes.xml"))
        archive.writestr("word/document2.xml", f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>")
        archive.writestr("word/footnotes.xml", f"<w:footnotes {NAMESPACES}>{footnotes}</w:footnotes>")
    return file.getvalue()


def make_tag(tag, *content):
    """Return the element `w:tag`. `tag` may include attributes."""
    return f"<w:{tag}>{''.join(content)}</w:{tag.split()[0]}>"


def make_run(text, properties=""):
    return make_tag("r", make_tag("rPr", properties), make_tag("t", text))


def make_field(instruction, result):
    begin, separate, end = (
        make_tag("r", f'<w:fldChar w:fldCharType="{kind}"/>') for kind in ("begin", "separate", "end")
    )
    return begin + make_tag("r", make_tag("instrText", instruction)) + separate + result + end


def serialize_docx(document):
    file = BytesIO()
    document.save(file)
    return file.getvalue()


TEXT_BOX = make_tag("txbxContent", make_tag("p", make_run("Boxed warning")))
SUPERSCRIPT = '<w:vertAlign w:val="superscript"/>'


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            make_tag("del", make_tag("r", make_tag("delText", "old "))) + make_tag("ins", make_run("new ")),
            "The fuel new pump.",
        ),
        (make_tag("moveFrom", make_run("old ")) + make_tag("moveTo", make_run("new ")), "The fuel new pump."),
        (make_tag("sdt", make_tag("sdtPr"), make_tag("sdtContent", make_run("lift "))), "The fuel lift pump."),
        (
            make_tag(
                "sdt", make_tag("sdtPr", make_tag("showingPlcHdr")), make_tag("sdtContent", make_run("Click here "))
            ),
            "The fuel pump.",
        ),
        (make_tag("hyperlink", make_tag("smartTag", make_run("lift "))), "The fuel lift pump."),
        (make_field('HYPERLINK "https://example.org"', make_run("lift ")), "The fuel lift pump."),
        (make_field('XE "index entry"', ""), "The fuel pump."),
        (
            make_field("TOC \\o", make_run("Contents ") + make_field("PAGEREF x", make_run("3")) + make_run("More ")),
            "The fuel pump.",
        ),
        (make_run("hidden ", make_tag("vanish")) + make_run("lift ", '<w:vanish w:val="0"/>'), "The fuel lift pump."),
        (
            make_run("run")
            + make_tag(
                "r", make_tag("noBreakHyphen"), make_tag("t", "d"), make_tag("softHyphen"), make_tag("t", "ry ")
            ),
            "The fuel run-dry pump.",
        ),
        (
            make_run("line")
            + make_run("12", SUPERSCRIPT)
            + make_run(" m")
            + make_run("2", SUPERSCRIPT)
            + make_run(" "),
            "The fuel line m2 pump.",
        ),
        (make_tag("r", '<w:sym w:font="Symbol" w:char="F061"/>', make_tag("t", "-")), "The fuel α-pump."),
        (make_tag("r", make_tag("br")), "The fuel\npump."),
        (make_tag("r", make_tag("tab")), "The fuel\npump."),
        (make_tag("r", '<w:footnoteReference w:id="2"/>'), "The fuel pump.\nSee the annex."),
        (
            f"<w:r><mc:Choice>{TEXT_BOX}</mc:Choice><mc:Fallback>{TEXT_BOX}</mc:Fallback></w:r>",
            "The fuel pump.\nBoxed warning",
        ),
    ],
)
def test_inline_markup_gives_only_its_visible_text(read_blocks, markup, expected):
    note = make_tag('footnote w:id="2"', make_tag("p", make_run("See the annex.")))
    assert read_blocks(
        "a.docx", build_docx(make_tag("p", make_run("The fuel "), markup, make_run("pump.")), note)
    ) == expected.split("\n")


def test_a_deleted_paragraph_mark_joins_two_paragraphs(read_blocks):
    body = make_tag("p", make_tag("pPr", make_tag("rPr", make_tag("del"))), make_run("The fuel ")) + make_tag(
        "p", make_run("pump.")
    )
    assert read_blocks("a.docx", build_docx(body)) == ["The fuel pump."]


def test_pages_are_kept_only_if_word_recorded_every_page_break(save_file):
    body = make_tag("p", make_run("The fuel "), PAGE_BREAK_RUN, make_run("pump.")) + make_tag(
        "tr", *[make_tag("tc", make_tag("p", PAGE_BREAK_RUN, make_run("Cell")))] * 2
    )
    document = read_documents(save_file("a.docx", build_docx(body, page_count=3))).documents[0]
    assert (document.text, document.pages) == ("The fuel pump.\nCell\nCell", (0, 9, 15))
    assert read_documents(save_file("a.docx", build_docx(body, page_count=4))).documents[0].pages == ()


def test_headings_lists_and_cells_are_blocks_and_headers_and_code_are_dropped(read_blocks):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Running header"
    document.add_heading("Fuel system")
    document.add_paragraph("fuel pump", "List Bullet")
    document.add_paragraph("secret code", document.styles.add_style("Source Code", 1))
    document.add_paragraph("Set ").add_run("rail id", document.styles.add_style("Verbatim Char", 2))
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "inlet valve"
    table.cell(1, 0).text = "seat wear"
    table.cell(1, 1).add_table(1, 1).cell(0, 0).text = "inner cell"
    expected = ["Fuel system", "fuel pump", "Set `rail id`", "inlet valve", "seat wear", "inner cell"]
    assert read_blocks("a.docx", serialize_docx(document)) == expected


def test_an_unreadable_file_is_rejected_with_its_cause(get_read_error):
    ole_header = b"\xd0\xcf\x11\xe0" + bytes(500)
    assert "locked with a password" in get_read_error("a.docx", ole_header + "EncryptedPackage".encode("utf-16-le"))
    assert "Word 97" in get_read_error("a.docx", ole_header)
    assert "Save it as .docx" in get_read_error("a.doc", ole_header)
    assert "damaged" in get_read_error("a.docx", build_docx("")[:200])
    assert "damaged" in get_read_error("a.docx", build_docx("<w:p>"))
    document = docx.Document()
    picture = BytesIO()
    Image.new("L", (9, 9)).save(picture, "png")
    document.add_picture(picture)
    assert "only pictures" in get_read_error("a.docx", serialize_docx(document))
