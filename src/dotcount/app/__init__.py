"""The app: a page on which a person counts, checks and corrects."""
