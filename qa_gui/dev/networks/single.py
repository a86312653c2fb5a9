"""The network that judges one model: a graph over each residue's nearest neighbours, in two tiers.

The first tier sees the CA trace alone, and the second adds the other atoms. Each gives its own estimates, with and
without the predictor's confidence. A chain gets the highest of those that its evidence allows, so taking atoms or
confidence away can never raise it. The fit keeps those with less evidence low enough that they seldom win.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from qa_gui.arrays import Floats
from qa_gui.dev.networks.layers import SMALL, Outputs, Standardise, dense, gather, normalise
from qa_gui.dev.networks.messages import sum_messages
from qa_gui.scores.quality import ATOM_EDGE_FEATURES, EDGE_FEATURES, EDGE_GEOMETRY

WIDTH = 48
EDGE_WIDTH = 16
SEQUENCE_DROPOUT = 0.2
VARIANTS = ("trace", "cautious trace", "trace with confidence", "atoms", "cautious atoms", "atoms with confidence")
_SPAN_WIDTH = 16
_TYPE_WIDTH = 48


class Suitability(nn.Module):
    """The logits of the amino acid in each place, from the geometry and the types of its neighbours alone."""

    def __init__(self) -> None:
        super().__init__()
        self.geometry = nn.Sequential(
            dense(EDGE_GEOMETRY, _TYPE_WIDTH, 1.4), nn.ReLU(), dense(_TYPE_WIDTH, _TYPE_WIDTH)
        )
        self.kinds = nn.Embedding(20, _TYPE_WIDTH)
        self.residue = nn.Sequential(dense(_TYPE_WIDTH, 96), nn.ReLU(), dense(96, 20, SMALL))
        nn.init.normal_(self.kinds.weight, std=0.3)

    def forward(self, types: Tensor, neighbours: Tensor, weights: Tensor, edges: Tensor) -> Tensor:
        geometry, kinds = self.geometry(edges[..., :EDGE_GEOMETRY]), self.kinds(types)
        return self.residue(sum_messages(geometry, torch.zeros_like(kinds), kinds, neighbours, weights))


class _Update(nn.Module):
    """A residue takes in what it has heard, and the mean over its chain."""

    def __init__(self, heard: int) -> None:
        super().__init__()
        self.mix, self.chain, self.out = (
            dense(WIDTH + heard, WIDTH),
            dense(WIDTH, WIDTH, 0.5),
            dense(WIDTH, WIDTH, SMALL),
        )

    def forward(self, own: Tensor, heard: Tensor, shares: Tensor, chains: Tensor) -> Tensor:
        whole = gather(self.chain(shares @ own), chains)
        return self.out((self.mix(torch.cat([own, heard.to(own.dtype)], dim=1)) + whole).relu())


class _Round(nn.Module):
    """Each residue hears from its neighbours."""

    def __init__(self) -> None:
        super().__init__()
        self.edge, self.ends = dense(EDGE_WIDTH, EDGE_WIDTH), dense(WIDTH, 2 * EDGE_WIDTH, 0.5)
        self.update = _Update(EDGE_WIDTH)

    def forward(self, x: Tensor, edges: Tensor, neighbours: Tensor, weights: Tensor, *chains: Tensor) -> Tensor:
        own = normalise(x)
        near, far = self.ends(own).split(EDGE_WIDTH, dim=1)
        heard = sum_messages(self.edge(edges), near, far, neighbours, weights)
        return x + self.update(own, heard, *chains)


class _SpanRound(nn.Module):
    """Each residue hears from its chain's anchors. Also gives the error of each of those pairs."""

    def __init__(self) -> None:
        super().__init__()
        self.span, self.ends = dense(4, _SPAN_WIDTH), dense(WIDTH, 2 * _SPAN_WIDTH, 0.5)
        self.update, self.error = _Update(_SPAN_WIDTH), dense(_SPAN_WIDTH, 1, SMALL)

    def forward(
        self, x: Tensor, spans: Tensor, anchors: Tensor, shares: Tensor, chains: Tensor
    ) -> tuple[Tensor, Tensor]:
        own = normalise(x)
        near, far = self.ends(own).split(_SPAN_WIDTH, dim=1)
        far = gather(gather(far, anchors).flatten(1), chains).unflatten(1, (-1, _SPAN_WIDTH))
        messages = (self.span(spans) + far + near[:, None]).relu()
        return x + self.update(own, messages.mean(dim=1), shares, chains), self.error(messages).squeeze(2).float() + 1.5


