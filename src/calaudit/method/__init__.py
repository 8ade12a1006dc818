"""How an audit reaches its verdicts. The files are meant to be read in this order.

1. `margin` says how far the true rate may lie from a stated probability.
2. `bins` sorts the stated probabilities into bins, and cuts the bins into finer parts.
3. `counts` counts the cases in each bin, and gives each frequency its interval.
4. `clusters` allows for rows that hang together, such as the updates of one question.
5. `parts` holds the counts of each stratum, and adds neighbouring parts up into runs.
6. `chance` scores the gap of each run, and finds how high luck alone can push that score.
7. `misses` keeps the gaps that luck does not explain.
8. `verdicts` calls each bin and each part supported, contradicted or undecided.
9. `domain` joins the parts into ranges, which are the domain of validity.

A *stratum* is the cases of one condition, such as the wet ones. A *group* is either one stratum
or all the cases pooled. A *gap* is the observed frequency minus the mean stated probability.
docs/method.md works a bin, a miss and a cluster through by hand.
"""
