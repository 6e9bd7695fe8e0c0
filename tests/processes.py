"""Commands in real processes of their own, forked from a warm one so that each starts at once."""

import multiprocessing
from importlib import import_module

CHORES = "tests.chores"


def start_command(db, *arguments, **faults):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([CHORES])
    process = context.Process(target=_command, args=(db.url, list(map(str, arguments))), kwargs=faults)
    process.start()
    return process


def run_command(db, *arguments, **faults):
    """Gives the exit code."""
    process = start_command(db, *arguments, **faults)
    process.join()
    return process.exitcode


def _command(*arguments, **faults):
    import_module(CHORES).command(*arguments, **faults)
