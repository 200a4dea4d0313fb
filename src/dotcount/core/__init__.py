"""The types, settings and errors that every other package shares."""
