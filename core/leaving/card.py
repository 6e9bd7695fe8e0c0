"""How the chances did on cases that were not learned from."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Texts
from core.records.graduates import SMALLEST_GROUP

TOP_SHARE = 0.1  # The list that is judged, which is as long as the usual queue.


@dataclass(frozen=True)
class Errors:
    """A case is one student after one term."""

    cases: int
    left: int
    expected: float  # The sum of the chances.
    listed: int  # Cases in the whole university's top tenth.
    found: int  # Those of them who left.
    auc: float | None  # None where nobody left, or everybody.


@dataclass(frozen=True)
class LeavingTrial:
    everyone: Errors
    by_gpa: Errors  # The same list, had it been of the weakest GPAs. Its `expected` means nothing.
    groups: dict[str, Errors]
    small_groups: int  # Too small to show.
    is_of_later_year: bool = True  # Otherwise it is of other students of the same years.


@dataclass(frozen=True)
class LeavingCard:
    cases: int
    left: int
    trial: LeavingTrial | None  # None where no cases can be spared.

    @property
    def usual(self) -> float:
        return self.left / self.cases


def top_tenth(scores: Floats) -> Bools:
    listed = np.zeros(len(scores), dtype=bool)
    listed[np.argsort(-scores, kind="stable")[: round(TOP_SHARE * len(scores))]] = True
    return listed


def errors(chances: Floats, left: Bools, listed: Bools) -> Errors:
    # Imported here, because a page that only shows the card must not wait for it.
    from sklearn.metrics import roc_auc_score

    both_happened = left.any() and not left.all()
    return Errors(
        cases=len(left),
        left=int(left.sum()),
        expected=float(chances.sum()),
        listed=int(listed.sum()),
        found=int((listed & left).sum()),
        auc=float(roc_auc_score(left, chances)) if both_happened else None,
    )


def trial(chances: Floats, weakness: Floats, left: Bools, ids: Texts, groups: Texts) -> LeavingTrial:
    listed = top_tenth(chances)
    members = {name: groups == name for name in sorted(set(groups.tolist()) - {""})}
    shown = {name: own for name, own in members.items() if len(set(ids[own])) >= SMALLEST_GROUP}
    # Were under ten students left over, their figures could be had by subtraction from everyone's.
    if shown and 0 < len(set(ids[~np.any(list(shown.values()), axis=0)])) < SMALLEST_GROUP:
        del shown[min(shown, key=lambda name: shown[name].sum())]
    return LeavingTrial(
        everyone=errors(chances, left, listed),
        by_gpa=errors(weakness, left, top_tenth(weakness)),
        groups={name: errors(chances[own], left[own], listed[own]) for name, own in shown.items()},
        small_groups=len(members) - len(shown),
    )
