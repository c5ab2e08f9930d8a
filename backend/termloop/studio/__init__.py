"""The Label Studio integration: ML backend, API client, synchronization, task kinds and the embedded server."""
