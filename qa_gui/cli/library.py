"""`decoylens library`: index a folder of structures for per-target training of the HMM."""

import argparse
from pathlib import Path

from qa_gui.cli.terminal import TerminalProgress, one_line, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="PDB or mmCIF files, in any sub-folders; or an archive of them")
    add("--out", type=Path, required=True, metavar="FILE", help="the library to write, for --templates")
    add(
        "--priors",
        choices=["esm", "builtin"],
        default="esm",
        help="what makes the profiles (default: esm, else builtin)",
    )
    add("--esm-folder", type=Path, metavar="DIR", help="ESM-2's weights (default: downloaded once)")
    add(
        "--bic", nargs="+", type=int, choices=range(1, 101), metavar="STATES", help="compare HMMs of these sizes by BIC"
    )


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.scores.papers.hmm import build_library, information_criteria
    from qa_gui.sequence import EsmUnavailable, esm_weights

    with TerminalProgress() as progress:
        weights = None
        if arguments.priors == "esm":
            try:
                weights = esm_weights(arguments.esm_folder, progress)
            except EsmUnavailable as error:
                say(str(error))
        library, problems = build_library(arguments.folder, arguments.out, weights, progress)
    for problem in problems:
        say(f"skipped {problem}")
    source = "ESM-2" if library.profile_kind == "esm" else "the lone sequences"
    chains = f"{len(library.names):,} chain{'s' * (len(library.names) > 1)}"
    print(one_line(f"Indexed {chains} into {arguments.out}, with profiles from {source}."))
    if arguments.bic:
        with TerminalProgress() as progress:
            criteria = information_criteria(library.observations, arguments.bic, progress)
        for states, criterion in criteria.items():
            print(f"{states:3} states: BIC {criterion:.0f}" + " (best)" * (criterion == min(criteria.values())))
    return 0
