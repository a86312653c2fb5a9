"""The parts of a model that can be inspected, each with its verdict: its interfaces, its partners and its chains."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from qa_gui.matching import region_interface
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.interface_verdicts import Verdict, chosen_rows, judge_link, judge_pose, partner_rows
from qa_gui.pipeline.tables import Rows
from qa_gui.scores.interfaces import weakest_links
from qa_gui.scores.partners import Survey
from qa_gui.structure import Role, find_interfaces, joining_links
from qa_gui.wording import format_count, join_words

_LONGEST_COMPOUND = 11
"""Letters, in a title: three sugars."""


@dataclass(frozen=True, eq=False)
class Part:
    kind: Literal["interface", "partner", "chain"]
    key: str
    """Finds it again in another model. Of an interface or a chain, it is what `--region` takes."""
    title: str
    sides: tuple[Sequence[int], Sequence[int]]
    """Molecules of the model's `Survey`. A partner is the second side, and a chain the first."""
    verdict: Verdict
    rows: Rows | None = None
    """A partner's, in the table of interfaces."""


def model_parts(assessment: Assessment, index: int, survey: Survey, regions: Sequence[str] = ()) -> list[Part]:
    """The one that matters most is first. regions: further interfaces to list, whether or not their chains touch."""
    links = [each.chains for each in find_interfaces(survey.entry.model)]
    if "interface_*" in assessment.values:
        links.insert(0, tuple(weakest_links(assessment.values["interface_*"][index][None])[:, 0].tolist()))
    sides = [([first], [second]) for first, second in links]
    ranked_by, *others = (
        region_interface(text or "", assessment.numbering) for text in (assessment.settings.region, *regions)
    )
    interfaces = [_interface(assessment, index, each) for each in (ranked_by, *sides, *others) if each]
    parts = [*interfaces, *_partners(assessment, index, survey), *_chains(assessment, index)]
    distinct = {part.key: part for part in parts}.values()
    return sorted(distinct, key=lambda part: not (part.kind == "partner" and _faults(survey, part.sides[1])))


def name_interface(assessment: Assessment, sides: tuple[Sequence[int], Sequence[int]]) -> str:
    """As in "A/B" and "H+L/A"."""
    names = [sorted(assessment.numbering.chain_names[chain] for chain in side) for side in sides]
    return "/".join("+".join(side) for side in sorted(names, key=lambda side: (-len(side), side)))


def best_link(assessment: Assessment, index: int, sides: tuple[Sequence[int], Sequence[int]]) -> tuple[int, int]:
    """A chain of either side. Two groups are joined as well as these two join them."""
    links = [(first, second) for first in sides[0] for second in sides[1]]
    if "interface_*" not in assessment.values:
        return links[0]
    return max(links, key=lambda link: assessment.values["interface_*"][index, *link])


def natural_groups(assessment: Assessment, index: int) -> tuple[list[int], list[int]]:
    """The chains on either side of the model's weakest link, the more numerous first."""
    chains = len(assessment.target.sequences)
    values = assessment.values["interface_*"][index] if "interface_*" in assessment.values else np.zeros((chains,) * 2)
    links, (_, cut) = joining_links(values[None])[:, 0].T.tolist(), weakest_links(values[None])[:, 0].tolist()
    beyond = [cut]
    for earlier, added in links:
        beyond += [added] * (earlier in beyond)
    rest = sorted(set(range(chains)) - set(beyond))
    return (rest, beyond) if len(rest) >= len(beyond) else (beyond, rest)


def _interface(assessment: Assessment, index: int, sides: tuple[list[int], list[int]]) -> Part:
    name, names = name_interface(assessment, sides), assessment.numbering.chain_names
    if names[sides[0][0]] not in name.partition("/")[0].split("+"):
        sides = sides[1], sides[0]
    verdict = judge_link(assessment, index, best_link(assessment, index, sides))
    return Part("interface", name, f"Interface {name}", sides, verdict)


def _partners(assessment: Assessment, index: int, survey: Survey) -> Iterator[Part]:
    """The strands together, then each partner by itself, but for a strand that only pairs with another."""
    molecules, rows = survey.molecules, partner_rows(assessment, index)
    strands = np.flatnonzero(molecules.roles == Role.STRAND).tolist()
    together = strands if len(strands) > 1 else []
    listed = sorted({partner for _, partner in survey.pairs if partner not in together or survey.holding(partner)})
    for members in filter(None, [together, *([partner] for partner in listed)]):
        names = [molecules.names[each] for each in members]
        holders = {each.molecules[0] for member in members for each in survey.holding(member)}
        others = sorted(holders.union(np.flatnonzero(molecules.roles == Role.CHAIN).tolist()))
        own, verdict = None, Verdict("unknown", "Not checked", "The partners of this pool have not been checked.")
        if rows is not None:
            own = chosen_rows(rows, np.isin(rows["partner"], names))
            is_loose = not own["holds"].any()
            own = chosen_rows(own, own["contacts"] == 0 if is_loose else own["holds"] > 0)
            verdict = judge_pose(own, len(assessment), _faults(survey, members))
        title = _partner_title(survey, members)
        yield Part("partner", title.partition(" (")[0], title, (others, members), verdict, own)


def _faults(survey: Survey, partners: Sequence[int]) -> list[str]:
    return [fault.words for fault in survey.faults if fault.partner in partners]


def _partner_title(survey: Survey, members: list[int]) -> str:
    molecules = survey.molecules
    if len(members) > 1:
        return f"Nucleic acid ({join_words([molecules.names[each] for each in members])})"
    name, compound = molecules.names[members[0]], molecules.compound(members[0])
    if molecules.roles[members[0]] == Role.STRAND:
        return f"Strand {name}"
    noun = "Ligand" if molecules.roles[members[0]] == Role.LIGAND else "Ion or additive"
    if compound.partition("-")[0] in name:
        return f"{noun} {name}"
    return f"{noun} {name} ({compound[:_LONGEST_COMPOUND]}{'…' * (len(compound) > _LONGEST_COMPOUND)})"


def _chains(assessment: Assessment, index: int) -> Iterator[Part]:
    model, names = assessment.entries[index].model, assessment.numbering.chain_names
    for chain, name in sorted(enumerate(names), key=lambda item: item[1]) if len(names) > 1 else ():
        held, length = np.count_nonzero(model.chain == chain), len(assessment.target.sequences[chain])
        detail = f"This model has {held:,} of its {format_count(length, 'residue')}"
        if held and model.chain_names[chain].strip() not in ("", name):
            detail += f", as chain {model.chain_names[chain]} of its file"
        score = assessment.values[f"chain_{name}"][index] if f"chain_{name}" in assessment.values else np.nan
        title = f"Expected GDT_TS {score:.2f}" if np.isfinite(score) else "Not scored"
        others = [other for other in range(len(names)) if other != chain]
        yield Part("chain", name, f"Chain {name}", ([chain], others), Verdict("unknown", title, f"{detail}."))