class _Tier(nn.Module):
    """Rounds between neighbours, then one over the spans, and then the estimates without and with confidence."""

    def __init__(self, features: int, edge_features: int, rounds: int) -> None:
        super().__init__()
        self.embed, self.first = dense(features, WIDTH), dense(WIDTH, WIDTH, 0.3)
        self.edges, self.rounds = dense(edge_features, EDGE_WIDTH), nn.ModuleList(_Round() for _ in range(rounds))
        self.spans, self.head = _SpanRound(), dense(WIDTH, 5, SMALL)
        self.told, self.retold, self.told_head = dense(6, WIDTH), _Update(0), dense(WIDTH, 3, SMALL)
        self.untold = dense(WIDTH, WIDTH, 0.5)

    def forward(
        self, features: Tensor, edges: Tensor, x: Tensor | float, claims: Tensor, **graph: Tensor
    ) -> tuple[Tensor, ...]:
        chains = graph["shares"], graph["chains"]
        embedded = self.embed(features)
        x = x + embedded + self.first(embedded.relu())
        edges = self.edges(edges).relu()
        for each in self.rounds:
            x = each(x, edges, graph["neighbours"], graph["weights"], *chains)
        x, span_errors = self.spans(x, graph["spans"], graph["anchors"], *chains)
        own = normalise(x)
        lddt, placed, caution, doubt, plddt = self.head(own).float().unbind(1)
        told = (self.told(claims) + self.untold(own)).relu()
        told = told + self.retold(told, told[:, :0], *chains)
        plain = torch.stack([lddt, placed, doubt - 2], dim=1)
        cautious = torch.stack([lddt, placed - functional.softplus(caution - 2), doubt - 2], dim=1)
        return x, edges, torch.stack([plain, cautious, plain + self.told_head(told)], dim=1), span_errors, plddt


