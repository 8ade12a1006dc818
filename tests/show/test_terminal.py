"""The summary in a terminal."""

from support import archive

import calaudit


def test_the_headline_comes_first_and_then_the_map():
    cells = [("dry", 0.5, 300, 210), ("wet", 0.5, 300, 90), ("dry", 0.9, 300, 270)]
    result = calaudit.audit(archive(*cells), by="condition")
    headline, drawn, *_ = str(result).split("\n\n")
    assert headline.split() == result.headline.split()
    rows = dict(line.split() for line in drawn.splitlines()[1:4])
    assert rows["dry"] == "." * 24 + "L" * 12 + "." * 12 + "=" * 12
    assert rows["wet"] == "." * 24 + "H" * 12 + "." * 24


def test_skill_names_its_rival_and_its_cases():
    cases = archive(("a", 0.5, 100, 50))
    assert "base rate, n 100" in str(calaudit.audit(cases))
    cases.loc[:59, "market"] = 0.4
    assert "market, n 60" in str(calaudit.audit(cases, reference="market"))
