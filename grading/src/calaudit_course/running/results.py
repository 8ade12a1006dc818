"""A class's results, as plain records. `review/standing.py` works them out."""

from dataclasses import dataclass, field

COMPLETE, NEEDS_MARKING, NOT_GRADED, BLANK = "complete", "needs-marking", "not-graded", "blank"
NO_ID = "no-id"


@dataclass
class Standing:
    student: str
    name: str
    late: bool
    notes: list[str]
    status: str = NOT_GRADED
    declared_id: str = ""
    auto_points: float | None = None
    written_points: float | None = None
    total: float | None = None  # With the penalty taken off.
    penalty: float = 0.0
    reason: str = ""  # Why nothing could be run.
    marks: dict[str, float] = field(default_factory=dict)  # By question, where there is one.
    misconceptions: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Standings:
    students: list[Standing]
    points: dict[str, float]
    written: set[str]

    @property
    def total_max(self) -> float:
        return sum(self.points.values())

    @property
    def auto_max(self) -> float:
        return sum(points for name, points in self.points.items() if name not in self.written)
