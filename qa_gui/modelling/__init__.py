"""Changing a model: torsions, side chains, relaxation, grafts and generated decoys."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.modelling.closure import close_chain
    from qa_gui.modelling.decoys.generator import damaged_model, homology_model, wrong_fold
    from qa_gui.modelling.decoys.pool import make_decoys
    from qa_gui.modelling.decoys.rebuilding import packing_cost
    from qa_gui.modelling.decoys.templates import Templates, whole_backbone
    from qa_gui.modelling.faults import SEVERE_CLASH, Faults, find_faults
    from qa_gui.modelling.grafting import graft
    from qa_gui.modelling.hinges import moved_domain
    from qa_gui.modelling.loops import sample_loops, with_path
    from qa_gui.modelling.minimiser import WELL_STEP
    from qa_gui.modelling.placement import place_atom, squared_distances
    from qa_gui.modelling.relaxation import FIXED, Forces, disulphide_rows, relax
    from qa_gui.modelling.settling import repack, settle
    from qa_gui.modelling.side_chains import pack_side_chains
    from qa_gui.modelling.stereochemistry import CELLS, backbone_cells
    from qa_gui.modelling.stretches import follows_previous, ought_to_link, runs
    from qa_gui.modelling.surroundings import Surroundings, find_surroundings
    from qa_gui.modelling.torsions import set_torsions
    from qa_gui.modelling.whole_file import with_changed_model

offer_lazily(__name__)
