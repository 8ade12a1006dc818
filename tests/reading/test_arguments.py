"""Arrays as scikit-learn gives them."""

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression

import calaudit

X = np.random.default_rng(0).normal(size=(300, 1))
Y = (np.random.default_rng(1).random(300) < 1 / (1 + np.exp(-2 * X[:, 0]))).astype(int)


@pytest.mark.parametrize("labels", [[0, 1], [False, True], [-1.0, 1.0], ["ham, cured", "spam"]])
def test_predict_proba_and_classes_are_taken_as_they_come(labels):
    y = np.array(labels)[Y]
    model = LogisticRegression().fit(X, y)
    p = model.predict_proba(X)
    result = calaudit.audit(probability=p, outcome=y, classes=model.classes_)
    assert list(result.views) == ["top-label", *map(str, labels)]
    brier = result.views[str(labels[1])].aggregate.metrics["brier"]
    assert brier == approx(np.mean((p[:, 1] - Y) ** 2))
    repair = calaudit.recalibrate(probability=p, outcome=y, classes=model.classes_)
    assert repair.apply(probability=p) == approx(p)


def test_without_classes_the_second_of_two_columns_is_the_chance_of_yes():
    p = LogisticRegression().fit(X, Y).predict_proba(X)
    assert calaudit.audit(probability=p, outcome=Y).cases.probability == approx(p[:, 1])
    one, two = (
        calaudit.recalibrate(probability=q, outcome=Y, method="platt") for q in (p[:, 1], p)
    )
    assert two.apply(probability=p) == approx(one.apply(probability=p[:, 1]))
    for doubtful in ({"probability": p / 2}, {"probability": p, "success": 0}):
        with pytest.raises(calaudit.InputError, match="classes="):
            calaudit.audit(outcome=Y, **doubtful)


@pytest.mark.parametrize("call", [calaudit.audit, calaudit.recalibrate])
def test_arrays_by_position_get_a_message_that_names_the_keywords(call):
    for arrays in ([Y / 2, Y], [[0.5, 0.2], [1, 0]], [Y / 2], [[[0.5, 0.5]], [1]]):
        with pytest.raises(calaudit.InputError, match="probability=p, outcome=y"):
            call(*arrays)
