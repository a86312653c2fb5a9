"""What speaks for and against a partner's pose, in words. The limits are rules of thumb, and nothing is calibrated."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from qa_gui.arrays import Array, Floats
from qa_gui.wording import format_count

_PLDDT, _IPTM = (0.5, 0.7), (0.6, 0.8)
"""Below the first a predictor is unsure, and from the second sure, by AlphaFold's own guidance."""
_PAE = (5.0, 10.0)
"""Å."""
_MOST_CLASHES = 0.15
"""For each contact."""
_LEAST_BURIAL, _LEAST_AREA = 0.35, 500.0
"""The share of a ligand's area; and the Å² that a nucleic acid buries with its partner."""
_FEW, _MANY = 0.2, 0.5
"""Shares of the other models."""
_FEWEST_MODELS = 3


class Check(NamedTuple):
    passed: bool
    sentence: str


def check_pose(rows: Mapping[str, Array], models: int) -> list[Check]:
    """From some rows of the table of interfaces, taken together. Those that fail come first.

    models: how many the pool has.
    """
    if not rows["contacts"].sum():
        return [Check(False, "They do not touch.")]
    return sorted([*_confidence(rows), *_fit(rows), *_agreement(rows, models)], key=lambda check: check.passed)


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _confidence(rows: Mapping[str, Array]) -> Iterator[Check]:
    plddt, iptm, pae = (_known(rows[name]) for name in ("plddt", "iptm", "pae"))
    if len(plddt):
        how = ("not sure", "not very sure", "sure")[np.searchsorted(_PLDDT, plddt.min(), "right")]
        yield Check(how == "sure", f"The predictor is {how} of its atoms (pLDDT {100 * plddt.min():.0f}).")
    figures = [f"ipTM {iptm.max():.2f}"] if len(iptm) else []
    figures += [f"PAE {pae.min():.1f} Å"] if len(pae) else []
    is_sure = (iptm >= _IPTM[1]).any() or (pae <= _PAE[0]).any()
    if is_sure or (figures and (iptm < _IPTM[0]).all() and (pae > _PAE[1]).all()):
        how = "sure" if is_sure else "not sure"
        yield Check(how == "sure", f"The predictor is {how} of its place ({', '.join(figures)}).")


def _fit(rows: Mapping[str, Array]) -> Iterator[Check]:
    clashes, contacts = int(rows["clashes"].sum()), int(rows["contacts"].sum())
    if clashes > max(_MOST_CLASHES * contacts, 1):
        yield Check(False, f"It clashes in {clashes} of its {format_count(contacts, 'contact')}.")
    elif not clashes:
        yield Check(True, "It does not clash.")
    area, burial = rows["buried_area"].sum(), min(rows["burial"].sum(), 1)
    if rows["links"].sum():
        yield Check(True, "It is held by a bond.")
    elif (rows["kind"] == "nucleic").all():
        yield Check(True, "They touch widely.") if area >= _LEAST_AREA else Check(False, "They only graze each other.")
    else:
        is_buried = burial >= _LEAST_BURIAL
        yield Check(is_buried, f"It lies {'in a pocket' if is_buried else 'on the surface'}, {burial:.0%} buried.")


def _agreement(rows: Mapping[str, Array], models: int) -> Iterator[Check]:
    shares, counts = _known(rows["agreement"]), _known(rows["pose_models"])
    if len(shares) and shares.max() >= _MANY:
        many = "Every model has" if counts.max() == models else f"{counts.max():,.0f} of the {models:,} models have"
        yield Check(True, f"{many} this pose.")
    elif len(shares) and shares.max() < _FEW and models >= _FEWEST_MODELS:
        others = f"Only {counts.max():,.0f} of the {models:,} models have" if counts.max() > 1 else "No other model has"
        yield Check(False, f"{others} this pose.")
