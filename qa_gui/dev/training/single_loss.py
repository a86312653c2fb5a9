"""What fitting `SingleNetwork` minimises."""

import torch
from torch import Tensor
from torch.nn import functional

from qa_gui.dev.networks import Outputs, allowed_variants, fullest
from qa_gui.dev.training.alterations import LESSENED, Kind
from qa_gui.dev.training.batches import Batch
from qa_gui.dev.training.estimators import ranking_loss, total_loss

SPARE_WEIGHT = 0.3
"""Of a variant that lacks some of a model's evidence, against the one that has it all."""
OVERTAKING_COST = 2.0
"""Of such a variant's total lying above the full one's."""
COPY_WEIGHT = 0.6
"""Of an altered copy or a native, against all the real models that are drawn from its pool."""
RANKING_WEIGHT = 1.0
PLDDT_WEIGHT = 0.5
CONTRAST_WEIGHT = 10.0
SPAN_WEIGHT = 0.15


def single_loss(found: Outputs, batch: Batch) -> Tensor:
    inputs, gdt_ts, real = batch.inputs, batch.gdt_ts, batch.kinds == Kind.REAL
    in_pool = functional.one_hot(batch.pools).float()
    siblings = in_pool @ (in_pool.T @ torch.stack([real.float(), torch.ones_like(gdt_ts)], dim=1))
    weights = torch.where(real, 1 / siblings[:, 0], torch.where(siblings[:, 0] > 0, COPY_WEIGHT, 1 / siblings[:, 1]))
    allowed = allowed_variants(inputs["given"])
    full = [fullest(each) for each in allowed]
    variants = SPARE_WEIGHT * sum(allowed) + (1 - SPARE_WEIGHT) * sum(full)

    totals = inputs["shares"] @ found["logits"][..., 1].sigmoid() * batch.coverage[:, None]
    losses = (variants * (_local_losses(found["logits"], batch) + total_loss(totals - gdt_ts[:, None]))).sum(dim=1) / 2
    ranking = gdt_ts.new_zeros(())
    for name, may_serve, serves in zip(("single", "alone"), allowed, full, strict=True):
        own = (totals * serves).sum(dim=1)
        losses += OVERTAKING_COST * ((totals - own[:, None].detach()).relu() * may_serve).sum(dim=1)
        chosen = inputs["shares"] @ found[name][:, 1] * batch.coverage
        losses += _copy_losses(chosen, batch)
        ranked = real | (batch.kinds == Kind.GENERATED)
        ranking += RANKING_WEIGHT * ranking_loss(chosen, gdt_ts, in_pool.T * ranked).sum() / 2
        losses += CONTRAST_WEIGHT * _contrast_losses(found[name][:, 0], batch, ranked) / 2
    doubt = inputs["shares"] @ found["alone"][:, 2] + 0.005
    losses += 0.02 * ((chosen.detach() - gdt_ts).abs() / doubt + doubt.log())
    return (weights @ (losses + _side_losses(found, batch)) + ranking) / in_pool.shape[1]


def _means(values: Tensor, known: Tensor, batch: Batch) -> Tensor:
    """(m, ...): the mean of (n, ...) values over each model's residues that have a label."""
    members = batch.members * known
    return torch.tensordot(members / members.sum(dim=1, keepdim=True).clamp(min=1), values, 1)


def _local_losses(logits: Tensor, batch: Batch) -> Tensor:
    """(m, variants)."""
    truth = torch.stack([batch.truth["lddt"], batch.truth["placed"]], dim=1)
    known, truth = truth[:, 0].isfinite(), truth.nan_to_num()[:, None].expand(-1, logits.shape[1], -1)
    entropy = functional.binary_cross_entropy_with_logits(logits[..., :2], truth, reduction="none").sum(dim=2)
    # Errors along one model, apart from its overall level, are what decide where a user looks.
    misses = logits[..., 0].sigmoid() - truth[..., 0]
    along = _means(misses**2, known, batch) - _means(misses, known, batch) ** 2
    spread = (_means(truth[..., 0] ** 2, known, batch) - _means(truth[..., 0], known, batch) ** 2).clamp(min=0).sqrt()
    return _means(entropy, known, batch) + 0.8 * along / (spread + 0.03)


def _contrast_losses(lddt: Tensor, batch: Batch, ranked: Tensor) -> Tensor:
    """(m,): the error in how a residue differs from the same residue of the pool's other models."""
    known = batch.truth["lddt"].isfinite() * (ranked.float() @ batch.members)
    misses = (lddt - batch.truth["lddt"].nan_to_num()) * known
    sums = misses.new_zeros((int(batch.places.max()) + 1, 2)).index_add(
        0, batch.places, torch.stack([misses, known], 1)
    )
    return _means((misses - (sums[:, 0] / sums[:, 1].clamp(min=1))[batch.places]) ** 2, known, batch)


def _copy_losses(totals: Tensor, batch: Batch) -> Tensor:
    """(m,): a lessened copy must lose at least what it truly does, and a relaxed one should change as it truly does."""
    shortfall = batch.gdt_ts - totals
    gain = shortfall[batch.originals] - shortfall
    lessened = torch.isin(batch.kinds, torch.tensor(LESSENED))
    return 4 * gain.relu() * lessened + gain.abs() * (batch.kinds == Kind.RELAXED)


def _side_losses(found: Outputs, batch: Batch) -> Tensor:
    """(m,): the errors of pairs; and the predictor's confidence, which is a second opinion to learn from."""
    truth, (atoms, confident) = batch.truth["span_errors"], batch.inputs["given"].T
    squares = ((found["spans"] - truth.nan_to_num()[..., None]) ** 2 * truth.isfinite()[..., None]).mean(dim=1)
    trace, whole = _means(squares, truth.isfinite().any(dim=1), batch).T
    confidence = batch.inputs["confidence"]
    entropy = functional.binary_cross_entropy_with_logits(found["plddt"], (confidence[:, 0] + 3) / 4, reduction="none")
    told = _means(entropy, 1 - confidence[:, 2], batch) * confident * atoms * (batch.kinds == Kind.REAL) * batch.honest
    return SPAN_WEIGHT * (trace + whole * atoms) + PLDDT_WEIGHT * told
