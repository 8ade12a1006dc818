"""The strength of a miss and the chance limit, against SciPy and hand calculations."""

import numpy as np
import pytest
from calaudit.stats.bins import Tally
from calaudit.stats.evidence import Evidence, Parts
from calaudit.stats.strength import chance_limit, run_strength, runs
from pytest import approx
from scipy.stats import binom, power_divergence


@pytest.mark.parametrize(
    ("n", "stated", "successes"), [(200, 0.06, 3), (12, 0.5, 11), (40, 0.1, 0)]
)
def test_one_part_is_the_root_of_the_g_statistic(n, stated, successes):
    parts = Parts(Tally(np.array([n]), np.array([successes]), np.array([n * stated])))
    g = power_divergence([successes, n - successes], [n * stated, n - n * stated], lambda_=0)
    assert run_strength(parts, runs(parts), parts.counts.successes) == approx([g.statistic**0.5])


def test_a_long_run_is_rescaled_to_its_own_variance():
    """With many cases it is the z-score: 300 extra successes over √(9,000 + 9,000)."""
    n = np.array([100_000, 100_000])
    parts = Parts(Tally(n, np.array([10_150, 90_150]), n * np.array([0.1, 0.9])))
    assert run_strength(parts, runs(parts)[0], parts.counts.successes) == approx(2.236, abs=1e-3)


def test_the_limit_of_one_part_leaves_about_four_in_a_hundred():
    limit = chance_limit(
        [Evidence(Tally(np.array([[5000]]), np.array([[0]]), np.array([[2500.0]])))]
    )
    assert 0.03 < 2 * binom.sf(2500 + limit * 1250**0.5, 5000, 0.5) < 0.05
