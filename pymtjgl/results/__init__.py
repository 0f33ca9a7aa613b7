"""Every kind of result, with its table."""
