"""The recurrence for the distance between two runs, read off a rule by the lemma on two runs."""

from dataclasses import dataclass

import sympy as sp

from stabsym.core.errors import InputError
from stabsym.core.notation import text
from stabsym.proof.derivation import defined
from stabsym.theory.lemmas import two_runs
from stabsym.theory.quantities import m, s
from stabsym.theory.updates.rule import (
    Batches,
    Combination,
    Losses,
    Update,
    combination,
    gamma,
    grad,
    previous,
    project,
    prox,
    t,
    vectors,
    w,
)
from stabsym.theory.updates.signs import Signs, factored

distance, spread, share = (sp.Function(name, nonnegative=True) for name in "deh")
"""By the step's number: the distance of w, that of w − previous, and the changed point's share in epochs."""
_CURVATURES = {
    Losses.CONVEX: (sp.S.Zero, s),
    Losses.STRONGLY_CONVEX: (gamma, s),
    Losses.NON_CONVEX: (-s, s),
    Losses.NON_SMOOTH: (sp.S.Zero, sp.S.Zero),
}


@dataclass(frozen=True)
class Linear:
    """A bound on a distance: multiples of those of w and of w − previous, and the changed point's push."""

    of_w: sp.Expr = sp.S.Zero
    of_momentum: sp.Expr = sp.S.Zero
    push: sp.Expr = sp.S.Zero

    def plus(self, weight: sp.Expr, other: "Linear") -> "Linear":
        return Linear(
            sp.expand(self.of_w + weight * other.of_w),
            sp.expand(self.of_momentum + weight * other.of_momentum),
            factored(self.push + weight * other.push),
        )

    @property
    def formula(self) -> sp.Expr:
        return self.of_w * distance(t - 1) + self.of_momentum * spread(t - 1) + self.push


@dataclass(frozen=True, eq=False)
class Vector:
    """A vector that step t forms, and the instance of the lemma that bounds its distance."""

    formula: sp.Expr
    bound: Linear
    parts: tuple[tuple[sp.Expr, "Vector"], ...] = ()
    """The lemma's factor for each vector that this one is made of."""
    push: sp.Expr = sp.S.Zero


W, MOMENTUM = Vector(w, Linear(of_w=sp.S.One)), Vector(w - previous, Linear(of_momentum=sp.S.One))


