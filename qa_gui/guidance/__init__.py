"""Weak segments of a model, their reasons and their repairs."""
