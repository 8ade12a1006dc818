"""Where the notebook sources, the rubric, the stories and the slides are."""

from pathlib import Path

_DATA = Path(__file__).parent / "data"
if _DATA.is_dir():  # A wheel carries them all inside the package.
    SOURCES, SLIDES = _DATA, _DATA / "slides"
else:  # A checkout has them in grading/ and slides/.
    SOURCES, SLIDES = _DATA.parents[2], _DATA.parents[3] / "slides"