class Recurrence:
    """Applies the lemma to each vector of a rule, and requires of `signs` what makes the factors simple."""

    def __init__(self, update: Update, signs: Signs, lipschitz: sp.Expr) -> None:
        self.update, self.signs, self.lipschitz = update, signs, lipschitz
        self.share = share(t) if update.batches is Batches.EPOCHS else 1 / m
        self.simplified: dict[sp.Expr, sp.Expr] = {}
        """Each of the lemma's maxima and absolute values, as the conditions settle it."""
        self._vectors: dict[frozenset[tuple[sp.Expr, sp.Expr]], Vector] = {}
        self._require_defined()
        if update.losses is Losses.STRONGLY_CONVEX:
            self._require_projected()

    def of(self, formula: sp.Expr) -> Vector:
        """Bound the distance between the two values of a vector."""
        return self._combined(with_momentum(formula))

    def plain_step(self) -> tuple[sp.Expr, sp.Expr] | None:
        """Return a, b ≥ 0 if the rule is a·w − b·grad(w), perhaps inside projections and proximal maps."""
        parts = combination(self.update.formula)
        while len(parts) == 1 and isinstance(call := next(iter(parts)), project | prox) and parts[call] == 1:
            parts = combination(call.args[0])
        if set(parts) != {w, grad(w)} or not self.signs.require(parts[w], -parts[grad(w)]):
            return None
        return parts[w], -parts[grad(w)]

    def _combined(self, parts: Combination) -> Vector:
        if (key := frozenset(parts.items())) not in self._vectors:
            self._vectors[key] = self._derived(parts)
        return self._vectors[key]

    def _derived(self, parts: Combination) -> Vector:
        if list(parts.values()) == [1] and not isinstance(only := next(iter(parts)), grad):
            return W if only == w else MOMENTUM if only == previous else self.of(only.args[0])
        rest, terms, push = dict(parts), [], sp.S.Zero
        if gradients := [part for part in sp.ordered(parts) if isinstance(part, grad)]:
            outermost = gradients[-1]
            step = -rest.pop(outermost)
            for piece, kept, weight in _pieces(with_momentum(outermost.args[0]), rest):
                factor = two_runs.factor(kept, step * weight, _CURVATURES[self.update.losses])
                terms.append((factor, self._combined(piece)))
            whole = self.update.losses is Losses.NON_SMOOTH
            push = two_runs.push(step, self.lipschitz, sp.S.One if whole else self.share)
        if any(isinstance(part, grad) for part in rest):
            terms.append((sp.S.One, self._combined(rest)))
        else:
            terms += [(abs(each), self._combined({part: sp.S.One})) for part, each in rest.items()]
        bound = Linear(push=self._settled(push))
        for factor, vector in terms:
            bound = bound.plus(self._settled(factor), vector.bound)
        formula = sp.Add(*(each * (w - part if part == previous else part) for part, each in parts.items()))
        return Vector(formula, bound, tuple(terms), push)

    def _settled(self, value: sp.Expr) -> sp.Expr:
        """Replace the lemma's maximum, or each absolute value, by the case that the conditions select."""
        for each in [value] if isinstance(value, sp.Max) else sp.ordered(value.atoms(sp.Abs)):
            if each not in self.simplified:
                ends = each.args if isinstance(each, sp.Max) else [each]
                self.simplified[each] = self.signs.largest(case for end in ends for case in _cases(end))
        return value.xreplace(self.simplified)

    def _require_defined(self) -> None:
        for coefficient in (c for parts in vectors(self.update.formula).values() for c in parts.values()):
            for condition in defined(coefficient):
                if not self.signs.proves(condition):
                    needs = f", which needs {text(condition)}" if condition.free_symbols else ""
                    raise InputError(
                        f"Cannot show that the coefficient {text(coefficient)} is a real number at every "
                        f"step{needs}. Steps count from t = 1 to T. "
                        "Shift t, or give a condition on the parameters."
                    )

    def _require_projected(self) -> None:
        formula = self.update.formula
        for vector in (formula, *(call.args[0] for call in sp.ordered(formula.atoms(grad)))):
            parts = combination(vector)
            if not (
                all(part in (w, previous) or isinstance(part, project) for part in parts)
                and sp.cancel(sum(parts.values()) - 1) == 0
                and self.signs.require(*parts.values())
            ):
                raise InputError(
                    f"{text(vector)} may leave the set that project maps into, and no strongly convex loss "
                    f"is Lipschitz everywhere. Write project({text(vector)})."
                )


def with_momentum(formula: sp.Expr) -> Combination:
    """Write a vector as a linear combination in which the key `previous` stands for w − previous."""
    parts = combination(formula)
    if previous in parts:
        parts |= {w: sp.factor(parts.get(w, 0) + parts[previous]), previous: -parts[previous]}
    return {part: each for part, each in parts.items() if each != 0}


def _pieces(point: Combination, rest: Combination) -> list[tuple[Combination, sp.Expr, sp.Expr]]:
    """Split a gradient's point into pieces, each with its coefficient outside the gradient and inside it.

    The pieces are taken out of `rest`. The point stays whole where it can, as in two steps written as one.
    """
    outside = {part: rest.pop(part, sp.S.Zero) for part in point}
    ratios = {sp.cancel(outside[part] / each) for part, each in point.items()}
    if len(point) > 1 and len(ratios) == 1 and not any(map(defined, ratios)):
        return [(point, ratios.pop(), sp.S.One)]
    return [({part: sp.S.One}, outside[part], each) for part, each in point.items()]


def _cases(size: sp.Expr) -> list[sp.Expr]:
    """Return x and −x for |x|, from which SymPy may have drawn out positive factors, or all of x."""
    if not any(isinstance(factor, sp.Abs) for factor in sp.Mul.make_args(size)):
        return [size]
    inner = [factor.args[0] if isinstance(factor, sp.Abs) else factor for factor in sp.Mul.make_args(size)]
    return [sp.Mul(*inner), -sp.Mul(*inner)]