class _Member(nn.Module):
    """Both tiers: the (n, 6, 3) logits of VARIANTS, the (n, anchors, 2) errors of spans, and the logit of pLDDT."""

    def __init__(self, trace_features: int, atom_features: int) -> None:
        super().__init__()
        self.trace = _Tier(trace_features, EDGE_FEATURES, rounds=3)
        self.atoms = _Tier(atom_features, EDGE_WIDTH + ATOM_EDGE_FEATURES, rounds=2)

    def forward(
        self, trace: Tensor, edges: Tensor, atoms: Tensor, atom_edges: Tensor, claims: Tensor, **graph: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        x, edges, logits, spans, _ = self.trace(trace, edges, 0, claims, **graph)
        edges = torch.cat([edges, atom_edges.to(edges.dtype)], dim=2)
        _, _, atom_logits, atom_spans, plddt = self.atoms(atoms, edges, x, claims, **graph)
        return torch.cat([logits, atom_logits], dim=1), torch.stack([spans, atom_spans], dim=2), plddt


class SingleNetwork(nn.Module):
    """For the n residues of any number of chains, from `scores.quality.Evidence`.

    shares: (chains, n) weights of the mean over each chain. chains: (n,) each residue's.
    given: (chains, 2): 1 where it has side chains, and where it has the predictor's confidence.

    `single` is (n, 2): lDDT-CA and the share of GDT_TS's thresholds that is met, from the structure alone.
    `alone` is (n, 3): the same with any confidence, and the error to expect in the second.
    `span_errors` is (n, anchors): the log of 1 + the aligned error in Å.
    `logits` has those three for all of VARIANTS, as (n, 6, 3).

    It starts with one member. Members that were fitted apart may be added, and their logits are averaged.
    """

    def __init__(self, standardise: dict[str, Standardise], abundance: Floats) -> None:
        super().__init__()
        self.standardise, self.suitability = nn.ModuleDict(standardise), Suitability()
        self.log_abundance = nn.Buffer(torch.tensor(abundance, dtype=torch.float32).log())
        self.dropout = nn.Dropout(SEQUENCE_DROPOUT)
        widths = {name: each.width for name, each in standardise.items()}
        self.members = nn.ModuleList([_Member(widths["sequence"] + widths["trace"] + 3, widths["atoms"])])

    def forward(
        self,
        sequence: Tensor,
        types: Tensor,
        profile: Tensor,
        trace: Tensor,
        edges: Tensor,
        atoms: Tensor,
        atom_edges: Tensor,
        confidence: Tensor,
        given: Tensor,
        **graph: Tensor,
    ) -> Outputs:
        with torch.no_grad():  # It is fitted on natives alone.
            kinds = self.suitability(types, graph["neighbours"], graph["weights"], edges).float()
        odds = ((kinds.log_softmax(dim=1) - self.log_abundance).exp() + 0.02).log()
        fits = [
            odds.gather(1, types[:, None]),
            (odds * profile).sum(dim=1, keepdim=True),
            odds.abs().mean(dim=1, keepdim=True),
        ]
        known = [self.dropout(self.standardise["sequence"](sequence)), self.standardise["trace"](trace), *fits]
        around = (graph["weights"][..., None] * gather(confidence, graph["neighbours"])).sum(dim=1)
        claims = torch.cat(
            [confidence, (around + 0.1 * confidence) / (graph["weights"].sum(dim=1, keepdim=True) + 0.1)], dim=1
        )
        inputs = torch.cat(known, dim=1), edges, self.standardise["atoms"](atoms), atom_edges, claims
        outputs = zip(*(member(*inputs, **graph) for member in self.members), strict=True)
        with torch.autocast("cpu", enabled=False):
            logits, spans, plddt = (torch.stack(each).mean(dim=0) for each in outputs)
            found = {"logits": logits, "spans": spans, "plddt": plddt}
            return found | _choose(logits.sigmoid(), spans, given, graph["shares"], graph["chains"])


def allowed_variants(given: Tensor) -> tuple[Tensor, Tensor]:
    """(chains, 6) each, of 0 and 1: the VARIANTS that may serve as `single`, and as `alone`."""
    atoms, confidence = given.unbind(1)
    never, always = torch.zeros_like(atoms), torch.ones_like(atoms)
    single = torch.stack([always, never, never, atoms, never, never], dim=1)
    return single, torch.stack([never, always, confidence, never, atoms, atoms * confidence], dim=1)


def fullest(allowed: Tensor) -> Tensor:
    """(chains, 6): 1 for the allowed variant with the most evidence."""
    return _highest(allowed * torch.arange(1, len(VARIANTS) + 1))


def _highest(values: Tensor) -> Tensor:
    return (values.argmax(dim=1, keepdim=True) == torch.arange(len(VARIANTS))).float()


def _choose(estimates: Tensor, spans: Tensor, given: Tensor, shares: Tensor, chains: Tensor) -> Outputs:
    totals, chosen = shares @ estimates[..., 1], {}
    for name, allowed in zip(("single", "alone"), allowed_variants(given), strict=True):
        lddt, _, doubt = (estimates * gather(fullest(allowed), chains)[..., None]).sum(dim=1).unbind(1)
        placed = (estimates[..., 1] * gather(_highest(totals * allowed + allowed), chains)).sum(dim=1)
        chosen[name] = torch.stack([lddt, placed, doubt] if name == "alone" else [lddt, placed], dim=1)
    return chosen | {"span_errors": torch.where(gather(given, chains)[:, :1] > 0, spans[..., 1], spans[..., 0])}
