"""Start a student's Python, in half the time that it would usually take."""

import gc
import sys

gc.disable()  # Importing leaves no garbage to find. `Kernel.load` turns this on again.
for optional in ("jedi", "rfc3987_syntax", "rfc3986_validator", "isoduration"):
    # IPython's completer and jsonschema's format checkers take longer to import than all the rest.
    sys.modules[optional] = None  # type: ignore[assignment]

from .kernel import main  # noqa: E402

main()
