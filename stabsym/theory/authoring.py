"""The classes that a user writes a theory with, completed by what needs the built-in theory.

The built-in theory is itself made of records and derivations, so their own modules cannot import it. Two
things are therefore added here: a derivation that recalls a built-in lemma by name, and a record's view in a
notebook, which shows its trust.
"""

from collections.abc import Mapping

import sympy as sp
from sympy.logic.boolalg import Boolean

from stabsym.core import markdown
from stabsym.core.errors import unknown_name
from stabsym.core.notation import latex, spelt, with_definitions
from stabsym.proof import derivation as plain
from stabsym.proof.derivation import Step
from stabsym.theory.kinds import Gap, Stability
from stabsym.theory.library import builtin
from stabsym.theory.quantities import DOMAIN, Quantity, delta
from stabsym.theory.records import Bound, Learner, as_markdown
from stabsym.theory.setting import MEANINGS, share
from stabsym.theory.trust import standing

__all__ = ["Bound", "Derivation", "Learner", "Quantity"]


class Derivation(plain.Derivation):
    """A proof that you build step by step, and then give to `prove`. Its conclusion is its last step.

    `assume` states a hypothesis, `recall` uses a lemma, and `show` and `identity` claim what follows from the
    steps that they name. `cite`, `argue` and `apply` take a step on trust. Each returns its step, for later
    ones to use. Symbols are real numbers, and keep the signs that they were declared with.

    Args:
        name: What `prove` and other derivations call it.
        title: What it shows, for the write-up.
        domain: For any symbol, a condition that holds wherever the symbol appears.

    Raises:
        InputError: From a method, if a step is no SymPy statement, or uses a step of another derivation.

    Example:
        >>> d = Derivation("mean-gap")
        >>> mean, beta = d.shared("mu_X beta")
        >>> step = d.show(mean <= 2 * beta, d.recall("lemma1"))
        >>> stabsym.prove(d).proved
        True
        >>> step = d.show(mean <= beta / 2, step)
        >>> stabsym.prove(d).proved
        False
    """

    def __init__(self, name: str, title: str = "", domain: Mapping[sp.Symbol, Boolean] | None = None) -> None:
        super().__init__(name, title, domain)
        share(self, set())

    def shared(self, names: str) -> tuple[sp.Symbol, ...]:
        """Return symbols of the built-in results, with their meanings and domains: `shared("X m delta")`."""
        known = {symbol.name: symbol for symbol in MEANINGS}
        wanted = [spelt(name) for name in names.replace(",", " ").split()]
        if strange := [name for name in wanted if name not in known]:
            raise unknown_name("shared symbol", strange[0], known)
        share(self, {known[name] for name in wanted})
        return tuple(known[name] for name in wanted)

    def recall(
        self, lemma: plain.Derivation | str, *uses: Step, where: Mapping[sp.Symbol, sp.Expr] | None = None
    ) -> Step:
        """Use the conclusion of a derivation, or of a built-in one by name, with `where` put in.

        With `uses`, they must imply the lemma's hypotheses. Without, they become hypotheses here.
        """
        if isinstance(lemma, str):
            if (found := builtin().derivation(lemma)) is None:
                raise unknown_name("derivation", lemma, builtin().derivations)
            lemma = found
        if isinstance(lemma, plain.Derivation):
            share(self, {s for s in lemma.symbols if s in DOMAIN and lemma.domain.get(s) == DOMAIN[s]})
        return super().recall(lemma, *uses, where=where)

    def _add(self, step: Step) -> Step:
        if any(chance.has(delta) for chance in step.chances):
            share(self, {delta})
        return super()._add(step)


@as_markdown.register
def _record(record: Bound | Learner) -> str:
    rests_on = standing(builtin().statements_of(record))
    title = ", ".join(filter(None, [record.title, record.source]))
    parts = [f"**{markdown.words(record.name)}** ({markdown.words(title)})"]
    parts += _bound(record) if isinstance(record, Bound) else _learner(record)
    if record.conditions:
        parts.append(f"It holds if {' and '.join(map(markdown.inline, record.conditions))}.")
    meanings = [*record.parameters, *(r for r in getattr(record, "requires", ()) if isinstance(r, Quantity))]
    facts = [f"{markdown.inline(each.symbol)} is {markdown.words(each.meaning)}." for each in meanings]
    facts += map(markdown.words, (*record.assumptions, *rests_on.caveats))
    parts.append("\n".join(f"- {fact}" for fact in facts))
    return "\n\n".join(filter(None, [*parts, f"Trust: **{rests_on.trust}**; {rests_on.trust.phrase}."]))


def _bound(bound: Bound) -> list[str]:
    setting = [f"$\\beta$ is the learner's {bound.needs.phrase}"] if bound.needs else []
    setting += [markdown.words(each.meaning) for each in bound.required_properties]
    setting += [f"the learner is {markdown.words(bound.only_for)}"] if bound.only_for else []
    setting += [f"$m \\ge {bound.least_m}$"] if bound.least_m > 1 else []
    chance = "" if bound.measures is Gap.EXPECTED else r"With probability at least $1 - \delta$,"
    gap, definitions = with_definitions(bound.gap)
    setting += [f"${latex(each)}$" for each in definitions]
    where = f"where {', and '.join(setting)}." if setting else ""
    return [chance, rf"$${bound.measures.formula} \le {latex(gap)}$$", where]


def _learner(learner: Learner) -> list[str]:
    rows = [(kind.phrase, getattr(learner, kind)) for kind in Stability]
    rows += [("loss bound", learner.loss_bound), *learner.provides.items()]
    rows += [(f"{name}, with M derived", formula) for name, formula in learner.sharper.items()]
    cells = [
        (markdown.words(name), markdown.inline(formula)) for name, formula in rows if formula is not None
    ]
    cells += [(markdown.words(each.meaning), "") for each in learner.all_properties]
    return [markdown.table(("it provides", ""), cells)]
