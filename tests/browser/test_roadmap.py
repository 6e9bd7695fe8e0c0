from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from app.services.training import train
from core.simulate import simulate
from core.users import Role, User
from tests.browser.driving import settle
from tests.build import store

STUDENT = User("student1", Role.STUDENT, student_id="S0290")


@pytest.fixture
def trained(db, admin):
    store(db, simulate("Double__underscore", 300))
    train(admin, "Double__underscore")


def test_a_student_explores_a_roadmap_by_pointer_and_by_keyboard(trained, server, open_page):
    page = open_page(server, STUDENT, "/roadmaps")
    nodes, best = page.locator(".node:visible"), page.locator(".node.leaf").last
    everything = nodes.count()

    traffic = page.evaluate("window.lastTraffic")
    best.hover()
    expect(page.locator(".node.lit")).to_have_count(int(best.get_attribute("aria-level")))
    assert page.evaluate("window.lastTraffic") == traffic
    best.click()
    expect(page.get_by_text("past students who met these").first).to_be_visible()
    expect(best).to_contain_class("route")

    settle(page).keyboard.press("Home")
    page.keyboard.press("Enter")
    expect(page.get_by_text("trees grown on resampled students")).to_be_visible()
    page.keyboard.press("Space")
    expect(nodes).to_have_count(1)
    page.keyboard.press("Space")
    expect(nodes).to_have_count(everything)
    page.keyboard.press("ArrowDown")
    expect(page.locator(".node:focus")).to_have_attribute("aria-level", "2")

    for _ in range(5):
        page.keyboard.press("+")
    stage, root = page.locator(".stage"), nodes.first
    stage.hover()
    box, before = stage.bounding_box(), root.bounding_box()["x"]
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 - 80, max(box["y"], 0) + 200, steps=4)
    page.mouse.up()
    assert root.bounding_box()["x"] == pytest.approx(before - 80, abs=3)

    with page.expect_download() as saving:
        page.get_by_role("button", name="Save SVG").click()
    assert Path(saving.value.path()).read_text("utf-8").count("<title>") == everything

    page.get_by_label("Target GPA").fill("3.0")
    page.keyboard.press("Enter")
    expect(page.get_by_text("graduated with 3.00 or better").first).to_be_visible()
    expect(page.locator(".node.chosen")).to_have_count(0)

    for scheme in ("light", "dark"):
        phone = open_page(server, STUDENT, "/roadmaps", width=390, scheme=scheme)
        expect(phone.locator(".node").first).to_be_in_viewport()
        assert not Axe().run(phone, '[data-testid="stBidiComponentIsolated"]').response["violations"]
