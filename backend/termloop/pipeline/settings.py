"""The settings that determine the candidates of a corpus and their features."""

from dataclasses import dataclass
from pathlib import Path

from termloop.corpus.language import normalize_language
from termloop.errors import TermloopError, require_choice

MAX_WORDS_LIMIT = 16
NEEDS_TAGGER = {"ngram": False, "pattern": True, "paper-ngram": False, "paper-pos": True}
"""By extractor name. The extractors are not imported here, so that this module loads quickly."""


@dataclass(frozen=True, kw_only=True)
class CandidateSettings:
    """The settings of the analysis. An invalid value or combination raises TermloopError."""

    lang: str = "en"
    """A language code that spaCy knows. "EN" and "en-GB" mean "en"."""
    tagger: str | None = None
    """A trained spaCy pipeline. With one, candidates follow the adjective-noun pattern."""
    identifier: str = "auto"
    """The name of the candidate extractor. "auto" is "pattern" with a tagger and "ngram" without."""
    max_words: int = 8
    """The maximum length of a candidate in tokens, including linking words."""
    word_table: str = "auto"
    """Pretrained embeddings: a directory, a model on huggingface.co, "auto" for the language's default, or "none"."""
    encoder: bool | None = None
    """Whether an encoder reads the sentences. None becomes true unless the word table comes without an encoder."""
    encoder_model: str = "auto"
    """The encoder: "auto" for the word table's own encoder, "xlm-r", a directory, or a model on huggingface.co."""
    starter: bool = True
    """Whether the initial ranking uses the starter model and the networks start pretrained, both fitted on GENIA."""
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "lang", normalize_language(self.lang))
        if not (self.lang.isascii() and self.lang.isalpha()):
            raise TermloopError(f"Unknown language {self.lang!r}. Give a code such as en, fr, nl, de or es.")
        require_choice("identifier", self.identifier, ["auto", *NEEDS_TAGGER])
        if NEEDS_TAGGER.get(self.identifier) and not self.tagger:
            raise TermloopError(f"The identifier {self.identifier} reads parts of speech. Add --tagger.")
        if self.encoder is None:
            table = Path(self.word_table)
            is_bare = self.word_table == "none" or (table.is_dir() and not (table / "config.json").is_file())
            object.__setattr__(self, "encoder", self.encoder_model != "auto" or not is_bare)
        if self.encoder and self.encoder_name == "none":
            raise TermloopError('The encoder needs a model, and the word table is "none". Name one, or leave it off.')
        if not 1 <= self.max_words <= MAX_WORDS_LIMIT:
            raise TermloopError(f"The longest term must have 1 to {MAX_WORDS_LIMIT} words, not {self.max_words}.")
        if not 0 <= self.seed < 2**32:
            raise TermloopError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {self.seed}.")

    @property
    def encoder_name(self) -> str:
        """The encoder's model, in the notation of `word_table`."""
        return self.word_table if self.encoder_model == "auto" else self.encoder_model

    def resolve_identifier(self) -> str:
        """Return the name of the extractor, with "auto" resolved."""
        default = "pattern" if self.tagger else "ngram"
        return default if self.identifier == "auto" else self.identifier
