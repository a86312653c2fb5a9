"""Changing a model: torsions, side chains, relaxation, grafts and generated decoys."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.modelling.closure import close_chain
    from qa_gui.modelling.decoys.generator import damaged_model, wrong_fold
    from qa_gui.modelling.decoys.pool import make_decoys
    from qa_gui.modelling.decoys.templates import Templates
    from qa_gui.modelling.grafting import follows_previous, graft
    from qa_gui.modelling.placement import place_atom, squared_distances
    from qa_gui.modelling.relaxation import FIXED, relax
    from qa_gui.modelling.side_chains import pack_side_chains
    from qa_gui.modelling.stereochemistry import CELLS, backbone_cells
    from qa_gui.modelling.stretches import runs
    from qa_gui.modelling.torsions import set_torsions

offer_lazily(__name__)
