"""What fitting the two quality estimates has in common: the losses of totals, and the table of accuracy."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from torch import Tensor

from qa_gui.arrays import Floats
from qa_gui.dev.training.alterations import LESSENED, Kind
from qa_gui.dev.training.examples import Examples

BUILTIN_WEIGHT = 0.3
TRACE_WEIGHT = 0.5
"""Of a pool of CA traces, which few users bring."""
CORRELATION_WEIGHT = 0.15
_LEAST_SPREAD = 0.003
"""Of GDT_TS. In a tighter pool, the true order is a matter of a residue or two."""


def pool_weights(pools: Sequence[Examples]) -> Floats:
    factors = [
        (BUILTIN_WEIGHT if e.predictor == "builtin" else 1) * (1 if e.given[0, 0] else TRACE_WEIGHT) for e in pools
    ]
    weights = np.array([examples.weight for examples in pools]) * factors
    return weights / weights.sum()


def total_loss(errors: Tensor) -> Tensor:
    return (errors**2 + 0.03**2).sqrt()


def ranking_loss(totals: Tensor, truth: Tensor, members: Tensor) -> Tensor:
    """(pools,): for errors within a pool, which decide its ranking. members: (pools, models), of 0 and 1.

    It counts the pool, and again its better half, and each on the scale of its own spread. So telling good from better
    weighs as much as telling good from bad.
    """
    rank = (truth[:, None] < truth).float() @ members.T
    better = members * (members.sum(dim=1, keepdim=True) / 2 > rank.T)
    return _within(totals, truth, members) + _within(totals, truth, better) / 2


def _within(totals: Tensor, truth: Tensor, members: Tensor) -> Tensor:
    count = members.sum(dim=1)
    shares = members / count.clamp(min=1)[:, None]
    x, y = totals - (shares @ totals)[:, None], truth - (shares @ truth)[:, None]
    xx, xy, yy = ((shares * product).sum(dim=1) for product in (x * x, x * y, y * y))
    correlation = xy / ((xx + _LEAST_SPREAD**2) * (yy + _LEAST_SPREAD**2)).sqrt()
    squares = (xx - 2 * xy + yy) / (yy.sqrt() + 0.02)
    return 3 * squares + CORRELATION_WEIGHT * (1 - correlation) * (count - 1).clamp(min=0) / (count + 1)


def accuracy_table(results: Iterable[tuple[Examples, Floats, Floats]]) -> str:
    """Mean accuracy by source of priors and set, from each pool's held-out (K,) totals and (K, N) lDDT-CA."""
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for examples, totals, local in results:
        kinds, true = examples.kinds, examples.gdt_ts
        for k in np.flatnonzero((kinds != Kind.REAL) & np.isfinite(totals)):
            row = figures[f"{examples.predictor} ({Kind(kinds[k]).name.lower()})"]
            row["error"].append(abs(totals[k] - true[k]))
            row["bias"].append(totals[k] - true[k])
            if kinds[k] in LESSENED:
                row["gains"].append(totals[k] > totals[examples.originals[k]] + 0.005)
        if (real := kinds == Kind.REAL).any():
            for name, value in _pool_figures(true[real], totals[real], examples.lddt[real], local[real]).items():
                for group in (examples.group, "(all)") if examples.predictor == "esm" else ("(all)",):
                    figures[f"{examples.predictor} {group}"][name].append(value)
    names = ["pearson", "top_half", "loss", "error", "bias", "local_model", "flattered", "gains"]
    lines = [f"{'':24}" + "".join(f"{name:>12}" for name in names)]
    for group, columns in sorted(figures.items()):
        cells = (f"{np.mean(columns[name]):12.3f}" if name in columns else " " * 12 for name in names)
        lines.append(f"{group:24}" + "".join(cells).rstrip())
    return "\n".join(lines)


def _pool_figures(true: Floats, estimated: Floats, true_local: Floats, local: Floats) -> dict[str, float]:
    row = {"error": float(np.abs(true - estimated).mean()), "bias": float((estimated - true).mean())}
    if (true < 0.7).any():
        row["flattered"] = float((estimated[true < 0.7] >= 0.8).mean())
    if len(true) >= 4 and true.std() > _LEAST_SPREAD:
        row |= {"pearson": _correlation(true, estimated), "loss": true.max() - true[estimated.argmax()]}
        if len(true) >= 6:
            row["top_half"] = _correlation(true[true >= np.median(true)], estimated[true >= np.median(true)])
    known = np.isfinite(true_local)
    if known.any():
        along = [_correlation(t[k], e[k]) for t, e, k in zip(true_local, local, known, strict=True) if k.any()]
        row["local_model"] = float(np.mean(along))
    return row


def _correlation(x: Floats, y: Floats) -> float:
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) > 0 and np.ptp(y) > 0 else 0.0
