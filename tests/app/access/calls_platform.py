from app.services import accounts, backups, erasure, jobs, privacy, sign_in
from app.services.downloads import Download
from core.plain import to_json
from core.users import Role, User
from db import accounts as stored_accounts
from db import erased
from db import jobs as stored_jobs

NEWCOMER = User("newcomer", Role.ADVISOR)
PASSWORD = "four unrelated words"


def newcomer(world):
    return accounts.invite(world.admin, NEWCOMER, "").user.username


def backup(world):
    backups.back_up(world.admin, world.tmp_path / "earlier.backup", overwrite=True)
    return world.tmp_path / "earlier.backup"


def own_job(caller):
    with caller.db.write() as connection:
        job_id = stored_jobs.add(connection, "backups.backup_file", caller.user, "", b"{}")
        stored_jobs.finish(
            connection, stored_jobs.claim(connection, job_id), to_json(Download("a", "a/b", b""))
        )
    return job_id


def change_password(caller, _world):
    with caller.db.write() as connection:
        stored_accounts.remove(connection, caller.user.username)
        stored_accounts.add(connection, [caller.user])
        stored_accounts.change(
            connection, caller.user.username, password_hash=sign_in.hash_password("", PASSWORD)
        )
    accounts.change_password(caller, PASSWORD, "some other words")


def allow_again(caller, _world):
    with caller.db.write() as connection:
        erased.add(connection, "gone")
    return erasure.allow_again(caller, "gone")


CALLS = {
    "accounts.find_accounts": ("admin", lambda c, w: accounts.find_accounts(c)),
    "accounts.get_account": ("admin", lambda c, w: accounts.get_account(c, newcomer(w))),
    "accounts.my_account": ("admin advisor student", lambda c, w: accounts.my_account(c)),
    "accounts.advisor_names": ("admin", lambda c, w: accounts.advisor_names(c)),
    "accounts.invite": ("admin", lambda c, w: accounts.invite(c, NEWCOMER, "")),
    "accounts.new_link": ("admin", lambda c, w: accounts.new_link(c, newcomer(w), "")),
    "accounts.uninvited_cohorts": ("admin", lambda c, w: accounts.uninvited_cohorts(c, w.program)),
    "accounts.invite_cohort": ("admin", lambda c, w: accounts.invite_cohort(c, w.program, "")),
    "accounts.set_rights": ("admin", lambda c, w: accounts.set_rights(c, User(newcomer(w), Role.ADMIN))),
    "accounts.set_disabled": ("admin", lambda c, w: accounts.set_disabled(c, newcomer(w), True)),
    "accounts.remove_account": ("admin", lambda c, w: accounts.remove_account(c, newcomer(w))),
    "accounts.change_password": ("admin advisor student", change_password),
    "backups.back_up": ("admin", lambda c, w: backups.back_up(c, w.tmp_path / "new.backup")),
    "backups.backup_file": ("admin", lambda c, w: backups.backup_file(c)),
    "backups.restore": ("admin", lambda c, w: backups.restore(c, backup(w))),
    "jobs.submit": ("admin advisor", lambda c, w: jobs.submit(c, jobs.training_status, program=w.program)),
    "jobs.under_way": ("admin advisor", lambda c, w: jobs.under_way(c, jobs.training_status, w.program)),
    "jobs.status": ("admin advisor", lambda c, w: jobs.status(c, own_job(c))),
    "jobs.result": ("admin advisor", lambda c, w: jobs.result(c, own_job(c))),
    "jobs.result_file": ("admin advisor", lambda c, w: jobs.result_file(c, own_job(c))),
    "jobs.cancel": ("admin advisor", lambda c, w: jobs.cancel(c, own_job(c))),
    "jobs.training_status": ("admin advisor student", lambda c, w: jobs.training_status(c, w.program)),
    "privacy.search_log": ("admin", lambda c, w: privacy.search_log(c, w.student_id)),
    "privacy.log_file": ("admin", lambda c, w: privacy.log_file(c)),
    "erasure.holdings": ("admin", lambda c, w: erasure.holdings(c, w.student_id)),
    "privacy.own_data": ("admin student", lambda c, w: privacy.own_data(c, w.student_id)),
    "erasure.allow_again": ("admin", allow_again),
    "erasure.erase": ("admin", lambda c, w: erasure.erase(c, w.student_id)),
}
