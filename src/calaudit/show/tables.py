"""An audit's tables with their cells as text, for the terminal and the report alike."""

import math

import pandas as pd

from ..findings.phrases import direction
from ..findings.record import Findings
from ..findings.views import Group, View
from ..stats.kelly import Seasons
from ..stats.skill import REFERENCE
from ..words import figure, percents, roughly, short, span


def groups(view: View) -> list[tuple[str, Group]]:
    names = short(view.strata)
    return [("(all)", view.aggregate), *((names[label], g) for label, g in view.strata.items())]


def headline(named: list[tuple[str, Group]], rival: str = REFERENCE) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "": name,
            "n": f"{group.n:,}",
            "Brier": figure(group.metrics["brier"]),
            "log loss": figure(group.metrics["log_loss"]),
            "ECE": figure(group.metrics["ece"]),
            "ECE by chance": "{:.3f}–{:.3f}".format(*group.ece_by_chance),
            **_skill(group, rival),
        }
        for name, group in named
    )


def errors(view: View) -> pd.DataFrame:
    table = headline(groups(view)).drop(columns=["Brier", "log loss", "skill", "against"])
    found = [group for _, group in groups(view)]
    return table.assign(
        reading=[group.ece_reading or "within chance" for group in found],
        MCE=[figure(group.metrics["mce"]) for group in found],
        RMSCE=[figure(group.metrics["rmsce"]) for group in found],
    )


def skill(view: View) -> pd.DataFrame:
    rival = rival_of(view)
    terms = ("reliability", "resolution", "uncertainty", "remainder", "sharpness")
    return pd.DataFrame(
        {
            "": name,
            "Brier": figure(group.metrics["brier"]),
            **{term: figure(group.metrics[term]) for term in terms},
            "log loss": figure(group.metrics["log_loss"]),
            **_skill(group, rival),
            "95% interval": f"{figure(group.skill.low, 2)} to {figure(group.skill.high, 2)}",
        }
        for name, group in groups(view)
    )


def rival_of(view: View) -> str:
    """The columns of the reference, by name."""
    names = ", ".join(view.domain.plan.rival)
    return short([names], 24)[names]


def _skill(group: Group, rival: str) -> dict[str, str]:
    found = group.skill
    against = rival if found.against == REFERENCE else found.against
    return {"skill": figure(found.value, 3), "against": f"{against}, n {found.n:,}"}


def bins(rows: pd.DataFrame) -> pd.DataFrame:
    """The verdict comes early, where a narrow screen shows it."""
    table = {}
    if "stratum" in rows:
        table["condition"] = rows["stratum"].map(short(rows["stratum"].unique())).tolist()
    table["range"] = list(map(span, rows["lower"], rows["upper"]))
    table["verdict"] = rows["verdict"].tolist()
    table["n"] = [f"{n:,}" for n in rows["n"]]
    if (rows["effective_n"] < rows["n"] - 1e-6).any():
        table["effective n"] = [f"{n:,.0f}" for n in rows["effective_n"]]
    table["happened"] = [f"{n:,}" for n in rows["successes"]]
    table["stated"] = [f"{p:.2%}" for p in rows["mean_probability"]]
    table["observed"] = [f"{p:.2%}" for p in rows["observed"]]
    table["95% interval"] = list(map(_between, rows["ci_low"], rows["ci_high"]))
    table["gap"] = [f"{100 * gap:+z.1f}" for gap in rows["gap"]]
    return pd.DataFrame(table)


def _between(low: float, high: float) -> str:
    return f"{100 * low:.2f}–{high:.2%}"


def misses(view: View) -> pd.DataFrame:
    names, rows = short(view.event.labels), []
    for miss in view.domain.misses:
        stated, observed = percents(miss.stated, miss.observed)
        low, gap, high = (f"{100 * value:+z.2f}" for value in (miss.low, miss.gap, miss.high))
        rows.append(
            {
                "condition": "(pooled)" if miss.pooled else names[miss.stratum],
                "kind": span(miss.lower, miss.upper) if miss.kind == "range" else miss.kind,
                "verdict": "contradicted" if miss.contradicted else "",
                "miss": direction(view, miss),
                "n": f"{miss.n:,}",
                "stated": stated,
                "observed": observed,
                "gap": gap,
                "95% interval": f"{low} to {high}",
            }
        )
    return pd.DataFrame(rows)


def bins_with_needs(rows: pd.DataFrame) -> pd.DataFrame:
    """The bin table, with the rates that each bin allows, and the cases that it still needs."""
    return bins(rows).assign(
        **{
            "margin": list(map(_between, rows["allowed_low"], rows["allowed_high"])),
            "more cases": [roughly(n) if math.isfinite(n) else "" for n in rows["more_cases"]],
        }
    )


def sensitivity(view: View) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "binning": choice.binning,
            "bins": choice.bins,
            "with cases": choice.effective_bins,
            "ECE": figure(choice.ece),
            "ECE by chance": f"{choice.chance_low:.3f}–{choice.chance_high:.3f}",
        }
        for choice in view.sensitivity
    )
    return table.drop(columns="ECE by chance") if view.event.clusters else table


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
