"""The subcommands of `scripts/benchmark`, and the code that they share."""
