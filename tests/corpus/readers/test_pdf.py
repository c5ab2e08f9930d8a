import subprocess
import tarfile
from io import BytesIO

import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from benchmarks.layout import compare_formats
from benchmarks.typesetting import write_pdf
from support import MANUAL
from termloop import load_gold, read_documents

PROSE = [line for text in MANUAL.values() for line in text.split("\n")]
FIRST_LINES = [
    "Water that falls from the weir is led down a long pipe,",
    "and at its foot it drives the piston of a large hydrau-",
]
LAST_LINES = ["lic ram, which lifts a tenth of it to the tank on the hill", "behind the farm."]
SENTENCE = " ".join(FIRST_LINES + LAST_LINES).replace("- ", "")


def build_pdf(*pages, **options):
    """Return a PDF. Each of `pages` is a list of functions that draw on a canvas."""
    file = BytesIO()
    canvas = Canvas(file, **options)
    for page in pages:
        for draw in page:
            draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def place_text(*lines, x=50, y=600, size=10, font="Times-Roman"):
    """Return a function that draws `lines` on a canvas, the first with its baseline at `y`."""

    def draw(canvas):
        canvas.setFont(font, size)
        for i, line in enumerate(lines):
            canvas.drawString(x, y - 1.2 * size * i, line)

    return draw


def draw_scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (20, 30), 200)), 0, 0, 595, 842)


def test_typesetting_a_gold_corpus_preserves_candidate_recall(data_directory, tmp_path):
    results = compare_formats(load_gold(data_directory / "acter", "corp_en"), tmp_path)
    text_recall, _ = results[".txt"]
    assert text_recall > 0.9
    for suffix in (".pdf", ".docx"):
        recall, spurious_rate = results[suffix]
        assert recall > text_recall - 0.02
        assert spurious_rate < 0.01


def test_two_hyphenated_columns_give_the_original_text_and_its_pages(tmp_path):
    paragraphs = [f"{' '.join(PROSE[i % 5 :])} This ends part {i}." for i in range(30)]
    write_pdf(tmp_path / "a.pdf", paragraphs)
    document = read_documents(tmp_path).documents[0]
    assert document.text.split("\n") == paragraphs
    assert document.page_at(0) == 1
    assert document.page_at(document.text.index("part 29")) == len(document.pages) > 3


def test_a_word_is_joined_across_a_footnote_a_page_number_and_a_header(save_file):
    def make_page(number, *body):
        return [place_text("Rams and weirs", y=800), *body, place_text(f"- {number} -", x=290, y=40)]

    first = make_page(1, place_text(*FIRST_LINES), place_text("A footnote on the weir.", y=100, size=8))
    document = read_documents(save_file("a.pdf", build_pdf(first, make_page(2), make_page(3)))).documents[0]
    assert "Rams" not in document.text
    document = read_documents(save_file("a.pdf", build_pdf(first, make_page(2, place_text(*LAST_LINES))))).documents[0]
    assert document.text == f"A footnote on the weir.\n{SENTENCE}"
    assert [document.page_at(document.text.index(word)) for word in ("footnote", "hydraulic", "ram,")] == [1, 1, 2]


def test_a_sentence_continues_in_the_next_column_after_a_caption(read_blocks):
    page = [
        place_text(*FIRST_LINES, x=40),
        place_text("Figure 1: The ram in section", x=310),
        place_text(*LAST_LINES, x=310, y=560),
    ]
    assert read_blocks("a.pdf", build_pdf(page)) == [SENTENCE, "Figure 1: The ram in section"]


def test_a_caption_at_the_top_of_the_next_page_is_not_joined(read_blocks):
    caption = "Figure 1: The ram in section, with its waste valve open"
    pages = [place_text(*FIRST_LINES)], [place_text(caption), place_text(*LAST_LINES, y=560)]
    assert read_blocks("a.pdf", build_pdf(*pages)) == [SENTENCE, caption]


def test_columns_written_row_by_row_are_reordered(read_blocks):
    left = [*FIRST_LINES, LAST_LINES[0], "behind the farm, where the cattle drink from a trough."]
    right = [
        "A second pipe takes the waste water back to the river,",
        "below the bridge and the sluice gate of the old corn",
        "mill, so that none of it is lost to the people who live",
        "further down the valley than the farmer does.",
    ]
    page = [
        place_text(line, x=x, y=600 - 12 * i)
        for i, row in enumerate(zip(left, right, strict=True))
        for x, line in zip((40, 320), row, strict=True)
    ]
    assert " ".join(read_blocks("a.pdf", build_pdf(page))) == " ".join(left + right).replace("- ", "")


def test_section_headers_are_removed_and_repeated_body_lines_are_kept(read_blocks):
    headers = ["Pumps", "Pumps", "Pumps", "Valves", "Brakes", "Brakes"]
    bodies = [["Switch off the engine.", PROSE[i]] if i < 2 else [PROSE[i]] for i in range(6)]
    pages = [
        [place_text(header, y=770), place_text(*body, y=730)] for header, body in zip(headers, bodies, strict=True)
    ]
    assert " ".join(read_blocks("a.pdf", build_pdf(*pages))) == " ".join(line for body in bodies for line in body)


