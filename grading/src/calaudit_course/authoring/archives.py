"""The seeded generator of the synthetic archives. It places outcomes; it does not draw them.

Run `python -m calaudit_course.authoring.archives` in a checkout to regenerate archives/.
"""

import shutil
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from calaudit.auditing import audit
from calaudit.method.verdicts import CONTRADICTED, SUPPORTED, UNDECIDED
from calaudit.reading.files import json_text, write_new
from calaudit.reading.lock import lock

from ..sources import SOURCES
from ..story import Story

SEED = 12
CONDITIONS = ("first", "second")  # A story gives them their names.
LOWEST, HIGHEST = (
    5,
    94,
)  # In percent. Beyond these, a supported bin could hold unsupported forecasts.
TOLERANCE = 0.1
CLEARANCE = 0.02  # How far an interval's ends stay from the tolerance.
# Which of the five bins cancel, which condition's probabilities are too high, and which is scarce.
CANCELLING: list[tuple[int, ...]] = [(1, 2), (2, 3), (1, 2, 3)]
DESIGNS = list(product(CANCELLING, CONDITIONS, CONDITIONS))


@dataclass(frozen=True)
class Group:
    """One condition in one bin."""

    condition: str
    probabilities: np.ndarray  # In rising order.
    successes: int
    verdict: str


def write_lecture(folder: Path, story: Story) -> None:
    """Write and lock the lecture's archive. Its numbers are the same in every course."""
    name, rng = story.words()["lecture_file"], np.random.default_rng(0)
    card = {
        "title": "the lecture's archive",
        "about": f"`{name}` holds the forecasts of the lecture's model.",
    }
    tables = {name: _told(_lecture(rng), story, rng)}
    _write_set(folder, tables, story, event=story.lecture_event, bins="10", **card)


def write_lab(folder: Path, story: Story, seed: int = SEED) -> None:
    """Write and lock the lab's twelve archives."""
    rng = np.random.default_rng([seed, 1])
    card = {
        "title": "the lab's archives",
        "about": "Each `variant-NN.csv` holds a different model's forecasts. Your id picks one.",
    }
    tables = {
        f"variant-{number:02}.csv": _told(cases, story, rng)
        for number, cases in enumerate(variants(seed), 1)
    }
    _write_set(folder, tables, story, bins="5", **card)


def _write_set(folder: Path, tables: dict[str, pd.DataFrame], story: Story, **details: str) -> None:
    """Write some archives with their plan, their data card and the story's words, and lock them."""
    for name, table in tables.items():
        write_new(
            folder / name, table.to_csv(index=False, lineterminator="\n", float_format="%.2f")
        )
    for name, source in (("plan.toml", "plan.toml"), ("README.md", "data-card.md")):
        text = Path(__file__).with_name(source).read_text(encoding="utf-8")
        write_new(folder / name, story.fill(text, **details))
    write_new(folder / "words.json", json_text({"format": 1, "words": story.words()}))
    lock(folder)


def _told(cases: pd.DataFrame, story: Story, rng: np.random.Generator) -> pd.DataFrame:
    """Write the cases as an archive of this story, where each outcome is a result such as "4"."""
    words, result = story.words(), story.result
    happened, n = cases["outcome"].to_numpy(), len(cases)
    number = np.where(
        happened,
        rng.integers(1, result.threshold + 1, n),
        np.minimum(result.threshold + rng.geometric(0.22, n), result.worst),
    )
    code = rng.choice(["", *result.failures], n, p=[0.88, 0.11, 0.01])
    return pd.DataFrame(
        {
            words["id_column"]: [f"{words['first_id'][0]}{row:04}" for row in range(1, n + 1)],
            "condition": cases["condition"].map(words),
            "probability": cases["probability"],
            story.hindsight.column: 1 + rng.binomial(3, np.where(happened, 0.2, 0.45)),
            result.column: np.where(happened | (code == ""), number.astype(str), code),
        }
    )


def _lecture(rng: np.random.Generator) -> pd.DataFrame:
    """Six stated values. At each, 200 cases come out 20 points above it, and 200 as far below."""
    parts = []
    for stated in range(25, 76, 10):
        for condition, gap in zip(CONDITIONS, (20, -20), strict=True):
            outcome = np.zeros(200, dtype=bool)
            outcome[rng.choice(200, 2 * (stated + gap), replace=False, p=np.full(200, 1 / 200))] = (
                True
            )
            parts.append(_table(condition, np.full(200, stated / 100), outcome))
    return _shuffled(parts, rng)


