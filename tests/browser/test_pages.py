"""Every page, with hostile text wherever people can put text."""

from dataclasses import replace
from decimal import Decimal
from itertools import cycle, islice

import numpy as np

from app.navigation import PAGES
from app.services import lab, notes, plans, training
from app.services.access import Caller
from core.lab.setup import Setup
from core.simulate import ENGINEERING, curriculum, simulate
from core.users import Role, User
from harness.servers import sign_in_token
from tests.browser.driving import settle
from tests.build import store
from tests.hostile import HOSTILE

FETCHING = (
    "![x](http://images.invalid/a.png) <img src=//images.invalid/b> <a href='http://links.invalid'>c</a>"
)
PROGRAM, STUDENT = f"P {FETCHING}", "S0121"
# Anything that hostile text has become, other than text.
COME_ALIVE = """() => {
  const all = (root) => [...root.querySelectorAll("*")].flatMap((e) => [e, ...(e.shadowRoot ? all(e.shadowRoot) : [])]);
  const outward = (value) => /^((https?:)?\\/\\/|mailto:)[^/]*\\.invalid/i.test(value ?? "");
  const addresses = (e) => ["src", "href", "xlink:href"].map((name) => e.getAttribute(name));
  const alive = all(document).filter((e) => addresses(e).some(outward));
  return [...alive.map((e) => e.outerHTML), ...(window.ran ? ["a script ran"] : [])];
}"""


def hostile_records():
    courses = [
        replace(course, code=f"{course.code}![](//i.invalid)", title=title)
        for course, title in zip(curriculum(ENGINEERING), cycle(HOSTILE[:6]))
    ]
    records = simulate(PROGRAM, 150, courses=tuple(courses))
    people = records.students
    texts = {
        name: np.array([f"{text} {FETCHING}" for text in getattr(people, name)], object)
        for name in ("name", "advisor")
    }
    groups = np.array(list(islice(cycle(HOSTILE[:3]), len(people))), object)
    return replace(
        records,
        students=replace(people, group=groups, scores={FETCHING: people.scores["entrance_exam"]}, **texts),
    )


def test_no_page_asks_another_host_for_anything_or_brings_text_to_life(browser, db, start_server, open_page):
    admin = Caller(db, User(FETCHING, Role.ADMIN))
    store(db, hostile_records())
    training.train(admin, PROGRAM)
    lab.compare(admin, PROGRAM, Setup(1, "high-low", models=("tree-gini",), folds=2))
    plans.agree_plan(admin, STUDENT, Decimal(3), PROGRAM, (), 0)
    notes.add_note(admin, STUDENT, PROGRAM, "\n".join(HOSTILE), shared=True)
    server = start_server(db)
    page, faults = open_page(server), []

    def note_request(request):
        if not request.url.startswith((server.url, "data:", "blob:")):
            faults.append((page.url, request.url))

    page.on("request", note_request)
    # The content security policy stops a fetch before it is a request, so its complaints count too.
    page.on(
        "console",
        lambda said: "Content Security Policy" in said.text and faults.append((page.url, said.text)),
    )
    page.context.add_cookies(
        [{"name": "gradepath", "value": sign_in_token(db, admin.user), "url": server.url}]
    )
    page.goto(f"/student?id={STUDENT}")
    titles = [title for section in PAGES.values() for _, title, *_ in section]
    for title in [None, *titles]:
        if title:
            page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
        faults += [(title, fault) for fault in settle(page).evaluate(COME_ALIVE)]
        tabs = page.get_by_role("tab")
        for number in range(1, tabs.count()):
            tabs.nth(number).click()
            faults += [(title, fault) for fault in settle(page).evaluate(COME_ALIVE)]
    assert faults == []
    assert "Traceback" not in server.output
