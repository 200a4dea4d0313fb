"""Batches, matching and losses for SQLNet."""
