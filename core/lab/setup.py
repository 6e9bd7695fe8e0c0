"""What a researcher chooses before a run. The same set-up on the same records gives the same results."""

import re
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from decimal import Decimal, InvalidOperation

from core.errors import GradepathError
from core.records.program import MOST_YEARS
from core.words import count, listed

OUTCOMES = {
    "class": "Degree class",
    "high-low": "High or low",
    "completion": "Completion",
    "leaving": "Leaving",
}
WITHOUT_CUTS = ("completion", "leaving")  # These are no GPA.
VALIDATIONS = {
    "auto": "Automatic",
    "cohorts": "Each cohort predicts the next",
    "split": "Random split",
    "k-fold": "k-fold",
}
BASELINE = "baseline"
# `models.LEARNERS` fits these. Their names are kept apart, so that a page need not import scikit-learn.
MODELS = {
    "forecast": "Forecast",
    "tree-gini": "Tree by Gini",
    "tree-information-gain": "Tree by information gain",
    "tree-gain-ratio": "Tree by gain ratio",
    "tree-accuracy": "Tree by accuracy",
    "rules": "Rule induction",
    "nearest-neighbours": "Nearest neighbours",
    "naive-bayes": "Naive Bayes",
    "neural-network": "Neural network",
    "svm": "Support vector machine",
    "linear-regression": "Linear regression",
    "bagging": "Bagging",
    "random-forest": "Random forest",
    "boosting": "Boosting",
}
LABELS = MODELS | {BASELINE: "Majority baseline"}
TREATMENTS = {
    "oversample": "Oversampled",
    "gini": "Selected by Gini",
    "gain-ratio": "Selected by gain ratio",
    "chi-squared": "Selected by chi-squared",
    "rules": "Selected by rules",
    "vote": "Vote of the trees",
}
LIMITS = {
    "year": (0, MOST_YEARS),
    "folds": (2, 20),
    "test_percent": (10, 90),
    "min_leaf": (1, 5000),
    "neighbours": (1, 100),
    "trees": (10, 2000),
    "iterations": (1, 1000),
    "keep": (1, 100),
    "most_students": (100, 20_000),
    "seed": (0, 2**31 - 1),
}
MOST_CUTS = 9
MOST_NAMED = 2  # In a run's name. A longer list is only counted.
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")


@dataclass(frozen=True)
class Setup:
    year: int
    outcome: str = "class"
    cuts: tuple[Decimal, ...] = ()  # Empty: the program's own classes, or the median for high and low.
    predictors: tuple[str, ...] = ()  # Course codes and score names. Empty: all.
    models: tuple[str, ...] = tuple(MODELS)
    treatments: tuple[str, ...] = ()
    validation: str = "auto"
    folds: int = 5
    test_percent: int = 30
    min_leaf: int | None = None  # None: 2% of the students, and at least 10.
    neighbours: int = 1
    tune: bool = False  # Choose the leaf size and the neighbours inside each training part.
    trees: int = 200
    iterations: int = 100
    keep: int = 8  # How many predictors recursive elimination keeps.
    most_students: int = 5000
    shuffle: bool = False  # Deal the outcomes out at random: every model should then fall to the baseline.
    seed: int = 0

    def __post_init__(self) -> None:
        _check_among("outcome", [self.outcome], OUTCOMES)
        _check_among("validation", [self.validation], VALIDATIONS)
        _check_among("model", self.models, MODELS)
        _check_among("treatment", self.treatments, TREATMENTS)
        for name, (least, most) in LIMITS.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise GradepathError(
                    f"Choose {name.replace('_', ' ')} from {least} to {most:,}, not {value}."
                )
        if not self.models:
            raise GradepathError("Choose at least one model.")
        if not all(cut.is_finite() for cut in self.cuts) or len(self.cuts) > MOST_CUTS:
            raise GradepathError(f"Give at most {MOST_CUTS} cuts, each a number such as 2.5.")
        if list(self.cuts) not in (rising := sorted(set(self.cuts)), rising[::-1]):
            raise GradepathError("Give the cuts in order, each once, with decimal points: 2, 2.5, 3, 3.5.")
        if self.outcome == "high-low" and len(self.cuts) > 1:
            raise GradepathError("High and low are parted by one cut, such as 2.5.")
        if self.outcome == "completion" and self.cuts:
            raise GradepathError("Completion has no cuts: a student either graduated or left.")
        if self.outcome == "leaving" and self.cuts:
            raise GradepathError("Leaving has no cuts: a student either stayed or left.")

    def particulars(self) -> list[str]:
        """How it differs from the usual set-up, so that a run's name tells it from the others."""
        usual = Setup(self.year, self.outcome)
        found = []
        if self.cuts:
            found.append(f"cut at {listed([f'{cut:f}' for cut in self.cuts])}")
        lists = {
            "model": [MODELS[name] for name in self.models if self.models != usual.models],
            "predictor": list(self.predictors),
            "treatment": [TREATMENTS[name].lower() for name in self.treatments],
        }
        for noun, names in lists.items():
            if names:
                found.append(listed(names) if len(names) <= MOST_NAMED else count(len(names), noun))
        if self.validation != usual.validation:
            found.append(VALIDATIONS[self.validation].lower())
        for name in LIMITS:
            if getattr(self, name) != getattr(usual, name):
                found.append(f"{name.replace('_', ' ')} {getattr(self, name)}")
        if self.tune:
            found.append("tuned")
        if self.shuffle:
            found.append("shuffled")
        return found

    def described(self) -> dict[str, str]:
        """Every choice that was made, for whoever wants to repeat the run."""
        chosen = {name: value for name, value in asdict(self).items() if value not in (None, ())}
        return {
            name: ", ".join(map(str, v)) if isinstance(v, tuple) else str(v) for name, v in chosen.items()
        }


def parse_cuts(text: str, outcome: str = "class") -> tuple[Decimal, ...]:
    """From "2, 2.5, 3", or with decimal commas from "7,5" or "6,5; 7,5"."""
    numbers = _DECIMAL_COMMA.sub(".", text) if _has_decimal_commas(text.strip(), outcome) else text
    try:
        return tuple(map(Decimal, numbers.replace(",", " ").replace(";", " ").split()))
    except InvalidOperation:
        raise GradepathError(f"“{text}” is not a list of GPAs such as 2, 2.5, 3, 3.5.") from None


def _has_decimal_commas(text: str, outcome: str) -> bool:
    """So they are where something else parts the cuts, or where a lone pair makes better sense as one number."""
    if ";" in text:
        return True
    if pair := re.fullmatch(r"([0-9]{1,4}),([0-9]{1,4})", text):
        whole, fraction = pair.groups()
        falls_to_a_digit = len(fraction) == 1 and int(fraction) <= int(whole)  # 7,5 is one cut, and 6,8 two.
        is_half_or_quarter = len(whole) == 1 and fraction in ("25", "5", "75")
        return outcome == "high-low" or falls_to_a_digit or is_half_or_quarter
    return " " in text and "." not in text and all(word.strip(",").count(",") <= 1 for word in text.split())


def _check_among(what: str, chosen: Iterable[str], known: Collection[str]) -> None:
    for name in chosen:
        if name not in known:
            raise GradepathError(f"There is no {what} named “{name}”. Choose from: {', '.join(known)}.")
