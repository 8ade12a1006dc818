"""A large file is read in pieces, and loses no row at their ends."""

import pytest
from pytest import approx

from calaudit.reading import splitting
from calaudit.reading.splitting import split_tidy


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("last", ["", "\n"])
def test_pieces_give_the_rows_of_the_whole(line_end, last, monkeypatch):
    monkeypatch.setattr(splitting, "PIECE", 50)
    rows = [(number / 200, f"label {number // 70}") for number in range(200)]
    text = line_end.join(["p,sky", *(f"{p},{sky}" for p, sky in rows)]) + last
    frame = split_tidy(text.encode(), ",", ["p", "sky"], [["0", "label 0"]], ["p"])
    assert list(frame["p"]) == approx([p for p, _ in rows])
    assert list(frame["sky"]) == [sky for _, sky in rows]
    assert list(frame.index) == list(range(2, 202))
