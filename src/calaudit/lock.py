"""Lock a plan or an archive, and verify it later. The work is done in `reading/lock.py`."""

from .reading.lock import lock, verify

__all__ = ["lock", "verify"]
