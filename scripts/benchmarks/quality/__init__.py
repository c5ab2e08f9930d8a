"""The sections of `scripts/benchmark quality`, which fill docs/figures.md."""
