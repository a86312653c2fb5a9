"""Estimates that combine scores or models: RBF networks, sampling, consensus and quality."""
