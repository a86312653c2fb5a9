from tests.small_pools import write_two_domains


def test_a_domain_is_picked_coloured_and_ranked_by(new_user, tmp_path):
    user = new_user().opens(write_two_domains(tmp_path, [0, 90], pae=25))
    pane = user.shows("domains")
    assert pane.summary.text().startswith("2 domains. Do not trust where domains 1 and 2 lie")
    second = pane.listing.topLevelItem(1)
    assert [second.text(place) for place in (1, 3, 4)] == ["A:83-152", "unreliable, seen from 1", "25.0"]
    assert user.clicks_row(pane.listing, 1).selection.residues.tolist() == list(range(82, 152))
    assert user.clicks(pane.colour).selection.colouring == "domain"
    assert user.clicks(pane.rank).assessment.settings.region == "A:83-152"


def test_one_domain_is_called_so(user):
    pane = user.shows("domains")
    assert pane.summary.text().startswith("The chain folds as one domain") and not pane.colour.isVisible()
