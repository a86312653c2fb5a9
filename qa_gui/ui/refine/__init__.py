"""The Refine pane."""
