import pytest

from app.services import forecasts, history, lines, notes
from app.services.access import Caller
from core.errors import GradepathError
from core.users import Role, User
from db import models, people, programs
from tests.files import grades, stored, upload

pytestmark = pytest.mark.both_engines


def send(admin, rows):
    upload(admin, f"program,id,course,grade\n{rows}", program="")


def marks(admin, program):
    return grades(stored(admin, program))


def program_names(admin):
    with admin.db.read() as connection:
        return programs.names(connection)


def test_an_import_of_two_programs_is_undone_whole_after_five_more_of_one(admin):
    send(admin, "Art,1,ART100,A\nBio,2,BIO100,B")
    for number in range(1, 6):
        send(admin, f"Art,1,ART10{number},C")
    for _ in range(5):
        assert history.undo(admin).programs == ["Art"]
    assert marks(admin, "Art") == [("ART100", "A")]
    assert history.undo(admin).programs == ["Art", "Bio"]
    assert program_names(admin) == []
    with admin.db.read() as connection:
        assert people.known(connection, ["1", "2"]) == set()


def test_an_import_behind_one_that_is_too_old_to_undo_is_not_undone_by_half(admin):
    send(admin, "Art,1,ART100,A\nBio,2,BIO100,B")
    for number in range(1, 7):
        send(admin, f"Art,1,ART10{number},C")
    for _ in range(5):
        history.undo(admin)
    with pytest.raises(GradepathError, match="only a program's last 5"):
        history.undo(admin)
    with pytest.raises(GradepathError, match="It changed Art, and so did a later one"):
        history.undo(admin, program="Bio")
    assert (marks(admin, "Art"), marks(admin, "Bio")) == (
        [("ART100", "A"), ("ART101", "C")],
        [("BIO100", "B")],
    )


def test_undoing_a_program_passes_over_later_files_that_changed_only_another(admin, gradepath):
    whole = "Art,1,ART100,{}\nBio,2,BIO100,{}"
    for art, bio in ("AA", "BA", "BC"):
        send(admin, whole.format(art, bio))
    assert "into Art of" in gradepath("undo", "--program", "Art").stdout
    assert (marks(admin, "Art"), marks(admin, "Bio")) == ([("ART100", "A")], [("BIO100", "C")])
    assert "no program named “Law”" in gradepath("undo", "--program", "Law").stderr


def test_imports_that_change_nothing_hide_no_other(admin, engine):
    send(admin, "Art,1,ART100,A")
    repeats = 205 if engine == "sqlite" else 12
    for _ in range(repeats):
        send(admin, "Art,1,ART100,A")
    past = history.past_imports(admin)
    assert [(entry.changed, entry.can_undo) for entry in past.entries] == [(False, False), (True, True)]
    assert (past.older, past.changed_nothing) == (0, repeats - 1)
    assert history.undo(admin).programs == ["Art"]


def test_the_page_offers_to_undo_an_import_however_many_came_after_it(admin, view):
    send(admin, "Art,1,ART100,A")
    for number in range(12):
        send(admin, f"Bio,2,BIO1{number:02},B")
    page = view("history", admin)
    assert [button.label for button in page.button][-1] == "Show older imports (2)"
    [button for button in page.button if button.label == "Undo this import"][-1].click().run()
    assert program_names(admin) == ["Bio"]


def test_a_training_is_credited_to_the_admin_who_caused_it(admin, run_jobs):
    def trained_by():
        run_jobs()
        with admin.db.read() as connection:
            return models.load(connection, "Art", models.TRAINING, type(None)).trained_by

    send(admin, "Art,1,ART100,A")
    assert trained_by() == "admin"
    second = Caller(admin.db, User("second", Role.ADMIN))
    lines.set_lines(second, "Art", lines.get_lines(second, "Art"))
    notes.add_note(admin, "1", "Art", "This is no cause to train.", shared=False)
    assert trained_by() == "second"


def test_forecasts_stay_hidden_when_a_first_import_is_undone_and_made_again(admin):
    send(admin, "Art,1,ART100,A")
    forecasts.set_audience(admin, "Art", forecasts.Audience.NOBODY)
    history.undo(admin)
    send(admin, "Art,1,ART100,B")
    assert forecasts.get_audience(admin, "Art") == "nobody"
