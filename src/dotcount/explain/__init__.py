"""Pictures of why a model counted as it did."""
