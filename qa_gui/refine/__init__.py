"""Weak segments of a model, their reasons and their repairs."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.refine.advice import Action, Advice, Donor, Segment, rows_label, span_label
    from qa_gui.refine.advising import advise
    from qa_gui.refine.aligned_pool import MEMBERS, align_pool
    from qa_gui.refine.changes import FAULT_TITLES, before_and_after, local_changes
    from qa_gui.refine.diagnosis import LONGEST_LOOP
    from qa_gui.refine.domains import domains_of
    from qa_gui.refine.following import follow_advice, grafted
    from qa_gui.refine.pair_evidence import FAR, PairEvidence
    from qa_gui.refine.refining import DistanceBound, refine
    from qa_gui.refine.repair import Refinement
    from qa_gui.refine.segments import inner_rows

offer_lazily(__name__)
