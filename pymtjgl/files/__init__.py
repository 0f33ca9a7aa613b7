"""Read data from files, and write results to them."""

from .classes import read_classes
from .exports import to_networkx, write_edges, write_graphml
from .r import read_jgl, write_rds
from .storage import load, save

__all__ = [
    "load",
    "read_classes",
    "read_jgl",
    "save",
    "to_networkx",
    "write_edges",
    "write_graphml",
    "write_rds",
]
