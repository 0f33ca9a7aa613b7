"""The Python half of the R package in `r_package`: what its calls run, and how it is installed."""
