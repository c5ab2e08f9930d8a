import tarfile

import pytest

from termloop import TermloopError, load_gold

ACTER = "acter/ACTER-1.5-corp-htfl.tar.gz"


@pytest.mark.parametrize(
    ("path", "subset", "terms", "documents", "example"),
    [
        ("genia/GENIAcorpus3.02.tgz", None, 35_517, 1_999, "il-2 gene"),
        ("genia", None, 35_517, 1_999, "il-2 gene expression"),
        ("acl-rd-tec-1", None, 22_013, 0, "machine translation"),
        ("acl-rd-tec-1/annotation/_all_annotated_candid_term", "technology", 13_818, 0, "1-best training"),
        ("acl-rd-tec-2/acl-rd-tec-2.0.tar.gz", None, 3_278, 300, "syntactic role system"),
        (ACTER, "htfl_fr", 2_374, 210, "insuffisance cardiaque"),
        (ACTER, "corp_nl", 1_295, 12, "omkoping"),
    ],
)
def test_corpora_load_as_downloaded(data_directory, path, subset, terms, documents, example):
    gold = load_gold(data_directory / path, subset)
    assert (len(gold.terms), len(gold.documents)) == (terms, documents)
    assert example in gold.terms


def test_each_annotator_of_rdtec_2_counts_once(data_directory):
    assert [
        len(load_gold(data_directory / "acl-rd-tec-2", name).documents) for name in ("annotator1", "annotator2")
    ] == [
        189,
        282,
    ]


def test_acter_unpacked_at_any_depth(data_directory, tmp_path):
    with tarfile.open(data_directory / ACTER) as archive:
        archive.extractall(tmp_path, [member for member in archive if "/en/" in member.name], filter="data")
    from_archive, directory = load_gold(data_directory / ACTER, "corp_en"), tmp_path / "ACTER/en/corp"
    assert load_gold(directory) == from_archive
    assert load_gold(next(directory.rglob("corp_en_terms_nes.tsv"))).terms == from_archive.terms
    assert len(load_gold(next(directory.rglob("corp_en_terms.tsv"))).terms) == 927
    with pytest.raises(TermloopError, match="--subset with one of: corp_en, htfl_en"):
        load_gold(tmp_path)


def test_genia_terms_are_the_text_of_nested_elements(tmp_path):
    (tmp_path / "GENIAcorpus3.02.xml").write_text(
        '<set><article><bibliomisc>1</bibliomisc><sentence>An <cons lex="x"><cons>IL-2</cons> gene</cons>.</sentence>'
        "</article></set>"
    )
    gold = load_gold(tmp_path)
    assert (gold.terms, gold.documents[0].text) == ({"il-2", "il-2 gene"}, "An IL-2 gene.")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("GENIAcorpus3.02.xml", "<set>", "damaged"), ("a.tgz", "junk", "damaged"), ("a.txt", "\n", "no gold terms")],
)
def test_invalid_gold_file_is_rejected(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(TermloopError, match=message):
        load_gold(tmp_path / name)
