"""An audit's tables with their cells as text, for the terminal and the report alike."""

import math

import pandas as pd

from ..findings.record import Findings
from ..findings.views import Group, View
from ..stats.kelly import Seasons
from ..words import figure, roughly, span


def groups(view: View) -> list[tuple[str, Group]]:
    return [("(all)", view.aggregate), *view.strata.items()]


def headline(named: list[tuple[str, Group]]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "": name,
            "n": f"{group.n:,}",
            "Brier": figure(group.metrics["brier"]),
            "log loss": figure(group.metrics["log_loss"]),
            "skill": figure(group.metrics["bss"], 3),
            "ECE": figure(group.metrics["ece"]),
            "ECE by chance": "{:.3f}–{:.3f}".format(*group.ece_by_chance),
        }
        for name, group in named
    )


def errors(view: View) -> pd.DataFrame:
    table = headline(groups(view)).drop(columns=["Brier", "log loss", "skill"])
    found = [group for _, group in groups(view)]
    return table.assign(
        reading=[group.ece_reading or "too few cases to say" for group in found],
        MCE=[figure(group.metrics["mce"]) for group in found],
        RMSCE=[figure(group.metrics["rmsce"]) for group in found],
    )


def skill(view: View) -> pd.DataFrame:
    terms = ("reliability", "resolution", "uncertainty", "remainder", "sharpness")
    return pd.DataFrame(
        {
            "": name,
            "Brier": figure(group.metrics["brier"]),
            **{term: figure(group.metrics[term]) for term in terms},
            "log loss": figure(group.metrics["log_loss"]),
            "skill": figure(group.skill.value, 3),
            "95% interval": f"{figure(group.skill.low, 2)} to {figure(group.skill.high, 2)}",
        }
        for name, group in groups(view)
    )


def bins(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        ({"condition": row["stratum"]} if "stratum" in row else {})
        | {
            "range": span(row["lower"], row["upper"]),
            "n": f"{row['n']:,}",
            "happened": f"{row['successes']:,}",
            "stated": f"{row['mean_probability']:.2%}",
            "observed": f"{row['observed']:.2%}",
            "95% interval": f"{100 * row['ci_low']:.2f}–{row['ci_high']:.2%}",
            "gap": f"{100 * row['gap']:+z.1f}",
            "verdict": row["verdict"],
        }
        for row in rows.to_dict("records")
    )


def bins_with_needs(rows: pd.DataFrame) -> pd.DataFrame:
    """The bin table, with what each undecided bin still allows and still needs."""
    return bins(rows).assign(
        **{
            "error up to": [f"{100 * error:.0f}" for error in rows["possible_error"]],
            "more cases": [roughly(n) if math.isfinite(n) else "" for n in rows["more_cases"]],
        }
    )


def sensitivity(view: View) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "binning": choice.binning,
            "bins": choice.bins,
            "with cases": choice.effective_bins,
            "ECE": figure(choice.ece),
            "ECE by chance": f"{choice.chance_low:.3f}–{choice.chance_high:.3f}",
        }
        for choice in view.sensitivity
    )


def sensitivity_by_view(audit: Findings) -> pd.DataFrame:
    choices = [f"{choice.binning}, {choice.bins}" for choice in audit.view.sensitivity]
    columns = {
        name: [f"{100 * choice.ece:.2f}" for choice in view.sensitivity]
        for name, view in audit.views.items()
    }
    return pd.DataFrame({"ECE, %": choices} | columns)


def repairs(scores: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "repair": "leave it alone" if alone else f"{row['method']}, {row['fitted']}",
            "held-out log loss": figure(row["held_out_log_loss"]),
            "gain": "" if alone else f"{row['gain']:+z.4f} ± {row['gain_error']:.4f}",
            "": "winner" if row["winner"] else "",
        }
        for row in scores.to_dict("records")
        for alone in [row["method"] == "none"]
    )


def rows_sentence(audit: Findings) -> str:
    rows = audit.rows
    left_out = ", ".join(f"{count:,} {reason}" for reason, count in rows["excluded"].items())
    return f"Rows: {rows['read']:,} read, {rows['used']:,} used. Excluded: {left_out or 'none'}."


def staking(runs: dict[str, Seasons]) -> pd.DataFrame:
    return pd.DataFrame(
        {"probabilities": name} | {key: f"{value:,.2f}" for key, value in run.summary().items()}
        for name, run in runs.items()
    )
