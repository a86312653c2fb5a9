"""A model as a py3Dmol view, for a notebook."""

import numpy as np
import py3Dmol

from qa_gui.export.colours import hex_colours, scale_colours
from qa_gui.export.coordinates import B_SCALE, coloured_atoms
from qa_gui.export.request import best_estimate
from qa_gui.io import format_pdb, to_gemmi
from qa_gui.pipeline import Assessment

_STEPS = 25


def notebook_view(assessment: Assessment, index: int, width: int, height: int) -> py3Dmol.view:
    """A cartoon in the window's colours of local quality, which is also in the B column. Ligands are sticks."""
    track = best_estimate(assessment.local, "A view")
    colours = hex_colours(scale_colours(np.linspace(0, 1, _STEPS)))
    scheme = {"prop": "b", "gradient": "linear", "colors": colours, "min": 0, "max": B_SCALE}
    view = py3Dmol.view(width=width, height=height)
    view.addModel(format_pdb(to_gemmi(coloured_atoms(assessment, index, track))), "pdb")
    if assessment.entries[index].model.has_backbone:
        view.setStyle({"cartoon": {"colorscheme": scheme}})
    else:
        view.setStyle({"sphere": {"colorscheme": scheme, "radius": 1.5}})
    view.addStyle({"hetflag": True}, {"stick": {}, "sphere": {"radius": 0.4}})
    view.setStyle({"resn": ["A", "C", "G", "U", "DA", "DC", "DG", "DT"]}, {"cartoon": {"color": "grey"}})
    view.zoomTo()
    return view
