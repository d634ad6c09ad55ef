"""What every other package uses: errors, results, files, exact numbers and formulas.

A formula is read by `parsing`, printed by `notation`, and evaluated by `floats` or `intervals`. A `result`
describes itself as a `document`, which is shown in the terminal or in a notebook.
"""
