"""Telling a log that has grown since its audit from a file of new cases."""

import hashlib
import zlib
from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..errors import InputError
from .cases import Cases
from .tables import Table

HASHED = 100_000  # About this many cases, at most, are compared.
FEWEST_SAMPLES, MOST_SAMPLES = 10, 32


@dataclass(frozen=True)
class Audited:
    """What a report keeps of its rows. It is enough to know them again, and not to rebuild them."""

    rows: int
    unresolved: str  # A bit for each row that had no outcome yet, compressed, in hexadecimal.
    sha256: str  # Of the cases' probabilities and outcomes.
    samples: list[int]  # The checksums of some cases' rows, each of which is unlike the others.

    @classmethod
    def of(cls, cases: Cases) -> Self:
        bits = zlib.compress(np.packbits(cases.unresolved).tobytes()).hex()
        digest = _digest(cases.probability, cases.outcome)
        first = cases.row[: len(cases.checksums)]
        seen = Counter(cases.checksums[row] for row in first if row < len(cases.checksums))
        samples = [checksum for checksum, times in seen.items() if times == 1]
        return cls(len(cases.unresolved), bits, digest, samples[:MOST_SAMPLES])

    def among(self, later: Cases) -> np.ndarray:
        """Which rows of a later file had their outcome at the audit? New ones go below or above."""
        bits = np.frombuffer(zlib.decompress(bytes.fromhex(self.unresolved)), np.uint8)
        settled = np.unpackbits(bits, count=self.rows) == 0
        added = len(later.unresolved) - self.rows
        for above in (0, added) if added >= 0 else ():
            old = np.pad(settled, (above, added - above))
            theirs = old[later.row]
            if _digest(later.probability[theirs], later.outcome[theirs]) == self.sha256:
                return old
        return np.zeros(len(later.unresolved), dtype=bool)

    def refuse_if_mixed_into(self, table: Table) -> None:
        """A row that recurs by chance is there exactly once with a probability of at most 37%."""
        seen = Counter(table.checksums(most_cells=50_000))
        found = sum(seen[checksum] == 1 for checksum in self.samples)
        if found >= max(FEWEST_SAMPLES, 0.75 * len(self.samples)):
            raise InputError(
                f"{table.origin.name} holds cases that the domain was made from. They have since "
                "been sorted, corrected or deleted, so they cannot be told from the new ones. Give "
                "the new rows alone. If all are new, add a column that shows it, such as the date."
            )


def _digest(probability: np.ndarray, outcome: np.ndarray) -> str:
    step = len(outcome) // HASHED + 1
    both = np.column_stack([probability[::step], outcome[::step]])
    return hashlib.sha256(both.astype("<f4").tobytes()).hexdigest()
