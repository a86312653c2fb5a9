"""The manual's glossary, from which tooltips explain the terms that they use."""

import re
from functools import cache

from qa_gui.storage import manual_folder

_ENTRY = re.compile(r"^\| \*\*(.+?)\*\* \| (.+?) \|$", re.MULTILINE)


@cache
def glossary() -> dict[str, str]:
    """The meaning of each term, as plain text."""
    page = re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", (manual_folder() / "glossary.md").read_text("utf-8"))
    return {term: meaning.replace("`", "") for term, meaning in _ENTRY.findall(page)}


def with_terms_explained(text: str) -> str:
    """With a line for each abbreviation in it, such as GDT_TS."""
    abbreviations = [term for term in glossary() if not term[1:].islower()]
    used = [term for term in abbreviations if re.search(rf"(?<![\w-]){re.escape(term)}(?!\w)", text)]
    return "\n\n".join([text, *(f"{term}: {glossary()[term]}" for term in used)])
