"""The proof of how far apart two runs of a rule end: the lemma at each vector, and then an induction."""

from collections.abc import Iterable
from itertools import count

import sympy as sp
from sympy.core.function import UndefinedFunction
from sympy.logic.boolalg import Boolean

from stabsym.core.errors import InputError
from stabsym.core.notation import text
from stabsym.core.sums import Sum
from stabsym.proof.derivation import Derivation, Step
from stabsym.proof.induction import Induction, successors
from stabsym.theory.lemmas import two_runs
from stabsym.theory.quantities import L, T, eta
from stabsym.theory.setting import Theorem, averaged, replaced
from stabsym.theory.updates import visits
from stabsym.theory.updates.recurrence import MOMENTUM, Linear, Recurrence, Vector, W, distance, spread
from stabsym.theory.updates.rule import Batches, Iterate, Losses, Update, previous, step_size, t, w
from stabsym.theory.updates.signs import Signs
from stabsym.theory.updates.solutions import accumulated, gathered, growth, solution, telescoping, total


def derive_stability(
    d: Derivation, update: Update, conditions: Iterable[sp.Rel], lipschitz: sp.Expr = L, *uses: Step
) -> list[sp.Rel]:
    """Conclude a derivation with a rule's β, and return the recurrences that were solved.

    The `conditions`, and those on the step that are found, become its hypotheses. Its glossary and domain
    must hold the rule's parameters. `uses` show that `lipschitz` bounds a gradient, if that needs showing.
    """
    proof = _Proof(d, update, Signs(d, conditions), lipschitz, uses)
    final = proof.conclusion()
    change, (apart, limit) = abs(averaged) if update.is_random else replaced, final.statement.args
    steep = d.cite(Theorem.TWO_RUNS, change <= lipschitz * apart, why="The loss is Lipschitz.")
    d.show(change <= lipschitz * gathered(limit), steep, final)
    return proof.recurrences


def derive_distance(
    d: Derivation, update: Update, conditions: Iterable[sp.Rel], lipschitz: sp.Expr, *uses: Step
) -> Step:
    """Bound the distance between two outputs, if the changed point's gradient changes by 2·`lipschitz`."""
    return _Proof(d, update, Signs(d, conditions), lipschitz, uses).conclusion()


