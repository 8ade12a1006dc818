"""Answers that follow the package's draft, or one another. A flag is a prompt, never a mark."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

import numpy as np
from scipy.sparse import csr_array

from .typed import find_all

WORD = re.compile(r"\w+(?:[.,’']\w+)*")
PIECE = re.compile(rf"[-+−–]?{WORD.pattern}%?|\S")  # A word with its sign, or any other symbol.
PHRASE = 3  # Words in a row.
NEAR = 0.5  # Of two answers' phrases, the share that must be in both.
DRAFT_SHARE, DRAFT_WORDS = 0.5, 12  # The least of an answer that counts as the draft,
LONG_DRAFT = 80  # unless this many of its words are the draft's.
Phrase = tuple[str, ...]


def phrases(text: str) -> list[Phrase]:
    """List each run of three words. All numbers count as one word, as a copy has its own."""
    found = ["0" if word[0][0].isdigit() else word[0].casefold() for word in find_all(WORD, text)]
    return [tuple(found[start : start + PHRASE]) for start in range(len(found) - PHRASE + 1)]


def from_draft(text: str, draft: set[Phrase]) -> tuple[float, set[int]]:
    """Give the share of a text's words that follow the draft, and the places of their characters.

    A few shared phrases are not worth pointing out, so they give a share of 0.
    """
    words = find_all(WORD, text)
    starts = [start for start, phrase in enumerate(phrases(text)) if phrase in draft]
    shared = {start + step for start in starts for step in range(PHRASE)}
    if len(shared) < min(max(DRAFT_SHARE * len(words), DRAFT_WORDS), LONG_DRAFT):
        return 0, set()
    places = {place for start in starts for place in _places(words[start : start + PHRASE])}
    return len(shared) / len(words), places


def twins(texts: Iterable[str]) -> list[list[int]]:
    """List, for each text, the others that are nearly the same, with the closest first."""
    numbers: dict[Phrase, int] = {}
    owned = [{numbers.setdefault(p, len(numbers)) for p in phrases(text)} for text in texts]
    sizes = np.array([len(own) for own in owned], dtype=int)
    columns = [number for own in owned for number in own]
    rows = np.repeat(np.arange(len(owned)), sizes)
    has = csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(owned), len(numbers)))
    both = (has @ has.T).toarray()
    share = both / np.maximum(sizes[:, None] + sizes - both, 1)
    np.fill_diagonal(share, 0)
    return [np.argsort(-row, kind="stable")[: (row >= NEAR).sum()].tolist() for row in share]


def changed(before: str, after: str) -> tuple[set[int], set[int]]:
    """Give the places of the characters that went from one text, and that came in the other."""
    old, new = find_all(PIECE, before), find_all(PIECE, after)
    matcher = SequenceMatcher(None, [p[0] for p in old], [p[0] for p in new])
    gone, came = set[int](), set[int]()
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            gone.update(_places(old[old_start:old_end]))
            came.update(_places(new[new_start:new_end]))
    return gone, came


def _places(run: list[re.Match]) -> range:
    return range(run[0].start(), run[-1].end()) if run else range(0)
