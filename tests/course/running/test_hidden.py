"""What a hidden test sees, what it says, and how its last value becomes a mark."""

import numpy as np
import pytest

from calaudit_course.running.inside import hidden


@pytest.mark.parametrize(
    ("value", "mark"),
    [
        (np.float64(0.5), 0.5), (np.int64(0), 0), (False, 0), (np.False_, 0), (True, 2),
        (-1, 0), (float("nan"), 0), (9, 2), (None, 2),
    ],
)  # fmt: skip
def test_partial_credit_is_never_misread(value, mark):
    assert hidden.mark_for(value, 2) == mark


def test_only_the_tests_own_words_are_kept():
    student = {}
    exec("min = _private = 0\ndef double(x):\n    print('noise')\n    return 2 * x", student)
    feedback, names = hidden.Feedback(student), hidden.answers(student)
    assert set(names) == {"double"}
    with hidden.clean_room(feedback):
        value = hidden.last_value("print('said')\nmin(double(1), 5)", names)
    assert (value, feedback.getvalue()) == (2, "said\n")
