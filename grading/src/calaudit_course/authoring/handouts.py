"""What a student takes away: a blank plan, a blank forecast log, and a synthetic one."""

import numpy as np
import pandas as pd

from calaudit.reading.plan import blank_plan
from calaudit.synthetic import forecaster


def handouts() -> dict[str, str]:
    example = example_log()
    return {
        "my-plan.toml": blank_plan(),
        "forecast-log.csv": example.head(0).to_csv(index=False, lineterminator="\n"),
        "forecast-log-synthetic-example.csv": example.to_csv(index=False, lineterminator="\n"),
    }


def example_log() -> pd.DataFrame:
    """Make 160 forecasts of an overconfident forecaster, the latest of them still open."""
    made = forecaster(160, confidence=1.9, seed=5)
    outcome = np.where(made["outcome"], "yes", "no").astype(object)
    outcome[-8:], outcome[[20, 75]] = "", "cancelled"
    return pd.DataFrame(
        {
            "question": [f"Synthetic question {number}" for number in range(1, 161)],
            "date": pd.date_range("2026-01-05", periods=160, freq="2D").strftime("%Y-%m-%d"),
            "probability": [f"{np.clip(5 * round(20 * p), 5, 95)}%" for p in made["probability"]],
            "category": np.random.default_rng(5).choice(["sport", "work"], 160),
            "market probability": [f"{p:.0%}" for p in made["market"]],
            "outcome": outcome,
        }
    )
