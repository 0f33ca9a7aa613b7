"""Reading data, exporting networks, and storing results."""
