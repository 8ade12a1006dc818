"""Files as people keep them give the clean file's result, or a message that names the cause."""

import io
import json
import os
import unicodedata

import chardet
import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx
from support import ROOT

import calaudit

WORDS_AND_VERDICTS = {"verdicts", "opens_with", "says", "never_says"}  # These are tested elsewhere.
CASES = json.loads((ROOT / "tests/inputs/cases.json").read_text(encoding="utf-8"))
CASES = [case for case in CASES if case.keys() - {"file", "args", *WORDS_AND_VERDICTS}]
CLEAN = "question,probability,outcome,sky\nA,0.25,1,été\nB,0.8,0,été\nC,0.5,1,wet\n"
FRAME = pd.read_csv(io.StringIO(CLEAN))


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
        "clusters": (result["dependence"] or {"clusters": 0})["clusters"],
        "labels": [label.lower() for label in view["strata"]],
    }
    for name in case.keys() - {"file", "args", "view", *WORDS_AND_VERDICTS}:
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
    "code fence": f"```csv\n{CLEAN}```\n",
    "no last line end": CLEAN.strip(),
}


@pytest.mark.parametrize("name", SAVED)
def test_as_saved(name, file):
    assert findings(file(SAVED[name])) == findings(FRAME)


def test_a_large_file_keeps_its_uneven_rows_and_their_numbers(file, refused):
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


def test_two_sheets_need_a_choice(tmp_path, refused):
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
        ("probability,outcome\n0.2,1\n70,1\n0.5,0\n", "row 3, column probability: '70' is not a"),
        ("probability,outcome\n0,1\n1,1\n11,0\n", "--scale"),
        ("probability,outcome\n20,1\n700,1\n", "'700' is not a probability"),
        ("probability (%),outcome\n0.7,1\n", "--scale"),
        ("probability,outcome\n70%,1\n1,1\n", "1% or 100%"),
        ("probability,outcome\nabout 0.7,1\ninf,1\n", "2 faults"),
        ("probability,outcome\n0.7,maybe\n", "'maybe' is not yes or no"),
        ("probability,outcome\n", "no rows"),
        ("probability,outcome", "no rows"),
        ("pred_label,confidence,outcome\n1,0.7,1\n0,0.6,0\n", "Did you mean 'confidence'"),
        ("pred_label,mine,outcome\n1,0.7,1\n0,0.6,0\n", "Did you mean 'mine'"),
        ("pred_label,outcome\n1,1\n0,0\n", "'probability'. Name yours"),
        ('"A\ntitle"\n\nprobability,outcome\n0.5,1\n\n0.5\n2,1\n', "row 7, column probability"),
        ("", "empty"),
    ],
)
def test_refusals_name_the_cause(text, said, file, refused):
    assert said in refused(file(text))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.json", "a.jsonl"])
def test_noise_is_refused_without_a_traceback(name, file, cli):
    assert name in cli("audit", file(np.random.default_rng(0).bytes(3000), name), status=2)


def test_limits_are_refused_before_the_work(file, refused):
    many = pd.DataFrame({"probability": 0.5, "outcome": 1, "who": [f"w{n}" for n in range(51)]})
    assert "51 levels" in refused(many, by="who")
    ids = pd.DataFrame({"probability": 0.5, "outcome": 1, "who": [f"w{n}" for n in range(1001)]})
    assert "over 1,000 levels, and the limit is 50" in refused(ids, by="who")
    os.truncate(path := file(""), 500_000_001)
    assert "is over 500 MB, the limit" in refused(path)
    os.truncate(path := file("", "a.xlsx"), 50_000_001)
    assert "is over 50 MB, the limit" in refused(path)


@pytest.mark.parametrize(
    ("encoding", "labels", "named"),
    [
        ("cp1252", ["año", "it’s"], False), ("cp1252", ["Oslo", "Tromsø"], False),
        ("utf-8", ["a", "🙂"], False), ("utf-16", ["下雨", "晴天"], False),
        ("gbk", ["下雨", "晴天"], True), ("cp1251", ["дождь", "сухо"], True),
        ("utf-16-le", ["dry", "wet"], True),
    ],
)  # fmt: skip
def test_labels_survive_excels_encodings(encoding, labels, named, file, read):
    text = "probability,outcome,sky\r\n" + "0.2,0,{}\r\n0.8,1,{}\r\n".format(*labels) * 20
    options = {"encoding": encoding} if named else {}
    assert read(file(text.encode(encoding)), by="sky", **options).labels == labels


def test_a_wrong_encoding_is_refused(file, refused):
    for encoding in ("ascii", "klingon"):
        assert f"--encoding {encoding}" in refused(file(CLEAN), encoding=encoding)


def test_no_data_row_is_taken_for_a_title(file, read, refused):
    header, *rows = CLEAN.splitlines(keepends=True)
    assert len(read(file("".join([header, *rows * 30, header.upper(), *rows])))) == 93
    assert "row 2, holds data" in refused(file("q,p,y,s\n" + "".join(rows) + CLEAN))
    assert "row 5" in refused(file(CLEAN + "question,outcome,probability,sky\nD,1,0,wet\n"))


def test_a_workbooks_errors_and_unworked_formulas_are_not_blanks(tmp_path, read, refused):
    def saved(*row):
        book = openpyxl.Workbook()
        book.create_sheet("Log").append(["probability", "outcome", "sky"])
        book["Log"].append([0.5, 1, "dry"])
        book["Log"].append(row)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    assert read(saved(0.5, 1, "#N/A"), by="sky").labels == ["#N/A", "dry"]
    assert read(saved("#DIV/0!", 1, "dry")).excluded == {"no probability": 1}
    assert "row 3, column outcome: '#REF!'" in refused(saved(0.5, "#REF!", "dry"))
    assert "row 3, column probability: '=1-A2'" in refused(saved("=1-A2", "=B2"))


@pytest.mark.parametrize(
    "text",
    [
        '{"a": {"forecasts": [{"probability": 0.2}], "b": 1}, "c": 2}',
        '[{"q": "a", "outcome": 1, "forecasts": [{"probability": 0.2}]}]',
        '[{"q": "a", "outcome": 1, "mine": {"probability": 0.2}}]',
    ],
)
def test_nested_json_is_named(text, file, refused):
    assert "nested JSON" in refused(file(text, "a.json"))


def test_a_polars_frame_keeps_its_order_and_its_long_ids(read):
    pl = pytest.importorskip("polars")
    sky = pl.Series(["wet", "dry", "dry"], dtype=pl.Enum(["wet", "dry"]))
    ids = [2**60, 2**60 + 1, None]
    frame = pl.DataFrame({"probability": [0.2, 0.8, None], "outcome": True, "sky": sky, "n": ids})
    for source in (frame, frame.lazy()):
        assert read(source, by="sky", id="n").labels == ["wet", "dry"]
