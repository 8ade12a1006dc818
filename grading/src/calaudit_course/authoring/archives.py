"""The seeded generator of the synthetic archives. It places outcomes; it does not draw them."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from calaudit.auditing import audit
from calaudit.reading.files import write_new
from calaudit.reading.lock import lock
from calaudit.reading.plan import AuditPlan
from calaudit.stats.verdicts import CONTRADICTED, SUPPORTED, UNDECIDED

SEED = 12
CONDITIONS = ("dry", "wet")
TOLERANCE = 0.1
CLEARANCE = 0.02  # How far an interval's ends stay from the tolerance.
# Which of the five bins cancel, which condition's probabilities are too high, and which is scarce.
CANCELLING: list[tuple[int, ...]] = [(1, 2), (2, 3), (1, 2, 3)]
DESIGNS = list(product(CANCELLING, CONDITIONS, CONDITIONS))

PLAN = """\
# Declared before any result was seen.
format = 1
event = "car {car} finishes P3 or better"
probability = "probability"
outcome = "position"
success = "<= 3"
failure = ["DNF", "DSQ"]
positions = 20
id = "race"
by = ["condition"]
levels = ["dry", "wet"]
bins = {bins}
tolerance = 0.1
limits = ["The archive is synthetic."]
"""
CARD = """\
# Data card: {title}

**This archive is synthetic.** No race, car or model in it is real. A seeded program placed its
outcomes to make a teaching point, so its frequencies are tidier than chance would leave them.

{about}

| Column | Known | Meaning |
|---|---|---|
| `race` | before the start | the case: one row for each race |
| `condition` | before the start | the track as declared: `dry` or `wet` |
| `probability` | before the start | the model's probability that car {car} finishes P3 or better |
| `pit_stops` | after the finish | how many stops the car made |
| `position` | after the finish | the classified position, 1 to 20, or `DNF` or `DSQ` |

A lower position is better. `DNF` (did not finish) and `DSQ` (disqualified) are unclassified. The
plan, `plan.toml`, counts them as failures, because the car did not finish P3 or better.
`manifest.json` locks these files: `calaudit verify` checks them.
"""


@dataclass(frozen=True)
class Cell:
    """One condition in one bin."""

    condition: str
    probabilities: np.ndarray
    successes: int
    verdict: str


def write_archives(folder: Path, seed: int = SEED) -> None:
    """Write and lock the lecture's archive, which is always the same, and twelve lab variants."""
    write_new(folder / "lecture" / "races.csv", _csv(lecture()))
    about = "`races.csv` holds the lecture model's forecasts for car 14."
    _finish(folder / "lecture", car=14, bins=10, title="the lecture's archive", about=about)
    for number, races in enumerate(variants(seed), 1):
        write_new(folder / "lab" / f"variant-{number:02}.csv", _csv(races))
    about = (
        "Each `variant-NN.csv` holds a different model's forecasts for car 27. Your id picks one."
    )
    _finish(folder / "lab", car=27, bins=5, title="the lab's archives", about=about)


def lecture() -> pd.DataFrame:
    """Six stated values, each with 200 dry races 20 points above it and 200 wet ones 20 below."""
    cells = [
        Cell(condition, np.full(200, stated / 100), 2 * (stated + gap), CONTRADICTED)
        for stated in range(25, 76, 10)
        for condition, gap in zip(CONDITIONS, (20, -20), strict=True)
    ]
    return _races(cells, np.random.default_rng(0))


def variants(seed: int) -> list[pd.DataFrame]:
    rng = np.random.default_rng(seed)
    found = []
    for number in rng.permutation(len(DESIGNS)):
        while True:
            cells = _design(rng, *DESIGNS[number])
            races = _dealt(_races(cells, rng), np.random.default_rng([seed, number]))
            if _is_clear(races, cells):
                found.append(races)
                break
    return found


def _design(
    rng: np.random.Generator, cancelling: tuple[int, ...], too_high: str, scarce: str
) -> list[Cell]:
    others = [b for b in range(5) if b not in cancelling]
    thin = rng.choice(others, size=rng.integers(1, len(others)), replace=False)
    cells = []
    for b in range(5):
        n = {
            c: int(rng.integers(230, 300) if c == scarce else rng.integers(290, 380))
            for c in CONDITIONS
        }
        if b in thin:
            n[scarce] = int(rng.integers(12, 25))
        # The same number of successes is moved from one condition to the other, so they cancel.
        moved = rng.uniform(0.19, 0.21) * max(n.values()) * (b in cancelling)
        skew = (1.6, 1) if b < 2 else (1, 1) if b == 2 else (1, 1.3)  # A hump in the middle.
        for condition in CONDITIONS:
            hundredths = 20 * b + np.floor(20 * rng.beta(skew[0], skew[1], n[condition]))
            p = np.clip(hundredths, 1, 99) / 100
            gap = -moved if condition == too_high else moved
            successes = round(p.sum() + gap + rng.uniform(-0.012, 0.012) * len(p))
            verdict = CONTRADICTED if moved else UNDECIDED if len(p) < 25 else SUPPORTED
            cells.append(Cell(condition, p, int(np.clip(successes, 1, len(p) - 1)), verdict))
    return cells


