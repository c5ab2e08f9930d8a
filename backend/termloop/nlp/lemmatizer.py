"""Base forms of words: removes inflection for number, gender and case, but not verb inflection."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial

lazy from simplemma.strategies import DictionaryLookupStrategy
lazy from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from termloop.nlp.language_rules import LANGUAGE_RULES

# English nouns that the dictionary wrongly lists as the plural of another word.
_NOT_PLURALS = frozenset(
    {"arms", "customs", "damages", "data", "economics", "electronics", "ethics", "genetics", "glasses", "goods"}
    | {"linguistics", "mathematics", "means", "mechanics", "media", "news", "physics", "semantics", "statistics"}
)
_STEM_ALTERNATION = re.compile(r"(.)(?=\1)|e(?=[lr]$)|c(?=h$)")
_UMLAUTS = str.maketrans("äöü", "aou")


def build_base_forms(spelling_counts: Mapping[str, int], lang: str, known: dict[str, str]) -> dict[str, str]:
    """Return the mapping `known`, extended with the base form in `lang` of each other lowercase word of a corpus.

    `spelling_counts` is case-sensitive. A word that is mostly uppercase is its own base form: "AIDS" is not "aid".
    """
    word_counts, uppercase_counts = Counter[str](), Counter[str]()
    for spelling, count in spelling_counts.items():
        word_counts[spelling.lower()] += count
        uppercase_counts[spelling.lower()] += count * spelling.isupper()
    attested = word_counts.keys() | known.keys()
    return known | {
        word: word if 2 * uppercase_counts[word] > count else find_base_form(word, lang, attested)
        for word, count in word_counts.items()
        if word not in known
    }


def find_base_form(word: str, lang: str, attested: Collection[str]) -> str:
    """Return the base form of the lowercase `word` in `lang`: "assembly" for "assemblies", but "rotating" unchanged.

    A suffix rule applies if the dictionary gives both words the same lemma or, for a word that is not in the
    dictionary, if the result is among the corpus words `attested`.
    """
    if len(word) < 3 or word.isdigit() or (lang == "en" and word in _NOT_PLURALS):
        return word
    if lang not in LANGUAGE_RULES:
        return find_lemma(word, lang) or word
    bases = [word.removesuffix(old) + new for old, new in _parse_suffix_rules(lang) if word.endswith(old)]
    if lang == "de":  # "Häuser", "Mütter"
        bases += [plain for base in (*bases, word) if (plain := base.translate(_UMLAUTS)) != base]
    if not bases:
        return word
    lemma = find_lemma(word, lang)
    if lemma and lemma != word and (lemma in bases or (lang != "en" and _get_stem(lemma) in map(_get_stem, bases))):
        # German lemmas form chains: "Pumpen" is a form of "Pumpe", which is an archaic dative of "Pump".
        return find_base_form(lemma, lang, attested) if lang == "de" and len(lemma) < len(word) else lemma
    # The French dictionary maps "forcés" to the verb, but "forcé" to itself.
    if lang == "fr" and word.endswith("és") and lemma != word and find_lemma(word[:-1], lang) == word[:-1]:
        return word[:-1]
    # The dictionary has one lemma per word. For "kleppen" (valves) it is the verb, as it is for the singular "klep".
    for base in sorted(bases, key=lambda base: base not in attested):
        if base != word and 1 < len(base) <= len(word) and not word.endswith("ss"):
            is_base = find_lemma(base, lang) == lemma if lemma else base in attested and _is_regular(word, base, lang)
            if is_base:
                return find_base_form(base, lang, attested) if len(base) < len(word) else base
    return word


def find_lemma(word: str, lang: str) -> str | None:
    """Return the lowercase lemma of `word` in simplemma's dictionary for `lang`, or None if it has none."""
    lemma = _load_dictionary(lang)(word)
    # In lowercase, the German dictionary reads "zähne" and "kohle" as verbs, and "kühler" as an adjective.
    if lang == "de" and lemma:
        noun = _load_dictionary(lang)(word.capitalize())
        is_verb = lemma.endswith("n") and len(lemma) >= len(word)
        if noun and (is_verb or (word.endswith("er") and noun.lower() == word and not lemma.endswith(("ch", "ig")))):
            lemma = noun
    return lemma and lemma.lower()


def _get_stem(word: str) -> str:
    """Remove the stem changes that a suffix causes: "patrón"/"patron(es)", "hoog"/"hog(e)", "flexibel"/"flexibl(e)"."""
    return _STEM_ALTERNATION.sub("", unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode())


def _is_regular(word: str, base: str, lang: str) -> bool:
    """Return whether the out-of-dictionary `word` can inflect `base`. In English, "PPARa" and "PPARum" differ."""
    return word.endswith("s") or (lang != "en" and len(base) > 4)


@cache
def _load_dictionary(lang: str) -> Callable[[str], str | None]:
    return partial(DictionaryLookupStrategy().get_lemma, lang=lang) if lang in SUPPORTED_LANGUAGES else lambda _: None


@cache
def _parse_suffix_rules(lang: str) -> list[list[str]]:
    return [rule.split(">") for rule in LANGUAGE_RULES[lang].suffix_rules.split()]
