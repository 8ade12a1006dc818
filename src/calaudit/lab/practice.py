"""Synthetic data on which to try a student's function, with the columns and types that they see."""

import numpy as np
import pandas as pd

from ..method.table import reliability_table

COLUMNS = [
    "lower", "upper", "n", "successes", "mean_probability", "observed", "gap", "ci_low", "ci_high",
]  # fmt: skip


def cases(seed: int, n: int = 600) -> pd.DataFrame:
    """Cases with uneven bins, misses both ways, and no probability on a bin's edge."""
    rng = np.random.default_rng(seed)
    probability = (np.floor(1000 * rng.beta(1.4, 2.2, n)) + 0.5) / 1000
    wet = rng.random(n) < 0.5
    happened = rng.random(n) < 0.2 + 0.3 * probability + 0.25 * wet
    return pd.DataFrame(
        {
            "race": [f"R{number:04}" for number in range(1, n + 1)],
            "condition": np.where(wet, "wet", "dry"),
            "probability": probability,
            "outcome": happened.astype(int),
        }
    )


def races(seed: int, positions: list[str]) -> pd.DataFrame:
    """Two races for each of these positions, in a random order."""
    rng = np.random.default_rng(seed)
    made = cases(seed, 2 * len(positions)).drop(columns="outcome")
    return made.assign(
        pit_stops=rng.integers(1, 5, len(made)), position=rng.permutation(2 * positions)
    )


def table(cases: pd.DataFrame, bins: int = 5, split: bool = False) -> pd.DataFrame:
    """The package's table of some cases, like the notebook's `aggregate` or `by_condition`."""
    by = cases["condition"] if split else None
    made = reliability_table(probability=cases.probability, outcome=cases.outcome, by=by, bins=bins)
    if split:
        return made.rename(columns={"stratum": "condition"})[["condition", *COLUMNS]]
    return made[COLUMNS]
