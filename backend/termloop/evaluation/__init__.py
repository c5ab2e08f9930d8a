"""Gold corpora, the scorer and the simulation."""