def variants(seed: int) -> list[pd.DataFrame]:
    """Draw the cases of twelve archives, one of each design. An unclear one is drawn again."""
    rng = np.random.default_rng(seed)
    found = []
    for number in rng.permutation(len(DESIGNS)):
        while True:
            groups = _design(rng, *DESIGNS[number])
            parts = [_table(g.condition, g.probabilities, _outcomes(g)) for g in groups]
            cases = _shuffled(parts, rng)
            if _is_clear(cases, groups):
                found.append(cases)
                break
    return found


def _design(
    rng: np.random.Generator, cancelling: tuple[int, ...], too_high: str, scarce: str
) -> list[Group]:
    """Choose the size, the forecasts and the successes of each condition in each of five bins."""
    others = [number for number in range(5) if number not in cancelling]
    thin = rng.choice(others, size=rng.integers(1, len(others)), replace=False)
    groups = []
    for number in range(5):
        sizes = {
            condition: rng.integers(230, 300) if condition == scarce else rng.integers(290, 380)
            for condition in CONDITIONS
        }
        if number in thin:
            sizes[scarce] = rng.integers(12, 25)
        # The same number of successes is moved from one condition to the other, so they cancel.
        moved = rng.uniform(0.19, 0.21) * max(sizes.values()) * (number in cancelling)
        for condition, n in sizes.items():
            p = _forecasts(rng, number, n)
            miss = -moved if condition == too_high else moved
            successes = round(p.sum() + miss + rng.uniform(-0.012, 0.012) * n)
            verdict = CONTRADICTED if moved else UNDECIDED if n < 25 else SUPPORTED
            groups.append(Group(condition, p, int(np.clip(successes, 1, n - 1)), verdict))
    return groups


def _forecasts(rng: np.random.Generator, bin_number: int, n: np.integer) -> np.ndarray:
    """Draw one bin's forecasts as whole percentages, with more of them towards 50%."""
    first, last = max(20 * bin_number, LOWEST), min(20 * bin_number + 19, HIGHEST)
    shape = [(1.6, 1), (1.6, 1), (1, 1), (1, 1.3), (1, 1.3)][bin_number]
    steps = np.floor((last - first + 1) * rng.beta(shape[0], shape[1], n))
    return np.sort(first + steps) / 100


def _outcomes(group: Group) -> np.ndarray:
    """Spread a group's successes evenly, so that no part of its bin has a miss of its own.

    Going up through the probabilities, a case succeeds each time that the expected count rises.
    """
    log_odds = logit(group.probabilities)
    shift = brentq(lambda by: expit(log_odds + by).sum() - group.successes, -20, 20)
    expected = np.cumsum(expit(log_odds + shift))
    return np.diff(np.round(expected), prepend=0) > 0


def _table(condition: str, probability: np.ndarray, outcome: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"condition": condition, "probability": probability, "outcome": outcome})


def _shuffled(parts: list[pd.DataFrame], rng: np.random.Generator) -> pd.DataFrame:
    return pd.concat(parts).sample(frac=1, random_state=rng).reset_index(drop=True)


def _is_clear(cases: pd.DataFrame, groups: list[Group]) -> bool:
    """Do the bin table, the domain and a reader of the diagram all give the intended verdicts?"""
    view = audit(cases, by="condition", bins=5).view
    bins = view.table.sort_values(["lower", "stratum"])
    stated, low, high = bins["mean_probability"], bins["ci_low"], bins["ci_high"]
    inside = (_reach(bins) < TOLERANCE - CLEARANCE) & view.margin.holds(stated, low, high)
    outside = np.maximum(low - stated, stated - high) > TOLERANCE + CLEARANCE
    open_ = (_reach(bins) > TOLERANCE + CLEARANCE) & (bins["gap"].abs() < 0.05)
    by_eye = np.select([inside, outside, open_], [SUPPORTED, CONTRADICTED, UNDECIDED], "unclear")
    pooled = view.aggregate.bins
    in_domain = [
        set(view.domain.verdict(probability=g.probabilities, by=g.condition)) for g in groups
    ]
    return bool(
        list(bins["verdict"]) == list(by_eye) == [group.verdict for group in groups]
        and in_domain == [{group.verdict} for group in groups]
        and (pooled["verdict"] == SUPPORTED).all()
        and (_reach(pooled) < TOLERANCE - CLEARANCE).all()
        and pooled["gap"].abs().max() < 0.015
    )


def _reach(bins: pd.DataFrame) -> np.ndarray:
    """Measure how far each interval reaches from the stated probability."""
    stated = bins["mean_probability"]
    return np.maximum(bins["ci_high"] - stated, stated - bins["ci_low"])


if __name__ == "__main__":
    for name, write_set in (("lecture", write_lecture), ("lab", write_lab)):
        shutil.rmtree(SOURCES.parent / "archives" / name)
        write_set(SOURCES.parent / "archives" / name, Story.load())
