"""Choosing a repair, and the table of what it does."""

import numpy as np
import pytest
from pytest import approx

from calaudit.extras import holdout, repairs


def winner(*results):
    """Each result is (method, gain, standard error)."""
    candidates = [
        holdout.Candidate(method, False, 0.6 - gain, gain, error, np.array([]))
        for method, gain, error in [("none", 0, 0), *results]
    ]
    return holdout.Trial(candidates, np.array([]), forward=False).winner.method


@pytest.mark.parametrize(("gain", "wins"), [(0.011, False), (0.019, False), (0.021, True)])
def test_a_repair_wins_only_beyond_two_standard_errors(gain, wins):
    assert winner(("platt", gain, 0.01)) == ("platt" if wins else "none")


def test_the_lowest_loss_wins_among_the_clear_gains():
    results = ("temperature", 0.03, 0.001), ("platt", 0.04, 0.01), ("isotonic", 0.09, 0.05)
    assert winner(*results) == "platt"


def test_the_standard_error_counts_a_cluster_once():
    values = np.array([1.0, 1.0, 3.0, 3.0])  # Each is 1 from the mean.
    assert holdout.standard_error(values, np.arange(4)) == approx(np.sqrt(4) / 4)
    assert holdout.standard_error(values, np.array([0, 0, 1, 1])) == approx(np.sqrt(8) / 4)


def test_a_gain_of_between_one_and_two_standard_errors_does_not_win():
    # 80% was stated 200 times, and 144 happened. Saying 72% gains about 0.018 ± 0.014.
    p, y = np.full(200, 0.8), np.arange(200) < 144
    trial = holdout.trial(p, y, np.zeros(200, dtype=int), None)
    alone, temperature, *_ = trial.candidates
    assert alone.log_loss == approx(-0.72 * np.log(0.8) - 0.28 * np.log(0.2))
    assert temperature.gain_error == approx(0.014, abs=0.002)
    assert 1 < temperature.gain / temperature.gain_error < 2
    assert trial.winner is alone


def test_the_examples_are_round_values_that_were_in_use():
    # A temperature of 2 takes the square root of the odds: 9 to 1 becomes 3 to 1.
    maps = {"bold": {"temperature": 2}, "thin": None}
    table = repairs.examples("temperature", maps, np.repeat([0.021, 0.49, 0.91], 10))
    assert list(table.index) == [0.02, 0.5, 0.9]
    assert list(table["bold"]) == approx([1 / 8, 1 / 2, 3 / 4])
    assert list(table["thin"]) == [0.02, 0.5, 0.9]


def test_with_classes_the_examples_are_of_the_favourite():
    p = np.array([[0.05, 0.8, 0.15]] * 9)
    table = repairs.examples("temperature", {"all": {"temperature": 3}}, p)
    assert table["all"].to_dict() == {0.8: approx(0.5)}  # The cube roots of 8:1:1 are 2:1:1.


def test_the_examples_reach_the_extreme_values_of_a_bold_model():
    p = np.repeat([0, 0.00012, 1 - 0.000008], 10)
    assert list(repairs.examples("none", {"all": None}, p).index) == [0, 0.0001, 0.99999]
