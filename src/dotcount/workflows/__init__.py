"""Jobs that take many pictures."""
