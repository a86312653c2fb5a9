"""One module for each predictor. It defines `READERS`, a tuple of `RunReader`, and is found by lying here."""
