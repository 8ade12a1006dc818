"""JSON and JSON Lines."""

import json
from collections.abc import Sequence

import pandas as pd

from ..errors import InputError
from .cells import TEXT, as_text
from .header import named

FLAT = 'Save it as a flat list of records: [{"probability": 0.7, "outcome": 1}, ...].'


def read_json(text: str, name: str, wanted: Sequence[str], lines: bool) -> pd.DataFrame:
    """A list of records, one record a line, lists of equal length, or one list under a key."""
    try:
        # Numbers stay as they were written, so that a long id is not rounded.
        stored = json.loads(
            f"[{_as_list(text)}]" if lines else text, parse_int=str, parse_float=str
        )
        # An emoji that was cut in half is legal in JSON, but nowhere else.
        stored = json.loads(json.dumps(stored, ensure_ascii=False).encode(errors="replace"))
    except (json.JSONDecodeError, RecursionError) as error:
        hint = " For one record a line, name the file .jsonl." if "Extra data" in str(error) else ""
        raise InputError(f"{name} is not valid JSON: {error}.{hint}") from None
    if isinstance(stored, dict):
        lists = [value for value in stored.values() if isinstance(value, list)]
        tables = [value for value in lists if value and isinstance(value[0], dict)]
        if len(tables) == 1:
            stored = tables[0]
        elif len(lists) == len(stored) and len({len(value) for value in lists}) == 1:
            stored = [dict(zip(stored, row, strict=True)) for row in zip(*lists, strict=True)]
        elif all(isinstance(value, dict) for value in stored.values()):
            stored = pd.DataFrame(stored, dtype=object).to_dict("records")
    if not isinstance(stored, list) or not all(isinstance(row, dict) for row in stored):
        raise InputError(f"{name} is nested JSON, or holds no table. {FLAT}")
    frame = pd.json_normalize(stored)
    deeper = frame.head(1000).map(lambda cell: isinstance(cell, list)).any(axis=None)
    inner = named([str(column).rpartition(".")[2] for column in frame], wanted[:1])
    if wanted and (deeper or inner) and not named(list(map(str, frame)), wanted[:1]):
        raise InputError(
            f"{name} is nested JSON, with no {wanted[0]!r} at the top of each record. {FLAT}\n"
            f"Its columns are: {', '.join(map(str, frame.columns[:50]))}"
        )
    frame = frame.astype(object).map(as_text).astype(TEXT)
    return frame.set_axis(range(1, len(frame) + 1))


def _as_list(text: str) -> str:
    """JSON Lines with commas between the records, and each on its own line still."""
    return "\n".join(f"{line}," if line.strip() else "" for line in text.split("\n")).rstrip(",\n")
