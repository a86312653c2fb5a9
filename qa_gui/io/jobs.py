"""The names of jobs: what the user called each run of a predictor, as far as its files show that."""

import re
from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix

from qa_gui.io.entry import Entry
from qa_gui.io.naming import distinct_names
from qa_gui.io.readers import run_readers
from qa_gui.io.recognition import model_stem

_ADDED_BY_PREDICTORS = re.compile(r"^fold_|(^|_)seed[-_]\d+(_sample-\d+)?_?$|_$")
_LAST_WORD = re.compile(r"[\W_]*[^\W_]*$")


def job_names(groups: Sequence[Sequence[Entry]]) -> list[str]:
    """A different name for each group of models. Where two would have the same, their folders tell them apart."""
    names = list(map(_group_name, groups))
    uses = Counter(names)
    folders = ("".join(entries[0].name.partition("/")[:2]) * ("/" in entries[0].name) for entries in groups)
    return distinct_names([folder * (uses[name] > 1) + name for name, folder in zip(names, folders, strict=True)])


def job_of_entry(entry: Entry) -> str:
    """Empty unless a predictor wrote it. A run whose files do not name it is called as its folder or archive is."""
    return _named_job(entry) or re.split(r"[/\\]", entry.job.rpartition("/")[0].rstrip("/"))[-1]


def job_of_file(name: str) -> tuple[str, bool]:
    """The job of a model's file, from its name alone, and whether that is a name which only a predictor gives."""
    stem = model_stem(name)
    for reader in run_readers():
        found = re.fullmatch(reader.stem, stem)
        if found and (job := _ADDED_BY_PREDICTORS.sub("", found.groupdict("").get("job", ""))):
            return job, reader.distinctive
    return stem, False


def _named_job(entry: Entry) -> str:
    return _ADDED_BY_PREDICTORS.sub("", entry.job.rpartition("/")[2])


def _group_name(entries: Sequence[Entry]) -> str:
    # AlphaFold 3 may name the job only in the copy of its best model.
    named = list(filter(_named_job, entries)) or entries
    if jobs := list(dict.fromkeys(filter(None, map(job_of_entry, named)))):
        return jobs[0] if len(jobs) == 1 else f"{jobs[0]} and {len(jobs) - 1:,} more"
    stems = [model_stem(entry.name) for entry in entries]
    shared = _LAST_WORD.sub("", commonprefix(stems), count=1)  # noqa: RUF071 (letter by letter is what is wanted)
    return shared if shared and len(stems) > 1 else stems[0]
