"""Which edges and differences to believe."""
