"""The marks that people give. A mark is one record, for one version of one answer.

Of one marker's marks, the latest stands. Where two markers differ, neither is chosen: that is a
disagreement until the instructor settles it.
"""

import time
from dataclasses import dataclass, field, replace
from itertools import combinations

FORMGRADER = "Formgrader"


@dataclass(frozen=True)
class Mark:
    """What one person gave one version of one answer."""

    score: float | None = None  # In Formgrader, a comment can be typed with no score.
    comment: str = ""
    extra_credit: float | None = None
    boxes: list[str] = field(default_factory=list)  # The rubric, as the marker saw it.
    ticks: list[float] = field(default_factory=list)  # For each box: 0, 0.5 or 1.
    marker: str = FORMGRADER  # Or the name of a pack, such as marker-1.
    browser: str = ""  # A random id, which tells apart two people who were given the same pack.
    time: float = 0  # Milliseconds since 1970.
    file: str = ""  # The file that it was merged from.

    @property
    def is_empty(self) -> bool:
        return self.score is None and not self.comment and not self.extra_credit

    def has_same_marker(self, other: "Mark") -> bool:
        return (self.marker, self.browser) == (other.marker, other.browser)

    def is_copy_of(self, other: "Mark") -> bool:
        return self.has_same_marker(other) and (self.time, self.ticks) == (other.time, other.ticks)

    def agrees_with(self, other: "Mark") -> bool:
        """Compare two marks in each part that both of them have."""
        if self.score is None or other.score is None:
            return True
        if self.ticks and other.ticks and self.ticks != other.ticks:
            return False
        if self.comment and other.comment and self.comment != other.comment:
            return False
        return self.score == other.score

    def __str__(self) -> str:
        text = "no score" if self.score is None else f"{self.score:g}"
        if self.extra_credit:
            text += f" + {self.extra_credit:g} extra"
        if self.ticks:
            text += f" (ticks {' '.join(f'{tick:g}' for tick in self.ticks)})"
        text += f" by {self.marker} in {self.file}" if self.file else f" by {self.marker}"
        return f"{text} with “{self.comment}”" if self.comment else text


@dataclass
class Marking:
    """Each marker's last mark for one version of one answer."""

    standing: list[Mark] = field(default_factory=list)
    overruled: list[Mark] = field(default_factory=list)  # Kept so that no merge brings them back.
    counted: Mark = Mark()  # The mark that the student gets.

    @property
    def is_disputed(self) -> bool:
        return not _all_agree(self.standing)

    def holds(self, mark: Mark) -> bool:
        return any(map(mark.is_copy_of, self.standing + self.overruled))

    def is_outdated(self, mark: Mark) -> bool:
        """Say whether the same marker has given a later mark."""
        known = self.standing + self.overruled
        return any(mark.has_same_marker(other) and other.time > mark.time for other in known)

    def merge(self, marks: list[Mark], settle: bool = False) -> None:
        """Take in marks from packs. With `settle`, they overrule those of other markers.

        Even then, a mark stays overruled if the instructor saw it in Formgrader and changed it.
        """
        for mark in marks:
            if not self.holds(mark) and not self.is_outdated(mark):
                self.standing.append(mark)
        self.standing = [mark for mark in self.standing if not self.is_outdated(mark)]
        self.overruled = [mark for mark in self.overruled if not self.is_outdated(mark)]
        if settle:
            typed = [mark for mark in self.standing if mark.marker == FORMGRADER]
            overridden = any(mark.score is not None for mark in typed)
            candidates = self.standing if overridden else self.standing + self.overruled
            chosen = [mark for mark in candidates if any(map(mark.is_copy_of, marks))]
            if chosen and _all_agree(chosen):
                self._overrule_all_but(chosen if overridden else typed + chosen)
        self._count()

    def override(self, mark: Mark, settle: bool = True) -> None:
        """Take in what the instructor did in Formgrader. With `settle`, it overrules the rest."""
        mark = replace(mark, marker=FORMGRADER, browser="", file="", time=1000 * time.time())
        self.standing = [other for other in self.standing if other.marker != FORMGRADER] + [mark]
        if settle:
            self._overrule_all_but([mark])
        self.counted = mark

    def rescale(self, factor: float) -> None:
        """Keep each score's share of a question whose points have been changed."""

        def scaled(mark: Mark) -> Mark:
            return replace(mark, score=mark.score and round(mark.score * factor, 2))

        self.standing = list(map(scaled, self.standing))
        self.overruled = list(map(scaled, self.overruled))
        self.counted = scaled(self.counted)

    def _overrule_all_but(self, kept: list[Mark]) -> None:
        others = [mark for mark in self.standing + self.overruled if mark not in kept]
        self.overruled = [mark for mark in others if mark.marker != FORMGRADER]
        self.standing = kept

    def _count(self) -> None:
        """Count the mark that all agree on. In a disagreement, stay with the marker so far."""
        marks = self.standing
        if self.is_disputed:
            marks = [mark for mark in marks if mark.has_same_marker(self.counted)]
        if marks and _all_agree(marks):
            fullest = max(marks, key=lambda mark: (mark.score is not None, len(mark.ticks)))
            comments = dict.fromkeys(mark.comment for mark in marks if mark.comment)
            extra = max(mark.extra_credit or 0 for mark in marks)
            self.counted = replace(fullest, comment="\n".join(comments), extra_credit=extra or None)


def _all_agree(marks: list[Mark]) -> bool:
    return all(one.agrees_with(other) for one, other in combinations(marks, 2))
