"""Synchronization of a project with its Label Studio project."""