def _races(cells: list[Cell], rng: np.random.Generator) -> pd.DataFrame:
    parts = []
    for cell in cells:
        p = cell.probabilities
        happened = np.zeros(len(p), dtype=bool)
        happened[rng.choice(len(p), cell.successes, replace=False, p=p / p.sum())] = True
        parts.append(pd.DataFrame({"condition": cell.condition, "probability": p, "top": happened}))
    races = pd.concat(parts).sample(frac=1, random_state=rng).reset_index(drop=True)
    top, n = races.pop("top").to_numpy(), len(races)
    place = np.where(top, rng.integers(1, 4, n), np.minimum(3 + rng.geometric(0.22, n), 20))
    fate = rng.choice(["", "DNF", "DSQ"], n, p=[0.88, 0.11, 0.01])
    races.insert(0, "race", [f"R{number:04}" for number in range(1, n + 1)])
    races["pit_stops"] = 1 + rng.binomial(3, np.where(top, 0.2, 0.45))
    races["position"] = np.where(top | (fate == ""), place.astype(str), fate)
    return races


def _dealt(races: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Deal each cell's probabilities among its races, so that no part of a bin has its own miss."""
    happened = races["position"].isin(["1", "2", "3"]).to_numpy()
    stated = races["probability"].to_numpy(copy=True)
    for _, cell in races.groupby(["condition", np.round(100 * stated) // 20]):
        rows = cell.index.to_numpy()
        p, won = np.sort(stated[rows]), happened[rows]
        succeeds = _spread(p, won.sum())
        stated[rows[won]] = rng.permutation(p[succeeds])
        stated[rows[~won]] = rng.permutation(p[~succeeds])
    return races.assign(probability=stated)


def _spread(p: np.ndarray, successes: int) -> np.ndarray:
    """Which of these rising probabilities succeed: one each time that the expected count rises."""
    shift = brentq(lambda by: expit(logit(p) + by).sum() - successes, -20, 20)
    expected = np.cumsum(expit(logit(p) + shift))
    return np.diff(np.round(expected), prepend=0) > 0


def _is_clear(races: pd.DataFrame, cells: list[Cell]) -> bool:
    """Does the package give the intended verdicts, and would a reader of the diagram agree?"""
    plan = AuditPlan(
        outcome="position", success="<= 3", failure=("DNF", "DSQ"), by=("condition",), bins=5
    )
    view = audit(races, plan).view
    bins = view.table.sort_values(["lower", "stratum"])
    stated, low, high = bins["mean_probability"], bins["ci_low"], bins["ci_high"]
    inside = (_reach(bins) < TOLERANCE - CLEARANCE) & view.margin.holds(stated, low, high)
    outside = np.maximum(low - stated, stated - high) > TOLERANCE + CLEARANCE
    open_ = (_reach(bins) > TOLERANCE + CLEARANCE) & (bins["gap"].abs() < 0.05)
    by_eye = np.select([inside, outside, open_], [SUPPORTED, CONTRADICTED, UNDECIDED], "unclear")
    pooled, cancelling = view.aggregate.bins, bins[outside]
    start, end = cancelling["lower"].min(), cancelling["upper"].max()
    ranges = [miss for miss in view.domain.misses if miss.kind == "range"]
    return bool(
        list(bins["verdict"]) == list(by_eye) == [cell.verdict for cell in cells]
        and all(start <= miss.lower and miss.upper <= end for miss in ranges)
        and (pooled["verdict"] == SUPPORTED).all()
        and (_reach(pooled) < TOLERANCE - CLEARANCE).all()
        and pooled["gap"].abs().max() < 0.015
    )


def _reach(bins: pd.DataFrame) -> np.ndarray:
    """How far each interval reaches from the stated probability."""
    stated = bins["mean_probability"]
    return np.maximum(bins["ci_high"] - stated, stated - bins["ci_low"])


def _csv(races: pd.DataFrame) -> str:
    return races.to_csv(index=False, lineterminator="\n", float_format="%.2f")


def _finish(folder: Path, **details: object) -> None:
    write_new(folder / "plan.toml", PLAN.format(**details))
    write_new(folder / "README.md", CARD.format(**details))
    lock(folder)
