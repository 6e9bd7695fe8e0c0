"""Clicks on a real server: alone against an empty Streamlit page, and in a crowd against alone."""

import asyncio
import random
import socket
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from urllib.parse import urlencode

import numpy as np
import psutil

from benchmarks.cohort import GRADEPATH, PROGRAM, run_command
from benchmarks.measure import Options, Row
from benchmarks.university import scratch, trained_university
from benchmarks.visitor import Visitor
from core.records.records import Status
from core.users import Role, User
from db import models
from db.database import Database
from harness import postgres
from harness.servers import Server, sign_in_token, wait_until

CROWD, ROUNDS, LONGEST_CROWD_SECONDS = 50, 25, 150
# Served as Gradepath is: by uvicorn, with the libraries loaded and kept out of the garbage collector's way.
EMPTY_SERVER = """
import gc, sys, pandas, plotly.graph_objects, sqlalchemy, streamlit, uvicorn
app = streamlit.App(sys.argv[1])
gc.collect()
gc.freeze()
uvicorn.run(app, port=int(sys.argv[2]), log_level="error", ws_per_message_deflate=False)
"""


def p95(times):
    return float(np.quantile(times, 0.95))


async def visit(visitor, draw, ids, span):
    """An advisor's round. Yields each click's page and time."""

    def target():
        return round(span[0] + (span[1] - span[0]) * draw.uniform(0.55, 0.9), 1)

    student = draw.choice(ids)
    yield "caseload", await visitor.open("")
    yield "caseload", await visitor.set("Search", string_value=student[-4:])
    yield "student", await visitor.open("student", urlencode({"id": student}))
    yield "student", await visitor.set("Target GPA", double_value=target())
    for tab in ("Grades", "Progress", "Roadmap"):
        yield "student", await visitor.set("tabs", string_value=tab)
    yield "student", await visitor.set("Target GPA", double_value=target())
    yield "roadmap", await visitor.open("roadmaps")
    yield "roadmap", await visitor.set("Target GPA", double_value=target())


async def clicks(url, token, ids, span, seed, going, pause=(0, 0)):
    draw, times = random.Random(seed), defaultdict(list)
    await asyncio.sleep(draw.uniform(0, 2 * pause[1]))
    visitor = await Visitor.arrive(url, token)
    while going(times):
        async for page, took in visit(visitor, draw, ids, span):
            times[page].append(took)
            await asyncio.sleep(draw.uniform(*pause))
    await visitor.socket.close()
    return times


@contextmanager
def empty_server():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    scratch("empty.py").write_text("import streamlit as st\nst.write('Empty')")
    command = [sys.executable, "-c", EMPTY_SERVER, scratch("empty.py"), str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: psutil.Process(process.pid).net_connections())
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


async def empty_page(url):
    visitor = await Visitor.arrive(url)
    return p95([await visitor.rerun() for _ in range(205)][5:])


def advisors(db, records):
    """A signed-in advisor and their current students, for each of the crowd. One in ten has the whole program."""
    people = records.students
    enrolled = people.status == Status.ENROLLED
    for number in range(1, CROWD + 1):
        user = User(f"advisor{number}", Role.ADVISOR)
        own = enrolled & (people.advisor == user.username)
        if number % 10 == 1 or not own.any():
            user, own = replace(user, programs=frozenset({PROGRAM})), enrolled
        yield sign_in_token(db, user), people.id[own].tolist()


async def crowd(server, db, people, span):
    """Everyone clicks until a changed file has been imported and the server has retrained."""
    work = [GRADEPATH, "import", scratch("changed.csv"), "--program", PROGRAM]
    importing = subprocess.Popen(work, env={"GRADEPATH_DATABASE_URL": db.url}, stdout=subprocess.DEVNULL)
    end = time.monotonic() + LONGEST_CROWD_SECONDS

    def going(_times):
        with db.read() as connection:
            busy = importing.poll() is None or models.stale_programs(connection)
        return busy and time.monotonic() < end

    visits = (
        clicks(server.url, token, ids, span, seed, going, (1, 3)) for seed, (token, ids) in enumerate(people)
    )
    results = await asyncio.gather(*visits)
    assert importing.wait() == 0, "the import failed"
    return [took for times in results for page in times.values() for took in page]


def measure(options: Options, empty: float, engine: str, url: str = "") -> Iterator[Row]:
    url, records = trained_university(options, url)
    span = [float(end) for end in records.program.policy.span]
    # A tenth of the students are sent again with a new name, so the import has real work and makes models stale.
    run_command(url, "export", "--program", PROGRAM, "--out", scratch("changed.csv"))
    scratch("changed.csv").write_bytes(
        scratch("changed.csv").read_bytes().replace(b"Student S00", b"Learner S00")
    )
    with closing(Database(url)) as db:
        server, people = Server.start(scratch(""), url), list(advisors(db, records))
        try:
            alone = defaultdict(list)
            for seed, (token, ids) in enumerate(people[:2]):
                asyncio.run(clicks(server.url, token, ids, span, -1, lambda times: not times))
                rounds = clicks(
                    server.url, token, ids, span, seed, lambda times: len(times["roadmap"]) < 2 * ROUNDS
                )
                for page, times in asyncio.run(rounds).items():
                    alone[page] += times
            for page, times in alone.items():
                work = f"A click on the {page} page, 95th percentile ({engine})"
                yield Row(
                    work,
                    p95(times),
                    "an empty page",
                    empty,
                    1 / 5,
                    f"median {1000 * np.median(times):.0f} ms",
                )
            together = asyncio.run(crowd(server, db, people, span))
            memory = psutil.Process(server.process.pid).memory_info().rss / 2**20
            note = f"{len(together):,} clicks, no errors; the server holds {memory:.0f} MB"
            solo = p95([took for times in alone.values() for took in times])
            work = f"{CROWD} people during an import and a retraining, 95th percentile ({engine})"
            yield Row(work, p95(together), "one person alone", solo, 1 / 3, note)
        finally:
            server.stop()


def run(options: Options) -> Iterator[Row]:
    with empty_server() as url:
        empty = asyncio.run(empty_page(url))
    yield from measure(options, empty, "SQLite")
    with postgres.server() as url:
        yield from measure(options, empty, "PostgreSQL", postgres.empty_database(url))
