"""Verdicts: their write path, and their aggregation into decisions."""
