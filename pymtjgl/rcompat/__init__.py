"""The functions of R's JGL and mtJGL, under their R names."""
