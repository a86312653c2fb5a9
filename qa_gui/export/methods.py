"""A paragraph for a paper's methods, on what was computed for this very pool."""

from collections import Counter

from qa_gui.pipeline import Assessment, version
from qa_gui.wording import format_count, join_words

_PAPERS = {
    "hmm_z": 'a hidden Markov model (He, Ma, Zhang and Xu, "A New Hidden Markov Model for Protein Quality Assessment '
    'Using Compatibility Between Protein Sequence and Structure")',
    "integrated_rbf": 'rank sampling ("A Sampling-Based Method for Ranking Protein Structural Models by Integrating '
    'Multiple Scores and Features")',
}


def methods_paragraph(assessment: Assessment) -> str:
    values, settings, is_complex = assessment.values, assessment.settings, len(assessment.target.sequences) > 1
    sources = [name for name, _ in Counter(entry.source for entry in assessment.entries).most_common() if name]
    models = format_count(len(assessment), "model") + f" ({join_words(sources)})" * bool(sources)
    sentences = [f"We assessed {models} with DecoyLens {version()}."]
    if "quality" in values:
        evidence = ["its coordinates", "predictions from the sequence"]
        if assessment.priors is not None and assessment.priors.predictor == "esm":
            evidence[1] += " by ESM-2 150M (Lin et al. 2023)"
        evidence += ["its agreement with the other models"] * (len(assessment) > 1)
        evidence += ["the predictor's confidence"] * ("plddt" in values)
        sentences.append(
            f"The GDT_TS (Zemla 2003) of each model{' (chain by chain)' * is_complex} and the lDDT-CA (Mariani et al. "
            f"2013) of each residue were estimated from {join_words(evidence)}."
        )
    if "interface" in values:
        sentences.append(
            "The DockQ (Basu & Wallner 2016) of the weakest interface needed to join the chains was estimated, with "
            "the chance that it is acceptable (0.23 or more)."
        )
    if assessment.ranked_by and len(assessment) > 1:
        region = f" over {settings.region}" * bool(settings.region)
        sentences.append(f'Models were ranked by the score "{assessment.ranked_by}"{region}.')
    if "cluster" in values and len(assessment) > 1:
        likeness = "where their other chains lie on the longest" if is_complex else "their CA distances"
        sentences.append(f"They were clustered by {likeness}.")
    if papers := [words for name, words in _PAPERS.items() if name in values]:
        sentences.append(f"Scores were also computed by {join_words(papers)}, as refitted in DecoyLens.")
    if assessment.native is not None:
        sentences.append("An experimental structure was used for comparison only, and entered no estimate.")
    return " ".join(sentences)
