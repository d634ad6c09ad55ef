"""The mathematics: what a bound and a learner are, and the built-in ones, written just as a user's are.

Start with `records`, then `library`. `statements` ties a proof to a record's formula, and `trust` labels it.
"""
