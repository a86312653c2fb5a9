import numpy as np
import pytest

from qa_gui.errors import Cancelled
from qa_gui.scores.agreement.clusters import map_pool
from qa_gui.structure.target import Target
from tests.structure.shapes import assemble, chains_of, degenerate, demo, fixture, jittered, shifted, turned


def families(sizes):
    target, native, _ = demo()
    folds = [native, shifted(native, [20, 0, 0], slice(30)), shifted(native, [0, 25, 0], slice(45, None))]
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return target, [jittered(folds[label], 0.4, seed) for seed, label in enumerate(labels)], labels


@pytest.mark.parametrize("sizes", [(9,), (6, 4, 2), (200, 90, 30)])
def test_families_become_clusters_in_order_of_size(sizes):
    target, models, labels = families(sizes)
    found = map_pool(target, models)
    np.testing.assert_array_equal(found.clusters, labels)
    assert found.sizes.tolist() == list(sizes)
    assert labels[found.representatives].tolist() == list(range(len(sizes)))
    nearest = np.linalg.norm(found.xy[:, None] - found.xy[found.representatives], axis=2).argmin(axis=1)
    np.testing.assert_array_equal(nearest, labels)


def test_order_and_orientation_change_nothing():
    target, _, models = demo()
    before = map_pool(target, models)
    after = map_pool(target, [turned(model, seed) for seed, model in enumerate(models)][::-1])
    np.testing.assert_allclose(after.xy[::-1], before.xy, atol=1e-4)
    np.testing.assert_array_equal(after.clusters[::-1], before.clusters)
    np.testing.assert_array_equal(len(models) - 1 - after.representatives, before.representatives)


def test_a_model_that_lacks_an_end_joins_its_family():
    target, models, _ = families((6, 4))
    assert map_pool(target, [*models, models[-1].take(np.arange(6, len(target)))]).clusters[-1] == 1


def test_swapping_identical_chains_does_not_move_a_model():
    first, second = chains_of(fixture("1a7g_dimer"))
    target, model = assemble([first, shifted(second, 8)])
    found = map_pool(target, [model, assemble(chains_of(model)[::-1])[1], assemble([first, second])[1]])
    np.testing.assert_allclose(found.xy[0], found.xy[1], atol=1e-4)


def test_one_model_is_its_own_cluster_however_small():
    for model in degenerate():
        found = map_pool(Target((fixture("1a7g").sequence,)), [model, model])
        assert found.clusters.tolist() == [0, 0]
        np.testing.assert_allclose(found.xy, 0)


def test_mapping_can_be_cancelled():
    def cancel(stage, done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        map_pool(*families((3,))[:2], cancel)


def test_a_complex_is_clustered_by_where_its_small_partner_binds_and_not_by_a_loose_tail():
    receptor, peptide = demo()[1], fixture("1a8o").take(np.arange(12, 24))
    peptide = shifted(peptide, receptor.ca.mean(axis=0) - peptide.ca.mean(axis=0))
    places = [[20, 0, 0], [21, 2, 0], [20, 0, 0], [14, 14, 0], [13, 15, 1], [-20, 0, 0]]
    built = [
        assemble([shifted(receptor, [0, 0, 15 * (seed % 3)], slice(8)), jittered(shifted(peptide, place), 0.3, seed)])
        for seed, place in enumerate(places)
    ]
    models = [turned(model, seed) for seed, (_, model) in enumerate(built)]
    assert map_pool(built[0][0], models).clusters.tolist() == [0, 0, 0, 1, 1, 2]
    assert len(map_pool(built[0][0], [*models, built[0][1].take(np.arange(len(receptor)))]).clusters) == 7
