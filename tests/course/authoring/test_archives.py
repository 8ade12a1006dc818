"""The generator of the synthetic archives."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import ROOT

import calaudit
from calaudit import lab
from calaudit.reading.files import files_under
from calaudit_course.authoring.archives import SEED, write_lab, write_lecture
from calaudit_course.story import Story


def contents(folder):
    return {name: p.read_bytes().replace(b"\r\n", b"\n") for name, p in files_under(folder).items()}


def test_the_lecture_archive_cancels_exactly():
    view = lab.lecture().view
    dry, wet, pooled = view.strata["dry"].bins, view.strata["wet"].bins, view.aggregate.bins
    assert len(pooled) >= 5 and pooled.gap.to_numpy() == approx(0, abs=1e-12)
    assert list(dry.n) == list(wet.n)
    assert (dry.gap > 0.1).all() and (wet.gap < -0.1).all()
    assert set(view.table.verdict) == {"contradicted"}


@pytest.mark.parametrize("seed", [SEED, 2028])
def test_each_variant_has_its_own_clear_verdicts(seed, tmp_path):
    write_lecture(tmp_path / "lecture", Story.load())
    write_lab(tmp_path / "lab", Story.load(), seed)
    assert (contents(tmp_path) == contents(ROOT / "archives")) == (seed == SEED)
    assert "synthetic" in (tmp_path / "lab/README.md").read_text(encoding="utf-8")
    keys, shares = set(), []
    for path in tmp_path.glob("lab/*.csv"):
        view = calaudit.audit(path, path.with_name("plan.toml")).view
        bins, races = view.table, pd.read_csv(path)
        assert set(view.aggregate.bins.verdict) == {"supported"}
        assert set(bins.verdict) == {"supported", "contradicted", "undecided"}
        assert "DNF" in set(races.position)
        s = bins.mean_probability
        low = np.maximum.reduce([s - 0.1, s / 2, 2 * s - 1])
        high = np.minimum.reduce([s + 0.1, 2 * s, (1 + s) / 2])
        by_eye = [
            (bins.ci_low > low) & (bins.ci_high < high),
            (bins.ci_low > high + 0.02) | (bins.ci_high < low - 0.02),
        ]
        verdicts = np.select(by_eye, ["supported", "contradicted"], "undecided")
        assert list(verdicts) == list(bins.verdict)
        assert races.probability.between(0.05, 0.94).all()
        of_bin = {(r.stratum, round(5 * r.lower)): r.verdict for r in bins.itertuples()}
        number = (100 * races.probability).round() // 20
        in_domain = view.domain.verdict(probability=races.probability, by=races.condition)
        assert in_domain == [of_bin[place] for place in zip(races.condition, number, strict=True)]
        keys.add((*bins.verdict, bins.stratum[bins.gap.idxmin()]))
        shares.append((races.condition == "wet").mean())
    assert len(keys) == 12
    assert min(shares) < 0.42 and max(shares) > 0.58
