import pytest

from support import index_text


def find_candidates(lang, phrases):
    index = index_text("\n".join(phrases.split(", ")), lang=lang)
    return set(index.find_candidates(phrases.split(", ")).tolist())


@pytest.mark.parametrize(
    ("lang", "phrases"),
    [
        ("de", "hoher Druck, hohe Drücke, hohem Druck"),
        ("de", "flexibles Rohr, flexible Rohre, flexibler Rohre"),
        ("de", "Zahn, Zähne, Zähnen"),
        ("de", "hydraulisches Verhältnis, hydraulischen Verhältnissen"),
        ("es", "imagen digital, imágenes digitales"),
        ("es", "interés compuesto, intereses compuestos"),
        ("fr", "travail forcé, travaux forcés"),
        ("fr", "réseau neuronal, réseaux neuronaux"),
        ("nl", "acuut hartfalen, acute hartfalen"),
        ("nl", "accu, accu's"),
        ("fr", "œuvre, oeuvre"),
        ("nl", "rood licht, rode lichten"),
        ("nl", "pompstraat, pompstraten"),
    ],
)
def test_inflected_phrases_are_one_candidate(lang, phrases):
    (candidate,) = find_candidates(lang, phrases)
    assert candidate >= 0


@pytest.mark.parametrize(
    ("lang", "phrases"),
    [
        ("de", "Kohle, Kohl"),
        ("de", "Rohr, Röhre"),
        ("es", "puerto, puerta"),
        ("fr", "cours, cour"),
        ("nl", "bot, boot"),
    ],
)
def test_distinct_words_with_similar_suffixes_are_separate_candidates(lang, phrases):
    assert len(find_candidates(lang, phrases)) == 2
