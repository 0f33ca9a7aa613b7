"""The `pymtjgl` command."""
