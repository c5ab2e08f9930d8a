"""Writes paragraphs as text, PDF and Word files with realistic layout, as input for the readers."""

from pathlib import Path
from xml.sax.saxutils import escape

import docx
import matplotlib
from reportlab.lib.enums import TA_JUSTIFY
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph

RUNNING_HEAD = "Quarterly Zymurgy Gazette"
_HYPHENATION = {"en": "en_GB", "fr": "fr", "nl": "nl_NL"}


def write_pdf(path, paragraphs, lang="en"):
    """Write `paragraphs` to `path` in two justified columns, hyphenated for `lang`, with a header and page numbers."""
    if "Serif" not in pdfmetrics.getRegisteredFontNames():
        pdfmetrics.registerFont(TTFont("Serif", Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSerif.ttf")))
    width, height = A4

    def draw_margins(canvas, document):
        canvas.setFont("Serif", 8)
        canvas.drawString(56, height - 45, RUNNING_HEAD)
        canvas.drawCentredString(width / 2, 35, f"Page {document.page}")

    columns = [Frame(left, 60, width / 2 - 55, height - 125) for left in (50, width / 2 + 5)]
    style = ParagraphStyle(
        "body", fontName="Serif", leading=12.5, spaceAfter=5, alignment=TA_JUSTIFY, hyphenationLang=_HYPHENATION[lang]
    )
    style.embeddedHyphenation = 1
    template = PageTemplate(frames=columns, onPage=draw_margins)
    document = BaseDocTemplate(str(path), pagesize=A4, pageTemplates=[template])
    document.build([Paragraph(escape(paragraph), style) for paragraph in paragraphs])


def write_docx(path, paragraphs, lang="en"):
    """Write `paragraphs` to `path` with a header, in runs that end mid-word as after editing. `lang` is ignored."""
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = RUNNING_HEAD
    for text in paragraphs:
        paragraph = document.add_paragraph()
        for start in range(0, len(text), 70):
            paragraph.add_run(text[start : start + 70])
    document.save(path)


def write_text(path, paragraphs, lang="en"):
    """Write `paragraphs` to `path`, separated by blank lines. `lang` is ignored."""
    path.write_text("\n\n".join(paragraphs), "utf-8")


WRITERS = {".txt": write_text, ".pdf": write_pdf, ".docx": write_docx}
