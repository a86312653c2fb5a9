"""Models as arrays: reading them, matching them to a target, measuring and comparing them."""
