"""Pattern exports, loaded into spaCy's entity ruler."""

import spacy

from termloop import export_terms


def test_spacy_finds_the_terms_with_the_patterns(
    plant, cli, predicted_terms, expected_occurrences, read_json_lines, tmp_path
):
    assert cli("export", "-o", "a.jsonl", "--format", "spacy", "--project", plant.folder)[0] == 0
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler", config={"validate": True}).from_disk(tmp_path / "a.jsonl")
    entities = [entity for document in plant.documents.list_documents() for entity in nlp(document.text).ents]
    assert [entity.text for entity in entities] == expected_occurrences
    assert (entities[3].label_, entities[3].id_) == ("TERM", "pressure relief valve")
    export_terms(plant, tmp_path / "a.jsonl", "predicted", format="spacy")
    lines = read_json_lines(tmp_path / "a.jsonl")
    assert {line["id"] for line in lines if line["label"] != "TERM"} == predicted_terms


def test_a_pattern_matches_a_term_that_ends_a_sentence_with_a_capital(project, tmp_path):
    project.record({"vitamin D": True})
    export_terms(project, tmp_path / "a.jsonl", format="spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").from_disk(tmp_path / "a.jsonl")
    assert [entity.id_ for entity in nlp("Vitamin D helps. Take vitamin D.").ents] == ["vitamin D"] * 2
