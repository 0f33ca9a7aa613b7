"""Solvers. They know a penalty only through the methods of `Penalty`."""
