"""An audit's tables with their cells as text, for the terminal, the notebooks and the report."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from ..extras.kelly import Seasons
from ..method.misses import CONTRAST, RANGE, Miss
from ..method.ranges import Range
from ..results import Findings
from ..views import Group, View
from ..words import figure, percent, roughly, span
from .phrases import direction


def groups(view: View) -> list[tuple[str, Group]]:
    """List all the cases together, and then each condition."""
    return [("(all)", view.aggregate), *view.strata.items()]


def headline(named: list[tuple[str, Group]]) -> pd.DataFrame:
    """Tabulate the best-known scores of some groups."""
    return pd.DataFrame(
        {
            "": name,
            "n": f"{group.n:,}",
            "Brier": figure(group.metrics["brier"]),
            "log loss": figure(group.metrics["log_loss"]),
            "ECE": figure(group.metrics["ece"]),
            "ECE by chance": "{:.3f}–{:.3f}".format(*group.ece_by_chance),
            "skill": figure(group.skill.value, 3),
            "against": f"{group.skill.against}, n {group.skill.n:,}",
        }
        for name, group in named
    )


def errors(view: View) -> pd.DataFrame:
    """Tabulate the ways of putting the calibration error into one number."""
    found = [group for _, group in groups(view)]
    return headline(groups(view))[["", "n", "ECE", "ECE by chance"]].assign(
        reading=[group.ece_reading or "within chance" for group in found],
        MCE=[figure(group.metrics["mce"]) for group in found],
        RMSCE=[figure(group.metrics["rmsce"]) for group in found],
    )


def skill(view: View) -> pd.DataFrame:
    """Tabulate the scores, and the skill with its interval."""
    table = headline(groups(view))[["", "Brier", "log loss", "skill", "against"]]
    intervals = [f"{figure(g.skill.low, 2)} to {figure(g.skill.high, 2)}" for _, g in groups(view)]
    table.insert(4, "95% interval", intervals)
    return table


def murphy(view: View) -> pd.DataFrame:
    """Tabulate Murphy's terms of the Brier score, and the sharpness."""
    terms = ("reliability", "resolution", "uncertainty", "remainder", "sharpness")
    return pd.DataFrame(
        {"": name} | {term: figure(group.metrics[term]) for term in terms}
        for name, group in groups(view)
    )


def ranges(views: Sequence[View]) -> pd.DataFrame:
    """Tabulate every range that has cases, with its verdict, for each view and condition."""
    rows = []
    for name, own, _ in rows_of_domain(views):
        judged = [(found, verdict) for verdict, some in own.items() for found in some if found.n]
        for found, verdict in sorted(judged, key=lambda pair: pair[0].lower):
            rows.append(
                {
                    "": name,
                    "range": span(found.lower, found.upper),
                    "verdict": verdict,
                    "n": f"{found.n:,}",
                    "stated": percent(found.stated),
                    "observed": percent(found.observed),
                }
            )
    return pd.DataFrame(rows)


def rows_of_domain(
    views: Sequence[View],
) -> Iterator[tuple[str, dict[str, list[Range]], list[Miss]]]:
    """Yield a name, its ranges and its misses: for each condition, and for the cases together."""
    pooled_already = set()  # Views of several conditions share their pooled cases.
    for view in views:
        domain, event = view.domain, view.event
        prefix = f"{event.text}, " if event.of_class else ""
        if len(views) > 1:
            prefix += f"{' / '.join(event.by)}: "
        # The ranges also have any condition that the plan names and the cases lack.
        named = [found.stratum for found in domain.no_evidence]
        for label in dict.fromkeys([*event.labels, *named]) if event.by else []:
            own = {
                verdict: [found for found in some if found.stratum == label]
                for verdict, some in domain.ranges.items()
            }
            misses = [miss for miss in domain.misses if miss.stratum == label and not miss.pooled]
            yield prefix + label, own, misses
        if len(view.strata) != 1 and event.of_class not in pooled_already:
            pooled_already.add(event.of_class)
            misses = [miss for miss in domain.misses if miss.pooled or not event.by]
            yield event.text if event.of_class else "(all cases)", domain.pooled, misses


