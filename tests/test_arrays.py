"""Arrays that are not probabilities and outcomes are refused."""

import numpy as np
import pytest

import calaudit


@pytest.mark.parametrize(
    ("p", "y", "said"),
    [
        ([0.5, 1.2], [0, 1], "position 1 holds 1.2"),
        ([0.5, np.nan], [0, 1], "nan"),
        ([-0.1, 0.5], [0, 1], "-0.1"),
        ([0.5, 0.5], [0, 2], "0 or 1"),
        ([0.5, 0.5], [0, -1], "0 or 1"),
        ([0.5, 0.5], [0, 0.5], "0 or 1"),
        ([0.5, 0.5], ["yes", "no"], "numbers"),
        ([0.5], [0, 1], "equally long"),
        ([], [], "for each case"),
        (np.ma.masked_array([0.5, 0.5], [0, 1]), [0, 1], "masked"),
    ],
)
@pytest.mark.parametrize("name", ["reliability_table", "corp", "smooth_ece", "drift"])
def test_bad_arrays_are_refused(name, p, y, said):
    with pytest.raises(calaudit.InputError, match=said):
        getattr(calaudit, name)(probability=p, outcome=y)
