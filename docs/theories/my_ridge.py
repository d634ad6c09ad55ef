"""Ridge regression, restated with the catalogue's formulas. It gets what the built-in learner gets."""

from stabsym import KernelMachine, Learner

t = "(kappa^2/lambda)"
rho = f"(sqrt({t}*min({t}, 1))/(1 + min({t}, 1)))"  # √t/2 if t ≥ 1, and otherwise t/(1 + t)

my_ridge = Learner(
    "my-ridge",
    fit=KernelMachine("squared"),
    replace_one=f"4*M*{t}/m",
    remove_one=f"2*M*{t}/m",
    loss_bound=f"B^2*(1 + {rho})^2",
    loss_at_zero="B^2",
    provides={
        "slope": "2*sqrt(M)",
        "shift": "sqrt(M)*kappa/(m*lambda)",
        "spread": "M/(2*lambda)",
        "capacity": f"M*min(4*{t}, sqrt(2*{t}))",
    },
    sharper={"capacity": f"B^2*{rho}*(2 + {rho})"},
)
