"""Time the public calls beside the fastest peer, on the same arrays, and check that they agree.

    uv run --group peers python benchmarks/peers.py [JOB ...]

Each cell is the peer's time over ours, with our time. Both are the best of several runs.
"""

import compileall
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import relplot
import xarray as xr
import xskillscore
from model_diagnostics.calibration import plot_reliability_diagram
from numpy.testing import assert_allclose
from sklearn.isotonic import IsotonicRegression

import calaudit

matplotlib.use("agg")
SIZES = [10**3, 10**4, 10**5, 10**6, 5 * 10**6, 10**7]
EDGES = np.arange(11) / 10 - 1e-7 * (np.arange(11) % 10 > 0)  # Our rule for values on an edge.
SCRIPT = """
import json, sys
import pandas as pd
from sklearn.calibration import calibration_curve
frame, bins = pd.read_csv(sys.argv[1]), {"n_bins": 10, "strategy": "uniform"}
print(json.dumps({
    name: calibration_curve(rows.outcome, rows.probability, **bins)[0].tolist()
    for name, rows in frame.groupby("condition")
}))
"""


def their_table(p, y):
    found = xskillscore.reliability(xr.DataArray(y), xr.DataArray(p), probability_bin_edges=EDGES)
    return found.to_numpy()[found.samples.to_numpy() > 0]


def table(p, y, by):
    return (
        lambda: calaudit.reliability_table(probability=p, outcome=y, bins=10).observed,
        lambda: their_table(p, y),
        1e-9,
    )


def stratified(p, y, by):
    def theirs():
        masks = (by == level for level in by.categories)
        return np.concatenate([their_table(p[rows], y[rows]) for rows in masks])

    def ours():
        return calaudit.reliability_table(probability=p, outcome=y, by=by, bins=10).observed

    return ours, theirs, 1e-9


def corp(p, y, by):
    """The peer is timed on its fit alone, though it would still have to predict and score."""
    grid = np.linspace(0.2, 0.8, 7)

    def ours():
        fit = calaudit.corp(probability=p, outcome=y)
        return np.interp(grid, fit.probability, fit.observed)

    return ours, lambda: IsotonicRegression().fit(p, y).predict(grid), 1e-9


def bands(p, y, by):
    """The peer's band is a bootstrap and ours is a consistency band, so the curves are compared."""
    grid = np.linspace(0.2, 0.8, 7)

    def ours():
        fit = calaudit.corp(probability=p, outcome=y, resamples=200)
        return np.interp(grid, fit.probability, fit.observed)

    def theirs():
        axes = plot_reliability_diagram(y.astype(float), p, n_bootstrap=200)
        return np.interp(grid, *axes.lines[-1].get_data())

    return ours, theirs, 1e-9


def smooth(p, y, by):
    """The peer's coarser grid and search differ from the exact value by up to about 0.002."""
    return lambda: calaudit.smooth_ece(probability=p, outcome=y), lambda: relplot.smECE(p, y), 3e-3


def command(p, y, by):
    """scikit-learn puts a value on an edge in the lower bin, so values are kept off the edges."""
    path = Path(FOLDER.name) / "forecasts.csv"
    p = np.where(np.isclose(p * 10, np.round(p * 10)) & (p < 1), p + 0.01, p).round(15)
    pd.DataFrame({"probability": p, "outcome": y.astype(int), "condition": by}).to_csv(
        path, index=False
    )

    def run(*words):
        return json.loads(subprocess.check_output([sys.executable, *words]))

    def ours():
        found = run("-m", "calaudit", "audit", path, "--by", "condition", "--bins", "10", "--json")
        return [
            row["observed"] for s in found["views"]["event"]["strata"].values() for row in s["bins"]
        ]

    return ours, lambda: np.concatenate(list(run("-c", SCRIPT, path).values())), 2e-4


FOLDER = tempfile.TemporaryDirectory()
JOBS = {
    table: SIZES,
    stratified: SIZES,
    corp: SIZES,
    bands: SIZES[:3],
    smooth: SIZES,
    command: SIZES,
}


def best(call):
    times, stop = [], time.perf_counter() + 2
    while len(times) < 3 or (time.perf_counter() < stop and len(times) < 50):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        if times[-1] > 5:
            break
    return min(times), result


def cell(job, n, rounded):
    rng = np.random.default_rng(n)
    truth = rng.beta(2, 2, n)
    p = (truth**1.3).round(2) if rounded else truth**1.3
    by = pd.Categorical.from_codes(rng.integers(12, size=n), [f"level {c}" for c in "abcdefghijkl"])
    ours, theirs, tolerance = job(p, rng.random(n) < truth, by)
    (our_time, our_answer), (their_time, their_answer) = best(ours), best(theirs)
    assert_allclose(our_answer, their_answer, atol=tolerance, rtol=0)
    return f"{their_time / our_time:.1f}× ({1000 * our_time:,.{int(our_time < 0.01)}f} ms)"


if __name__ == "__main__":
    compileall.compile_dir(calaudit.__path__[0], quiet=1)  # As pip does, and did for the peers.
    print("job", *(f"{n:,}" for n in SIZES), sep=" | ")
    for job, sizes in JOBS.items():
        for rounded in (False, True) if job.__name__ in sys.argv[1:] or not sys.argv[1:] else ():
            name = f"{job.__name__}, {'rounded' if rounded else 'continuous'}"
            print(name, *(cell(job, n, rounded) for n in sizes), sep=" | ", flush=True)
