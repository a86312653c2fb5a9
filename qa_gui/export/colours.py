"""The colour scale of local quality, shared by the window, the report and the viewers' scripts."""

import numpy as np

from qa_gui.arrays import Floats, Ints

SCALE = np.array(
    [(200, 35, 40), (244, 109, 67), (253, 174, 97), (254, 224, 144), (171, 217, 233), (100, 160, 210), (45, 95, 175)],
    np.uint8,
)
"""Evenly spaced stops from worst to best: red, yellow, blue. It has no green, so colour-blind readers can follow it."""
NO_VALUE = (170, 170, 170)


def scale_colours(fractions: Floats, scale: Ints = SCALE) -> Ints:
    """(..., 3) uint8 for places on the scale: 0 is worst, 1 is best and NaN is grey."""
    stops = np.linspace(0, 1, len(scale))
    colours = np.stack([np.interp(fractions, stops, channel) for channel in scale.T], axis=-1)
    return np.where(np.isnan(colours), NO_VALUE, colours).round().astype(np.uint8)


def hex_colours(colours: Ints) -> list[str]:
    """(n, 3) colours as "#rrggbb"."""
    return [f"#{bytes(colour).hex()}" for colour in colours.tolist()]
