"""Synthetic data on which to try a student's function, with the columns and types that they see."""

import numpy as np
import pandas as pd

from . import student


def cases(seed: int, n: int = 600) -> pd.DataFrame:
    """Make cases with uneven bins, misses both ways, and no probability on a bin's edge."""
    called, rng = student.names(), np.random.default_rng(seed)
    probability = (np.floor(1000 * rng.beta(1.4, 2.2, n)) + 0.5) / 1000
    is_second = rng.random(n) < 0.5
    happened = rng.random(n) < 0.2 + 0.3 * probability + 0.25 * is_second
    return pd.DataFrame(
        {
            called.id: [f"practice-{number}" for number in range(n)],
            "condition": np.where(is_second, called.conditions[1], called.conditions[0]),
            "probability": probability,
            "outcome": happened.astype(int),
        }
    )


def rows(seed: int, results: list[str]) -> pd.DataFrame:
    """Make rows like an archive's, with each of these results twice, in a random order."""
    made = student.rows_in(student.variant_paths()[0]).head(2 * len(results))
    shuffled = np.random.default_rng(seed).permutation(2 * results)
    return made.assign(**{student.names().result: shuffled})
