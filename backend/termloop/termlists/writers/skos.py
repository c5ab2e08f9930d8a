"""Writer of SKOS, serialized as Turtle."""

from collections.abc import Iterable, Iterator
from pathlib import Path

lazy from rdflib import DCTERMS, RDF, SKOS, Graph, Literal, Namespace, Node, URIRef

from termloop.project.entries import Entry
from termloop.project.project import Project
from termloop.termlists.writers.concepts import Concept, group_concepts


def write_skos(path: Path, entries: Iterable[Entry], project: Project) -> None:
    """Write `entries` to `path` as one concept scheme, in the language and the URN namespace of `project`."""
    graph = Graph(store="SimpleMemory", bind_namespaces="none")
    namespace, lang = Namespace(f"urn:termloop:{project.id}:"), project.settings.lang
    for prefix, uri in {"skos": str(SKOS), "dct": str(DCTERMS), "": namespace}.items():
        graph.bind(prefix, uri)
    scheme = namespace["scheme"]
    graph.add((scheme, RDF.type, SKOS.ConceptScheme))
    graph.add((scheme, DCTERMS.title, Literal("Terms exported by Termloop", "en")))
    graph.add((scheme, DCTERMS.language, Literal(lang)))
    for concept in group_concepts(entries):
        subject = namespace[concept.id]
        for predicate, value in _iter_properties(concept, scheme, lang):
            graph.add((subject, predicate, value))
    graph.serialize(path, format="turtle")


def _iter_properties(concept: Concept, scheme: URIRef, lang: str) -> Iterator[tuple[URIRef, Node]]:
    """Yield the predicate and object of each triple about `concept`. The graph discards duplicates."""
    yield from [(RDF.type, SKOS.Concept), (SKOS.topConceptOf, scheme), (SKOS.inScheme, scheme)]
    members = (concept.entry, *concept.abbreviations)
    # SKOS allows a text only one kind of label, so a later predicate replaces an earlier one.
    labels = {form: SKOS.hiddenLabel for entry in members for form in entry.forms}
    labels |= {entry.term: SKOS.altLabel for entry in concept.abbreviations} | {concept.entry.term: SKOS.prefLabel}
    yield from ((predicate, Literal(label, lang)) for label, predicate in labels.items())
    if concept.prediction_note:
        yield SKOS.editorialNote, Literal(concept.prediction_note, "en")
    yield from ((SKOS.note, Literal(note, "en")) for note in concept.notes)
    for context in (context for entry in members for context in entry.contexts):
        yield from [(SKOS.example, Literal(str(context), lang)), (DCTERMS.source, Literal(context.citation))]
