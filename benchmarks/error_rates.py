"""How often an audit raises a false alarm, finds a real fault, or supports what it should not.

    OPENBLAS_NUM_THREADS=1 uv run python benchmarks/error_rates.py [WORD ...]

With words, only the designs whose names hold one of them are run. All the forecasts are simulated.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

from calaudit.method.bins import make_bins
from calaudit.method.chance import chance_limit
from calaudit.method.events import events
from calaudit.method.margin import Margin
from calaudit.method.misses import find_misses
from calaudit.method.parts import gather
from calaudit.method.verdicts import SUPPORTED, judge_parts
from calaudit.reading.cases import read_cases
from calaudit.reading.plan import AuditPlan

SHAPES = {
    "Beta(2, 2)": lambda rng, n: rng.beta(2, 2, n),
    "uniform": lambda rng, n: rng.random(n),
    "near 0 and 1": lambda rng, n: rng.beta(0.2, 0.2, n),
    "rare": lambda rng, n: rng.beta(0.5, 20, n),
    "tenths": lambda rng, n: rng.integers(0, 11, n) / 10,
    "always 50%": lambda rng, n: np.full(n, 0.5),
    "2–9%": lambda rng, n: rng.uniform(0.02, 0.09, n),
    "0.2–9%": lambda rng, n: rng.uniform(0.002, 0.09, n),
}
TRUTHS = {
    "calibrated": lambda p, stratum: p,
    "cancelling ±0.10": lambda p, stratum: p + np.where(stratum, 0.1, -0.1),
    "cancelling ±0.05": lambda p, stratum: p + np.where(stratum, 0.05, -0.05),
    "true logit half the stated": lambda p, stratum: expit(logit(p) / 2),
    "three times too high": lambda p, stratum: p / 3,
    "all truly 4.6%": lambda p, stratum: 0.046,
    "5 points too low": lambda p, stratum: p + 0.05,
}


def independent(shape, n, strata, truth, size, rng, luck):
    """With a size, the rows are declared to be clusters although they are independent."""
    p, stratum = SHAPES[shape](rng, n), np.arange(n) % strata
    y = luck.random(n) < TRUTHS[truth](p, stratum)
    return p, y, stratum, np.arange(n) // size if size else None


def updates(questions, each, strata, rng, luck):
    """A forecaster who learns of each question by Bayes' rule, and so stays calibrated."""
    prior = luck.beta(2, 2, questions)
    y = luck.random(questions) < prior
    news = 0.3 * luck.normal(np.where(y, 0.15, -0.15)[:, None], size=(questions, each))
    cluster = np.repeat(np.arange(questions), each)
    return (
        expit(logit(prior)[:, None] + news.cumsum(axis=1)).ravel(),
        y[cluster],
        cluster % strata,
        cluster,
    )


def shocks(shape, days, stations, latent, strata, rng, luck):
    p, day = SHAPES[shape](luck, days * stations), np.repeat(np.arange(days), stations)
    weather = np.sqrt(latent) * luck.normal(size=days)[day] + np.sqrt(1 - latent) * luck.normal(
        size=len(p)
    )
    return p, weather < ndtri(p), np.arange(len(p)) % strata, day


def classes(number, n, rng, luck):
    p = rng.dirichlet([2] * number, n)
    return p, luck.multinomial(1, p).argmax(axis=1), np.arange(n) % 2, None


def outside(stated, true, n, size, rng, luck):
    """One stated value whose true rate is just outside its margin. A cluster has one outcome."""
    cluster = np.arange(n) // size
    y = (luck.random(n) < true)[cluster]
    return np.full(n, stated), y, np.zeros(n, dtype=int), cluster if size > 1 else None


def both_sides(shape, games, strata, rng, luck):
    """Each game is listed twice, once for each side, and the game is declared as the cluster."""
    home = SHAPES[shape](rng, games)
    won = luck.random(games) < home
    side = np.repeat([0, 1], games)
    return np.append(home, 1 - home), np.append(won, ~won), side % strata, np.tile(range(games), 2)


def unflagged(questions, updated, each, column, rng, luck):
    """A log in which some questions are updated. No flag says so: the reader must notice it."""
    p, y, _, question = updates(questions, each, 1, rng, luck)
    kept = (question < updated) | (np.arange(len(p)) % each == 0)
    log = pd.DataFrame({column: [f"q{n}" for n in question], "probability": p, "outcome": y})
    cases = read_cases(log[kept], AuditPlan())
    return cases.probability, cases.outcome, cases.stratum, cases.cluster


