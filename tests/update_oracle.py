"""How much one point can change an update rule's loss: exactly, by PEPit, and in real runs on hard losses.

Independent of the product on purpose. A rule here is our own text, which Python evaluates.
"""

import itertools
import math
from functools import partial

import numpy as np

_FUNCTIONS = {name: getattr(math, name) for name in ("sqrt", "log", "exp", "ceil", "floor")}


def run(update, values, start, grads, project, prox, iterate="last"):
    """Return a rule's output, where step t takes its gradients from grads[t - 1]."""
    code = compile(update.replace("lambda", "lam").replace("^", "**"), "<update>", "eval")
    path = [start, start]
    for t, grad in enumerate(grads, 1):
        vectors = {"w": path[-1], "previous": path[-2], "grad": grad, "project": project, "prox": prox}
        path.append(eval(code, _FUNCTIONS | values | vectors | {"t": t}))
    return sum(path[3:], path[2]) / len(grads) if iterate == "average" else path[-1]


def worst_case(update, values, losses="convex", iterate="last"):
    """Return L times the largest distance between two full-batch runs, from a semidefinite program.

    The solver's tolerance is absolute, so keep m small: at 100, with a proximal step, it can be 2% off.
    """
    from PEPit import PEP, functions
    from PEPit.primitive_steps import proximal_step

    L, m, problem = values["L"], values["m"], PEP()
    kind, constants = {
        "convex": (functions.SmoothConvexLipschitzFunction, {"L": values.get("s"), "M": L}),
        "non-smooth": (functions.ConvexLipschitzFunction, {"M": L}),
        "non-convex": (functions.SmoothFunction, {"L": values.get("s")}),
        "strongly-convex": (
            functions.SmoothStronglyConvexFunction,
            {"L": values.get("s"), "mu": values.get("gamma")},
        ),
    }[losses]
    shared, *differing = (problem.declare_function(kind, **constants) for _ in range(3))
    inside = problem.declare_function(functions.ConvexIndicatorFunction, D=np.inf)
    penalty = problem.declare_function(functions.ConvexFunction)
    start = problem.set_initial_point()
    problem.set_initial_condition(start**2 <= 1)
    if losses == "strongly-convex":
        inside.gradient(start)

    def nearest(function, x):
        return proximal_step(x, function, 1)[0]

    def output(own):
        def grad(x):
            if (
                "M" not in constants
            ):  # These classes have no limit on the gradient, so it is set where it is seen.
                for each in (shared, *differing):
                    problem.add_constraint(each.gradient(x) ** 2 <= L**2)
            return (m - 1) / m * shared.gradient(x) + own.gradient(x) / m

        maps = (partial(nearest, function) for function in (inside, penalty))
        return run(update, values, start, [grad] * values["T"], *maps, iterate)

    problem.set_performance_metric((output(differing[0]) - output(differing[1])) ** 2)
    return L * math.sqrt(problem.solve(verbose=0, solver="CLARABEL"))


def hardest_run(update, values, losses="convex", batches="full", iterate="last", trials=12, seed=0):
    """Return L times the largest distance found between two real runs, or its mean over random batches."""
    rng, m, T = np.random.default_rng(seed), values["m"], values["T"]
    dimension = T + 1 if losses == "non-smooth" else 2
    found = 0.0
    for trial in range(trials):
        radius = values["L"] / (4 * values["s"]) if losses == "strongly-convex" else 10 ** rng.uniform(-1, 1)
        radius = np.inf if trial == 0 and losses != "strongly-convex" else radius
        *shared, leaves, enters = _gradients(rng, values, losses, dimension, radius, trial)

        def project(x, radius=radius):
            return x * min(1, radius / max(np.linalg.norm(x), 1e-300))

        def prox(x, radius=radius):
            return np.sign(x) * np.maximum(abs(x) - 0.1 / radius, 0)

        def apart(schedule, samples=([leaves, *shared], [enters, *shared]), maps=(project, prox)):
            one, other = (
                run(update, values, np.zeros(dimension), [_mean(sample, b) for b in schedule], *maps, iterate)
                for sample in samples
            )
            return np.linalg.norm(one - other)

        if batches == "full":
            found = max(found, apart([range(m)] * T))
        elif batches == "random":
            draws = list(itertools.combinations(range(m), 1 + trial % 2))
            found = max(found, np.mean(list(map(apart, itertools.product(draws, repeat=T)))))
        else:
            for places in itertools.product(range(m), repeat=-(-T // m)):
                found = max(found, apart([[(step - places[step // m]) % m] for step in range(T)]))
    return values["L"] * found


def _mean(sample, batch):
    return lambda x: sum(sample[i](x) for i in batch) / len(batch)


def _gradients(rng, values, losses, dimension, radius, trial):
    """Return the gradients of m + 1 losses of the class. The last two pull in opposite directions."""
    L, s, m = values["L"], values.get("s"), values["m"]

    def unit():
        direction = rng.normal(size=dimension)
        return direction / np.linalg.norm(direction)

    def curved(pull):
        if losses == "strongly-convex":
            bend = rng.choice([values["gamma"], s], dimension) if trial else values["gamma"]
            return lambda x: (L - s * radius) * pull + bend * x
        if trial == 0:
            return lambda x: L * pull
        if losses == "non-smooth":
            pieces = np.array([pull, *(unit() for _ in range(2 * dimension))])
            return lambda x: L * pieces[np.argmax(pieces @ x)]
        bend, first = (
            s * rng.choice([-1, -1, 1] if losses == "non-convex" else [0, 1]),
            rng.choice([0, 0.5, 1]),
        )
        return lambda x: pull * np.clip(L * first + bend * (pull @ x), -L, L)

    apart = unit()
    return [
        *(curved(apart if rng.random() < 0.5 else unit()) for _ in range(m - 1)),
        curved(apart),
        curved(-apart),
    ]
