"""From a loss, written as a formula, to the stability of its penalised minimiser. Start with `learner`.

`loss` finds the slope and `estimates` proposes the constants. Neither is trusted: `proofs` writes derivations
that check both, and hands them to the lemma in theory/lemmas/minimiser.py.
"""
