"""A bound on the error of a model that is fitted to a table. Start with `certify`.

`posing` turns a table and options into a `Problem` and a learner, and stops at any sign of `dependence`.
A method, from `staged` or `stability`, returns a bound with its `evidence`, and `issuing` makes that a
certificate. `planning` and `forecast` estimate the rows that a certificate needs. `builtin` is our own kernel
model, and `estimators` offers it all as scikit-learn estimators.
"""
