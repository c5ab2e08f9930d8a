"""Results as terminal text and plots."""
