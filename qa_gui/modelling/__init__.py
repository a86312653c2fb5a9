"""Changing a model: torsions, side chains, relaxation, grafts and generated decoys."""
