"""Floors: the sample size below which no bound can hold, because a hard distribution breaks the promise.

`admissible` picks the distributions that meet a question's assumptions, `search` makes each as hard as it can
and finds the size, and `floor` is the result. Only `search` loads NumPy and SciPy.
"""
