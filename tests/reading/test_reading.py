"""Files as people keep them give the clean file's result, or a message that names the cause."""

import io
import json
import os
import unicodedata

import chardet
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import ROOT

import calaudit

CASES = json.loads((ROOT / "tests/inputs/cases.json").read_text(encoding="utf-8"))
CLEAN = "question,probability,outcome,sky\nA,0.25,1,été\nB,0.8,0,été\nC,0.5,1,wet\n"
FRAME = pd.read_csv(io.StringIO(CLEAN))


def refused(source, **options):
    with pytest.raises(calaudit.InputError) as caught:
        calaudit.audit(source, **options)
    return str(caught.value)


def findings(source, **options):
    result = calaudit.audit(source, by="sky", **options)
    return result.rows, result.view.table.round(12).to_json()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_hard_cases(case, cli, audit_json, monkeypatch):
    if case["file"] == "shift-jis.csv" and chardet.__version__.startswith("5."):
        pytest.skip("chardet 5 needs more text than this")
    monkeypatch.chdir(ROOT / "tests/inputs")
    words = [case["file"], *case["args"]]
    if "refused" in case:
        assert case["refused"] in cli("audit", *words, status=2)
        return
    result = audit_json(*words)
    view = result["views"][case.get("view", "event")]
    found = view["aggregate"]["metrics"] | {
        "used": result["rows"]["used"],
        "counts": [row["n"] for row in view["aggregate"]["bins"]],
        "strata": len(view["strata"]),
        "labels": [label.lower() for label in view["strata"]],
    }
    for name in case.keys() - {"file", "args", "view"}:
        assert found[name] == approx(case[name], abs=5e-5)


SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "european": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal comma": CLEAN.replace("0.25", '"0,25"'),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "My forecasts, 2026, all of them, so far, really\n\n" + CLEAN,
    "spaces": CLEAN.replace(",", " , "),
    "space and quotes": CLEAN.replace("A,0.25,1,été", 'A, "0.25", "1", "été"'),
    "empty rows": CLEAN.replace("\nB", "\n\n,,,\n  \nB") + ",,,\n\n",
    "case": CLEAN.replace("probability,outcome,sky", "PROBABILITY,Outcome,Sky").replace(
        "0,été", "0,ÉTÉ"
    ),
    "decomposed": CLEAN.replace("été", unicodedata.normalize("NFD", "été"), 1),
    "percent signs": CLEAN.replace("0.25", "25 %").replace("0.8", "80%"),
    "percent header": CLEAN.replace("ty", "ty (%)")
    .replace("0.25", "25.0")
    .replace("0.8", "80")
    .replace("0.5", "50"),
    "full stop": CLEAN.replace("0,été", "0,été."),
    "words": CLEAN.replace(",1,", ",TRUE,").replace(",0,", ",no.,"),
    "line break in a cell": CLEAN.replace("A,", '"A,\nand ""more""",'),
    "trailing separators": CLEAN.replace("été\n", "été,,\n"),
    "no last line end": CLEAN.strip(),
}


@pytest.mark.parametrize("name", SAVED)
def test_as_saved(name, file):
    assert findings(file(SAVED[name])) == findings(FRAME)


def test_a_large_file_keeps_its_uneven_rows_and_their_numbers(file):
    rows = "A title\nprobability,outcome,note\n" + f"0.5,1,{'x' * 100}\n" * 100_000
    assert calaudit.audit(file(rows + "0.5,0\n")).rows["used"] == 100_001
    assert "row 100003," in refused(file(rows + "1.5,0\n"))


def test_every_format(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"notes": ["read me"]}).to_excel(book, sheet_name="Notes")
        FRAME.to_excel(book, sheet_name="Log", index=False, startrow=2, startcol=1)
    FRAME.to_parquet(tmp_path / "a.parquet")
    FRAME.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    for orient in ("records", "columns", "table"):
        FRAME.to_json(tmp_path / f"{orient}.json", orient=orient)
    for path in tmp_path.iterdir():
        assert findings(path) == findings(FRAME), path.name
    assert findings([FRAME[:1], FRAME[1:]]) == findings(FRAME)
    assert findings(FRAME.convert_dtypes().astype({"sky": "category"})) == findings(FRAME)


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    FRAME.set_index(["sky", "question"]).to_excel(tmp_path / "a.xlsx", merge_cells=True)
    assert findings(tmp_path / "a.xlsx") == findings(FRAME)


def test_two_sheets_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        FRAME.to_excel(book, sheet_name="2025")
        FRAME[:2].to_excel(book, sheet_name="2026")
    assert "--sheet" in refused(tmp_path / "a.xlsx")
    assert calaudit.audit(tmp_path / "a.xlsx", sheet="2026").rows["used"] == 2


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("probability,outcome\n0,7,1\n", "row 2, has 3 cells"),
        ('q,probability,outcome\n"a,0.7,1\nb,0.2,0\n', "row 2, opens a quote"),
        ('q,probability,outcome\n"a,0.7,1\n"b",0.2,0\n', "row 2, opens a quote"),
        ("probability,OUTCOME,Outcome \n0.7,1,0\n", "2 columns"),
        ("probabilty,outcome\n0.7,1\n", "Did you mean 'probabilty'"),
        ("probability,outcome\n0.2,1\n70,1\n0.5,0\n", "row 3, column probability: '70' is below"),
        ("probability,outcome\n0,1\n1,1\n11,0\n", "--scale"),
        ("probability,outcome\n20,1\n700,1\n", "above 100%"),
        ("probability (%),outcome\n0.7,1\n", "--scale"),
        ("probability,outcome\n70%,1\n1,1\n", "1% or 100%"),
        ("probability,outcome\nabout 0.7,1\ninf,1\n", "2 faults"),
        ("probability,outcome\n0.7,maybe\n", "'maybe' is not yes or no"),
        ("probability,outcome\n", "no rows"),
        ("", "empty"),
    ],
)
def test_refusals_name_the_cause(text, said, file):
    assert said in refused(file(text))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.json", "a.jsonl"])
