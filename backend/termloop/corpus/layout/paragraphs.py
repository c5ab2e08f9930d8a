"""Group positioned lines into blocks: a full line continues in the next, even in another column or on another page.

A block is a paragraph, heading, list item or table cell. A stack is a run of lines in one font size with normal line
spacing. Thresholds that multiply `size` are in ems.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from termloop.corpus.layout.dehyphenation import PAGE_BREAK, join_lines
from termloop.corpus.layout.geometry import TextLine, get_body_font_size
from termloop.corpus.layout.patterns import LIST_MARKER, PUNCTUATION, TRAILING_HYPHEN

_SENTENCE_END = re.compile(r"[.!?:。][\"'”’)]?$")
_LAST_SENTENCE = re.compile(r"(.*[.!?]) (.+)", re.DOTALL)
_TOC_ENTRY = re.compile(r"(?:\. ?){4}\s*\w+$")
_CAPTION = re.compile(r"[A-Z]\w+\.? \d")
_MIN_COLUMN_EMS = 13  # narrower text is a label, a cell or a list


class _LineContext(NamedTuple):
    """Properties of a line that are inferred from its neighbors."""

    right_gap: float
    """The distance from the end of the line to the right edge of its column."""
    is_justified: bool
    """Whether many other lines end at the same x coordinate."""
    in_column: bool
    """Whether the right edge of its column is more than `_MIN_COLUMN_EMS` from its start."""
    in_cell: bool
    in_prose: bool
    """Whether it has many words, or its stack has punctuation."""


class _Fragment(NamedTuple):
    """The part of a block that is on one page."""

    text: str
    starts_earlier: bool = False
    ends_later: bool = False


def extract_blocks(pages: Sequence[Sequence[TextLine]]) -> str:
    """Return the text of `pages` with one block on each line, and `PAGE_BREAK` at the start of each page.

    Monospace lines are dropped as code, unless they hold at least half of the text.
    """
    lines = [line for page in pages for line in _sort_reading_order(page) if line.text.strip()]
    if 2 * sum(len(line.text) for line in lines if line.is_monospace) < sum(len(line.text) for line in lines):
        lines = [line for line in lines if not line.is_monospace]
    return _join_fragments(_split_by_page(_group_blocks(lines), len(pages)))


def _sort_reading_order(lines: Sequence[TextLine]) -> Iterator[TextLine]:
    """Yield `lines`, with two columns of prose reordered if the producer wrote them row by row, like a table."""
    for in_row, group in groupby(lines, lambda line: line.in_row):
        cells = list(group)
        prose_count = sum(line.text[:1].islower() and line.text.count(" ") > 3 for line in cells) if in_row else 0
        if prose_count > max(0.55 * len(cells), 3) and sum(bool(PUNCTUATION.search(line.text)) for line in cells) > 1:
            center = (min(line.left for line in cells) + max(line.right for line in cells)) / 2
            if not any(line.left < center < line.right for line in cells):
                cells.sort(key=lambda line: line.right > center)
        yield from cells


def _group_blocks(lines: list[TextLine]) -> list[list[TextLine]]:
    body_size, spacing_by_size = get_body_font_size(lines), _measure_line_spacing(lines)

    def is_stacked(line: TextLine, below: TextLine) -> bool:
        max_spacing = 1.12 * spacing_by_size.get(line.size, 1.4 * line.size)
        return line.is_above(below) and below.has_size(line.size) and line.baseline - below.baseline < max_spacing

    contexts = _infer_contexts(lines, stacks=_find_runs(lines, is_stacked))

    def is_continuation(block: list[TextLine], next_line: TextLine) -> bool:
        """False if uncertain: a wrong join creates false candidates, and a wrong break only loses an occurrence."""
        line = block[-1]
        context, next_context = contexts[line], contexts[next_line]
        if not next_line.has_size(line.size) or next_line.page > line.page + 1:
            return False
        ends_sentence, same_weight = _SENTENCE_END.search(line.text) is not None, line.is_bold == next_line.is_bold
        if context.is_justified and is_stacked(line, next_line) and same_weight and not ends_sentence:
            return True
        if LIST_MARKER.match(next_line.text) or _TOC_ENTRY.search(line.text):
            return False
        next_word, next_is_lower = next_line.text.partition(" ")[0], _is_lowercase_start(next_line)
        word_width = (len(next_word) + 2) * (next_line.right - next_line.left) / len(next_line.text)
        is_full = context.right_gap < word_width + line.size
        fills_column = is_full and context.in_column
        is_hyphenated = TRAILING_HYPHEN.search(line.text) is not None
        sentence_continues = next_is_lower and next_context.in_prose and not ends_sentence
        if not same_weight and not (is_full and (next_is_lower or is_hyphenated)):
            return False
        if is_stacked(line, next_line):
            wraps_in_cell = context.in_cell and is_full and next_is_lower and next_line.left > line.left - 3 * line.size
            is_heading = line.is_bold or line.size > 1.1 * body_size
            wraps_in_column = fills_column and (context.in_prose or is_heading or line.text.count(" ") > 7)
            if is_hyphenated or wraps_in_cell or wraps_in_column:
                return True
            return sentence_continues and block[0].text[0].isupper() and next_line.left < line.left + line.size
        if is_hyphenated and next_is_lower and context.in_column:
            return True
        # Across a vertical gap, a column break or a page break, the text itself must show that the sentence continues.
        if context.in_cell or next_context.in_cell or ends_sentence or _CAPTION.match(next_line.text):
            return False
        if line.is_above(next_line):
            is_caption = _CAPTION.match(block[0].text)
            return (is_hyphenated and next_is_lower) or (fills_column and sentence_continues and not is_caption)
        if next_line.page == line.page and next_line.left < line.right:
            return False
        wraps_to_column = fills_column and next_context.in_column and context.in_prose
        return is_hyphenated or (is_full and sentence_continues) or wraps_to_column

    blocks: list[list[TextLine]] = []
    block: list[TextLine] = []
    interrupted_by_size: dict[float, list[TextLine]] = {}  # blocks that a footnote or figure interrupts in mid-sentence
    for line in lines:
        if not (block and is_continuation(block, line)):
            if block and _is_interrupted(block[-1], contexts[block[-1]], line):
                interrupted_by_size[block[-1].size] = block
            interrupted = interrupted_by_size.get(line.size) if _is_lowercase_start(line) else None
            if interrupted and not interrupted[-1].is_above(line) and is_continuation(interrupted, line):
                block = interrupted_by_size.pop(line.size)
            else:
                block = []
                blocks.append(block)
                if contexts[line].in_column and not contexts[line].in_cell and not _CAPTION.match(line.text):
                    interrupted_by_size.pop(line.size, None)
        block.append(line)
    return blocks


def _is_interrupted(line: TextLine, context: _LineContext, next_line: TextLine) -> bool:
    """Return whether `line` stops in mid-sentence before a column break, a page break or smaller text."""
    is_full = context.in_column and context.in_prose and context.right_gap < 6 * line.size
    is_column_end = not (line.is_above(next_line) and next_line.size >= line.size)
    return is_full and is_column_end and not _SENTENCE_END.search(line.text)


def _is_lowercase_start(line: TextLine) -> bool:
    return line.text.lstrip('(“‘"')[:1].islower()


def _measure_line_spacing(lines: list[TextLine]) -> dict[float, float]:
    """Return, by font size, the median baseline distance between lines that are clearly parts of one sentence."""
    spacings = defaultdict(list)
    for line, below in pairwise(lines):
        is_wrapped = below.text[0].islower() and line.text.count(" ") > 3 and below.size == line.size
        if is_wrapped and line.is_above(below) and line.baseline - below.baseline < 2.8 * line.size:
            spacings[line.size].append(line.baseline - below.baseline)
    return {size: median(values) for size, values in spacings.items()}


def _find_runs(lines: list[TextLine], is_linked: Callable[[TextLine, TextLine], bool]) -> list[range]:
    """Return the maximal index ranges of `lines` in which `is_linked` holds for each line and the next."""
    bounds = [0, *(i for i in range(1, len(lines)) if not is_linked(lines[i - 1], lines[i])), len(lines)]
    return [range(start, end) for start, end in pairwise(bounds) if end > start]


def _infer_contexts(lines: list[TextLine], stacks: list[range]) -> dict[TextLine, _LineContext]:
    columns = {i: run for run in _find_runs(lines, TextLine.is_above) for i in run}
    end_counts = Counter((line.size, round(line.right * 2)) for line in lines)
    contexts = {}
    for stack in stacks:
        first, last = lines[stack[0]], lines[stack[-1]]
        has_text_beside = any(
            other.page == first.page
            and (other.left > max(lines[i].right for i in stack) or other.right < first.left)
            and last.baseline - first.size < other.baseline < first.baseline + first.size
            for other in lines[max(stack.start - 1, 0) : stack.start] + lines[stack.stop : stack.stop + 1]
        )
        in_cell = has_text_beside and len(stack) < 6 and (len(stack) > 1 or first.in_row or len(columns[stack[0]]) < 6)
        has_punctuation = any(PUNCTUATION.search(lines[i].text) for i in stack)
        # A short stack may not reach the right edge, which is then estimated from the lines above and below it.
        defines_edge = in_cell or (len(stack) > 3 and has_punctuation)
        for i in stack:
            line = lines[i]
            run, radius = (stack, 5) if defines_edge else (columns[i], 12)
            neighbors = lines[max(run.start, i - radius) : min(run.stop, i + radius + 1)]
            right_edge = max(other.right for other in neighbors if other.size < 1.06 * line.size)
            in_column = right_edge - line.left > _MIN_COLUMN_EMS * line.size
            in_prose = has_punctuation or line.text.count(" ") > 5
            has_common_end = end_counts[line.size, round(line.right * 2)] > 0.1 * len(lines) + 3
            is_justified = in_column and has_common_end and not line.is_monospace and not line.in_row
            contexts[line] = _LineContext(right_edge - line.right, is_justified, in_column, in_cell, in_prose)
    return contexts


def _split_by_page(blocks: list[list[TextLine]], page_count: int) -> list[list[_Fragment]]:
    pages: list[list[_Fragment]] = [[] for _ in range(page_count)]
    furthest_page = 0
    for block in blocks:
        first_page, last_page = block[0].page, block[-1].page
        # Only one block can cross a page break: a footnote that also crosses it stays on its first page.
        if first_page < min(furthest_page, last_page):
            pages[first_page].append(_Fragment("\n".join(line.text for line in block)))
            continue
        furthest_page = max(furthest_page, last_page)
        for page, lines in groupby(block, lambda line: line.page):
            text = "\n".join(line.text for line in lines)
            pages[page].append(_Fragment(text, starts_earlier=page > first_page, ends_later=page < last_page))
    return pages


def _join_fragments(pages: list[list[_Fragment]]) -> str:
    """Return the blocks, one on each line. One that crosses a page break is last on one page and first on the next."""
    blocks, open_block = [], ""
    for fragments in pages:
        incoming = next((fragment for fragment in fragments if fragment.starts_earlier), None)
        outgoing = next((fragment for fragment in fragments if fragment.ends_later), None)
        texts = [fragment.text for fragment in fragments if fragment is not incoming and fragment is not outgoing]
        if incoming and incoming is outgoing:
            # One block spans the whole page, so the page's footnotes are inserted before its last sentence.
            match = _LAST_SENTENCE.fullmatch(incoming.text) if texts else None
            texts = [match[1], *texts, match[2]] if match else [incoming.text, *texts]
        else:
            texts = ([incoming.text] if incoming else []) + texts + ([outgoing.text] if outgoing else [])
        if open_block and not incoming:
            blocks.append(open_block)
            open_block = ""
        texts = [open_block + PAGE_BREAK + "".join(texts[:1]), *texts[1:]]
        open_block = texts.pop() + "\n" if outgoing else ""
        blocks += texts
    return "\n".join(join_lines(block.split("\n")) for block in blocks)
