"""SGD on a strongly convex loss. Each step shrinks the distance between two runs, so β levels off in T."""

from stabsym import Learner, Quantity

strongly_convex = Learner(
    "strongly-convex-sgd",
    in_expectation="2*L^2*(1 - (1 - eta*gamma)^T)/(gamma*m)",
    parameters=(
        Quantity("L", "the loss's Lipschitz constant in the weights"),
        Quantity("s", "the loss's smoothness"),
        Quantity("gamma", "the loss's strong convexity"),
        Quantity("eta", "the step size"),
        Quantity("T", "the number of steps", whole=True),
    ),
    conditions=("eta <= 1/s", "eta*gamma < 1", "gamma <= s"),
    title="projected stochastic gradient descent on a strongly convex loss",
    assumptions=(
        "On a convex set of weights, the loss is γ-strongly convex, L-Lipschitz and s-smooth.",
        "Each step draws its point uniformly at random, and projects onto that set.",
    ),
    source="after Hardt, Recht and Singer, Train Faster, Generalize Better, ICML 2016",
)
