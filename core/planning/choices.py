"""What a student asks of a plan: a target, some grades of their own choosing, and a pace."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Self

from core.planning.agreed import AgreedPlan, open_pins
from core.planning.schedule import Pacing
from core.records.ledger import StudentLedger
from core.records.suppose import Supposed


@dataclass(frozen=True)
class Choices:
    target: Decimal
    pins: frozenset[Supposed] = frozenset()
    pacing: Pacing = field(default_factory=Pacing)

    @property
    def pins_in_order(self) -> list[Supposed]:
        return sorted(self.pins, key=lambda pin: (pin.course, pin.term or 0, pin.grade))

    def pinning(self, pin: Supposed) -> Self:
        return replace(self, pins=self.unpinning(pin).pins | {pin})

    def unpinning(self, pin: Supposed) -> Self:
        others = (other for other in self.pins if (other.course, other.term) != (pin.course, pin.term))
        return replace(self, pins=frozenset(others))

    def moving(self, course: str, term: int) -> Self:
        return replace(self, pacing=replace(self.pacing, moves=self.pacing.moves | {course: term}))

    def at_load(self, load: Decimal | None) -> Self:
        """A pin on electives is for one term's credits, and a new pace changes those."""
        pins = frozenset(pin for pin in self.pins if pin.term is None)
        return replace(self, pins=pins, pacing=replace(self.pacing, load=load))


def agreed_choices(ledger: StudentLedger, agreed: AgreedPlan) -> Choices:
    """Without the pins that real grades have overtaken."""
    return Choices(agreed.target, frozenset(open_pins(ledger, agreed)), agreed.pacing)
