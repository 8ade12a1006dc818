"""Reading a typed answer. The visible checks and the marks read it in the same way."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from ..method.verdicts import VERDICTS
from ..words import listing
from .marks import Mistake, expect

BLANK = "replace the ... for {} with your answer. Then run its cell, and see that it works."


def close(got: Any, wanted: Any, within: float = 0.0006) -> bool:
    """Say whether two numbers or columns are equal, allowing for rounding to three decimals."""
    try:
        ours, theirs = np.asarray(wanted, dtype=float), np.asarray(got, dtype=float)
    except (TypeError, ValueError):
        return False
    return ours.shape == theirs.shape and bool(np.all(np.abs(ours - theirs) <= within))


def word(answer: Any) -> str:
    """Tidy an answer's letter case, spacing and brackets, so that " (B)." is "b"."""
    return " ".join(str(answer).casefold().replace("_", " ").split()).strip(".() ")


def is_collection(answer: Any) -> bool:
    return pd.api.types.is_list_like(answer) and isinstance(answer, Collection)


def single(name: str, answer: Any) -> Any:
    """Give the answer back, if it is one value and not a list, an array or a column."""
    expect(answer is not ..., BLANK.format(name))
    if not is_collection(answer):
        return answer
    kind = "array" if isinstance(answer, np.ndarray) else type(answer).__name__
    expect(np.size(answer) == 1, f"{name} should be one value, not a whole {kind}.")
    way = ".item()" if isinstance(answer, np.ndarray | pd.Series | pd.Index) else "its index"
    raise Mistake(f"{name} is a one-element {kind}, not a single value. Take it out with {way}.")


def choice(name: str, answer: Any, options: Collection[str]) -> str:
    """Find which of the options the answer is."""
    given, known = word(single(name, answer)), {word(option): option for option in options}
    if given in known:
        return known[given]
    likely = get_close_matches(given, known, n=1, cutoff=0.75)
    guess = f" Did you mean {known[likely[0]]!r}?" if likely else ""
    raise Mistake(f"{name} is {answer!r:.40}. Use one of: {', '.join(map(repr, options))}.{guess}")


def choices(name: str, answer: Any, options: Collection[str]) -> list[str]:
    expect(answer is not ..., BLANK.format(name))
    expect(is_collection(answer), f"{name} should be a list, in square brackets.")
    expect(len(answer) > 0, f"{name} is an empty list.")
    return [choice(f"an entry of {name}", entry, options) for entry in answer]


def number(name: str, answer: Any) -> float:
    try:
        found = float(single(name, answer))
    except (TypeError, ValueError):
        found = np.nan
    expect(np.isfinite(found), f"{name} should be a number, and it is {answer!r:.40}.")
    return found


def fraction(name: str, answer: Any) -> float:
    found = number(name, answer)
    expect(found >= 0, f"{name} is {found:g}. A gap can be negative, but not a frequency or share.")
    expect(found <= 1, f"{name} is {found:g}. It should be from 0 to 1: write 45% as 0.45.")
    return found


def case_id(name: str, answer: Any, ids: pd.Series) -> str:
    """Find the id that the answer is, whatever its letter case."""
    given = word(single(name, answer))
    found = ids[ids.map(word) == given]
    if len(found):
        return str(found.iloc[0])
    advice = f"{name} looks like a row number. Give the id in that row's `{ids.name}` column."
    expect(not given.isdigit(), advice)
    raise Mistake(f"{name} is {answer!r:.40}, and no row has that id. Ids look like {ids[0]!r}.")


def verdicts(claims: Any, conditions: Collection[str]) -> dict[str, list[str]]:
    """Read five verdicts for each condition."""
    advice = f"claims should be a dict with the keys {listing(map(repr, conditions))}."
    expect(isinstance(claims, Mapping | pd.Series | pd.DataFrame), advice)
    given = {word(key): value for key, value in claims.items()}
    found = {}
    for key in conditions:
        expect(word(key) in given, advice)
        found[key] = choices(f'claims["{key}"]', given[word(key)], VERDICTS)
        expect(len(found[key]) == 5, f'claims["{key}"] needs five verdicts, lowest bin first.')
    return found
