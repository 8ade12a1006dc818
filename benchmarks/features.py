"""Time each feature through Python, the command and the form, at its usual size and ten times that.

    uv run python benchmarks/features.py [WORD ...]      Only the work whose name holds a word.

Each cell is in CPU seconds. The command's includes starting Python. The forecasts are synthetic.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import calaudit
from calaudit.lab.form import AuditForm
from calaudit.synthetic import forecaster


def log(rows):
    """Five forecasts of each question, with a column for every option that is timed."""
    rng, made = np.random.default_rng(0), forecaster(rows // 5).loc[np.arange(rows) // 5]
    when = pd.Timestamp("2026-01-13") + pd.to_timedelta(rng.permutation(rows), unit="min")
    return made.assign(
        probability=made["probability"].round(4),
        question=made.index.astype(str) + "q",
        when=when,
        sky=np.resize(np.repeat(["dry", "wet"], 5), rows),
        age=rng.integers(18, 90, rows),
        price=(0.95 / made["market"]).clip(1.01).round(2),
        cases=3,
    )[["question", "when", "sky", "age", "price", "cases", "probability", "outcome"]]


def plain(rows, strata=2, label="", seed=0):
    names = [f"{label}{number}" for number in range(strata)]
    made = forecaster(rows, seed=seed)
    return made[["probability", "outcome"]].assign(sky=np.resize(names, rows))


def with_am_pm(rows):
    table = log(rows)
    return plain(rows).assign(when=table["when"].dt.strftime("%m/%d/%Y %I:%M %p").to_numpy())


def classifier(rows):
    rng = np.random.default_rng(0)
    p = rng.dirichlet(np.full(100, 0.05), rows)
    return pd.DataFrame(p).assign(outcome=rng.multinomial(1, p).argmax(axis=1))


CLASSES = ",".join(map(str, range(100)))
# The name, the table, its usual rows, the options, and the command. A report is always written
# for "report", and the form always draws its charts.
WORK = [
    ("repeats, noticed", log, 100_000, {}, "audit"),
    ("`--cluster`", log, 100_000, {"cluster": ["question"], "by": ["sky"]}, "audit"),
    (
        "`--keep --time`",
        log,
        100_000,
        {"id": ["question"], "time": "when", "keep": "last"},
        "audit",
    ),
    ("`--each`, one at quartiles", log, 100_000, {"each": ["sky", "age"]}, "audit"),
    ("`--odds`, `--count`", log, 100_000, {"odds": "price", "count": "cases"}, "audit"),
    ("AM/PM times", with_am_pm, 100_000, {"time": "when"}, "audit"),
    ("`check`", plain, 100_000, {"by": ["sky"]}, "check"),
    ("`recalibrate`", plain, 100_000, {"by": ["sky"]}, "recalibrate"),
    ("`apply`", plain, 100_000, {"by": ["sky"]}, "apply"),
    ("100 classes", classifier, 5000, {"classes": CLASSES, "probability": CLASSES}, "report"),
    (
        "100 bins by 50 strata",
        lambda n: plain(n, 50),
        100_000,
        {"by": ["sky"], "bins": 100},
        "report",
    ),
    (
        "10,000-character labels",
        lambda n: plain(n, 4, "x" * 10_000),
        400,
        {"by": ["sky"]},
        "report",
    ),
]


def seconds(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def command_seconds(words):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    run = subprocess.Popen([sys.executable, "-m", "calaudit", *map(str, words)], **quiet)
    _, status, usage = os.wait4(run.pid, 0)
    assert status == 0, words
    return usage.ru_utime + usage.ru_stime


def in_the_form(path, options):
    form = AuditForm(path)
    for name, value in options.items():
        box, parts = form.fields[name], tuple(np.atleast_1d(value).tolist())
        box.value = parts if isinstance(box.value, tuple) else "\n".join(map(str, parts))
    if "odds" in options:
        form.fields["probability"].value = ()
    form.run.click()
    assert form.result, form.shown.value


def timings(path, options, kind):
    out = path.with_suffix(".out")
    flags = [f"--{name}={one}" for name, value in options.items() for one in np.atleast_1d(value)]
    if kind == "check":
        calaudit.audit(path, **options).save(out)
        plain(len(pd.read_csv(path)), seed=1).to_csv(path, index=False)
        call = lambda: calaudit.check(out, path, all_new=True)  # noqa: E731
        words = ["check", out, path, "--all-new", "--out", f"{out}.csv"]
    elif kind == "apply":
        (repair := calaudit.recalibrate(path, method="platt", **options)).save(out)
        call, words = lambda: repair.apply_to(path), ["apply", out, path]
    elif kind == "report":
        call, words = (
            lambda: calaudit.audit(path, **options).save(out),
            ["audit", path, *flags, "--out", out],
        )
    else:
        call, words = lambda: getattr(calaudit, kind)(path, **options), [kind, path, *flags]
    found = [seconds(call), command_seconds(words)]
    if kind == "audit":
        found.append(seconds(lambda: in_the_form(path, options)))
    return [f"{value:.1f}" for value in found]


if __name__ == "__main__":
    # The first chart starts the converter, which should not count against the first row.
    in_the_form(Path(__file__).parents[1] / "labs/forecast-log-synthetic-example.csv", {})
    print("work | rows | Python | command | form")
    for name, table, rows, options, kind in WORK:
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        with tempfile.TemporaryDirectory() as folder:
            found = []
            for size in (rows, 10 * rows):
                table(size).to_csv(path := Path(folder, f"{size}.csv"), index=False)
                found.append(timings(path, options, kind))
            print(
                name, f"{rows:,}", *map("; ".join, zip(*found, strict=True)), sep=" | ", flush=True
            )
