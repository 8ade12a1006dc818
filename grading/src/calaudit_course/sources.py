"""Where the notebook sources, the rubric and the slides are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package. A checkout has them in grading/.
SOURCES = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]
