"""Telling a log that has grown since its audit from a file of new cases."""

import hashlib
import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from .cases import Cases

HASHED = 100_000  # About this many cases, at most, are compared.


@dataclass(frozen=True)
class Audited:
    """What a report keeps of its rows. It is enough to know them again, and not to rebuild them."""

    rows: int
    unresolved: str  # A bit for each row that had no outcome yet, compressed, in hexadecimal.
    sha256: str  # Of the cases' probabilities and outcomes.

    @classmethod
    def of(cls, cases: Cases) -> Self:
        bits = zlib.compress(np.packbits(cases.unresolved).tobytes()).hex()
        return cls(len(cases.unresolved), bits, _digest(cases.probability, cases.outcome))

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


def _digest(probability: np.ndarray, outcome: np.ndarray) -> str:
    step = len(outcome) // HASHED + 1
    both = np.column_stack([probability[::step], outcome[::step]])
    return hashlib.sha256(both.astype("<f4").tobytes()).hexdigest()
