import json
from dataclasses import replace
from datetime import date, timedelta
from functools import cache

import numpy as np
import pytest

from app.services import leaving, notes
from app.services.access import Caller, Forbidden
from app.services.accounts import invite
from app.services.caseload import caseload, set_queue_size, whole_caseload
from app.services.contacts import contacts_file, log_contact, undo_contact
from app.services.forecasts import Audience, set_audience
from app.services.privacy import own_data
from app.services.training import train
from core.caseload.queue import queue
from core.caseload.standing import Filter, Section
from core.errors import GradepathError
from core.leaving import fitting
from core.simulate import simulate
from core.users import Role, User
from tests.build import listed_course, records_of, store

TERMS = ("Fall 2025", "Spring 2026")
LOW = ["low0", "low1", "low2", "low3", "low4"]  # The weakest first.
WEEK = Filter(section=Section.QUEUE)


@pytest.fixture
def advisor(admin):
    """Thirty students: five on probation, one who has stopped with the worst GPA, and one with honours."""
    grades = {f"fine{n:02}": "B B" for n in range(23)} | {"gone": "F", "top": "A A"}
    grades |= dict(zip(LOW, ["D D", "D D+", "D+ D+", "D+ C-", "C- C-"], strict=True))
    rows = [(s, f"C{n}", g, 3, TERMS[n]) for s, own in grades.items() for n, g in enumerate(own.split())]
    store(admin.db, records_of(rows, courses=[listed_course(f"C{n}", 1 + n // 2) for n in range(8)]))
    train(admin, "Test")
    user = User("advisor1", Role.ADVISOR, programs=frozenset({"Test"}))
    invite(admin, user, "")
    return Caller(admin.db, user)


def listed(caller, chosen=WEEK):
    return [row.standing.student_id for row in caseload(caller, chosen=chosen, most=100).students]


def days_later(monkeypatch, days):
    class Later(date):
        @classmethod
        def today(cls):
            return date.today() + timedelta(days=days)

    monkeypatch.setattr("db.standings.date", Later)


@pytest.mark.both_engines
def test_the_week_holds_the_most_urgent_tenth_and_those_who_stopped_have_their_own_list(advisor):
    assert listed(advisor) == LOW[:3]
    assert listed(advisor, Filter(section=Section.STOPPED)) == ["gone"]
    assert len(listed(advisor, Filter(section=Section.CURRENT))) == 30
    everyone = [row.standing for row in caseload(advisor, most=100).students]
    assert [each.student_id for each in queue(everyone)] == LOW[:3]


def test_an_advisor_sets_their_own_size_and_honours_never_fill_it(advisor, admin):
    set_queue_size(advisor, 20)
    assert (listed(advisor), listed(admin)) == (LOW, LOW[:3])
    set_queue_size(advisor, None)
    assert listed(advisor) == LOW[:3]


@pytest.mark.both_engines
def test_a_contact_shortens_the_week_until_monday_and_can_be_undone(advisor, monkeypatch):
    contact = log_contact(advisor, "low0", "Test", "met")
    assert contact.was_queued
    assert listed(advisor) == LOW[1:3]
    with monkeypatch.context() as later:
        days_later(later, 8)
        assert listed(advisor) == LOW[1:4]
    for _ in range(2):
        undo_contact(advisor, "low0", "Test", contact.id)
    assert listed(advisor) == LOW[:3]


@pytest.mark.both_engines
def test_a_follow_up_date_brings_the_student_back_first_and_no_answer_sets_one(advisor, monkeypatch):
    log_contact(advisor, "top", "Test", "referred", follow_up=date.today() + timedelta(days=20))
    log_contact(advisor, "low0", "Test", "no answer")
    days_later(monkeypatch, 19)
    assert listed(advisor) == ["low0", "low1", "low2"]
    days_later(monkeypatch, 20)
    assert listed(advisor) == ["low0", "top", "low1"]
    log_contact(advisor, "top", "Test", "met")
    assert "top" not in listed(advisor)


def test_contacts_are_filtered_and_exported_inert(advisor):
    log_contact(advisor, "low0", "Test", "met", "=SUM(1)")
    log_contact(advisor, "low1", "Test", "referred")
    assert listed(advisor, Filter(section=Section.CONTACTED)) == ["low1", "low0"]
    [_, line] = contacts_file(advisor, chosen=Filter(outcome="met").text).content.decode().splitlines()
    assert line.startswith("low0,,Test,")
    assert line.endswith(",advisor1,met,,'=SUM(1)")


def test_a_contact_needs_an_outcome_and_a_date_ahead_and_is_its_makers_to_undo(advisor, admin):
    with pytest.raises(GradepathError, match="how it went"):
        log_contact(advisor, "low0", "Test", "marked handled")
    with pytest.raises(GradepathError, match="from tomorrow"):
        log_contact(advisor, "low0", "Test", "met", follow_up=date.today())
    with pytest.raises(Forbidden):
        undo_contact(advisor, "low0", "Test", log_contact(admin, "low0", "Test", "met").id)


def test_the_command_lists_everyone_with_no_chance_where_history_is_short(advisor, gradepath):
    lines = json.loads(gradepath("caseload", "--json").stdout)
    assert (
        [line["student"] for line in lines if line["queued"]]
        == [line["student"] for line in lines[:3]]
        == LOW[:3]
    )
    assert (len(lines), {line["leaving"] for line in lines}) == (30, {None})
    assert lines[0]["reasons"] == ["GPA 1.00 is short of the 2.00 probation line."]
    printed = gradepath("caseload", "--advisor", "advisor1", "--program", "Test").stdout
    assert "This week: 3 of 30 enrolled students" in printed
    assert "Not attending (1): gone" in printed
    assert "No student has an advisor named “nobody”" in gradepath("caseload", "--advisor", "nobody").output
    assert "no program named" in gradepath("caseload", "--program", "Nothing").output


def test_a_note_can_be_edited_unshared_and_deleted_but_not_over_a_change_unseen(advisor, admin):
    whose = ("low0", "Test")
    notes.add_note(advisor, *whose, "First", shared=True)
    [first] = notes.shared_notes(advisor, *whose)
    with pytest.raises(Forbidden):
        notes.delete_note(Caller(admin.db, replace(advisor.user, username="colleague")), *whose, first)
    notes.change_note(advisor, *whose, first, "Second", shared=False)
    with pytest.raises(GradepathError, match="meanwhile"):
        notes.change_note(admin, *whose, first, "Third", shared=True)
    [second] = notes.private_notes(advisor, *whose)
    assert (second.text, bool(second.edited_at), notes.shared_notes(advisor, *whose)) == ("Second", True, [])
    notes.delete_note(admin, *whose, second)
    assert notes.private_notes(advisor, *whose) == []


@cache
def large():
    return simulate("Large", 1000, seed=1, prefix="L")


def test_one_fit_serves_all_programs_and_another_programs_import_renews_the_chances(admin, monkeypatch):
    fits = []
    fit = fitting.fit_leaving
    monkeypatch.setattr(fitting, "fit_leaving", lambda ledgers: fits.append(len(ledgers)) or fit(ledgers))
    store(admin.db, simulate("Small", 60))
    train(admin, "Small")
    assert {line.leaving for line in whole_caseload(admin)} == {None}
    store(admin.db, large())
    leaving.refit_if_stale(admin)
    renewed = whole_caseload(admin, "Small")
    assert any(line.leaving for line in renewed)
    train(admin, "Small")
    assert fits == [1, 2]
    assert {(e.student, e.leaving) for e in whole_caseload(admin, "Small")} == {
        (e.student, e.leaving) for e in renewed
    }


def test_the_chance_and_contacts_never_reach_the_student_and_the_switch_hides_it_at_once(admin):
    store(admin.db, large())
    train(admin, "Large")
    line = max(whole_caseload(admin), key=lambda line: (line.queued, line.leaving or 0))
    assert "Chance of leaving" in " ".join(line.reasons)
    student = Caller(admin.db, User("student", Role.STUDENT, line.student))
    before = json.loads(own_data(student, line.student).content)
    log_contact(admin, line.student, "Large", "referred", "Counselling")
    for maker in (student, admin):
        text = own_data(maker, line.student).content.decode()
        assert json.loads(text)["standings"] == before["standings"]
        assert not [
            word for word in ("leaving", "chance", "contact", "referred", "Counsel", "rank") if word in text
        ]

    set_audience(admin, "Large", Audience.NOBODY)
    for _ in range(2):
        lines = whole_caseload(admin)
        assert {line.leaving for line in lines} == {None}
        assert not [
            reason for line in lines for reason in line.reasons if "leaving" in reason or "Forecast" in reason
        ]
        train(admin, "Large")


def test_the_model_card_shows_the_errors_of_each_group(admin, view):
    records = large()
    groups = np.resize(np.array(["North", "South"], dtype=object), len(records))
    store(admin.db, replace(records, students=replace(records.students, group=groups)))
    train(admin, "Large")
    trial = leaving.leaving_card(admin).trial
    assert sum(own.left for own in trial.groups.values()) == trial.everyone.left > 0
    said = " ".join(
        element.value for element in view("accuracy", admin, {"accuracy-part": "Model card"}).markdown
    )
    assert f"held {trial.everyone.found} of the {trial.everyone.left} who left" in said


def test_the_list_says_once_that_its_ranges_are_borrowed_and_not_when_they_are_hidden(admin, view):
    store(admin.db, simulate("Vast", 250, prefix="V"))
    store(admin.db, simulate("Small", 20))
    train(admin, "Small")

    def notes_shown():
        page = view("caseload", admin, {"section": Section.CURRENT})
        return [caption.value for caption in page.caption if "Likely" in caption.value]

    [note] = notes_shown()
    assert "in Small" in note
    assert "borrowed from the rest of the university" in note
    set_audience(admin, "Small", Audience.NOBODY)
    assert notes_shown() == []
