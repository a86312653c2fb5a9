"""Refitting the parameters in resources/."""
