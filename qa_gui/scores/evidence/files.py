"""What the steps that read an experiment's file have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import numpy as np

from qa_gui.errors import InputError, OptionError
from qa_gui.scores.declarations import Shared


def stored(name: str, kind: Any) -> Shared:
    """A dataclass of arrays and numbers, which a project keeps, so that it does without the file."""
    return Shared(
        name,
        lambda value, _: {field.name: np.asarray(getattr(value, field.name)) for field in fields(kind)},
        lambda arrays, _: kind(**{name: array if array.ndim else array.item() for name, array in arrays.items()}),
    )


@contextmanager
def blamed_on(option: str) -> Iterator[None]:
    """So that a group of another sequence, which the file does not fit, is scored without it."""
    try:
        yield
    except InputError as error:
        raise OptionError(str(error), option) from error
