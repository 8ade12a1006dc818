"""From files to checked cases, in five steps.

`tables` finds the cells of one file. `rows` joins the files. `columns` reads each of the plan's
columns once, over all the rows. `schema` checks them. `cases` accounts for every row.
"""
