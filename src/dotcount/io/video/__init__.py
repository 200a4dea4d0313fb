"""Videos as a player shows them. These modules need the `video` extra."""
