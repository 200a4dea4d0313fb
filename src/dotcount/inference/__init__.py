"""From a picture to points, in NumPy, on any engine."""
