"""Answers that follow the package's draft, or one another. A flag is a prompt, never a mark."""

from collections.abc import Iterable
from difflib import SequenceMatcher

import numpy as np
from scipy.sparse import csr_array

from .typed import words

PHRASE = 3  # Words in a row.
NEAR = 0.5  # Of two answers' phrases, the share that must be in both.
DRAFT_SHARE, DRAFT_WORDS = 0.5, 12  # The least of an answer that counts as the draft,
LONG_DRAFT = 80  # unless this many of its words are the draft's.
Phrase = tuple[str, ...]


def phrases(text: str) -> list[Phrase]:
    """All numbers count as one word, because a copy is given its own archive's numbers."""
    found = ["0" if word[0].isdigit() else word for word in words(text)]
    return [tuple(found[start : start + PHRASE]) for start in range(len(found) - PHRASE + 1)]


def from_draft(text: str, draft: set[Phrase]) -> set[int]:
    """The positions of the words that follow the draft, if they are enough to point out."""
    starts = [start for start, phrase in enumerate(phrases(text)) if phrase in draft]
    shared = {start + step for start in starts for step in range(PHRASE)}
    enough = min(max(DRAFT_SHARE * len(words(text)), DRAFT_WORDS), LONG_DRAFT)
    return shared if len(shared) >= enough else set()


def twins(texts: Iterable[str]) -> list[list[int]]:
    """For each text, the positions of the others that are nearly the same, the closest first."""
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
    """The positions of the words that went from one text, and of those that came in the other."""
    gone, new = set[int](), set[int]()
    for kind, *ends in SequenceMatcher(None, words(before), words(after)).get_opcodes():
        if kind != "equal":
            gone.update(range(*ends[:2]))
            new.update(range(*ends[2:]))
    return gone, new
