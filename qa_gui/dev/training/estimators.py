"""What fitting the two quality estimates has in common: the loss and the table of accuracy."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.stats import spearmanr
from torch import Tensor
from torch.nn import functional

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.dev.networks import Standardise
from qa_gui.dev.training.examples import Examples, Kind

BUILTIN_WEIGHT = 0.4
VARIED = 0.05
"""The spread of GDT_TS above which a pool has models worth telling apart."""


def pool_weights(pools: Sequence[Examples]) -> Floats:
    weights = np.array([e.weight * (BUILTIN_WEIGHT if e.predictor == "builtin" else 1) for e in pools])
    return weights / weights.sum()


def standardiser(samples: Iterable[Floats]) -> Standardise:
    """From (n, features) arrays."""
    return Standardise(np.concatenate([sample[::3] for sample in samples], dtype=np.float32))


@dataclass(frozen=True)
class Fit:
    loss: Tensor
    errors: Tensor
    """(models,): true less estimated GDT_TS, with the ordered part taken as predicted, as it is for users."""


def estimate_loss(logits: Tensor, examples: Examples, chosen: Ints) -> Fit:
    """logits: (models, N, 2) for the `chosen` examples of one pool."""
    truth = torch.from_numpy(np.stack([examples.lddt[chosen], examples.placed[chosen]], axis=-1))
    known = ~truth.isnan()
    truth, count = truth.nan_to_num(), known.sum(dim=1, keepdim=True).clamp(min=1)
    local = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none") * known / count
    estimates = logits.sigmoid() * torch.from_numpy(~np.isnan(examples.ca[chosen, :, :1]))
    # Errors along one model, apart from its overall level, are what decide where a user looks.
    misses = (estimates - truth) * known
    along = ((misses - misses.sum(dim=1, keepdim=True) / count) ** 2 * known / count)[..., 0]

    gdt_ts = torch.from_numpy(examples.gdt_ts[chosen])
    errors = gdt_ts - estimates[..., 1] @ torch.from_numpy(examples.seen / examples.seen.sum()).float()
    # Likewise for errors within a pool, which decide the ranking. Dividing by its spread lets tight pools count too.
    within = (errors - errors.mean()) ** 2 / (gdt_ts.std(correction=0) + 0.03)
    loss = local.sum() + 5 * along.sum() + (errors**2 + 0.05**2).sqrt().sum() + 5 * within.sum()
    shares = torch.from_numpy(examples.ordered / examples.ordered.sum())
    # A trimmed model must lose at least as much as it truly does, against the model that it was cut from.
    shortfall = gdt_ts - estimates[..., 1] @ shares
    cut_from = (examples.originals[chosen, None] == chosen) & (examples.kinds[chosen, None] == Kind.PARTIAL)
    gains = torch.relu(shortfall[None] - shortfall[:, None]) * torch.from_numpy(cut_from)
    return Fit((loss + 8 * gains.sum()) / len(chosen), shortfall.detach())


def totals(examples: Examples, estimates: Floats) -> Floats:
    """(models,): GDT_TS from (models, N, 2) estimates."""
    return np.nan_to_num(estimates[..., 1]) @ (examples.ordered / examples.ordered.sum())


def accuracy_table(results: Iterable[tuple[Examples, Ints, Floats]]) -> str:
    """Weighted mean accuracy by source of priors and set, from (pool, chosen examples, their held-out estimates)."""
    figures: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for examples, chosen, estimates in results:
        kinds, true, estimated = examples.kinds[chosen], examples.gdt_ts[chosen], totals(examples, estimates)
        for kind in set(kinds.tolist()) - {Kind.REAL}:
            error = np.abs(true - estimated)[kinds == kind].mean()
            figures[f"{examples.predictor} ({Kind(kind).name.lower()})"]["error"].append((error, examples.pool.weight))
        if not (real := kinds == Kind.REAL).any():
            continue
        row = _pool_figures(true[real], estimated[real], examples.lddt[chosen][real], estimates[real, :, 0])
        varied = real.sum() >= 4 and true[real].std() > VARIED
        for group in (examples.pool.folder.parent.name, "(all)", *(["(varied)"] if varied else [])):
            for name, value in row.items():
                figures[f"{examples.predictor} {group}"][name].append((value, examples.pool.weight))
    names = ["pearson", "spearman", "loss", "error", "local_model", "local_error"]
    lines = [f"{'':28}" + "".join(f"{name:>12}" for name in names)]
    for group, columns in sorted(figures.items()):
        means = {name: np.average(np.array(rows)[:, 0], weights=np.array(rows)[:, 1]) for name, rows in columns.items()}
        lines.append(f"{group:28}" + "".join(f"{means[name]:12.3f}" if name in means else " " * 12 for name in names))
    return "\n".join(lines)


def _pool_figures(true: Floats, estimated: Floats, true_local: Floats, local: Floats) -> dict[str, float]:
    row = {"error": float(np.abs(true - estimated).mean())}
    if len(true) >= 4 and true.std() > 0.005:
        row |= {"pearson": np.corrcoef(true, estimated)[0, 1], "loss": true.max() - true[estimated.argmax()]}
        row["spearman"] = spearmanr(true, estimated).statistic
    known: Bools = ~np.isnan(true_local)
    if known.any():
        along = [
            np.corrcoef(t[k], e[k])[0, 1] for t, e, k in zip(true_local, local, known, strict=True) if t[k].std() > 0
        ]
        row |= {"local_model": float(np.mean(along)), "local_error": float(np.abs(true_local - local)[known].mean())}
    return row