def test_rotated_text_is_read_and_a_diagonal_watermark_is_dropped(read_blocks):
    def make_rotator(degrees):
        return lambda canvas: canvas.rotate(degrees)

    page = [
        make_rotator(90),
        place_text(*FIRST_LINES, y=-200),
        make_rotator(-45),
        place_text("DRAFT COPY", x=300, y=0, size=40),
        make_rotator(45),
    ]
    assert read_blocks("a.pdf", build_pdf([*page, place_text(*LAST_LINES, y=-224)])) == [SENTENCE]


def test_a_document_entirely_in_a_monospace_font_is_not_code(read_blocks):
    assert read_blocks("a.pdf", build_pdf([place_text(*FIRST_LINES, *LAST_LINES, font="Courier")])) == [SENTENCE]


def test_a_page_printed_by_chromium_matches_its_html(save_file, chromium, read_blocks, tmp_path):
    page = f"""<meta charset=utf-8><title>Running title</title><h1>Fuel system</h1>
        <p>An e\ufb03cient pump<sup>1</sup> and a Ca<sup>2+</sup> channel of 𝛽 type. {PROSE[0]} {PROSE[1]}</p>
        <p><b>Safety valve</b></p><p>pumps restart daily.</p>
        <ul><li>fuel pump<li>check the shaft seal for wear and replace it if it leaks<li>drain plug</ul>
        <table border=1><tr><th>Part name<th>Remedy
        <tr><td>inlet valve<td style="width:90px">replace the pressure relief valve<tr><td>outlet valve<td>new spring
        </table><pre>import secret_module</pre>
        <div style="columns:2;text-align:justify"><p>{" ".join(PROSE * 9)}</p></div>"""
    flags = ["--headless", "--no-sandbox", f"--user-data-dir={tmp_path}/profile", f"--print-to-pdf={tmp_path}/a.pdf"]
    subprocess.run([chromium, *flags, save_file("a.html", page)], check=True, capture_output=True)
    printed = read_documents(tmp_path / "a.pdf").documents[0]
    assert len(printed.pages) > 1
    assert printed.text.replace(". ", ".\n") == "\n".join(read_blocks("a.html", page)).replace(". ", ".\n")
    assert printed.text.startswith("Fuel system\nAn efficient pump and a Ca2+ channel")


def test_a_tex_paper_is_joined_around_its_footnotes(data_directory, save_file):
    with tarfile.open(data_directory / "acl-rd-tec-2/acl-rd-tec-2.0.tar.gz") as archive:
        paper = archive.extractfile("acl-rd-tec-2.0/distribution/documents/LREC2016_acl_rd_tec2.pdf").read()
    document = read_documents(save_file("paper.pdf", paper)).documents[0]
    assert "\n1. Introduction\nTerminology mining methods are the cornerstone" in document.text
    assert "Two annotators (with expertise in computational linguistics)" in document.text  # around a footnote
    assert "by additional members of the community" in document.text  # a footnote that crosses a page break
    assert "</term>" not in document.text


def test_a_fully_scanned_file_is_rejected(get_read_error):
    assert "is scanned, so it has no text to read. Run OCR" in get_read_error(
        "a.pdf", build_pdf([draw_scan], [draw_scan, place_text("Stamp 2")])
    )


def test_a_partly_scanned_file_gets_a_note_with_its_pages(save_file):
    result = read_documents(
        save_file(
            "a.pdf",
            build_pdf(
                [draw_scan], [place_text(*PROSE)], [draw_scan], [draw_scan], [], [draw_scan, place_text(*PROSE[::-1])]
            ),
        )
    )
    assert "a.pdf is partly scanned: no text was read from pages 1, 3-4 of 6" in result.notes[0]
    assert result.documents[0].page_at(0) == 2


def test_encrypted_damaged_and_empty_files_are_rejected_with_their_cause(get_read_error, read_blocks):
    page = [place_text(*FIRST_LINES, *LAST_LINES)]
    assert "locked with a password" in get_read_error("a.pdf", build_pdf(page, encrypt="secret"))
    assert read_blocks("a.pdf", build_pdf(page, encrypt=StandardEncryption("", "owner", canPrint=0))) == [SENTENCE]
    assert "damaged" in get_read_error("a.pdf", build_pdf(page)[:300])
    assert "damaged" in get_read_error("a.pdf", "<html>Please log in</html>")
    assert "holds no text" in get_read_error("a.pdf", build_pdf([]))
    assert "a.pdf" in get_read_error("a.pdf", build_pdf())


@pytest.mark.parametrize("name", ["a.PDF", "download", "a.txt"])
def test_a_pdf_is_recognized_by_its_content(read_blocks, name):
    assert read_blocks(name, build_pdf([place_text(*FIRST_LINES, *LAST_LINES)])) == [SENTENCE]
