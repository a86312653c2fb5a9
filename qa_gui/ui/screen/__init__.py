"""A screen in the window: its table, its plot, and its designs on their target."""