class _Proof:
    """Builds one claim about the first n steps, part by part, and shows that each part survives a step."""

    def __init__(
        self, d: Derivation, update: Update, signs: Signs, lipschitz: sp.Expr, uses: tuple[Step, ...]
    ) -> None:
        self.d, self.update, self.signs, self._steepness = d, update, signs, uses
        self.recurrence = Recurrence(update, signs, lipschitz)
        self.n = d.symbol(self._fresh("n"), "the number of steps taken", integer=True, nonnegative=True)
        self._from_one = sp.Max(1, self.n)
        self.claims: list[Boolean] = []
        self.grounds: list[Step] = []
        self.recurrences: list[sp.Rel] = []
        self._bounded: dict[Vector, Step] = {}
        self._settled: dict[sp.Expr, Step | None] = {}
        self._unfolded: dict[sp.Expr, Step] = {}
        self._names: list[Step] = []
        self._known: list[Step] = []

    def conclusion(self) -> Step:
        update, n = self.update, self.n
        plain = self.recurrence.plain_step() if update.losses is Losses.NON_SMOOTH else None
        if plain:
            self._begin(root_mean_square=True)
            bound = self._without_smoothness(*plain)
        else:
            vector = self.recurrence.of(update.formula)
            change = self.recurrence.of(update.formula - w) if update.formula.has(previous) else None
            self._begin()
            bound = self._with_momentum(vector, change) if change else self._first_order(vector)
        apart, limit = (distance(n), bound) if update.iterate is Iterate.LAST else self._averaged(bound)
        claim = sp.And(*self.claims)
        end = self.induction.conclude(claim, self._starts, self.grounds, *self._facts)
        apart, limit = (each.xreplace({self._from_one: T, n: T}) for each in (apart, limit))
        final = end if end.statement == (apart <= limit) else self.d.show(apart <= limit, end)
        final = self._in_epochs(final) if visits.are_in(limit) else final
        if not self._names:
            return final
        spelt_out = final.statement.xreplace(dict(step.statement.args for step in self._names))
        return self.d.show(spelt_out, final, *self._names, *self.d.hypotheses)

    def _begin(self, root_mean_square: bool = False) -> None:
        self.signs.prune()
        self._assume()
        self.induction = Induction(self.d, self.n, T)
        if self.update.formula.has(T, t) or self.update.batches is Batches.EPOCHS:
            self._known.append(self.induction.counting)
        measure = "root mean square" if root_mean_square else "mean"
        what = f"{measure} distance" if self.update.batches is Batches.RANDOM else "distance"
        start, why = sp.Eq(distance(0), 0), f"d(n) is the {what} between the two runs after n steps"
        if self.update.formula.has(previous):
            start, why = start & sp.Eq(spread(0), 0), f"{why}, and e(n) that of w − previous"
        self._starts = [self._cite(start, f"{why}. They start together.")]
        if self.update.formula.has(step_size):
            self._known.append(
                self.d.cite(Theorem.INSTANCE, self._now(step_size <= eta), why="No step is longer.")
            )

    def _first_order(self, vector: Vector) -> sp.Expr:
        step = self._stepped(distance, vector)
        return self._solve(
            distance(self.n), vector.bound.of_w, vector.bound.push.xreplace({step_size: eta}), step
        )

    def _with_momentum(self, vector: Vector, change: Vector) -> sp.Expr:
        """Follow d + k·e, where (1, k) is the left eigenvector of the 2 × 2 recurrence for its rate ρ."""
        d, n = self.d, self.n
        (first, of_d), (second, of_e) = self._steady(distance, vector), self._steady(spread, change)
        p, q, r, u = first.of_w, first.of_momentum, second.of_w, second.of_momentum
        if not self.signs.require(divisor := p - u if r == 0 else r, strict=True):
            raise InputError(
                f"Cannot solve the recurrence {text(of_d.statement)}, {text(of_e.statement)}. "
                f"That needs {text(divisor)} > 0."
            )
        self._assume()
        root = sp.sqrt((p - u) ** 2 + 4 * q * r)
        rate, weight = (p, q / (p - u)) if r == 0 else ((p + u + root) / 2, (u - p + root) / (2 * r))
        rho = self._named("rho", rate, "the recurrence's larger eigenvalue")
        k = self._named("k", weight, "the weight of e in its eigenvector")
        eigen = [
            d.show(claim, *self._names, *self._facts)
            for claim in (sp.Eq(p + k * r, rho), sp.Eq(q + k * u, k * rho))
        ]
        least = rho > 1 if self.signs.proves(rate > 1) else sp.Eq(rho, 1) if rate == 1 else rho >= 0
        # The rest holds for any ρ and k with these properties, which spares Z3 the root.
        self._known += [d.show(claim, *self._names, *self._facts) for claim in (k >= 0, least)]
        self.signs = Signs(d, [*self.signs.conditions, k >= 0, least])
        mixed, push = distance(n) + k * spread(n), first.push + k * second.push
        grown = self.induction.next(mixed) <= rho * mixed + self._now(push)
        step = d.show(grown, of_d, of_e, *eigen, *self._facts)
        limit = self._solve(mixed, sp.S.One if rate == 1 else rho, push, step)
        if push.has(t) or self.update.iterate is Iterate.AVERAGE:
            self._keep(distance(n) <= limit, [mixed <= limit], [])
            return limit
        largest = p if self.signs.at_least(p, rate - u) else sp.Max(p, rate - u, evaluate=False)
        scale = self._named("c", largest, "the last step's factor")
        larger = d.show((scale >= p) & (scale >= rho - u) & (scale >= 0), *self._names, *self._facts)
        last = d.show(distance(n + 1) <= scale * mixed + first.push, of_d, larger, eigen[1], *self._facts)
        bound = scale * limit.xreplace({n: n - 1}) + first.push
        self._keep(sp.Implies(n >= 1, distance(n) <= bound), [], [mixed <= limit], last, larger)
        return bound

    def _without_smoothness(self, kept: sp.Expr, size: sp.Expr) -> sp.Expr:
        """Split the distance into √P, which every step feeds, and Q, which only the changed point does."""
        n, lipschitz, after = self.n, self.recurrence.lipschitz, self.induction.next
        square = two_runs.rough_square(kept, size, lipschitz, self.recurrence.share, distance(t - 1))
        cited = self._cite(self._now(distance(t) ** 2 <= square), "One step, with no smoothness.")
        self.recurrences.append(cited.statement)
        values = (kept, 2 * size * lipschitz, 2 * size * lipschitz * self.recurrence.share)
        defined = [
            self.induction.define(self._fresh(x), self._now(v)) for x, v in zip("auv", values, strict=True)
        ]
        (a, u, v), named = zip(*defined, strict=True)
        self.d.glossary |= {each: "an abbreviation" for each in (a, u, v) if each.is_Symbol}
        signs = self.d.show((a >= 0) & (v >= 0), *named, *self._facts)
        apart = distance(n)
        step = self.d.show(after(apart) ** 2 <= (a * apart) ** 2 + 2 * a * v * apart + u**2, cited, *named)
        P, of_p = self.induction.recurse("P", lambda x: a**2 * x + u**2)
        Q, of_q = self.induction.recurse("Q", lambda x: a * x + v)
        self._starts += [of_p, of_q]
        positive = [P >= 0, Q >= 0]
        for each in positive:
            self._keep(each, [], [each], of_p, of_q, signs)
        split = apart <= sp.sqrt(P) + Q
        self._keep(split, [], [split, *positive], step, of_p, of_q, signs)
        limits = []
        for part, definition, factor, push in (
            (P, of_p, kept**2, values[1] ** 2),
            (Q, of_q, kept, values[2]),
        ):
            grown = self.d.show(after(part) <= self._now(factor) * part + self._now(push), definition, *named)
            limits.append(self._solve(part, factor, push, grown))
        bound = sp.sqrt(limits[0]) + limits[1]
        self._keep(apart <= bound, [split, P >= 0, P <= limits[0], Q <= limits[1]], [])
        return bound

    def _averaged(self, bound: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """Return the mean of the distances after each step, and its bound."""
        n, apart = self.n, distance(self.n)
        added, definition = self.induction.recurse("D", lambda x: x + distance(n + 1))
        self._starts.append(definition)
        limit = accumulated(bound.xreplace({self._from_one: n}), n, loosely=True)
        signs, laws = self._keep_signs(bound), self._unfold(sp.Tuple(bound, limit))
        self._keep(added <= limit, [apart <= bound], [added <= limit, *signs], definition, *laws)
        return added / T, limit / T

    def _in_epochs(self, final: Step) -> Step:
        apart, limit = final.statement.args
        weight = visits.weight_of(limit)
        if (worst := visits.at_worst(limit, self.signs)) is None:
            raise InputError(
                f"Cannot tell the changed point's worst place in an epoch: at step t it adds {text(weight)}, "
                "which is not shown to rise or to fall. Use a simpler schedule, or random batches."
            )
        falling = bool(visits.falls(weight, self.signs))
        why = f"A visit's weight does not {'rise' if falling else 'fall'} from one step to the next."
        trend = self._now(visits.trends(weight)[falling])
        uses = [] if trend is sp.true else [self.d.show(trend, *self._facts, why=why)]
        why = f"Each epoch takes the changed point once, at worst {'first' if falling else 'last'}."
        return self.d.show(apart <= worst, final, self._cite(limit <= worst, why, *uses))

    def _solve(self, sequence: sp.Expr, factor: sp.Expr, push: sp.Expr, step: Step) -> sp.Expr:
        """Add to the claim a bound on a sequence, whose recurrence `step` shows."""
        n, signs = self.n, self.signs
        bound, weight = solution(factor, push, n, signs), telescoping(factor, signs)
        if bound is not None and any(weight is not None or each.term.has(n) for each in bound.atoms(Sum)):
            # A sum whose terms fade as n grows has no simple mean, and perhaps no simple worst visit.
            unsure = visits.are_in(bound) and visits.at_worst(bound.xreplace({n: T}), signs) is None
            bound = None if unsure or self.update.iterate is Iterate.AVERAGE else bound
        self._assume()
        before = []
        if bound is None:
            bound = growth(factor, n, signs) * total(push, n)
            before = self._keep_signs(bound)
        elif weight is not None:
            weighted = weight.xreplace({t: n}) * sequence
            limit = self._solve(weighted, sp.S.One, sp.cancel(push * weight), step)
            # The weight may be 0 before the first step.
            top, bottom = bound.as_numer_denom()
            bound = top / bottom.xreplace({n: self._from_one})
            self._keep(sequence <= bound, [weighted <= limit], [])
            return bound
        self._keep(sequence <= bound, [], [sequence <= bound, *before], step, *self._unfold(bound))
        return bound

    def _keep_signs(self, bound: sp.Expr) -> list[Boolean]:
        """Add to the claim that each sum in a bound is at least 0, and each growing product at least 1."""
        claims = []
        for part in successors(bound, self.n):
            inner = part.args[0] if isinstance(part, sp.exp) else part
            if isinstance(inner, Sum) and self.signs.at_least(inner.at(t).xreplace({self.n: T}), 0):
                claims.append(sp.Ge(part, int(part != inner), evaluate=False))
                if claims[-1] not in self.claims:
                    self._keep(claims[-1], [], claims[-1:], *self._unfold(part))
        return claims

    def _keep(self, claim: Boolean, now: list[Boolean], before: list[Boolean], *uses: Step) -> None:
        """Add a part to the claim. At n + 1 it follows from the parts `now` there, and `before` at n."""
        after = self.induction.next
        follows = sp.Implies(sp.And(*before, *map(after, now)), after(claim))
        self.claims.append(claim)
        self.grounds.append(self.d.show(follows, *uses, *self._facts))

    def _steady(self, sequence: UndefinedFunction, vector: Vector) -> tuple[Linear, Step]:
        """Show a vector's recurrence, with each factor that varies replaced by its largest value."""
        bound, step = vector.bound, self._stepped(sequence, vector)
        factors = [self.signs.ceiling(each) for each in (bound.of_w, bound.of_momentum)]
        if None in factors:
            raise InputError(
                f"Cannot solve the recurrence {text(step.statement)}: no bound on its factors was found that "
                "holds at every step. Use a step size and a momentum that only rise or only fall."
            )
        steady = Linear(factors[0], factors[1], bound.push)
        if steady == bound:
            return bound, step
        claim = self._now(sequence(t) <= steady.formula)
        return steady, self.d.show(claim, step, *self._facts, why="Take each factor at its largest.")

    def _stepped(self, sequence: UndefinedFunction, vector: Vector) -> Step:
        step = self._bound(sequence(self.n + 1), vector)
        self.recurrences.append(step.statement)
        return step

    def _bound(self, apart: sp.Expr, vector: Vector) -> Step:
        """Cite the lemma for a vector, and show its distance in terms of those before the step."""
        uses, limit = [], vector.push
        for factor, part in vector.parts:
            if part not in (W, MOMENTUM) and part not in self._bounded:
                meaning = f"the distance between the two values of {text(part.formula)}"
                symbol = self.d.symbol(self._fresh(f"d_{len(self._bounded) + 1}"), meaning, nonnegative=True)
                self._bounded[part] = self._bound(symbol, part)
            uses += [self._bounded[part]] if part in self._bounded else []
            limit += factor * (uses[-1].statement.lhs if part in self._bounded else part.bound.formula)
        why = f"For {text(vector.formula)}, at t = {self.n + 1}."
        cited = self._cite(apart <= self._now(limit), why, *self._steepness)
        cases = [self._settle(each) for each in self.recurrence.simplified if limit.has(each)]
        bound = vector.bound.formula.xreplace({step_size: eta})
        return self.d.show(apart <= self._now(bound), cited, *uses, *filter(None, cases), *self._facts)

    def _settle(self, extreme: sp.Expr) -> Step | None:
        if extreme not in self._settled:
            claim = self._now(sp.Eq(extreme, self.recurrence.simplified[extreme], evaluate=False))
            self._settled[extreme] = None if claim is sp.true else self.d.show(claim, *self._facts)
        return self._settled[extreme]

    def _unfold(self, value: sp.Basic) -> list[Step]:
        parts = successors(value, self.n)
        for part in (each for each in parts if each not in self._unfolded):
            self._unfolded[part] = self.induction.unfold(part, *self._facts)
        return [self._unfolded[part] for part in parts]

    def _named(self, name: str, value: sp.Expr, meaning: str) -> sp.Expr:
        short, definition = self.induction.define(self._fresh(name), value)
        self.d.glossary[short] = meaning
        self._names.append(definition)
        return short

    def _assume(self) -> None:
        """Make a hypothesis of each condition that is new."""
        stated = {step.statement for step in (*self.d.hypotheses, *self._known)}
        for condition in (each for each in self.signs.conditions if each not in stated):
            self.d.assume(condition, "A condition of the theorem.")

    @property
    def _facts(self) -> list[Step]:
        return [*self.d.hypotheses, *self._known]

    def _cite(self, claim: Boolean, why: str, *uses: Step) -> Step:
        return self.d.cite(Theorem.TWO_RUNS, claim, *uses, why=why)

    def _now(self, value: sp.Basic) -> sp.Basic:
        return value.xreplace({t: self.n + 1})

    def _fresh(self, name: str) -> str:
        """Return the name, with primes if it is taken, as by a parameter."""
        taken = {symbol.name for symbol in (*self.d.glossary, *self.d.symbols)}
        return next(primed for k in count() if (primed := name + "'" * k) not in taken)
