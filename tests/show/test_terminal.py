"""The summary in a terminal."""

import pandas as pd
from support import archive

import calaudit
from calaudit.show import terminal


def test_the_terminal_has_the_statement_and_one_table():
    cells = [("dry", 0.5, 300, 210), ("wet", 0.5, 300, 90)]
    result = calaudit.audit(archive(*cells), by="condition")
    *statement, table, rows = str(result).split("\n\n")
    assert " ".join(statement).split() == result.statement.split()
    assert [line.split() for line in table.splitlines()[2:]] == [
        ["dry", "40–60%", "contradicted", "300", "50%", "70%", "65–75%"],
        ["wet", "40–60%", "contradicted", "300", "50%", "30%", "25–35%"],
    ]
    assert rows.startswith("Rows: 600 read, 600 used.")
    assert max(map(len, str(result).splitlines())) <= terminal.WIDTH


def test_a_long_item_hangs_under_its_start():
    first, second, third = terminal.wrap("Believe\n  " + "word " * 20).splitlines()
    assert (first, second[:6], third[:8]) == ("Believe", "  word", "    word")


def test_a_repair_says_what_to_use():
    scores = pd.DataFrame([{"method": "none", "held_out_log_loss": 0.6, "winner": False}])
    said = terminal.repair_summary(scores, "platt", False, pd.DataFrame({"all": {0.9: 0.731}}))
    lines = [line.split() for line in said.split("\n\n")[1].splitlines()]
    assert lines == [["Where", "the", "forecast", "says", "use"], ["90%", "73%"]]