def bins(rows: pd.DataFrame) -> pd.DataFrame:
    """Write out a table of bins. The verdict comes early, where a narrow screen shows it."""
    table = {}
    if "stratum" in rows:
        table["condition"] = rows["stratum"].tolist()
    table["range"] = list(map(span, rows["lower"], rows["upper"]))
    table["verdict"] = rows["verdict"].tolist()
    table["n"] = [f"{n:,}" for n in rows["n"]]
    if (rows["effective_n"] < rows["n"] - 1e-6).any():
        table["effective n"] = [f"{n:,.0f}" for n in rows["effective_n"]]
    table["stated"] = list(map(percent, rows["mean_probability"]))
    table["observed"] = list(map(percent, rows["observed"]))
    table["95% interval"] = list(map(_between, rows["ci_low"], rows["ci_high"]))
    return pd.DataFrame(table)


def bins_with_needs(rows: pd.DataFrame) -> pd.DataFrame:
    """Write out the bins, with the rates that each allows and the cases that it still needs."""
    table = bins(rows)
    table["margin"] = list(map(_between, rows["allowed_low"], rows["allowed_high"]))
    table["more cases"] = [roughly(n) if math.isfinite(n) else "" for n in rows["more_cases"]]
    return table


def _between(low: float, high: float) -> str:
    return f"{percent(low).removesuffix('%')}–{percent(high)}"


def misses(view: View) -> pd.DataFrame:
    """Tabulate the misses in which stated and observed differ."""
    return pd.DataFrame(
        {
            "condition": "(all)" if miss.pooled else miss.stratum,
            "forecasts": span(miss.lower, miss.upper) if miss.kind == RANGE else "all",
            "miss": direction(miss),
            "verdict": "contradicted" if miss.contradicted else "",
        }
        | _figures(miss, "gap")
        for miss in view.domain.misses
        if miss.kind != CONTRAST
    )


def contrasts(view: View) -> pd.DataFrame:
    """Tabulate the conditions that differ from the rest, whichever of them is right."""
    return pd.DataFrame(
        {"condition": miss.stratum} | _figures(miss, "its gap minus the others’")
        for miss in view.domain.misses
        if miss.kind == CONTRAST
    )


def _figures(miss: Miss, name_of_gap: str) -> dict[str, str]:
    low, gap, high = (f"{100 * value:+z.2f}" for value in (miss.low, miss.gap, miss.high))
    return {
        "n": f"{miss.n:,}",
        "stated": percent(miss.stated),
        "observed": percent(miss.observed),
        name_of_gap: gap,
        "95% interval": f"{low} to {high}",
    }


def sensitivity(view: View) -> pd.DataFrame:
    """Tabulate the ECE under other choices of bins."""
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
    """Write out how each repair did on held-out cases."""
    rows = []
    for row in scores.to_dict("records"):
        alone = row["method"] == "none"
        rows.append(
            {
                "repair": "leave it alone" if alone else f"{row['method']}, {row['fitted']}",
                "held-out log loss": figure(row["held_out_log_loss"]),
                "gain": "" if alone else f"{row['gain']:+z.4f} ± {row['gain_error']:.4f}",
                "": "winner" if row["winner"] else "",
            }
        )
    return pd.DataFrame(rows)


def repair_examples(examples: pd.DataFrame) -> pd.DataFrame:
    """Write out a table from `repairs.examples`, as in "where the forecast says 90%, use 73%"."""
    table = examples.map(percent).rename(index=percent)
    table.columns = ["use"] if table.shape[1] == 1 else [f"for {name}, use" for name in table]
    if table.shape[1] > 3:  # Many conditions fit better down the page than across it.
        table = table.T
    return table.reset_index(names="Where the forecast says")


def staking(runs: dict[str, Seasons]) -> pd.DataFrame:
    """Tabulate each strategy's simulated seasons."""
    return pd.DataFrame(
        {"probabilities": name} | {key: f"{value:,.2f}" for key, value in run.summary().items()}
        for name, run in runs.items()
    )


def rows_sentence(audit: Findings) -> str:
    """Say how many rows were used, and why any others were not."""
    rows = audit.rows
    left_out = ", ".join(f"{count:,} {reason}" for reason, count in rows["excluded"].items())
    return f"Rows: {rows['read']:,} read, {rows['used']:,} used. Excluded: {left_out or 'none'}."
