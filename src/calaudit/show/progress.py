"""A sign of life during long work, on standard error."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

QUIET_SECONDS = 3


@contextmanager
def progress(doing: str, total: int | None = None) -> Iterator[tqdm]:
    """Show the time so far or, given a total, a bar that the caller moves with `update()`."""
    shape = None if total else "{desc}: {elapsed}"
    hidden = None if total else False  # To tqdm, None means that a log gets no bar.
    done = threading.Event()
    with tqdm(
        desc=doing, total=total, bar_format=shape, delay=QUIET_SECONDS, miniters=0, disable=hidden
    ) as bar:

        def tick() -> None:
            while not done.wait(QUIET_SECONDS):
                bar.update(0)

        threading.Thread(target=tick, daemon=True).start()
        try:
            yield bar
        finally:
            done.set()
