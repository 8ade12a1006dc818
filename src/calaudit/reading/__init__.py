"""From a file to checked cases: `tables` finds the cells, `cells` and `columns` read them,
`schema` checks them, and `cases` accounts for every row."""
