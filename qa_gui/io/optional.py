"""Formats that need biotite, which is not installed unless the user asks for it."""

from collections.abc import Iterator
from contextlib import contextmanager

from qa_gui.errors import InputError


@contextmanager
def biotite_errors(kind: str) -> Iterator[None]:
    """Turn a missing biotite, or its failure to read a file of this kind, into an `InputError`."""
    try:
        yield
    except ImportError as error:
        raise InputError(f"{kind} files need the extra 'ensembles', which `pip install biotite` gives") from error
    except InputError:
        raise
    except Exception as error:  # It has errors of its own, and passes on those of msgpack, NumPy and its C readers.
        raise InputError(f"the {kind} file is truncated or damaged ({error or type(error).__name__})") from error
