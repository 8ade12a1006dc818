"""Quick ways to count millions of rows. The tests hold each to the plain method in `bins.py`."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from . import bins as plain
from .bins import Bins, Tally

CHUNK = 32_768  # Rows taken at a time, so that the working arrays stay in the CPU's cache.
GRID = 4096  # A power of two, so that multiplying by it is exact.


def chunks(rows: int, size: int = CHUNK) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, rows, size))


def tally(
    p: np.ndarray, y: np.ndarray, bins: Bins, stratum: np.ndarray | None = None, strata: int = 1
) -> Tally:
    """As `bins.tally`, in one pass over the rows."""
    if len(p) < GRID:
        return plain.tally(p, y, bins, 0 if stratum is None else stratum, strata)
    cells, index = strata * len(bins), _indexer(bins)
    counts, expected = np.zeros(2 * cells, dtype=np.int64), np.zeros(cells)
    for rows in chunks(len(p), max(CHUNK, 4 * cells)):
        cell = index(p[rows])
        if stratum is not None:
            cell += np.multiply(stratum[rows], len(bins), dtype=np.intp)
        expected += np.bincount(cell, weights=p[rows], minlength=cells)
        cell *= 2  # Failures are counted in the even places, and successes in the odd ones.
        cell += y[rows]
        counts += np.bincount(cell, minlength=2 * cells)
    paired = counts.reshape(strata, -1, 2)
    return Tally(paired.sum(axis=2), paired[:, :, 1], expected.reshape(strata, -1))


def _indexer(bins: Bins) -> Callable[[np.ndarray], np.ndarray]:
    """As `bins.index`, by arithmetic or from a table, where a search would be slow."""

    def multiply(p: np.ndarray) -> np.ndarray:
        scaled = p + plain.EDGE
        scaled *= len(bins)
        return np.minimum(scaled, len(bins) - 1, out=scaled).astype(np.intp)

    if bins.fixed and np.array_equal(bins.edges, Bins.equal_width(len(bins)).edges):
        return multiply
    table = bins.index(np.arange(GRID + 2) / GRID)
    table = np.where(table[:-1] == table[1:], table[:-1], -1)  # -1: an edge falls in this step.

    def look_up(p: np.ndarray) -> np.ndarray:
        found = table.take((p * GRID).astype(np.intp))
        near_edge = np.flatnonzero(found < 0)
        found[near_edge] = bins.index(p[near_edge])
        return found

    return look_up


def sorted_with_successes(p: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All the probabilities in order, and those of the successes. The sorts run side by side."""
    with ThreadPoolExecutor(1) as beside:
        ordered = beside.submit(np.sort, p)
        happened = p.compress(y)
        happened.sort()
    return ordered.result(), happened


def tally_sorted(ordered: np.ndarray, happened: np.ndarray, bins: Bins) -> Tally:
    """One stratum's tally from all its probabilities, and those of its successes, both sorted."""
    pieces = np.split(ordered, np.searchsorted(ordered, bins.starts))
    successes = np.diff(np.searchsorted(happened, bins.starts), prepend=0, append=len(happened))
    n = np.array([len(piece) for piece in pieces])
    return Tally(n, successes, np.array([piece.sum() for piece in pieces]))


def tally_values(p: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, Tally]:
    """The distinct probabilities in order, and a tally with one bin for each."""
    # Floats in [0, 1] sort as their bits do and have one to spare, so y rides along in one sort.
    packed = p.view(np.uint64) << np.uint64(1)
    packed |= y
    packed.sort()
    hits = (packed & np.uint64(1)).view(np.int64)
    packed >>= np.uint64(1)
    ordered = packed.view(np.float64)
    new = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    if new.all():
        return ordered, Tally(np.ones(len(p), dtype=np.int64), hits, ordered)
    starts = np.flatnonzero(new)
    n = np.diff(starts, append=len(p))
    values = ordered[starts]
    return values, Tally(n, np.add.reduceat(hits, starts), n * values)
