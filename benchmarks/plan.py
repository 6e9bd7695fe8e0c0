"""One student's whole plan, against DiCE finding three ways to a better leaf of the year-1 tree."""

import io
import statistics
import warnings
from collections.abc import Iterator
from contextlib import closing, redirect_stderr, redirect_stdout, suppress
from decimal import Decimal
from functools import partial

import dice_ml
import numpy as np
import pandas as pd
from raiutils.exceptions import UserConfigValidationException
from sklearn.tree import DecisionTreeRegressor

from app.services.access import Caller
from app.services.plans import plan_student
from app.services.training import train
from benchmarks.cohort import PROGRAM, cohort
from benchmarks.measure import Options, Row, seconds
from benchmarks.university import scratch, store
from core.records.graduates import graduates
from core.records.ledger import Ledger
from core.records.timeline import as_of
from core.users import COMMAND_LINE, Role, User
from db.database import Database

STUDENTS = 20


def run(options: Options) -> Iterator[Row]:
    records, url = cohort(options, 1000), f"sqlite:///{scratch('plan.db')}"
    store(url, records)
    past, courses = graduates(Ledger(records)), records.program.courses_of(1)
    grades = pd.DataFrame(as_of(past.ledger, 1).grades(courses), columns=[f"c{c}" for c in courses])
    grades = grades.fillna(grades.mean())
    tree = DecisionTreeRegressor(min_samples_split=41, random_state=0).fit(grades, past.final_gpa)
    target = round(float(np.quantile(past.final_gpa, 0.6)), 1)
    data = dice_ml.Data(
        dataframe=grades.assign(gpa=past.final_gpa), continuous_features=[*grades], outcome_name="gpa"
    )
    dice = dice_ml.Dice(data, dice_ml.Model(tree, backend="sklearn", model_type="regressor"), method="random")
    short = np.flatnonzero(tree.predict(grades) < target)[:STUDENTS]

    def counterfactuals(student: int) -> None:
        wanted = [target, float(records.program.policy.span[1])]
        quiet = io.StringIO()
        with redirect_stdout(quiet), redirect_stderr(quiet), suppress(UserConfigValidationException):
            dice.generate_counterfactuals(
                grades.iloc[[student]], total_CFs=3, desired_range=wanted, random_seed=0
            )

    with closing(Database(url)) as db, warnings.catch_warnings(action="ignore"):
        caller, ids = Caller(db, User(COMMAND_LINE, Role.ADMIN)), past.ledger.records.students.id
        train(caller, PROGRAM)

        def plan(student_id: str) -> object:
            planned = plan_student(caller, student_id, Decimal(str(target)), after_year=1)
            return planned.milestones, planned.chance, planned.chance_after_year

        ours = statistics.median(seconds(partial(plan, ids[student]), 3) for student in short)
        peer = statistics.median(seconds(partial(counterfactuals, student), 3) for student in short)
    yield Row("One student's whole plan, read from the database", ours, "DiCE, random method", peer, 3)
