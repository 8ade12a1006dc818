"""How often a calibrated forecaster is contradicted, and how often a real fault is found.

uv run python benchmarks/error_rates.py
"""

import numpy as np
from scipy.special import expit, logit

from calaudit.stats import verdicts
from calaudit.stats.bins import make_bins, tally

SHAPES = {
    "Beta(2, 2)": lambda rng, n: rng.beta(2, 2, n),
    "uniform": lambda rng, n: rng.random(n),
    "near 0 and 1": lambda rng, n: rng.beta(0.2, 0.2, n),
    "rare": lambda rng, n: rng.beta(0.5, 20, n),
    "tenths": lambda rng, n: rng.integers(0, 11, n) / 10,
    "always 50%": lambda rng, n: np.full(n, 0.5),
}
# Each gives the stated and the true probabilities, from Beta(2, 2) draws and their strata.
FAULTS = {
    "true = stated ± 0.10": lambda p, s: (p, p + np.where(s, 0.1, -0.1)),
    "stated = true ± 0.10": lambda p, s: (np.clip(p + np.where(s, 0.1, -0.1), 0, 1), p),
    "true logit = half the stated": lambda p, s: (p, expit(logit(p) / 2)),
    "stated logit = twice the true": lambda p, s: (expit(2 * logit(p)), p),
}


def contradicted(rng, stated, true, stratum):
    """Whether each stratum, and lastly the aggregate, has a contradicted run."""
    outcome, strata = rng.random(len(true)) < true, stratum.max() + 1
    counts = tally(stated, outcome, make_bins(stated, None, "fixed"), stratum, strata)
    limit = verdicts.chance_limit([counts])
    groups = [*(counts[s] for s in range(strata)), counts.pooled()]
    return [bool(verdicts.contradicted_runs(group, 0.1, limit)) for group in groups]


def false_alarms(shape, n, strata, audits, seed=0):
    rng = np.random.default_rng(seed)
    draws = (SHAPES[shape](rng, n) for _ in range(audits))
    return np.mean([any(contradicted(rng, p, p, np.arange(n) % strata)) for p in draws])


def power(fault, audits):
    """Only a contradiction within a stratum counts."""
    rng, stratum = np.random.default_rng(0), np.arange(400) % 2
    draws = (FAULTS[fault](rng.beta(2, 2, 400), stratum) for _ in range(audits))
    return np.mean([any(contradicted(rng, *pair, stratum)[:-1]) for pair in draws])


if __name__ == "__main__":
    designs = [(50, 1), (400, 2), (400, 12), (5000, 4)]
    print("shape", *(f"{n} cases, {strata} strata" for n, strata in designs), sep=" | ")
    for seed, shape in enumerate(SHAPES):
        rates = (false_alarms(shape, *design, 2000, seed) for design in designs)
        print(shape, *(f"{rate:.1%}" for rate in rates), sep=" | ", flush=True)
    for fault in FAULTS:
        print(fault, f"{power(fault, 4000):.1%}", sep=" | ", flush=True)
