"""Split the features into independent blocks, then fit a network in each (Devijver and Gallopin, 2018)."""
