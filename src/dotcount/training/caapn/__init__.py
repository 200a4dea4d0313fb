"""Batches, matching and losses for CAAPN."""
