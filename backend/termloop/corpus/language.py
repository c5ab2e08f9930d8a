"""Language codes, language detection and general-language word frequencies.

The libraries load on first use, so importing this module is cheap.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

lazy import wordfreq
lazy from py3langid.langid import MODEL_FILE, LanguageIdentifier

DEFAULT_LANGUAGE = "en"
_MAX_SAMPLE_COUNT, _SAMPLE_LENGTH = 10, 250
_MAX_VOTING_TEXTS = 100
_MIN_CONFIDENCE = 0.3
_SPACY_CODES = {"no": "nb"}  # by py3langid label, where the two differ
_WORDFREQ_CODES = {"hr": "sh", "sr": "sh", "nn": "nb", "tl": "fil"}  # by spaCy code, where the two differ
# Varieties that the model confuses with a standard language in technical text, and its class for non-language.
_EXCLUDED_LABELS = {"an", "ary", "arz", "ext", "gcf", "gcr", "hbo", "ltg", "pcm", "uzs", "vec", "wuu", "yue", "zxx"}
_RELATED_LANGUAGES = ("bs hr sr", "da nb nn", "id ms", "es gl", "gl pt", "af nl")
# In bytes of letters. A few words of jargon can look like any language, so a rare one needs a longer sample.
_MIN_BYTES_IF_COMMON, _MIN_BYTES = 30, 120
_COMMON_LANGUAGES = ("en", "fr", "nl", "de", "es", "it", "pt", "ru", "zh", "ja", "ko", "ar", "el", "pl")


def normalize_language(code: str) -> str:
    """Return the primary subtag of the language tag `code` in lowercase: "en" for "EN-gb" or "en_US"."""
    return code.strip().lower().replace("_", "-").partition("-")[0]


def get_general_frequencies(lang: str) -> Mapping[str, float]:
    """Return the relative frequency of each case-folded word in `lang`. Empty if wordfreq lacks the language."""
    code = _WORDFREQ_CODES.get(lang, lang)
    return wordfreq.get_frequency_dict(code) if code in wordfreq.available_languages() else {}


def detect_language(texts: Sequence[str]) -> str | None:
    """Return the code of the commonest language in `texts`, or None if there is too little text to tell.

    Each text is weighted by the square root of its length, so that one long book does not outvote many short documents.
    Texts that are too short to classify are concatenated and vote together.
    """
    short_texts = [text for text in texts if len(text) < _SAMPLE_LENGTH]
    long_texts = [text for text in texts if len(text) >= _SAMPLE_LENGTH]
    stride = len(long_texts) // _MAX_VOTING_TEXTS + 1
    weighted_texts = [(text, min(stride, len(long_texts))) for text in long_texts[::stride]]
    votes: dict[str, float] = defaultdict(float)
    for text, multiplicity in [*weighted_texts, (" ".join(short_texts), 1)]:
        labels = list(_classify_samples(text))
        for label in filter(None, labels):
            votes[label] += multiplicity * len(text) ** 0.5 / len(labels)
    return max(votes, key=votes.__getitem__, default=None)


def find_foreign_language(text: str, lang: str) -> str | None:
    """Return the language that `text` is clearly in, unless any sample of it is in `lang` or a close relative."""
    related = {lang, *(code for group in _RELATED_LANGUAGES if lang in group.split() for code in group.split())}
    counts: Counter[str | None] = Counter()
    for label in _classify_samples(text):
        if label in related:
            return None
        counts[label] += 1
    for label, count in counts.most_common(1):
        min_length = 200 if label == "en" else 80  # a title full of jargon is often classified as English
        if len(text) >= min_length and count >= 0.8 * counts.total():
            return label
    return None


def _classify_samples(text: str) -> Iterator[str | None]:
    """Yield the language of each of up to `_MAX_SAMPLE_COUNT` evenly spaced samples; None where it is uncertain."""
    sample_count = min(max(round(len(text) / _SAMPLE_LENGTH), 1), _MAX_SAMPLE_COUNT)
    for i in range(sample_count):
        start = i * len(text) // sample_count
        sample = text[start : start + _SAMPLE_LENGTH]
        label, confidence = _load_identifier().classify(sample)
        byte_count = len("".join(filter(str.isalpha, sample)).encode())
        min_bytes = _MIN_BYTES_IF_COMMON if label in _COMMON_LANGUAGES else _MIN_BYTES
        is_certain = confidence >= _MIN_CONFIDENCE and byte_count >= min_bytes
        yield _SPACY_CODES.get(label, label) if is_certain else None


@cache
def _load_identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(set(identifier.labels) - _EXCLUDED_LABELS)
    return identifier
