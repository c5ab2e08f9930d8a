"""Layout analysis: headers and footers, paragraphs, footnote markers and line-end hyphens."""
