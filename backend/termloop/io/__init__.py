"""File input and output that is independent of terminology: decoding, archives and safe writes."""
