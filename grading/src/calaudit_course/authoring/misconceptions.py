"""What each tag at the end of a line of feedback stands for."""

import re

MISCONCEPTIONS = {
    "past-threshold": "the first result past the threshold counted as a success",
    "order-reversed": "high results taken to be better than low ones",
    "failure-codes": "the failure codes dropped, or counted as successes",
    "after-the-fact": "a split or bins chosen with the results in hand",
    "schema-is-enough": "a valid file taken for an unedited one",
    "midpoints": "midpoints used for mean probabilities",
    "bin-edges": "values on a bin's edge misplaced",
    "unweighted-ece": "ECE not weighted by counts",
    "signed-ece": "gaps allowed to cancel in the ECE",
    "axes-swapped": "the diagram's axes swapped",
    "trusts-aggregate": "the aggregate trusted beyond its mixture",
    "thin-supported": "a thin bin called supported",
    "thin-contradicted": "a thin bin called contradicted",
    "uncapped-margin": "the margin's factor left out near 0 and 1",
    "wrong-weights": "a mixture weighted wrongly",
    "direction": "too high and too low confused",
    "lecture-answer": "the lecture's answer repeated",
    "other-variant": "another variant's answer",
    "hard-coded": "outputs that ignore the input",
}
# The tests of a course that was made with release 0.2.0 or earlier print these.
EARLIER = {
    "p4-success": "P4 counted as a success",
    "unclassified": "unclassified finishes dropped, or counted as successes",
}
MISCONCEPTIONS |= EARLIER
TAG = re.compile(rf"\[({'|'.join(MISCONCEPTIONS)})\]$", re.MULTILINE)
