"""Scores of one model, each with a total and per-residue values."""
