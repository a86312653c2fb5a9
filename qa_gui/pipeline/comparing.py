"""Comparing a pool's models with one of them."""

from collections.abc import Iterable, Sequence

from qa_gui.matching import Numbering, describe_region, match_chains
from qa_gui.progress import Progress, silent
from qa_gui.structure import Difference, Hinge, Model, Target, find_difference, split_domains
from qa_gui.wording import format_count, join_words

_SMALLEST_TURN = 3.0
"""Degrees."""
_MOST_PIVOTS, _MOST_STRETCHES = 4, 3


def compare_models(
    target: Target, reference: Model, models: Iterable[Model], fit: Sequence[int] = (), progress: Progress = silent
) -> list[Difference]:
    """Each one's difference from the reference, after a fit on these positions or else on their common core."""
    domains = split_domains(reference)
    differences: list[Difference] = []
    for model in models:
        progress("Comparing the models", len(differences), 0)
        differences.append(find_difference(match_chains(model, reference, target), reference, fit, domains))
    return differences


def describe_hinge(hinge: Hinge | None, numbering: Numbering) -> str:
    if hinge is None:
        return "No hinge: no large part moves as one piece against the rest."
    move = f"turns by {hinge.angle:.0f}° and moves" if hinge.angle > _SMALLEST_TURN else "moves"
    if not len(hinge.pivots):
        names = list(dict.fromkeys(numbering.chain_names[chain] for chain in numbering.chain[hinge.moving]))
        return f"Chain {'+'.join(names)} {move} {hinge.travel:.0f} Å."
    part = describe_region(hinge.moving, numbering)
    if part.count(",") >= _MOST_STRETCHES:
        part = f"A part of {format_count(len(hinge.moving), 'residue')}"
    if len(hinge.pivots) > _MOST_PIVOTS:
        return f"{part} {move} {hinge.travel:.0f} Å."
    pivots = join_words([numbering.label(position) for position in hinge.pivots])
    return f"{part} {move} {hinge.travel:.0f} Å, on a hinge at {pivots}."
