"""SKOS exports, read with rdflib."""

import rdflib
from rdflib import RDF, SKOS

from support import get_accepted_terms
from termloop import export_terms


def test_concepts_have_labels_notes_and_examples(plant, predicted_terms, tmp_path):
    export_terms(plant, tmp_path / "a.ttl", "predicted")
    graph = rdflib.Graph().parse(tmp_path / "a.ttl")
    concepts = {
        str(graph.value(node, SKOS.prefLabel, any=False)): node for node in graph.subjects(RDF.type, SKOS.Concept)
    }

    def get_values(term, predicate):
        return set(map(str, graph.objects(concepts[term], predicate)))

    assert set(concepts) == (get_accepted_terms(plant) - {"PRV"}) | predicted_terms
    assert {term for term in concepts if get_values(term, SKOS.editorialNote)} == predicted_terms
    all_alt_labels = set(map(str, graph.objects(None, SKOS.altLabel)))
    assert get_values("pressure relief valve", SKOS.altLabel) == all_alt_labels == {"PRV"}
    hidden_labels = get_values("pressure relief valve", SKOS.hiddenLabel)
    assert {label.lower() for label in hidden_labels} == {"pressure relief valves"}
    assert get_values("bubble chamber", SKOS.example) == {"𝛽 decay is seen in a bubble chamber."}
    assert set(map(str, graph.objects(None, SKOS.example))) <= {
        sentence for entry in plant.entries("predicted") for sentence in map(str, entry.contexts)
    }


def test_special_characters_round_trip_through_turtle(project, tmp_path):
    terms = {'3" pipe', "a\\n b", "<x> . :y", "𝛽'''"}
    project.record(dict.fromkeys(terms, True))
    export_terms(project, tmp_path / "a.ttl")
    assert set(map(str, rdflib.Graph().parse(tmp_path / "a.ttl").objects(None, SKOS.prefLabel))) == terms
