"""Accuracy tables and timings."""
