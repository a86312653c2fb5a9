"""One module for each format of models. It defines `READERS`, a tuple of `FormatReader`, and is found by lying here."""
