"""A format or a predictor is one module in its folder."""

import json
import sys

import numpy as np
import pytest

from qa_gui.io import formats, predictors, readers, recognition
from qa_gui.io.reading import input_files
from qa_gui.io.writing import pdb_text
from qa_gui.matching.pools import read_pools

FORMAT = """
import gemmi
from qa_gui.io.readers import FormatReader, ParsedModel

def split(file):
    return iter((file.head + file.rest.read()).split(b"\\0NEXT")[1:])

def parse(chunk):
    return [ParsedModel(gemmi.read_pdb_string(chunk))]

READERS = (FormatReader(lambda head: head.startswith(b"\\0NEXT"), split, parse, endings=("new",)),)
"""
PREDICTOR = """
from qa_gui.io.confidence_files import Summary
from qa_gui.io.readers import RunReader

def parse(text):
    return Summary({"ptm": float(text)})

READERS = (RunReader("Novel", r"guess(?P<tag>\\d+)", figures=("{tag}.txt",), parse_summary=parse),)
"""


@pytest.fixture
def add_module(tmp_path_factory, monkeypatch):
    caches = readers.format_readers, readers.run_readers, recognition._model_ending, recognition._not_models
    added = []

    def add(package, source):
        folder = tmp_path_factory.mktemp("readers")
        (folder / "novel.py").write_text(source)
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(folder)])
        added.append(f"{package.__name__}.novel")
        for cache in caches:
            cache.cache_clear()

    yield add
    del sys.modules[added[0]]
    for cache in caches:
        cache.cache_clear()


def test_a_new_format_is_read_from_a_folder(add_module, monomer, save, tmp_path):
    add_module(formats, FORMAT)
    save("frames.new", f"\0NEXT{pdb_text(monomer)}" * 2)
    (pool,) = read_pools([tmp_path])
    assert [entry.name for entry in pool.entries] == ["frames.new#1", "frames.new#2"]
    np.testing.assert_array_equal(pool.entries[1].model.xyz, monomer.xyz)


def test_a_new_predictor_gives_its_figures_and_a_damaged_file_is_named(add_module, monomer, save, tmp_path):
    add_module(predictors, PREDICTOR)
    model, figures = save("guess1.pdb", monomer), save("1.txt", "0.5")
    save("guess2.pdb", monomer, 1)
    save("2.txt", "half")
    (pool,) = read_pools([tmp_path])
    assert [(entry.source, entry.figures) for entry in pool.entries] == [("Novel", {"ptm": 0.5}), ("Novel", {})]
    assert pool.notes[0].startswith("2.txt: the predictor's file is damaged")
    assert set(input_files([model])) == {model, figures}


def test_of_two_predictors_that_a_name_fits_the_one_with_its_files_there_is_taken(monomer, save, tmp_path):
    save("fold_j_model_0.cif", monomer)
    assert read_pools([tmp_path])[0].entries[0].source == "AlphaFold 3"
    save("confidence_fold_j_model_0.json", json.dumps({"ptm": 0.5}))
    (entry,) = read_pools([tmp_path])[0].entries
    assert (entry.source, entry.figures) == ("Boltz", {"ptm": 0.5})
