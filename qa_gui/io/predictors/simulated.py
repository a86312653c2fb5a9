"""The demo complex, whose confidences are simulated. It has its own names so that no real predictor gets the credit."""

from qa_gui.io.readers import RunReader

_SCORES = ("{stem}_scores.json",)

READERS = (RunReader("Simulated", r"simulated_(?P<tag>\d+)", figures=_SCORES, pae=_SCORES, distinctive=False),)
