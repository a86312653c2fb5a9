"""From bytes to text."""

from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.io import limits


def decode_text(content: bytes, *, strict: bool = False) -> str:
    """As UTF-8. Other bytes, which turn up in titles and remarks, become U+FFFD; if `strict` they are refused."""
    try:
        return content.decode("utf-8-sig", "strict" if strict else "replace")
    except UnicodeDecodeError as error:
        raise InputError("it is not UTF-8 text: save it as UTF-8, or as 'CSV UTF-8' in a spreadsheet") from error


def read_text(path: Path) -> str:
    """The text of a sequence file, with any line ending as a newline."""
    try:
        if path.stat().st_size > limits.SEQUENCE_BYTES:
            limit = f"{limits.SEQUENCE_BYTES // 10**6} MB"
            raise InputError(f"{path.name} is larger than the limit of {limit} for a sequence file")
        text = decode_text(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from error
    if "\0" in text.partition("\n")[0]:
        raise InputError(f"{path.name} is not plain text. Unpack it, or save it as UTF-8 text")
    if not text.strip():
        raise InputError(f"{path.name} is empty")
    return text