def shares(design):
    """Give the shares of audits with any miss, with a contradicted range, and with any support.

    The chance limit rests on the forecasts alone. So where the design draws them apart from the
    outcomes, ten audits share each draw of them, and its limit.
    """
    luck, found, limit, last = np.random.default_rng(12345), [], None, None
    clustered = design.func is unflagged or design(luck, luck)[3] is not None
    for audit in range(1500 if clustered else 4000):
        p, y, stratum, cluster = design(np.random.default_rng(audit // 10), luck)
        labels = [str(number) for number in range(stratum.max() + 1)]
        cases = SimpleNamespace(probability=p, outcome=y, stratum=stratum, labels=labels)
        vars(cases).update(cluster=cluster, time=None, reference=None, each={})
        names = [str(number) for number in range(p.shape[1])] if p.ndim == 2 else None
        examined = events(cases, AuditPlan(classes=names, probability=names))
        counted = [gather(one, make_bins(one.p, None, "fixed"), Margin()) for one in examined]
        if not np.array_equal(p, last):
            limit, last = chance_limit(counted), p
        misses = [miss for evidence in counted for miss in find_misses(evidence, limit)]
        supported = design.func is outside and SUPPORTED in judge_parts(
            counted[0].pooled, misses, Margin()
        )
        found.append([bool(misses), any(miss.contradicted for miss in misses), supported])
    return np.mean(found, axis=0)


CALIBRATED = [
    *(
        partial(independent, shape, n, strata, "calibrated", None)
        for shape in list(SHAPES)[:6]
        for n, strata in [(50, 1), (400, 2), (400, 12), (5000, 4)]
    ),
    *(partial(updates, *design) for design in [(60, 20, 1), (60, 20, 2), (10, 20, 1), (300, 5, 2)]),
    partial(classes, 3, 200),
    partial(shocks, "Beta(2, 2)", 10, 50, 0.3, 1),
    partial(shocks, "Beta(2, 2)", 10, 50, 0.05, 2),
    partial(shocks, "Beta(2, 2)", 30, 20, 0.3, 2),
    partial(shocks, "Beta(2, 2)", 100, 10, 0.3, 2),
    partial(shocks, "rare", 10, 50, 0.3, 1),
    partial(shocks, "rare", 40, 50, 0.5, 1),
    partial(both_sides, "Beta(2, 2)", 100, 1),
    partial(both_sides, "Beta(2, 2)", 500, 2),
    partial(unflagged, 10, 10, 10, "question"),
    partial(unflagged, 10, 10, 10, "topic"),
    partial(unflagged, 60, 10, 10, "question"),
    partial(unflagged, 60, 10, 10, "topic"),
]
FAULTY = [
    partial(independent, "Beta(2, 2)", 400, 2, "cancelling ±0.10", None),
    partial(independent, "Beta(2, 2)", 400, 2, "cancelling ±0.10", 4),
    partial(independent, "Beta(2, 2)", 400, 2, "true logit half the stated", None),
    partial(independent, "Beta(2, 2)", 400, 2, "true logit half the stated", 4),
    partial(independent, "Beta(2, 2)", 1000, 1, "5 points too low", None),
    partial(independent, "Beta(2, 2)", 1000, 1, "5 points too low", 10),
    partial(independent, "Beta(2, 2)", 2000, 2, "cancelling ±0.05", None),
    partial(independent, "2–9%", 2000, 2, "three times too high", None),
    partial(independent, "0.2–9%", 3000, 2, "all truly 4.6%", None),
]
OUTSIDE = [
    partial(outside, stated, true, n, size)
    for stated, true in [
        (0.5, 0.601),
        (0.25, 0.149),
        (0.06, 0.1201),
        (0.06, 0.0299),
        (0.01, 0.0201),
    ]
    for n, size in [(400, 1), (3000, 1), (3000, 10)]
]

if __name__ == "__main__":
    named = {f"{one.func.__name__}{one.args}": one for one in [*CALIBRATED, *FAULTY, *OUTSIDE]}
    names = [name for name in named if any(word in name for word in sys.argv[1:] or [""])]
    print("design | any miss | contradicted | supported")
    with ProcessPoolExecutor() as pool:
        for name, rates in zip(names, pool.map(shares, map(named.get, names)), strict=True):
            print(name, *(f"{rate:.1%}" for rate in rates), sep=" | ", flush=True)
