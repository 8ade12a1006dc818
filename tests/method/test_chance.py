"""The strength of a gap and the chance limit, against SciPy and hand calculations."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binom, power_divergence
from support import archive

import calaudit
from calaudit.method import chance


def evidence(*cells, **options):
    return calaudit.audit(archive(*cells), **options).view.evidence


def strength(parts):
    return chance.run_strength(parts, parts.whole, parts.counts.successes[:, np.newaxis]).item()


@pytest.mark.parametrize(
    ("n", "stated", "successes"), [(200, 0.06, 3), (12, 0.5, 11), (40, 0.1, 0)]
)
def test_one_part_scores_the_root_of_the_g_statistic(n, stated, successes):
    g = power_divergence([successes, n - successes], [n * stated, n - n * stated], lambda_=0)
    assert strength(evidence(("a", stated, n, successes)).pooled) == approx(g.statistic**0.5)


def test_a_long_run_is_rescaled_to_its_own_variance():
    """With many cases it is the z-score: 100 extra successes over √(900 + 900)."""
    parts = evidence(("a", 0.1, 10_000, 1050), ("a", 0.9, 10_000, 9050)).pooled
    assert strength(parts) == approx(100 / 1800**0.5, abs=1e-3)


def test_confidence_and_contrast_are_z_scores_with_a_head_start():
    """Each half is out by 10 successes, and has the variance 100 × 0.2 × 0.8 = 16."""
    found = evidence(("dry", 0.2, 100, 30), ("wet", 0.8, 100, 70), by="condition")
    z = 20 / 32**0.5
    successes = np.array([[30], [70]])
    assert chance.confidence_strength(found.pooled, successes) == approx([z + 0.25])
    each = [successes[:1], successes[1:]]
    assert chance.contrast_strengths(found, each).ravel() == approx([z + 0.25] * 2)


def test_a_z_score_is_not_trusted_on_a_few_cases():
    found = evidence(("dry", 0.02, 20, 3), ("wet", 0.98, 20, 17), by="condition")
    assert chance.confidence_strength(found.pooled, np.array([[3], [17]])) == [0]
    assert not chance.contrast_strengths(found, [np.array([[3]]), np.array([[17]])]).any()


def test_the_limit_of_one_part_leaves_about_four_in_a_hundred():
    limit = chance.chance_limit([evidence(("a", 0.5, 5000, 2500))])
    assert 0.03 < 2 * binom.sf(2500 + limit * 1250**0.5, 5000, 0.5) < 0.05


def test_one_limit_covers_every_event_of_an_audit():
    """The largest of three independent z-scores passes 2.39 one time in twenty."""
    limit = chance.chance_limit([evidence(("a", 0.5, 5000, 2500))] * 3)
    assert 2.39 < limit < 2.55
