"""Repeated forecasts of one case, and the times that order them."""

import numpy as np
import pandas as pd
import pytest

import calaudit
from calaudit.reading.times import times

CLEAN = "question,probability,outcome\nA,0.25,1\nB,0.8,0\n"


def test_a_note_among_the_rows_needs_no_id(file, refused):
    path = file("q,probability,outcome,note\n,,,units\nA,0.5,1,\nB,#DIV/0!,1,\n")
    assert calaudit.audit(path, id="q", keep="last").rows["excluded"] == {"no probability": 2}
    assert "does not name" in refused(file("q,probability,outcome\n,0.5,1\n"), id="q")


def updates(*dates):
    return pd.DataFrame(
        {"q": "A", "when": dates, "probability": [0.1, 0.9], "outcome": ["", "yes"]}
    )


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("01/03/2026", "25/02/2026"),
        ("3/1/26", "2/25/26"),
        ("10 Jan 2026", "Jan 9, 2026"),
        ("2026-03-01T10:00+00:00", "2026-03-01T11:00+02:00"),
        ("3/3/2026 1:00 PM", "3/3/2026 9:00 AM"),
        ("46100", "9999"),
        (pd.Timestamp("2026-03-02"), pd.Timestamp("2026-03-01")),
    ],
)
def test_keep_goes_by_time_and_shares_the_outcome(later, earlier):
    for keep, wanted in (("last", 0.1), ("first", 0.9)):
        result = calaudit.audit(updates(later, earlier), id="q", time="when", keep=keep)
        assert list(result.cases.probability) == [wanted]
        assert result.rows["excluded"] == {"repeat of a case": 1}


def test_dates_are_refused_only_where_their_order_is_in_doubt(refused):
    options = {"id": "q", "time": "when", "keep": "last"}
    doubtful = updates("01/02/2026", "02/01/2026")
    assert "--dates" in refused(doubtful, **options)
    assert calaudit.audit(doubtful, dates="day-first", **options).cases.probability[0] == 0.1
    assert (
        calaudit.audit(updates("01/02/2026", "01/03/2026"), **options).cases.probability[0] == 0.9
    )
    assert "25/02/2026" in refused(updates("25/02/2026", "02/25/2026"), **options)
    assert "not a date" in refused(updates("2026-01-01", "soon"), **options)
    assert "no when" in refused(updates("2026-01-01", ""), **options)
    assert "differ in outcome" in refused(updates("1", "2").assign(outcome=[0, 1]), **options)


def test_repeats_across_files_are_refused(file, refused):
    one, other = file(CLEAN), file(CLEAN.replace("0.8", "0.7"), "b.csv")
    assert "same file" in refused([one, one])
    assert "--keep" in refused([one, other], id="question")


@pytest.mark.parametrize(
    "form", ["%m/%d/%Y %I:%M:%S %p", "%d.%m.%y %H:%M:%S", "%b %d, %Y %I:%M:%S\u202f%p", "%FT%TZ"]
)
def test_times_are_read_to_the_second(form):
    seconds = np.random.default_rng(0).integers(10**9, 2 * 10**9, 300)
    written = pd.Series(pd.to_datetime(seconds, unit="s").strftime(form))
    assert list(times(written, None).value) == list(seconds)


def test_each_file_may_hold_a_note(file, read):
    header = "q,probability,outcome,note\n,,,a note\n"
    files = [file(header + "A,0.5,1,\n"), file(header + "B,0.5,1,\n", "b.csv")]
    assert read(files, id="q").excluded == {"no probability": 2}


def test_a_multiple_choice_question_takes_two_ids(file, read, refused):
    path = file(
        "title,option,probability,outcome\nRain?,,0.2,NO\nRain?,,0.1,NO\n"
        "Who?,A,0.6,YES\nWho?,B,0.4,NO\nWho?,A,0.7,YES\n"
    )
    assert "a second --id" in refused(path, id="title", keep="last")
    assert list(read(path, id=["title", "option"], keep="last").probability) == [0.1, 0.4, 0.7]
    assert "rows 3" not in (said := refused(path, id=["title", "option"])) and "row 6" in said


def test_keep_keeps_one_row_in_each_stratum(read):
    frame = pd.DataFrame(
        {
            "q": 1,
            "who": list("abab"),
            "probability": [0.1, 0.2, 0.3, 0.4],
            "outcome": [1, *[None] * 3],
        }
    )
    for condition in ("by", "each"):
        cases = read(frame, id="q", keep="last", **{condition: "who"})
        assert list(cases.probability) == [0.3, 0.4] and list(cases.cluster) == [0, 0]
    sides = frame.assign(outcome=[1, 0, None, None])
    assert list(read(sides, id="q", keep="last", by="who").outcome) == [1, 0]
