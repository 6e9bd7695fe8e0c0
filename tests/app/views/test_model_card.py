from dataclasses import replace

import numpy as np

from app.components.text import literal
from app.services.forecasts import Audience, get_audience
from app.services.training import train
from core.simulate import simulate
from tests.build import store


def test_the_card_answers_first_and_shows_each_group_large_enough(db, admin, view):
    records = simulate("P", 130)
    group = np.array(["tiny"] * 3 + ["**big**"] * 127, dtype=object)
    store(db, replace(records, students=replace(records.students, group=group)))
    train(admin, "P")
    page = view("accuracy", admin, {"accuracy-part": "Model card"})
    assert page.main.subheader[0].value.startswith("After year 1, the forecast typically misses")
    assert any("P, trained by admin" in caption.value for caption in page.caption)
    (groups,) = (table.value for table in page.table if "Group" in table.value)
    assert groups["Group"].tolist() == [literal("**big**")]


def test_with_too_little_history_the_card_says_so_and_the_switch_still_works(db, admin, view):
    store(db, simulate("P", 20))
    train(admin, "P")
    page = view("accuracy", admin, {"accuracy-part": "Model card"})
    assert "at least 30 graduates" in page.main.info[0].value
    for audience in (Audience.STAFF, Audience.NOBODY, Audience.EVERYONE):
        page.session_state["accuracy-part"] = "Model card"
        page.segmented_control[0].set_value(audience).run()
        assert get_audience(admin, "P") == audience
