"""Every step that gives a number, and how a step is declared."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.scores.declarations import (
        COMPLEX,
        DECISIVE,
        ENERGIES,
        EXPERIMENTAL,
        GEOMETRY,
        GROUPS,
        MODEL,
        NATIVE,
        PAPERS,
        PREDICTOR,
        QUALITY,
        SAMPLING,
        USER,
        Column,
        Shared,
        Table,
        Track,
        in_table_order,
    )
    from qa_gui.scores.domains import PLACEMENTS
    from qa_gui.scores.files import RANK
    from qa_gui.scores.options import SEQUENCE, Option
    from qa_gui.scores.priors import find_weights, priors_from_arrays, priors_to_arrays
    from qa_gui.scores.region import is_residue_region
    from qa_gui.scores.registry import all_steps, known_columns, known_tracks, register, shipped_steps, unregister
    from qa_gui.scores.steps import Output, Scope, Step
    from qa_gui.scores.subject import Context, PoolSubject, Subject, TargetSubject

offer_lazily(__name__)
