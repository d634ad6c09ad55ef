"""Finding one quantity of a bound from the others.

Start with `question`, then `solve`. `posing` builds a question from a user's arguments.
`exact` answers one question, `arrays` many, and `closed` finds formulas.
"""
