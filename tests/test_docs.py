"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
from functools import partial
from pathlib import Path

import pytest

from qa_gui import api
from qa_gui.dev.bench.pools import write_designs
from tests.small_pools import FIXTURES, NATIVE, copy_models

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_leads_to_a_file_and_its_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.is_file(), link
        assert not anchor or anchor in anchors(target), link


def test_the_pages_that_the_source_names_exist():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("qa_gui/**/*.py"))
    assert {ROOT / name for name in re.findall(r"docs/[\w-]+\.md", source)} <= set(PAGES)


def test_the_example_of_a_screen_runs(tmp_path, monkeypatch):
    write_designs(tmp_path / "designs", 3)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(api, "load", partial(api.load, scores="interface"))
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/screens.md").read_text("utf-8"), re.DOTALL)
    exec(example, {})
    assert (tmp_path / "hits/hits.fasta").read_text().count(">") == 2


def test_the_examples_of_the_api_run_in_turn_on_the_demo(tmp_path, monkeypatch):
    copy_models(tmp_path / "models")
    copy_models(tmp_path / "natives", [FIXTURES / "1a7g.pdb"])
    shutil.copy(NATIVE, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(api, "rank", partial(api.rank, priors="builtin"))  # so that nothing is downloaded

    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(examples), names)

    assert [mark.note for mark in api.load("work.decoylens").marks.values()] == ["Check the loop"]
    by_size = api.table(names["by_size"])
    assert by_size["off_by"].tolist() == sorted(abs(by_size["radius"] - 11.5))
    assert api.read_model("decoy_2.pdb").sequence == api.read_model(NATIVE).sequence
