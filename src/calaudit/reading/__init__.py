"""From files to cases. The data flows one way, and each step happens once:

    file -> table of text -> Pandera schema -> cases

`formats` and `header` find the cells of one file, and `tables` joins the files. `parsing` gives
each cell its meaning, with help from `cells`, `scale`, `times`, `event` and `strata`. `schema`
judges the result. `selection` says which rows are cases, and `clusters` which of them hang
together. `cases` calls these steps in turn, so start there. `later` reads a file for `check`.
"""
