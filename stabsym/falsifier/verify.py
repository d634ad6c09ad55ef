"""`verify`: attack claims in seeded tasks, on any number of workers."""

import linecache
import marshal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from types import CodeType
from typing import Any, Protocol

import cloudpickle
from joblib import delayed

from stabsym.core.errors import InputError, option
from stabsym.core.numbers import require_whole
from stabsym.core.result import Progress, silent
from stabsym.core.workers import in_parallel
from stabsym.falsifier.attack import require_budget
from stabsym.falsifier.claims import Claim, CoverageClaim
from stabsym.falsifier.confidence import require_few_tests
from stabsym.falsifier.listing import ERRATA_NAME, find_claims
from stabsym.falsifier.results import Finding, Verification
from stabsym.falsifier.search import Restatement, Search
from stabsym.paper.errata import reproduce_errata
from stabsym.theory.estimators import LearnerChoice
from stabsym.theory.loading import Theory, load_library
from stabsym.theory.records import Bound

DEFAULT_EXAMPLES = 100
MAX_JOBS = 512


class _Work(Protocol):
    """The work on one claim. Each task depends on its own seed alone, so that any worker can run it."""

    outcomes: list[Any]
    tests: int
    """The most statistical tests that its tasks can make."""

    @property
    def tasks(self) -> Sequence[Callable[[], Any]]: ...

    @property
    def settled(self) -> bool:
        """Whether the remaining tasks are not needed."""

    def goes_on(self) -> bool:
        """Add any tasks that the outcomes so far call for, and return whether there are some."""

    def finding(self) -> Finding: ...


def verify(
    *names: str | Bound | Claim,
    claim: str | None = None,
    assume: str | Sequence[str] = (),
    learner: LearnerChoice | None = None,
    best: str | None = None,
    seed: int = 0,
    examples: int | str | None = None,
    jobs: int = 1,
    theory: Theory = None,
    progress: Progress = silent,
) -> Verification:
    """Search for counterexamples to the named claims, and measure how tight each is.

    Survival is evidence, not proof. A run that could not have refuted a claim is inconclusive.

    Args:
        *names: Claims from `catalogue().claims`, "errata", or bounds, by name or as a `Bound`. With none,
            every claim is attacked and the paper's errata are recomputed.
        claim: Your own right side for the one named claim.
        assume: Conditions that restrict that claim, such as "lambda >= kappa^2".
        learner: Try the claims on this learner alone. A scikit-learn estimator stands for the learner that it
            is, with any kernel and penalty; `assert_stable` runs the estimator itself.
        best: The name of a constant in `claim`, whose least value is then sought. If it keeps growing with
            m, T or `features`, the run is inconclusive, and `best.growth` estimates the true rate.
        seed: The same seed gives the same result, whatever `jobs` is.
        examples: The number of draws for each claim; 100 by default.
        jobs: The number of worker processes, or -1 for every core.
        theory: A theory file, or several.
        progress: A callback of the stage, the units done and the units in all.

    Returns:
        A result whose `passed` says whether every claim survived. Each of its `claims` has a `verdict`
        ("survived", "refuted" or "inconclusive"), a `tightness`, the ranges `searched`, and any `witness`,
        `best` constant or `reason`. A witness's `python` reproduces it without stabsym.

    Raises:
        InputError: A name or formula is invalid, the assumptions leave almost no case, or a user's fit fails.

    Example:
        >>> import stabsym
        >>> (found,) = stabsym.verify("beta", claim="4*M*kappa/(m*lambda)", examples=10).claims
        >>> found.verdict, found.witness.quantities["kappa"] > 1
        ('refuted', True)
    """
    budget, seed = require_budget(DEFAULT_EXAMPLES if examples is None else examples, seed)
    jobs = -1 if jobs == -1 else require_whole("jobs", jobs, 1, MAX_JOBS)
    assumptions = (assume,) if isinstance(assume, str) else tuple(map(str, assume))
    formula, constant = (None if each is None else str(each) for each in (claim, best))
    restatement = Restatement(formula, assumptions, constant)
    wanted = [name for name in names if name != ERRATA_NAME]
    if restatement and not len(names) == len(wanted) == 1:
        raise InputError(
            f"{option('claim')}, {option('assume')} and {option('best')} restate one claim. "
            "Name exactly one, such as beta."
        )
    library = load_library(theory)
    chosen = None if learner is None else library.learner(learner)
    claims = find_claims(library, wanted, chosen) if wanted or not names else []
    work = [_work_on(each, restatement, budget, seed) for each in claims]
    require_few_tests(sum(each.tests for each in work))
    folders = [str(Path(file).resolve().parent) for file in library.files]
    _run(work, [each.name for each in claims], jobs, folders, progress)
    while any(each.goes_on() for each in work):
        _run(work, [each.name for each in claims], jobs, folders, progress)

    flags = [("--claim", formula), *(("--assume", each) for each in assumptions)]
    named = () if chosen is None else library.flags_for(chosen)
    flags += zip(named[::2], named[1::2], strict=True) if named else ()
    flags += [
        ("--best", constant),
        ("--seed", str(seed)),
        ("--examples", None if examples is None else str(budget)),
    ]
    command = (
        "verify",
        *names,
        *library.flags,
        *(part for flag in flags if flag[1] is not None for part in flag),
    )
    is_typable = named is not None and all(isinstance(part, str) for part in command)
    return Verification(
        claims=tuple(each.finding() for each in work),
        errata=reproduce_errata() if ERRATA_NAME in names or not (names or learner) else (),
        seed=seed,
        command=tuple(map(str, command)) if is_typable else (),
    )


