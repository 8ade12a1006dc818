"""Start a student's Python, as quickly as it can be started."""

import gc
import sys

# Most of its life is spent importing, when there is no garbage to find.
gc.set_threshold(200_000)
sys.modules["jedi"] = None  # type: ignore[assignment]  # IPython's completer is slow to import.

from .kernel import main  # noqa: E402

main()
