"""What a picture of the 3D view shows, and how it is laid out. The window's code draws it."""

from dataclasses import dataclass

from qa_gui.errors import InputError

BACKGROUNDS = "white", "transparent", "dark"
SMALLEST_PICTURE, LARGEST_PICTURE = 200, 5500
"""Pixels along a side. The embedded browser draws no more than 5,760 squared."""


@dataclass(frozen=True)
class PictureRequest:
    """What a user would set in the window."""

    models: tuple[int, ...]
    side_by_side: bool = False
    colour: str = ""
    style: str = "cartoon"
    hide_unsure: bool = False
    pick: str = ""
    """A region."""
    zoom: bool = False
    turn: tuple[float, ...] = (0, 0, 0)
    """Degrees about the picture's x, y and z axes, one after another."""


@dataclass(frozen=True)
class FigureOptions:
    width: int = 3000
    """25 cm at 300 dots an inch."""
    height: int | None = None
    """With none, it follows from what is shown."""
    crop: bool = True
    background: str = "white"
    key: bool = True
    legend: str | None = None
    """With none, the current model's name, rank and score."""
    labels: tuple[str, ...] = ()
    """Each a region, as in "A:52", and perhaps its own words, as in "A:60-80=lid"."""

    def __post_init__(self) -> None:
        if not all(
            SMALLEST_PICTURE <= side <= LARGEST_PICTURE for side in (self.width, self.height) if side is not None
        ):
            raise InputError(f"A picture's sides must be from {SMALLEST_PICTURE} to {LARGEST_PICTURE} pixels.")