def _work_on(claim: Claim | CoverageClaim, restatement: Restatement, budget: int, seed: int) -> _Work:
    if isinstance(claim, Claim):
        return Search(claim, restatement, budget, seed)
    from stabsym.falsifier.coverage import Coverage  # It loads the readers of tables, which is slow.

    return Coverage(claim, restatement, budget, seed)


def _run(work: list[_Work], names: list[str], jobs: int, folders: list[str], progress: Progress) -> None:
    tasks = (
        delayed(_numbered)(index, task if jobs == 1 else _packed(task), folders)
        for index, each in enumerate(work)
        for task in each.tasks[len(each.outcomes) :]
        if not each.settled
    )
    sizes = [len(each.tasks) for each in work]
    progress("Searching", sum(len(each.outcomes) for each in work), sum(sizes))
    for index, outcome in in_parallel(tasks, jobs):
        # Workers may run ahead of a refutation. Dropping that work keeps the result the same for any number.
        if not work[index].settled:
            work[index].outcomes.append(outcome)
        progress(names[index], sum(sizes[:index]) + len(work[index].outcomes), sum(sizes))


def _packed(task: Callable[[], Any]) -> bytes:
    """Pickle a task, which a worker unpacks only once it can import what a theory file imports."""
    try:
        _SourcePickler(packed := BytesIO()).dump(task)
    except Exception as error:
        raise InputError(f"A fit cannot be sent to a worker: {error}. Use one job.") from error
    return packed.getvalue()


class _SourcePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Sends code with its file's name and text, which cloudpickle drops and a witness prints from."""

    def reducer_override(self, item: object) -> Any:
        if isinstance(item, CodeType):
            return _with_source, (marshal.dumps(item), linecache.getlines(item.co_filename))
        return super().reducer_override(item)


def _with_source(marshalled: bytes, lines: list[str]) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    linecache.cache[code.co_filename] = (sum(map(len, lines)), None, lines, code.co_filename)
    return code


def _numbered(index: int, task: Callable[[], Any] | bytes, folders: list[str]) -> tuple[int, Any]:
    with _importing_from(folders):
        return index, (cloudpickle.loads(task) if isinstance(task, bytes) else task)()


@contextmanager
def _importing_from(folders: list[str]) -> Iterator[None]:
    sys.path[:0] = folders
    try:
        yield
    finally:
        for folder in folders:
            sys.path.remove(folder)
