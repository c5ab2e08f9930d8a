"""Calls from Label Studio to Termloop."""
