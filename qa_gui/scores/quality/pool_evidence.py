"""The reference models that a pool's members are judged against, and the evidence that they give about one model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.agreement import Agreement, References

TRUST_SCALES = (0.1, 0.03)
"""A reference's vote falls by a factor of e for each of these steps that its own estimate lies below the best."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One model on the n positions of the target, or of one chain. Arrays are NaN where it has no residue."""

    ca: Floats
    single: Floats
    """(n, 2): the single-model estimates of lDDT-CA and of the share of GDT_TS thresholds."""
    plddt: Floats
    """(n,), all NaN where the file has none."""
    from_error: bool
    """Whether the pLDDT was converted from an error in Å."""

    def part(self, chain: slice) -> "Candidate":
        return Candidate(self.ca[chain], self.single[chain], self.plddt[chain], self.from_error)


class ChainPanel:
    """What a pool says about one chain."""

    def __init__(
        self, placed_models: Sequence[Candidate], ordered: Floats, references: References | None = None
    ) -> None:
        """references: of these same models, if they are laid out already."""
        self.shares = ordered / ordered.sum()
        self._ordered = ordered
        self.references = references = references or References(np.array([candidate.ca for candidate in placed_models]))
        self._local = np.nan_to_num([np.column_stack([w.single, w.plddt]) for w in placed_models]).transpose(2, 0, 1)
        self._trust = np.array([self._trusts(candidate) for candidate in placed_models])
        self._best = self._trust.max(axis=0)
        self._weights = references.votes * self._favour(self._trust).T
        self._with_plddt = np.array([~np.isnan(candidate.plddt) for candidate in placed_models])
        self._overview = self._describe_pool()

    def _trusts(self, candidate: Candidate) -> Floats:
        """(2,): the single-model estimate, and that blended with the predictor's confidence."""
        single = np.fmax(candidate.single[:, 1], 0) @ self.shares
        if np.isnan(candidate.plddt).all():
            return np.array([single, single])
        return np.array([single, (single + np.fmax(candidate.plddt, 0) ** 2 @ self.shares) / 2])

    def _favour(self, trust: Floats) -> Floats:
        """(..., 3): weights for an even vote, and for votes that lean ever more to the better models."""
        leaning = np.exp(np.minimum(trust - self._best, 0) / TRUST_SCALES)
        return np.concatenate([np.ones_like(leaning[..., :1]), leaning], axis=-1, dtype=np.float32)

    def _describe_pool(self) -> Floats:
        """(n, features) that are the same for every model."""
        references, votes = self.references, self.references.votes
        even = votes / votes.sum()
        agreed = np.array([references.vote(agreement, votes) for agreement in references.mutual])
        consensus, single = agreed[:, 1] @ self.shares, self._trust[:, 0]
        moments = np.cov([single, consensus], aweights=even, bias=True)
        # Consensus misleads where the models that agree are not the ones that look right.
        concord = moments[0, 1] / np.sqrt((moments[0, 0] + 1e-4) * (moments[1, 1] + 1e-4))
        whole = [np.log(votes.sum()), *self._best, even @ single, *np.sqrt(np.diag(moments)), concord]
        local = [np.tensordot(even, agreed, 1).T]
        for weights in self._weights[[0, 2]]:
            known = np.array([weights @ references.present] * 2 + [weights @ self._with_plddt])
            local.append(np.divide(weights @ self._local, known, where=known > 0, out=np.full_like(known, np.nan)).T)
        return np.hstack([*local, np.broadcast_to(whole, (len(self.shares), len(whole)))], dtype=np.float32)

    def evidence(self, candidate: Candidate, agreement: Agreement) -> Floats:
        """(n, features). The first two are the logits of the single-model estimates, which the network corrects."""
        references, shares, trust = self.references, self.shares, self._trusts(candidate)
        present, has_plddt = ~np.isnan(candidate.ca[:, 0]), not np.isnan(candidate.plddt).all()
        votes = [references.vote(agreement, *both) for both in zip(self._weights, self._favour(trust), strict=True)]
        local = np.column_stack(
            [
                _logit(candidate.single),
                candidate.plddt,
                _logit(candidate.plddt),
                *np.concatenate(votes),
                *self._from_others(agreement),
            ]
        )
        local[~present] = np.nan
        whole = [
            *trust,
            *(trust - self._best),
            np.fmax(candidate.plddt, 0) @ shares if has_plddt else np.nan,
            has_plddt,
            candidate.from_error and has_plddt,
            np.log(min(max(len(shares), 30), 700)),
            *(np.array(votes)[:, 1] * present @ shares),
        ]
        parts = [local, self._overview, self._ordered, present, np.broadcast_to(whole, (len(shares), len(whole)))]
        return np.column_stack(parts).astype(np.float32)

    def _from_others(self, agreement: Agreement) -> list[Floats]:
        """What the references that are not its near-copies say."""
        columns = []
        for weights in self._weights * (1 - agreement.likeness):
            mass = weights @ self.references.present + 0.02
            # Agreement with a reference is worth as much as that reference is there.
            vouched = [agreement.local * self._local[0], agreement.fitted * self._local[1]]
            columns += [weights @ values / mass for values in (agreement.local, agreement.fitted, *vouched)]
            columns.append(np.log(mass))
        return [*columns, (agreement.fitted * (1 - agreement.likeness[:, None])).max(axis=0)]


def _logit(p: Floats) -> Floats:
    return np.log((p + 1e-3) / (1.001 - p))
