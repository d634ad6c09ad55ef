import numpy as np
import pytest
from matplotlib.figure import Figure

import stabsym
from stabsym.core.errors import InputError
from stabsym.output.plots import draw_solution, plot_variable, save_plot

GIVEN = {"epsilon": 0.1, "delta": 0.05, "lam": 0.1, "kappa": 1, "M": 1}
SOLUTION = stabsym.solve("m", **GIVEN)


def drawn(solution, against):
    figure = Figure()
    draw_solution(solution, plot_variable(solution, against), figure)
    return figure.axes[0], {line.get_label(): line.get_data() for line in figure.axes[0].lines}


@pytest.mark.parametrize("against", ["m", "delta", "lambda"])
def test_the_band_lies_under_the_bound_and_meets_the_target_at_the_floor(against):
    solution = stabsym.solve("m", bound="ridge-local", floor=True, **GIVEN)
    lines = drawn(solution, against)[1]
    xs, hardest = lines["hard distribution"]
    assert np.all(hardest < lines["ridge-local"][1])
    if against == "m":
        assert np.interp(solution.floor.value, xs, hardest) == pytest.approx(0.1, rel=0.02)


def test_no_chord_of_the_band_crosses_a_bound_that_is_nearly_tight():
    given = {"beta": "1/m + 1/100", "epsilon": 0.1, "delta": 1 - 1e-9, "M": 1}
    lines = drawn(stabsym.solve("m", bound="midpoint", floor=True, **given), "m")[1]
    assert np.all(lines["hard distribution"][1] <= lines["midpoint (unchecked)"][1])


def test_a_bound_ends_where_beta_turns_negative_and_the_title_has_the_window():
    solution = stabsym.solve("m", bound="midpoint,eq5", beta="1/m - 1e-4", epsilon=0.1, delta=0.05, M=1)
    axes, lines = drawn(solution, "m")
    for name in ("midpoint", "eq5"):
        xs, ys = lines[f"{name} (unchecked)"]
        assert 9_500 < xs[np.isfinite(ys)].max() <= 10_000 < xs.max()
    assert "only for $m$ from 495 to 10,000" in axes.get_title("left")


def test_a_bound_is_not_drawn_at_an_answer_that_breaks_its_condition():
    late = stabsym.Bound("late", "1/(m*delta)", needs=None, conditions=("m >= 10000",))
    early = stabsym.Bound("early", "2/(m*delta)", needs=None, conditions=("m >= 400",))
    axes, lines = drawn(stabsym.solve("m", bound=[late, early], epsilon=0.1, delta=0.05), "delta")
    assert np.isnan(lines["late (unchecked)"][1]).all() and np.isfinite(lines["early (unchecked)"][1]).all()
    assert sum(line.get_marker() == "o" for line in axes.lines) == 1


@pytest.mark.filterwarnings("error", "ignore::DeprecationWarning")
def test_long_names_and_many_digits_leave_room_for_the_axes():
    long = stabsym.Bound("long" * 50, "1/sqrt(m)", needs=None)
    figure, solution = (
        Figure((6.2, 2.7), layout="constrained"),
        stabsym.solve("epsilon", bound=long, m=7, digits=999),
    )
    draw_solution(solution, plot_variable(solution), figure)
    figure.draw_without_rendering()
    assert min(figure.axes[0].get_position().size) > 0.45 and "unchecked" in figure.axes[0].get_title("left")


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<?xml")])
def test_the_suffix_chooses_the_format(name, start, tmp_path):
    save_plot(SOLUTION, tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize("against", ["m", "delta", "lambda"])
def test_every_bound_is_drawn_and_10_matches_the_paper(against):
    axes, lines = drawn(SOLUTION, against)
    assert {answer.bound.name for answer in SOLUTION.shown} <= set(lines)
    labelled = [line for line in axes.lines if line.get_label() in stabsym.catalogue().bounds]
    assert len({line.get_color() for line in labelled}) == len(SOLUTION.shown)
    assert len(axes.collections[0].get_paths()) == len(SOLUTION.answers) - len(SOLUTION.shown)
    assert "ridge-local" in axes.get_title("left") and "applies to ridge, since" in axes.get_title("left")
    xs, ys = lines["eq10"]
    at = {"m": 467, "delta": 0.05, "lambda": 0.1, against: xs}
    np.testing.assert_allclose(ys, 2 * np.sqrt((64 / at["lambda"] + 2) / (at["m"] * at["delta"])))


@pytest.mark.parametrize(
    ("solution", "name", "against", "message"),
    [
        (SOLUTION, "a.jpg", None, r"\.png"),
        (SOLUTION, "a.png", "lamda", "Did you mean 'lambda'"),
        (SOLUTION, "missing/a.png", None, "Cannot write"),
        (stabsym.solve("m", epsilon=0.1, delta=0.05, beta="1/m", M=1), "a.png", "lambda", "no lambda"),
        (stabsym.solve("m", epsilon=0.1, delta=0.05, beta="1", M=1), "a.png", "delta", "No m reaches"),
        (stabsym.solve("m", bound="eq10", **GIVEN | {"delta": "1e-400"}), "a.png", None, "range of a plot"),
    ],
)
def test_bad_requests_write_nothing(solution, name, against, message, tmp_path):
    with pytest.raises(InputError, match=message):
        save_plot(solution, tmp_path / name, against)
    assert not list(tmp_path.iterdir())
