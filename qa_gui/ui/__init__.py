"""The window. It computes nothing."""
