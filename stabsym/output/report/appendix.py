"""What the appendix's templates ask for: each formula, and the standing of each result."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from stabsym.output.latex.render import snippet
from stabsym.output.latex.theorems import Scope, Stated, progressive_trust, scoped, stated
from stabsym.output.latex.typesetting import Tex, formula
from stabsym.output.proofs.prove import Proofs
from stabsym.output.proofs.writeup import trust_of
from stabsym.output.renaming import renamed
from stabsym.paper.appendix import shortened
from stabsym.theory.library import Library, builtin
from stabsym.theory.losses import LOSSES
from stabsym.theory.quantities import PENALTY
from stabsym.theory.records import Bound, Learner
from stabsym.theory.trust import Standing, Trust, standing


class Appendix:
    def __init__(self, library: Library, proofs: Proofs) -> None:
        self._library = library
        self._standings: dict[str, tuple[tuple[Scope, ...], Standing]] = {
            each.derivation.name: _plain(trust_of(each)) for each in proofs.derivations
        }
        self._standings |= {
            each.statement.name: scoped(each.statement, each.standing)
            for each in proofs.statements
            if builtin().holds(each.statement.record)
        }
        self._mentioned: set[str] = set()

    def shown(self, name: str, *parts: str, inline: bool = False) -> Tex:
        return formula(shortened(name, *parts), inline=inline)

    def by_scope(self, names: tuple[str, ...]) -> dict[Scope, list[str]]:
        """Group formulas by the trust that this run found: the widest first, then the strongest."""
        self._mentioned.update(names)
        groups = defaultdict(list)
        for name in names:
            for scope in self._standing(name)[0]:
                groups[scope].append(name)
        order = sorted(groups, key=lambda scope: (bool(scope.learners), -list(Trust).index(scope.trust)))
        return {scope: groups[scope] for scope in order}

    def caveats(self, names: tuple[str, ...]) -> list[str]:
        return list(dict.fromkeys(caveat for name in names for caveat in self._standing(name)[1].caveats))

    def _standing(self, name: str) -> tuple[tuple[Scope, ...], Standing]:
        return self._standings.get(name, _plain(Trust.UNCHECKED))

    def label(self, record: Bound | Learner) -> str:
        """Return a record's LaTeX label. It goes by place, since a user's name may hold any character."""
        return f"record-{list(self._library.records).index(record)}"

    def bound_labels(self, names: tuple[str, ...]) -> list[str]:
        return [self.label(builtin().bounds[name]) for name in names if name in builtin().bounds]

    def unstated(self) -> list[Stated]:
        """Return the built-in records that no result has mentioned, so that a new one is never missing."""
        records: list[Bound | Learner] = [*builtin().bounds.values(), *builtin().learners.values()]
        return [
            stated(record, builtin())
            for record in records
            if not self._mentioned & {each.name for each in builtin().statements_of(record)}
        ]


def _plain(trust: Trust) -> tuple[tuple[Scope, ...], Standing]:
    return (Scope(trust),), Standing(trust)


def appendix_values(library: Library, proofs: Proofs) -> dict[str, Any]:
    return {
        "appendix": Appendix(library, proofs),
        "bounds": builtin().bounds,
        "losses": LOSSES.values(),
        "penalty_trust": standing([], [PENALTY]).trust,
        "progressive_trust": progressive_trust(),
    }


def refuse_clashes(notation: Mapping[str, str]) -> None:
    """Refuse a bad notation before the work, by trying it on the appendix, which has nearly every symbol."""
    if notation:
        source = snippet("appendix/all.tex", {}, placement="H", **appendix_values(builtin(), Proofs((), ())))
        renamed(source, notation, excerpt=True)
