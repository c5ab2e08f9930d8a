"""Calls from Termloop to Label Studio."""
