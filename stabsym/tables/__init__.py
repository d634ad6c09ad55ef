"""Reading a table as people save it, and turning its cells into features.

`reading` hands a source to its reader in `formats`. That gives a `Table` of untyped cells. `split` draws the
pilot: the random rows on which every choice is made. There `encoding` decides what each column holds, and
`styles` decides its decimal mark or date order.
"""
