"""Regular expressions that decide whether a line continues in the next, for both plain text and PDF."""

import re

LIST_MARKER = re.compile(r"\s*(?:[-*+•●○■□·◦▪‣➢–—|]|\(?(?:\d{1,3}|[a-z])[.)])\s")
PUNCTUATION = re.compile(r"[.!?;:,][\"'”’)]?(?:\s|$)")
"""The end of a sentence or clause, which distinguishes prose from labels and word lists."""
TRAILING_HYPHEN = re.compile(r"\w[-‐\u00ad]$")
