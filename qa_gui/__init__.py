"""DecoyLens: which predicted protein models to trust, where they are wrong and what to do about it."""
