"""From an update rule to its β. Read `rule`, then `recurrence`, `solutions` and `distance`.

`signs` decides what the others ask about coefficients, and `linear` gives the lower bound.
"""
