"""Defaults and file names that several layers share. Has no imports, so the command line loads it quickly."""

DEFAULT_DIRECTORY = "termloop-project"
DEFAULT_STRATEGY = "learn"
ROWS_PER_SHEET = 10
STORE_FILE = "termloop.sqlite"
LEAD = "lead"
"""The annotator who runs Termloop, whether in its own Label Studio or in a spreadsheet."""
