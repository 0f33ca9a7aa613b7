"""Screening, batches, one fit, a path of fits, and many fits."""
