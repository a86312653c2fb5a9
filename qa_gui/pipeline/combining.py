"""The scores that need the whole pool."""

from dataclasses import replace
from functools import partial

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.matching import region_interface, region_positions
from qa_gui.pipeline.columns import known_columns
from qa_gui.pipeline.complexes import PAIR_SCORES, with_interfaces
from qa_gui.pipeline.estimates import with_quality, with_single_totals
from qa_gui.pipeline.listing import listed
from qa_gui.pipeline.plan import make_plan
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.threads import blas_threads, for_each
from qa_gui.progress import Progress
from qa_gui.scores.agreement import pool_consensus
from qa_gui.scores.papers import SAMPLED_SCORES, Sampling, draw_weights, integrated_scores, z_scores


def combine(assessment: Assessment, progress: Progress) -> Assessment:
    """Finish an assessment whose models are measured and described."""
    plan = make_plan(assessment.settings.scores)
    text = assessment.settings.region
    interface = region_interface(text, assessment.numbering) if text else None
    region = region_positions(text, assessment.numbering) if text and not interface else None
    if "interface" in plan and len(assessment.target.sequences) > 1:
        assessment = with_interfaces(assessment, progress)
    if "quality_single" in plan:
        assessment = with_single_totals(assessment, region)
    if "quality" in plan:
        assessment = with_quality(assessment, region, progress)
    elif "consensus" in plan:
        assessment = _with_consensus(assessment, progress)
    if "rank_median" in plan:
        progress("Sampling ranks", 0, 1)
        with blas_threads(1):  # its products are small, and idle threads would only spin
            assessment = _with_sampling(assessment)
    if interface:
        assessment = assessment.adding({"region": assessment.values[PAIR_SCORES][:, *interface]})
    elif region is not None and "quality_single" not in plan:
        assessment = assessment.adding({"region": _mean_over(assessment, region)})
    return listed(replace(assessment, finished=True))


def _with_consensus(assessment: Assessment, progress: Progress) -> Assessment:
    each = partial(for_each, assessment.settings.threads, progress, "Comparing the models with one another")
    found = pool_consensus(assessment.target, assessment.entries, each)
    return assessment.adding({"consensus": found.totals}, {"consensus": found.residues})


def _with_sampling(assessment: Assessment) -> Assessment:
    names = tuple(name for name in SAMPLED_SCORES if name in assessment.values)
    signs = [1 if known_columns()[name].better == "higher" else -1 for name in names]
    z = z_scores(np.column_stack([assessment.values[name] for name in names]) * signs)
    sampling = Sampling(z, draw_weights(len(names), assessment.settings.seed), names)
    features = sampling.features()
    return replace(assessment, sampling=sampling).adding(features | {"integrated_rbf": integrated_scores(features)})


def _mean_over(assessment: Assessment, region: Ints) -> Floats:
    """A missing residue gets the worst value that there is."""
    track = assessment.local[assessment.main_track or "hmm"]
    return np.nan_to_num(track[:, region], nan=np.nanmin(track, initial=0)).mean(axis=1)
