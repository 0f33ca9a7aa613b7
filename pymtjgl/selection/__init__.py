"""Choosing the lambdas."""
