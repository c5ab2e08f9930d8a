"""An occurrence of a term in its sentence."""

from dataclasses import dataclass, replace

_SNIPPET_CHARACTERS = 110


@dataclass(frozen=True)
class Context:
    """A sentence, split into the occurrence `term` and the text `before` and `after` it."""

    before: str
    term: str
    after: str
    source: str
    """The display label of the document."""
    page: int | None = None
    """The 1-based page number, or None for a document without pages."""
    defines: bool = False
    """Whether the sentence defines the term."""

    def __str__(self) -> str:
        return self.before + self.term + self.after

    @property
    def citation(self) -> str:
        """The source and, if it has pages, the page: "manual.pdf, p. 12"."""
        return f"{self.source}, p. {self.page}" if self.page else self.source

    def truncate(self, max_characters: int = _SNIPPET_CHARACTERS) -> Context:
        """Return a copy with at most `max_characters` on each side of the term, cut at a space and marked with "…"."""
        before, after = self.before, self.after
        if len(before) > max_characters:
            before = before[-max_characters:]
            before = "…" + before[before.find(" ") + 1 :]
        if len(after) > max_characters:
            after = after[:max_characters]
            after = (after.rpartition(" ")[0] or after) + "…"
        return replace(self, before=before, after=after)
