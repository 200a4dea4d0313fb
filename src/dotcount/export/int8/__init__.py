"""A quicker twin, in int8, of the graph that reads the pixels."""
