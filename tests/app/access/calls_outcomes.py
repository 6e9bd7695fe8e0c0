from app.services import backtest, outcomes


def key_course(w):
    return outcomes.current_students(w.admin, w.program).minimums[0].course


CALLS = {
    "backtest.past_terms": ("admin", lambda c, w: backtest.past_terms(c, w.program)),
    "backtest.saved_record": ("admin", lambda c, w: backtest.saved_record(c, w.program)),
    "backtest.run_backtest": (
        "admin",
        lambda c, w: backtest.run_backtest(c, backtest.past_terms(w.admin)[-1], w.program),
    ),
    "outcomes.outcomes": ("admin", lambda c, w: outcomes.outcomes(c)),
    "outcomes.outcomes_csv": ("admin", lambda c, w: outcomes.outcomes_csv(c, w.program)),
    "outcomes.outcomes_pdf": ("admin", lambda c, w: outcomes.outcomes_pdf(c)),
    "outcomes.first_grades": ("admin", lambda c, w: outcomes.first_grades(c, w.program, key_course(w))),
    "outcomes.current_students": ("admin", lambda c, w: outcomes.current_students(c, w.program)),
    "outcomes.early_help_list": ("admin", lambda c, w: outcomes.early_help_list(c, w.program, key_course(w))),
    "outcomes.early_help_file": ("admin", lambda c, w: outcomes.early_help_file(c, w.program, key_course(w))),
}
