"""The sections of `scripts/benchmark speed`, which fill docs/speed.md, and their `timing` and `projects`."""
