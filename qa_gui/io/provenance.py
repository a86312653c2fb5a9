"""The remark by which a refined model's file tells a later run what it was made from."""

import re
from urllib.parse import quote, unquote

_LINE_BREAKS = re.compile(rb"REMARK  99|\s")
_REMARK = re.compile(rb"Madefrom([^,]+),andcreditedwith([+-]\d\.\d+)")
_HEADER_BYTES = 4096


def provenance_remark(parent: str, expected_gain: float) -> str:
    """It may be wrapped anywhere, since the name is written with no space."""
    return f"Made from {quote(parent, safe='/+#:')}, and credited with {expected_gain:+.4f} in lDDT-CA."


def read_provenance(content: bytes) -> tuple[str, float]:
    """The parent's name and the expected gain; '' and 0 if the file has no such remark."""
    found = _REMARK.search(_LINE_BREAKS.sub(b"", content[:_HEADER_BYTES]))
    return (unquote(found[1]), float(found[2])) if found else ("", 0.0)
