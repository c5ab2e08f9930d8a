"""The kinds of Label Studio task."""
