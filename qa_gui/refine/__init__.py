"""Weak segments of a model, their reasons and their repairs."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.refine.advice import Action, Advice, Donor, Graft, Segment, span_label
    from qa_gui.refine.advising import advise, with_hybrid
    from qa_gui.refine.segments import inner_rows

offer_lazily(__name__)
