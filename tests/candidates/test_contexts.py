import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import OFFLINE_SETTINGS, index_text
from termloop import Document
from termloop.pipeline.build import analyze_documents


def get_attestation(text, term, **settings):
    index = index_text(text, **settings)
    (candidate,) = index.find_candidates([term])
    assert candidate >= 0
    return index.get_attestation(candidate)


def test_context_is_one_complete_sentence():
    sentence = (
        "As Dr. Lee et al. show in Fig. 3, a sluice gate, e.g. the one at the weir, holds "
        + "very " * 40
        + 'much "water."'
    )
    assert str(get_attestation(f"It rained. {sentence} Then it stopped.", "sluice gate").context) == sentence


@pytest.mark.parametrize(
    ("lang", "term", "plain", "definition"),
    [
        ("en", "weir", "The crew cleaned the weir on Monday in the rain.", "A weir is a low dam across a river."),
        ("en", "weir", "The weir holds back all of the boats here.", "“Weir” means a low dam across a river."),
        (
            "en",
            "low dam",
            "The crew cleaned the low dam in the rain.",
            "Such a wall across a river is called a low dam.",
        ),
        ("en", "LD", "The crew cleaned the LD in the rain.", "A low dam (LD) is a wall that is built across a river."),
        ("fr", "seuil", "Il a nettoyé le seuil de la rivière lundi.", "Un seuil est un petit barrage sur la rivière."),
        ("nl", "stuw", "De ploeg heeft de stuw in de regen gereinigd.", "Een stuw is een lage dam in een rivier."),
    ],
)
def test_defining_sentence_ranks_first(lang, term, plain, definition):
    first, second = get_attestation(f"{plain} {definition}", term, lang=lang).contexts
    assert (str(first), first.defines, str(second), second.defines) == (definition, True, plain, False)


def test_sentence_defines_only_its_complete_subject():
    assert not get_attestation("The crest of the weir is a concrete slab in the river.", "weir").context.defines


def test_prose_ranks_above_headings_and_duplicates_are_removed():
    sentence = "The crew cleaned the weir on Monday in the rain."
    contexts = get_attestation(f"Weir\n{sentence}\n{sentence}", "weir").contexts
    assert list(map(str, contexts)) == [sentence, "Weir"]


def test_contexts_keep_source_and_page_and_prefer_another_document():
    text = "The crew cleaned the weir on Monday. " * 3
    documents = [Document("a.txt", text), Document("b.pdf", "One page. It ends by the old weir in town.", (0, 10, 10))]
    index = analyze_documents(documents, OFFLINE_SETTINGS).index
    contexts = index.get_attestation(index.find_candidates(["weir"])[0]).contexts
    assert [(context.source, context.page) for context in contexts] == [("a.txt", None), ("b.pdf", 3)]


@given(
    st.lists(st.sampled_from(["weir", "is", "a", "called", ".", "(", ")", "LD", "\n", "“", "means", "𝛽"]), max_size=25)
)
def test_every_context_is_a_substring_of_the_text_around_a_form(words):
    index = index_text(" ".join(["dam", *words]).replace(" .", "."))
    for candidate in range(len(index)):
        attestation = index.get_attestation(candidate)
        for context in attestation.contexts:
            assert str(context) in index.text
            assert "\n" not in str(context)
            assert context.term.lower() in map(str.lower, attestation.forms)


def test_context_offsets_count_code_points():
    index = index_text("First things first.\r\n𝛽 decay in a bubble chamber is rare. Next one.")
    context = index.get_attestation(index.find_candidates(["bubble chamber"])[0]).context
    assert (context.before, context.term, context.after) == ("𝛽 decay in a ", "bubble chamber", " is rare.")


def test_contexts_in_a_long_line_are_truncated():
    index = index_text("the fuel pump feeds the engine and " * 20_000)
    assert max(len(str(index.get_attestation(candidate).context.truncate())) for candidate in range(len(index))) < 300
