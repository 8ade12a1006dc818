"""How an audit reaches its verdicts.

`judge`, in `calaudit/auditing.py`, calls the steps in turn, and is the best overview. Then read:

1. `events`: what is audited, which is stated probabilities `p` and outcomes `y`.
2. `margin`: how far the true rate may lie from a stated probability.
3. `bins`: sorting the probabilities into bins, and cutting the bins finer.
4. `counts`: counting the cases in each bin, and giving each frequency its interval.
5. `parts`: the table of counts that the later steps work on.
6. `chance`: scoring a gap, and finding how high luck alone can push that score.
7. `misses`: keeping the gaps that luck does not explain.
8. `verdicts`: calling each bin and each part supported, contradicted or undecided.
9. `ranges` and `domain`: joining the parts into the domain of validity.

You can leave `clusters` and `mixture` for a second reading. docs/method.md works a bin, a miss and
a cluster through by hand. These words are used throughout:

stratum  The cases of one condition, such as the wet ones.
group    Either one stratum, or all the cases pooled.
part     A bin or a piece of one. The bin 40-60% has the parts 40-50% and 50-60%.
run      One part, or several neighbouring parts taken together.
range    A run that the audit reports, named by its lowest and highest stated probability.
gap      The observed frequency minus the mean stated probability.
"""
