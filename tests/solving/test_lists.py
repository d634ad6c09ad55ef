"""A list on the command line starts from the arrays' estimates. Each row must be the single question's."""

import json

import pytest

from stabsym import solve

USUAL = {"epsilon": "0.1", "delta": "0.05", "lambda": "0.1", "kappa": "1", "M": "1"}
FEW = {"bound": "eq4,eq10,mcdiarmid,ridge-local"}
STEPS = {"learner": "sgd", "epsilon": "0.1", "L": "1", "s": "1", "eta": "0.013"}


@pytest.mark.parametrize(
    ("unknown", "known", "name", "values"),
    [
        ("m", USUAL | FEW, "epsilon", "0.1,1/3,2,1e-7"),
        ("epsilon", USUAL | {"bound": "eq4,eq10"}, "m", "2,1000,5136000,1e40"),
        ("delta", USUAL | FEW, "m", "20,3000,1e6,1e9"),
        ("lambda", USUAL | FEW, "m", "20,3000,1e6,1e9"),
        ("m", USUAL | {"bound": "mcdiarmid", "lambda": None}, "alpha", "10,1e4,1e6,1e9"),
        ("T", STEPS, "m", "1,10,1000,1e15"),
        ("kappa", USUAL | {"bound": "midpoint"}, "m", "10,1000,1e5,1e9"),
        ("m", USUAL | {"bound": "eq9", "epsilon": "0.2"}, "lambda", "1,1/sqrt(m),2,3,4"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_row_of_a_list_is_the_single_answer(cli, unknown, known, name, values):
    known = {key: value for key, value in known.items() if value and key not in (unknown, name)}
    flags = [f"--{key}={value}" for key, value in (known | {name: values}).items()]
    rows = json.loads(cli("solve", unknown, *flags, "--json").stdout)["rows"]
    alone = [solve(unknown, **known, **{name: value}).to_dict() for value in values.split(",")]
    assert rows == json.loads(json.dumps(alone))
