"""Statistical potentials, each derived from experimental structures by its published form."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.energies.atom_pairs import DISTANCE_SHAPE, TYPE_PAIRS, AtomPairs, empty_angle_table
    from qa_gui.scores.energies.atom_potentials import dfire_energy, goap_energy, rapdf_energy
    from qa_gui.scores.energies.fitness import (
        ENVIRONMENTS,
        environment_odds,
        environments,
        missing_stretches,
        subject_environments,
    )
    from qa_gui.scores.energies.opus_ca import opus_ca_energy, opus_ca_terms
    from qa_gui.scores.energies.opus_psp import (
        CELL_SHAPE,
        DIRECTIONS,
        TWISTS,
        block_pairs,
        direction_cells,
        opus_psp_energy,
        opus_psp_terms,
    )
    from qa_gui.scores.energies.pair_kernels import ANGLE_BINS, DISTANCE_STEP
    from qa_gui.scores.energies.pair_potentials import ANGLE_UNIT, DISTANCE_UNIT, HIGHEST_ENERGY, pair_energies
    from qa_gui.scores.energies.rigid_blocks import BLOCK_TYPES, TWOFOLD, find_blocks
    from qa_gui.scores.energies.trace_terms import RESIDUE_CLASS, TERMS, describe_trace

offer_lazily(__name__)
