"""The vocabulary of a glossary's status field. A status matches as a whole, never by prefix."""

import re
from enum import Enum, auto
from functools import lru_cache

BANNED_PATTERN = (
    "deprecated|forbidden|obsolete|superseded|prohibited|banned|outdated|retired|rejected|avoid|non.?term"
    "|not.?recommended|not.?allowed|do.?not.?use|don.?t.?use|verboten|veraltet|abgelehnt|unzulässig|nicht.?verwenden"
    "|interdite?|déconseillée?|obsolète|à.?éviter|rejetée?|verboden|verouderd|afgeraden|afgekeurd|niet.?gebruiken"
    "|proh?ibid[oa]|obsolet[oa]|desaconsejad[oa]|rechazad[oa]|vietat[oa]|sconsigliat[oa]"
)
"""How a glossary says that a term must not be used, as a regular expression."""


class AdministrativeStatus(Enum):
    """What a glossary's status field says about a term, from the most restrictive to the least."""

    BANNED = auto()
    PENDING = auto()
    APPROVED = auto()


_PENDING = (
    "proposed|suggested|draft|candidate|new|unapproved|not.?approved|unprocessed|provisional(?:ly.?processed)?"
    "|(?:(?:validation|approval|review).)?pending|(?:pending|awaiting).(?:validation|approval|review)"
    "|in.?pro(?:gress|cess)|(?:currently.)?(?:in|under|to|needs).?review"
    "|vorgeschlagen|entwurf|proposée?|voorgesteld|propuest[oa]|propost[oa]"
)
_APPROVED = (
    "preferred|admitted|approved|accepted|standardi[sz]ed|legal|regulated|recommended|allowed|permitted|valid(?:ated)?"
    "|final(?:i[sz]ed)?|active|confirmed|verified|reviewed|official|current|(?:currently.)?in.?use|ok(?:ay)?"
    "|bevorzugt|vorzugs?|zugelassen|erlaubt|freigegeben|standardisiert|validiert"
    "|(?:préféré|privilégié|approuvé|validé|finalisé|standardisé)e?|admis|valide|voorkeurs?|toegestaan|goedgekeurd"
    "|(?:preferi[dt]|admitid|aprobad|ammess|approvat|aprovad|valida[dt]|valid|finalizad)[oa]|preferible|preferibile"
)
_NOUN = "terms?|termes?|termen|terminus|termini|termine|términos?|termos?|benennung(?:en)?|begriffe?|words?|forms?"
_INFLECTION = "(?:e[rsnm]?|s)?"
_PATTERNS = {
    status: re.compile(rf"(?:x )?(?:(?:{_NOUN}) )?(?:{words}){_INFLECTION}(?: ?(?:{_NOUN}))?(?: ?admn ?sts)?")
    for status, words in zip(AdministrativeStatus, (BANNED_PATTERN, _PENDING, _APPROVED), strict=True)
}
# A ban may name the replacement or a version: "deprecated: use fuel pump", "superseded by ISO 9906".
_BAN_EXPLANATION = re.compile(
    r"\W+(?:use|see|since|by|replaced|prefer|in favou?r of|siehe|seit|voir|utiliser|depuis|zie|gebruik|véase|usar|vedi)"
    r"\b(?=\W+\w).*"
)
_DATE = re.compile(r"\b(?:\d{4}(?:[-/.]\d\d?){0,2}|(?:\d\d?[-/.]){2}\d{2,4})\b")
_MAX_STATUS_LENGTH = 300


@lru_cache(maxsize=1024)
def parse_status(status: str) -> AdministrativeStatus | None:
    """Return the meaning of `status`, or None if it is unknown. An empty status is approval.

    Letter case, inflection, a date, and affixes such as TBX's "Term-admn-sts" are ignored. In a list such as
    "preferred, draft", every item must be known, and the most restrictive applies.
    """
    if not status:
        return AdministrativeStatus.APPROVED
    if len(status) > _MAX_STATUS_LENGTH:
        return None
    text = status.casefold()
    for word in re.finditer(r"\w+", text):
        if _BAN_EXPLANATION.match(text, word.end()) and _parse_list(text[: word.end()]) == AdministrativeStatus.BANNED:
            return AdministrativeStatus.BANNED
    return _parse_list(text)


def _parse_list(text: str) -> AdministrativeStatus | None:
    """Return the most restrictive of the statuses that `text` lists, or None if any is unknown."""
    items = (re.sub(r"[\s_.!-]+", " ", item).strip() for item in re.split(r"[][(),;:/|–]| - ", _DATE.sub("", text)))
    statuses = set(map(_match_status, filter(None, items)))
    return None if None in statuses else next((status for status in AdministrativeStatus if status in statuses), None)


def _match_status(text: str) -> AdministrativeStatus | None:
    return next((status for status, pattern in _PATTERNS.items() if pattern.fullmatch(text)), None)
