"""IOB and span exports."""

from spacy.training.converters import conll_ner_to_docs

from termloop import export_terms


def test_spacy_converts_iob_to_the_documents_and_their_entities(plant, expected_occurrences, tmp_path):
    export_terms(plant, tmp_path / "a.iob")
    documents = list(conll_ner_to_docs((tmp_path / "a.iob").read_text("utf-8"), n_sents=0, no_print=True))
    assert [entity.text for document in documents for entity in document.ents] == expected_occurrences
    assert [document.text.replace(" ", "") for document in documents] == [
        "".join(document.text.split()) for document in plant.documents.list_documents()
    ]
    assert [len(list(document.sents)) for document in documents] == [7, 3]


def test_span_offsets_index_the_sentence_and_accepted_terms_take_precedence(
    plant, predicted_terms, expected_occurrences, read_json_lines, tmp_path
):
    export_terms(plant, tmp_path / "a.jsonl", "predicted", format="spans")
    lines = read_json_lines(tmp_path / "a.jsonl")
    spans = [(line["text"][span["start"] : span["end"]], span) for line in lines for span in line["spans"]]
    assert [text for text, span in spans if span["label"] == "TERM"] == expected_occurrences
    assert set() < {span["term"] for _, span in spans if span["label"] == "PREDICTED_TERM"} <= predicted_terms
    assert (
        " ".join(line["text"] for line in lines).split()
        == " ".join(document.text for document in plant.documents.list_documents()).split()
    )
    assert [tuple(lines[index]["meta"].values()) for index in (2, 3, 7)] == [
        ("plant.pdf", 1),
        ("plant.pdf", 2),
        ("health.txt", None),
    ]


def test_every_iob_tag_is_o_without_accepted_terms(project, tmp_path):
    assert export_terms(project, tmp_path / "a.conll") == 0
    assert {line.split()[-1] for line in (tmp_path / "a.conll").read_text().splitlines() if line} == {"O"}
