"""CAAPN, the consistency-aware anchor pyramid network for crowds."""
