import re

import pytest

from support import get_statuses
from termloop import TermloopError, import_verdicts, score_file
from termloop.evaluation.gold import Gold
from termloop.termlists.readers.registry import read_term_list

MARTIF = '<martif type="TBX" xml:lang="en"><text><body><termEntry>{}</termEntry></body></text></martif>'
TBX = (
    '<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min"><text><body><conceptEntry>'
    '<langSec xml:lang="en">{}</langSec><langSec xml:lang="nl"><termSec><term>sluis</term></termSec></langSec>'
    "</conceptEntry></body></text></tbx>"
)
DEPRECATED = '<termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote>'
LAYOUTS = {
    "tig": MARTIF.format(
        '<langSet xml:lang="EN-GB"><tig><term>sluice\n <hi>gate</hi></term></tig>'
        f"<tig><term>water door</term>{DEPRECATED}</tig></langSet>"
    ),
    "ntig": MARTIF.format(
        '<langSet lang="en"><ntig><termGrp><term>sluice gate</term></termGrp></ntig><ntig><termGrp><term>water door'
        '</term><termNoteGrp><termNote type="normativeAuthorization">supersededTerm</termNote></termNoteGrp></termGrp>'
        "</ntig></langSet>"
    ),
    "weblate": MARTIF.format(
        '<langSet xml:lang="en"><tig><term>sluice gate</term></tig></langSet></termEntry>'
        '<termEntry weblate-flags="terminology, forbidden"><langSet xml:lang="en"><tig><term>water door</term></tig>'
        "</langSet>"
    ),
    "dca": TBX.format(
        f"<termSec><term>sluice gate</term></termSec><termSec><term>water door</term>{DEPRECATED}</termSec>"
    ),
    "dct": TBX.format(
        "<termSec><term>sluice gate</term></termSec><termSec><term>water door</term>"
        "<min:administrativeStatus>deprecatedTerm-admn-sts</min:administrativeStatus></termSec>"
    ),
    "multiterm": '<mtf><conceptGrp><languageGrp><language type="English"/><termGrp><term>sluice gate</term></termGrp>'
    '<termGrp><term>water door</term><descripGrp><descrip type="Verwendung">verboten</descrip></descripGrp></termGrp>'
    "</languageGrp></conceptGrp></mtf>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_every_layout_gives_the_same_import(project, tmp_path, layout, encoding):
    (tmp_path / "a.xml").write_text(LAYOUTS[layout], encoding)
    assert import_verdicts(project, tmp_path / "a.xml").deprecated == 1
    assert get_statuses(project) == {"sluice gate": "accepted", "water door": "rejected"}
    assert import_verdicts(project, tmp_path / "a.xml").new == 0
    score = score_file(tmp_path / "a.xml", Gold("test", frozenset({"sluice gate", "water door"})))
    assert (score.listed, score.correct) == (1, 1)


def test_a_termbase_can_be_a_stop_list(project, tmp_path):
    (tmp_path / "a.tbx").write_text(LAYOUTS["tig"])
    import_verdicts(project, tmp_path / "a.tbx", reject=True)
    assert get_statuses(project) == {"sluice gate": "rejected", "water door": "rejected"}


def test_a_missing_language_lists_the_available_ones_and_one_can_be_selected(tmp_path):
    (tmp_path / "a.tbx").write_text(LAYOUTS["dca"])
    with pytest.raises(TermloopError, match=r"no terms in 'fr'\. It has: en, nl\..*--column"):
        read_term_list(tmp_path / "a.tbx", "fr")
    assert [row.term for row in read_term_list(tmp_path / "a.tbx", "fr", "Dutch")] == ["sluis"]


def test_an_unknown_status_is_not_judged(tmp_path, caplog):
    (tmp_path / "a.tbx").write_text(LAYOUTS["tig"].replace("deprecatedTerm-admn-sts", "B2"))
    assert [row.accepted for row in read_term_list(tmp_path / "a.tbx", "en")] == [True, None]
    assert "the status 'B2'" in caplog.text


def test_a_tmx_of_terms_is_a_glossary_and_one_of_sentences_is_not(data_directory, tmp_path):
    (tmp_path / "a.tmx").write_text(
        '<tmx><body><tu><tuv xml:lang="nl"><seg>sluis</seg></tuv><tuv xml:lang="en"><seg>sluice gate</seg></tuv></tu>'
        "</body></tmx>"
    )
    assert [(row.term, row.accepted) for row in read_term_list(tmp_path / "a.tmx", "en")] == [("sluice gate", True)]
    with pytest.raises(TermloopError, match="translation memory of sentences"):
        read_term_list(data_directory / "tbx/real-world/omegat/OpenChain-2.0-level1.tmx", "en")


@pytest.mark.parametrize(
    ("entities", "message"),
    [
        ('<!ENTITY e9 SYSTEM "other.txt">', "expands no XML entity"),
        ('<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9)), "entity"),
    ],
)
def test_entities_are_not_expanded(tmp_path, monkeypatch, entities, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.txt").write_text("from another file")
    (tmp_path / "a.tbx").write_text(f"<!DOCTYPE martif [{entities}]>" + LAYOUTS["tig"].replace("water door", "&e9;"))
    with pytest.raises(TermloopError, match=message):
        read_term_list(tmp_path / "a.tbx", "en")


@pytest.mark.parametrize(("content", "message"), [("<html/>", "not TBX"), ("<martif><text>", "damaged XML")])
def test_other_xml_is_refused(tmp_path, content, message):
    (tmp_path / "a.tbx").write_text(content)
    with pytest.raises(TermloopError, match=message):
        read_term_list(tmp_path / "a.tbx", "en")


@pytest.mark.parametrize(
    ("name", "languages", "term_count"),
    [
        ("2008/TBX-basic-sample.tbx", "en fr de", 13),
        ("2019/TBX-Core/Example_Astronomy_DCA_VALID.tbx", "en es zu", 113),
        ("2019/TBX-Basic/DCA/Example_Astronomy_DCA_VALID.tbx", "en es zu", 113),
        ("2019/TBX-Basic/DCT/Example_Astronomy_DCT_VALID.tbx", "en es zu", 113),
        ("real-world/weblate/fr.tbx", "en fr", 342),
        ("real-world/multiterm/Eigennamen.xml", "en de", 1092),
    ],
)
def test_real_termbases_match_a_regular_expression_parse(data_directory, project, name, languages, term_count):
    path = data_directory / "tbx" / name
    text = path.read_text("utf-16" if "multiterm" in name else "utf-8")
    sections = re.findall(r'(?s)<(?:langSe[tc]|languageGrp><language)[^>]*lang="(\w\w)(.*?)</lang(?:Se|uageGrp)', text)
    expected = {lang: [] for lang in languages.split()}
    for lang, section in sections:
        for part in section.split("<term>")[1:]:
            term = " ".join(part.partition("</term>")[0].replace("&amp;", "&").split())
            expected[lang.lower()].append((term, not re.search("(deprecated|superseded)Term", part)))
    assert sum(map(len, expected.values())) == term_count
    for lang, terms in expected.items():
        assert [(row.term, row.accepted) for row in read_term_list(path, lang)] == terms
    assert import_verdicts(project, path).accepted == len({term for term, accepted in expected["en"] if accepted})
    assert import_verdicts(project, path).new == 0