def test_noise_is_refused_without_a_traceback(name, file, cli):
    assert name in cli("audit", file(np.random.default_rng(0).bytes(3000), name), status=2)


def test_all_faults_are_reported_at_once(file):
    path = file("race,sky,probability,outcome\n1,dry,1.5,3\n2,damp,0.5,0\n2,wet,x,OUT\n")
    message = refused(path, by="sky", levels=["dry", "wet"], id="race", success="<=3", positions=20)
    for place in ("2, column probability", "3, column sky", "3, column outcome", "4, column race"):
        assert f"row {place}" in message
    assert "has 6 faults" in message
    assert "980 more" in refused(pd.DataFrame({"probability": [1.5] * 1000, "outcome": 1}))


def test_every_row_is_accounted_for(file):
    rows = (
        "0.2,1,None,x\n0.2,0,NA,x\n0.2,1,,x\n,1,a,x\nn/a,1,a,x\n0.3\n0.3,,a,x\n0.3,Cancelled,a,x\n"
    )
    result = calaudit.audit(file("probability,outcome,sky,v\n" + rows), by="sky", where="v=X")
    excluded = {"outside v=X": 1, "no probability": 2, "unresolved": 1, "void": 1}
    assert result.rows == {"read": 8, "used": 3, "excluded": excluded}
    assert list(result.view.strata) == ["NA", "None", "(blank)"]


def test_a_note_among_the_rows_needs_no_id(file):
    path = file("q,probability,outcome,note\n,,,units\nA,0.5,1,\nB,#DIV/0!,1,\n")
    assert calaudit.audit(path, id="q", keep="last").rows["excluded"] == {"no probability": 2}
    assert "does not name" in refused(file("q,probability,outcome\n,0.5,1\n"), id="q")


def test_a_rescaled_column_is_reported(file):
    assert "percentages" in str(calaudit.audit(file("probability,outcome\n20,0\n80,1\n")))
    scaled = calaudit.audit(file("probability,outcome\n0.5,0\n80.5,1\n"), scale="percent")
    assert scaled.cases.probability == approx([0.005, 0.805])


def test_a_success_label():
    frame = pd.DataFrame(
        {"probability": 0.5, "outcome": ["H", "d", "A", "h "], "guess": list("HDHA")}
    )
    assert list(calaudit.audit(frame, success="H").cases.outcome) == [1, 0, 0, 1]
    assert "failure: a, d" in calaudit.audit(frame, success="H").cases.notes[0]
    assert "'A'" in refused(frame, success="H", failure="D")
    assert "No outcome is 'Home'" in refused(frame, success="Home")
    assert list(calaudit.audit(frame, success="== guess").cases.outcome) == [1, 1, 0, 0]
    assert "'1,234'" in refused(frame.assign(outcome="1,234"), success="> 5")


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


def test_dates_are_refused_only_where_their_order_is_in_doubt():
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


def test_repeats_across_files_are_refused(file):
    one, other = file(CLEAN), file(CLEAN.replace("0.8", "0.7"), "b.csv")
    assert "same file" in refused([one, one])
    assert "--keep" in refused([one, other], id="question")


def test_limits_are_refused_before_the_work(file):
    many = pd.DataFrame({"probability": 0.5, "outcome": 1, "who": [f"w{n}" for n in range(51)]})
    assert "51 levels" in refused(many, by="who")
    os.truncate(path := file(""), 500_000_001)
    assert "limit" in refused(path)


def test_odd_cells_are_labels_like_any_other(file):
    assert list(calaudit.audit(FRAME.assign(tags=[[1]] * 3), by="tags").view.strata) == ["[1]"]
    path = file('[{"probability": 0.2, "outcome": 1, "sky": "a\\ud83d"}]', "cut.json")
    assert list(calaudit.audit(path, by="sky").view.strata) == ["a?"]


def test_each_row_may_be_rounded_in_its_own_way():
    frame = pd.DataFrame(
        [[0.33, 0.33, 0.33, "a"], [0.125, 0.125, 0.75, "a"]], columns=[*"abc", "outcome"]
    )
    assert calaudit.audit(frame, classes="a,b,c", probability="a,b,c").rows["used"] == 2


def test_combined_conditions():
    frame = FRAME.assign(week=[10, 2, 2])
    assert list(calaudit.audit(frame, by=["sky", "week"]).view.strata) == [
        "wet / 2",
        "été / 2",
        "été / 10",
    ]


def test_several_outcomes():
    frame = pd.DataFrame(
        [[0.5, 0.3, 0.2, "H"], [0.33, 0.33, 0.33, "d"]], columns=[*"hda", "outcome"]
    )
    result = calaudit.audit(frame, classes=["H", "D", "A"], probability=["h", "d", "a"])
    assert {name: v.aggregate.n for name, v in result.views.items()} == {
        "top-label": 1,
        "H": 2,
        "D": 2,
        "A": 2,
    }
    assert "1 case with tied favourites" in result.statement
    assert "do not sum to 1" in refused(frame.assign(a=0.25), classes="H,D,A", probability="h,d,a")
    odds = calaudit.audit(frame.assign(h=1.8, d=3.6, a=3.6), classes="H,D,A", odds="h,d,a")
    assert odds.cases.probability[0] == approx([0.5, 0.25, 0.25])
    assert "decimal price" in refused(frame, classes="H,D,A", odds="h,d,a")
