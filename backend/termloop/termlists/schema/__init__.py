"""Interpreting the headings, columns and cells of a table, whatever its file format."""
