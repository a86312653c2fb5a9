from dataclasses import replace

import numpy as np

from qa_gui.structure.disorder import firm_residues
from qa_gui.structure.dssp import assign_secondary
from tests.structure.shapes import demo


def test_a_free_tail_and_doubted_stretches_go_but_leave_no_crumbs_or_pinholes():
    native = demo()[1]
    outwards = native.ca[-16] - native.ca.mean(axis=0)
    tail = native.ca[-16] + np.arange(1, 16)[:, None] * 3.6 * outwards / np.linalg.norm(outwards)
    xyz = native.xyz.copy()
    xyz[-15:] += (tail - native.ca[-15:])[:, None] * native.present[-15:, :, None]
    model, rows = replace(native, xyz=xyz), np.arange(len(native))
    doubted = np.isin(rows, [8, *range(20, 25), *range(27, 31)])
    firm = firm_residues(model, assign_secondary(model).states, doubted)
    assert np.flatnonzero(~firm[:-15]).tolist() == list(range(20, 31))
    assert not firm[-10:].any()
