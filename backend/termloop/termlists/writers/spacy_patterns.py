"""Writer of patterns for spaCy's entity ruler and span ruler."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from termloop.project.entries import Entry
from termloop.project.project import Project
from termloop.project.verdicts.decisions import Status
from termloop.termlists.writers.text import encode_json, open_text
lazy from termloop.nlp.tokenizer import load_blank_pipeline

LABELS = {Status.ACCEPTED: "TERM", Status.PREDICTED: "PREDICTED_TERM"}


def write_patterns(path: Path, entries: Iterable[Entry], project: Project) -> None:
    """Write one pattern for each form of `entries` to `path`, as JSON Lines.

    Patterns use spaCy's default tokenizer for the language of `project`. It splits "run-to-empty", which is one token
    in Termloop.
    """
    tokenizer = load_blank_pipeline(project.settings.lang).tokenizer

    @lru_cache(maxsize=2**16)
    def encode_tokens(word: str, attribute: str) -> str:
        texts = (token.text if attribute == "ORTH" else token.lower_ for token in tokenizer(word))
        return ", ".join(encode_json({attribute: text}) for text in texts)

    with open_text(path) as file:
        for entry in entries:
            patterns, label = [], LABELS[entry.status]
            for words in map(str.split, (entry.term, *entry.forms)):
                # An acronym is case-sensitive: "WHO" must not match "who".
                attribute = "ORTH" if len(words) == 1 and _is_acronym(words[0]) else "LOWER"
                tokens = [encode_tokens(word, attribute) for word in words]
                patterns.append(", ".join(tokens))
                # At the end of a sentence, spaCy keeps the full stop in the last token of "vitamin D."
                if words[-1][-1].isupper() and not encode_tokens(f"{words[-1]}.", attribute).endswith('"."}'):
                    patterns.append(", ".join([*tokens[:-1], encode_tokens(f"{words[-1]}.", attribute)]))
            for pattern in dict.fromkeys(patterns):
                file.write(f'{{"label": "{label}", "pattern": [{pattern}], "id": {encode_json(entry.term)}}}\n')


def _is_acronym(word: str) -> bool:
    return word.isalpha() and (word.isupper() or word[1:] != word[1:].lower())
