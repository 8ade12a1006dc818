"""Synthetic forecasters, whose faults are known because they were put there."""

import numpy as np
import pandas as pd


def forecaster(
    cases: int,
    *,
    confidence: float = 1.0,
    lean: float | np.ndarray = 0.0,
    market_noise: float = 0.35,
    seed: int = 0,
) -> pd.DataFrame:
    """Cases with a `truth`, a stated `probability`, a noisy `market` price and an `outcome`.

    The stated logit is `confidence` times the true one, plus `lean`. The defaults are calibrated.
    """
    rng = np.random.default_rng(seed)
    truth = rng.beta(2, 2, cases)
    logit = np.log(truth / (1 - truth))
    return pd.DataFrame(
        {
            "truth": truth,
            "probability": 1 / (1 + np.exp(-(confidence * logit + lean))),
            "outcome": (rng.random(cases) < truth).astype(int),
            "market": 1 / (1 + np.exp(-(logit + rng.normal(0, market_noise, cases)))),
        }
    )
