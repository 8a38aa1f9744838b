"""The scale benchmark: `./dev bench`."""
