import pytest

from termloop import TermloopError
from termloop.termlists.readers.registry import read_term_list

STATUSES = {
    True: """preferredTerm-admn-sts|admittedTerm-admn-sts|standardizedTerm|legalTerm-admn-sts|regulatedTerm|Validated
        |Preferred term|finalized|in use|OK|Approved.|approved (2024-05-01)|approved, preferred|Vorzugsbenennung
        |bevorzugter Terminus|approuvée|admise|terme privilégié|voorkeursterm|preferido|preferita|ammesso|aprovada""",
    False: """deprecatedTerm-admn-sts|supersededTerm|notRecommended|do not use|veraltete Benennung|déconseillées
        |Deprecated: use fuel pump|superseded by ISO 9906|obsolete since 2020|approved, obsolete|prohibida""",
    None: "validation pending|currently under review|provisionallyProcessed|in progress|approved (draft)|propuesta",
}
UNKNOWN_STATUSES = ["legal hold", "final check needed", "approved?", "approved (not yet)", "avoidable", "newsletter"]


def parse_answers(path, content):
    path.write_text(content, "utf-8")
    return {row.term: row.accepted for row in read_term_list(path, "en")}


def format_tbx(field_name, value):
    return (
        '<martif><termEntry><langSet xml:lang="en"><tig><term>pump</term>'
        f'<termNote type="{field_name}">{value}</termNote></tig></langSet></termEntry></martif>'
    )


@pytest.mark.parametrize(
    ("status", "expected"), [(status.strip(), key) for key, text in STATUSES.items() for status in text.split("|")]
)
def test_known_statuses_are_parsed(tmp_path, status, expected):
    assert parse_answers(tmp_path / "a.csv", f'term,status\npump,"{status}"\n') == {"pump": expected}
    assert parse_answers(tmp_path / "a.tbx", format_tbx("administrativeStatus", status)) == {"pump": expected}


@pytest.mark.parametrize("status", UNKNOWN_STATUSES)
def test_a_status_does_not_match_by_prefix(tmp_path, status):
    with pytest.raises(TermloopError, match="row 2: the status"):
        parse_answers(tmp_path / "a.csv", f"term,status\npump,{status}\n")
    assert parse_answers(tmp_path / "a.tbx", format_tbx("administrativeStatus", status)) == {"pump": None}


@pytest.mark.parametrize(
    "heading", ["definition", "Définition", "Short definition", "English_Def", "Meaning", "context"]
)
@pytest.mark.parametrize("text", ["Prohibited, smuggled goods", "Forbidden goods", "Prohibited"])
def test_a_definition_is_not_a_status(tmp_path, heading, text):
    assert parse_answers(tmp_path / "a.csv", f'term,{heading}\ncontraband,"{text}"\n') == {"contraband": True}
    assert parse_answers(tmp_path / "a.tbx", format_tbx(heading, text)) == {"pump": True}
