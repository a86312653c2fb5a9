"""The Learn menu, its lessons and presentation mode."""
