"""The one place where data and arguments are checked, prepared and resampled."""
