"""Distributions on which a learner generalises badly, and whose gap has an exact binomial law.

They bound from below what the theorems bound from above. `distributions` has the laws and needs only
SymPy. `bare` has algorithms that have only a β. `tails` has the quantiles, and loads SciPy.
All of it is model-derived.
"""
