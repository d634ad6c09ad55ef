"""The built-in model: a Cauchy kernel on a learnt linear map of the features.

`ridge` fits it by least squares for Theorem D, and `learner` in stages, for the loss that it is judged on.
`model` predicts, and stores it.
"""
