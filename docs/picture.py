"""Draw the README's picture from the lecture's archive: uv run python docs/picture.py"""

import re
from pathlib import Path

from calaudit import lab
from calaudit.show.drawing import spec_of, svg

left, right = (svg(spec_of(lab.lecture().diagram(stratified))) for stratified in (False, True))
(offset, _), (width, height) = (
    map(int, re.search(r'width="(\d+)" height="(\d+)"', side).groups()) for side in (left, right)
)
Path(__file__).with_name("cancellation.svg").write_text(
    f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {offset + 30 + width} {height}" '
    f'width="820"><rect width="100%" height="100%" fill="white"/>{left}'
    f'<g transform="translate({offset + 30})">{right}</g></svg>\n',
    encoding="utf-8",
)
