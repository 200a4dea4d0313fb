"""Pasted scenes: endless kinds of object, with exact labels, for few-shot training."""
