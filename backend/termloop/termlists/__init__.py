"""Import and export of term lists."""
