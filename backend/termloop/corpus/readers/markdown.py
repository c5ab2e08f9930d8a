"""Markdown to blocks: the rendered text, without front matter and code blocks."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from termloop.corpus.layout.dehyphenation import join_lines
from termloop.corpus.readers.html import parse_html

# YAML or TOML that starts with a key. The front_matter plugin of mdit-py-plugins has no TOML, and it drops the text
# between a leading `---` rule and the next rule or heading underline.
_FRONT_MATTER = re.compile(r"(?s)\A(---|\+{3})[ \t]*\r?\n(#[^\n]*\n)*[\w-]+ ?[:=].*?\n(\1|\.{3})[ \t]*(\r?\n|\Z)")
_CODE_TAG = re.compile(r"</?code\b[^<>]*>", re.IGNORECASE)


def parse_markdown(text: str) -> str:
    """Return `text` with one block on each line. Inline code keeps its backticks, which exclude it from candidates."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    blocks = []
    for token in parser.parse(_FRONT_MATTER.sub("", text)):
        if token.type == "inline":
            blocks += _render_inline_tokens(token.children or [])
        elif token.type == "html_block":
            blocks.append(parse_html(token.content))
    return "\n".join(blocks)


def _render_inline_tokens(tokens: list[Token]) -> list[str]:
    blocks = [""]
    for token in tokens:
        if token.type == "text":
            blocks[-1] += token.content
        elif token.type == "code_inline":
            blocks[-1] += f"`{token.content.replace('`', '')}`"
        elif token.type == "html_inline" and _CODE_TAG.match(token.content):
            blocks[-1] += "`"
        elif token.type == "softbreak":
            blocks[-1] += "\n"
        elif token.type in ("hardbreak", "image") or token.content.lower().startswith("<br"):
            blocks.append("")
    return [join_lines(block.split("\n")) for block in blocks]
