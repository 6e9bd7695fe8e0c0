import pytest

from app.services.roadmaps import choose_splitting, get_roadmap, get_study
from app.services.training import train
from core.errors import NotEnoughHistory
from core.simulate import simulate
from tests.build import store


@pytest.mark.both_engines
def test_an_admins_splitting_value_is_published_at_once_and_outlives_training(db, admin):
    store(db, simulate("EE", 300))
    train(admin, "EE")
    choose_splitting(admin, "EE", 1, "courses", 77)
    nodes = get_roadmap(admin, "EE", 1)[1].nodes
    with pytest.raises(NotEnoughHistory, match="leaves no fork"):
        choose_splitting(admin, "EE", 1, "courses", 5000)
    train(admin, "EE")
    _, roadmap = get_roadmap(admin, "EE", 1)
    assert (roadmap.splitting, roadmap.nodes) == (77, nodes)

    choose_splitting(admin, "EE", 1, "courses", None)
    study, chosen = get_study(admin, "EE", 1, "courses")
    assert (chosen, get_roadmap(admin, "EE", 1)[1].splitting) == (None, study.automatic)
