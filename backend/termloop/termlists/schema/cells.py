"""Yes-or-no cells, and escaping text that a spreadsheet would run as a formula."""

import re

FORM_SEPARATOR = " | "

_FORMULA = re.compile(r"'*[=+\-@]")
# Each ends with TRUE or FALSE as Excel's translations spell it.
_YES = """yes y 1 1.0 1,0 1.00 1,00 x ✓ ✔ ✅ ☑ ok keep accept accepted
    ja j oui si sí sì sim tak ano áno da igen kyllä evet да так ναι はい 是 예
    true waar wahr vrai verdadero vero verdadeiro sant sann sand tosi prawda pravda igaz doğru истина αληθές αληθης"""
_NO = """no n 0 0.0 0,0 0.00 0,00 ✗ ✘ ❌ drop reject rejected
    nee neen nein non não nao nej nei nie ne nu nem ei hayır hayir нет ні όχι いいえ 否 아니요
    false onwaar falsch faux falso falskt usann falsk epätosi fałsz nepravda hamis yanlış yanliş ложь ψευδές ψευδης"""
_ANSWERS = dict.fromkeys(_YES.casefold().split(), True) | dict.fromkeys(_NO.casefold().split(), False)


def parse_answer(cell: str) -> bool | None:
    """Return True if `cell` is a yes, False if it is a no, and otherwise None."""
    return _ANSWERS.get(cell.casefold().rstrip(".\ufe0f"))


def escape_formula(text: str) -> str:
    """Return `text`, with an apostrophe prefixed if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(cell: str) -> str:
    """Return `cell` without the apostrophe that `escape_formula` adds."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
