import itertools
import random

import pytest

from qa_gui.ui.short_names import ShortNames

COLABFOLD = [
    f"amyloid_d2fa3_unrelaxed_rank_{rank:03}_alphafold2_multimer_v3_model_{model}_seed_{seed:03}.pdb"
    for rank, (seed, model) in enumerate(itertools.product(range(3), range(1, 6)), 1)
]


def test_the_words_that_all_names_have_go_first_and_a_number_keeps_its_word():
    assert list(ShortNames(COLABFOLD).versions(COLABFOLD[11])) == [
        "…rank_012…model_2_seed_002…",
        "…rank_012…model_2…",
        "…rank_012…",
        "…012…",
    ]


@pytest.mark.parametrize("seed", range(5))
def test_even_the_shortest_versions_differ(seed):
    rng = random.Random(seed)
    runs = rng.choices(["af2", "af2x", "boltz"], k=400)
    names = {f"{run}/job_{rng.randint(1, 120)}_s{rng.randint(1, 11)}.pdb" for run in runs}
    short = ShortNames(names)
    assert len({[*short.versions(name)][-1] for name in names}) == len(names)


def test_a_shared_folder_goes_before_any_of_the_files_name():
    names = [f"predictions/job/job_model_{number}.cif" for number in range(2)]
    assert list(ShortNames(names).versions(names[1]))[:3] == ["…job/job_model_1.cif", "…job_model_1.cif", "…model_1…"]


def test_a_lone_name_stays_whole():
    assert list(ShortNames(["a_long_name.pdb"]).versions("a_long_name.pdb")) == ["a_long_name.pdb"]
