"""Choosing the built-in model's kernel, criterion and penalty α for accuracy, on the pilot rows alone.

The kernel acts on a linear map of the features, called the metric. A penalty and a few hundred landmarks
leave the kernel little freedom, so the metric is learnt, by descending the ridge objective, to use it well.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize

from stabsym.certificate.builtin.fitting import Criterion, Fitter, SmoothAbsolute, SquaredHinge
from stabsym.certificate.builtin.ridge import PATH, Nystrom, RidgePath, similarity
from stabsym.core.result import Progress
from stabsym.tables.table import Floats

METRIC_SHARE = 0.7
"""The metric flatters the rows that it was learnt on, so the rest of the pilot does the scoring."""
ROWS_TO_TUNE = 50
ZOOMS = (0.35, 0.6, 1.0, 1.6)
"""The factors by which the metric is scaled, in search of the best bandwidth."""
_WIDER_ZOOMS = (0.1, 0.03, 0.01)
"""Tried while they help, since on noisy labels the metric can be far too sharp."""
_USUAL_ALPHA = 0.25
_OUTPUTS_TO_TUNE = 20
_TAIL = 0.01
_FINEST_RESIDUAL = 1e-3
_DIRECTIONS = 32
_METRIC_LANDMARKS = 150
_STEPS = 30
# Gaussian priors on each feature's log scale, and on the entries that mix features.
_SCALE_SPREAD, _MIXING_SPREAD = 1.4, 0.1
_MIXING_STEP = 0.3
_LARGEST_PARAMETER = 6.0


@dataclass(frozen=True, eq=False)
class Setting:
    projection: Floats
    criterion: Criterion | None
    alpha: float


def tune(
    features: Floats,
    targets: Floats,
    learnt: int,
    offsets: Floats,
    loss: str,
    grouped: bool,
    progress: Progress,
) -> Setting:
    """Choose the kernel, the criterion and α.

    `targets` has a column for each output, less its offset, and with a spread of about 1.
    The first `learnt` rows give the metric, and the rest score the other choices.
    """
    # Least squares guides the kernel. It gets the commonest classes, and no tail that the loss would ignore.
    guide = targets[:, np.argsort(-offsets, kind="stable")[:_OUTPUTS_TO_TUNE]]
    if loss == "absolute":
        guide = _without_tails(guide)
    guide = guide - guide.mean(axis=0)
    metric = learn_metric(features[:learnt], guide[:learnt], _USUAL_ALPHA, progress)
    if len(targets) < ROWS_TO_TUNE or learnt == len(targets):
        return Setting(metric, _criterion(loss, offsets, 1.0), _USUAL_ALPHA)

    def trial(zoom: float) -> tuple[float, float, float]:
        progress("Choosing the bandwidth on the pilot", len(trials), len(ZOOMS) + len(_WIDER_ZOOMS))
        # Leaving out one row would leave the rest of its group in.
        path = RidgePath(features @ (metric * zoom), slice(learnt, None), apart=grouped)
        sizes = (np.abs(path.fit(column).left_out) for column in guide.T)
        risks = np.sum([(size if loss == "absolute" else np.square(size)).mean(axis=1) for size in sizes], 0)
        return float(risks.min()), zoom, float(PATH[risks.argmin()])

    trials: list[tuple[float, float, float]] = []
    for zoom in (*ZOOMS[::-1], *_WIDER_ZOOMS):
        if zoom in ZOOMS or min(trials) == trials[-1]:
            trials.append(trial(zoom))
    risk, zoom, alpha = min(trials)
    projection, criterion = metric * zoom, _criterion(loss, offsets, max(risk, _FINEST_RESIDUAL))
    if criterion is not None:
        progress("Choosing the penalty on the pilot", 0, 1)
        alpha = _validated_alpha(features @ projection, targets, learnt, criterion, alpha)
    return Setting(projection, criterion, alpha)


def _without_tails(labels: Floats) -> Floats:
    """Clip off 1% at each end, and anything beyond Tukey's outer fences unless half the labels are equal."""
    least, lower, upper, most = np.quantile(labels, [_TAIL, 0.25, 0.75, 1 - _TAIL])
    reach = 3 * (upper - lower) or np.inf
    return np.asarray(np.clip(labels, max(least, lower - reach), min(most, upper + reach)))


def _criterion(loss: str, offsets: Floats, residual: float) -> Criterion | None:
    if loss == "squared":
        return None
    return SmoothAbsolute(residual) if loss == "absolute" else SquaredHinge(offsets)


def _validated_alpha(
    points: Floats, targets: Floats, learnt: int, criterion: Criterion, near: float
) -> float:
    """Lower the penalty, from above that of least squares, until that has twice failed to help."""
    features = Nystrom(points)(points)
    fitter = Fitter(features.shape[1], targets.shape[1], criterion, near)
    fitter.add(features[:learnt], targets[:learnt])
    best, least = near, np.inf
    for alpha in PATH[PATH <= 16 * near][::-4].tolist():
        if np.isfinite(least) and alpha < best / 32:
            break
        fitter.alpha = alpha
        risk = criterion.value_and_slope(features[learnt:] @ fitter.solve(), targets[learnt:])[0]
        if risk < least:
            best, least = alpha, risk
    return best


def learn_metric(features: Floats, labels: Floats, alpha: float, progress: Progress) -> Floats:
    """Return the metric, with a row for each feature. `labels` are centred, with a column for each output."""
    if not np.ptp(features, axis=0).any():
        return np.zeros((features.shape[1], 1))
    objective = _Objective(features, labels, alpha)
    parameters = np.zeros(len(objective.precision))
    if np.ptp(labels, axis=0).any():
        done = iter(range(_STEPS))
        parameters = optimize.minimize(
            objective,
            parameters,
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": _STEPS},
            callback=lambda _: progress("Learning the kernel on the pilot", next(done), _STEPS),
        ).x
    scales, mixing = objective.unpack(parameters)
    return scales * mixing


class _Objective:
    """The metric's negative log posterior, with its gradient. The metric starts as the principal axes."""

    def __init__(self, features: Floats, labels: Floats, alpha: float) -> None:
        self.features, self.alpha = features - features.mean(axis=0), alpha
        self.labels = labels.reshape(len(labels), -1) / (np.abs(labels).max() or 1)
        width = features.shape[1]
        variances, axes = linalg.eigh(
            self.features.T @ self.features / len(features),
            subset_by_index=(max(width - _DIRECTIONS, 0), width - 1),
        )
        self.axes: Floats = axes[:, variances > 1e-9 * variances[-1]]
        self.unit = 0.5 / np.sqrt(variances.sum())
        spreads = [_SCALE_SPREAD, _MIXING_SPREAD / _MIXING_STEP]
        self.precision = np.repeat(np.power(spreads, -2), [width, self.axes.size])

    def unpack(self, parameters: Floats) -> tuple[Floats, Floats]:
        logs, mixing = np.split(parameters, [len(self.axes)])
        # A line search may try a step so long that its exponential overflows.
        scales = self.unit * np.exp(np.minimum(logs, _LARGEST_PARAMETER))
        return scales[:, None], self.axes + _MIXING_STEP * mixing.reshape(self.axes.shape)

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        scales, mixing = self.unpack(parameters)
        points = self.features @ (scales * mixing)
        landmarks = points[:_METRIC_LANDMARKS]
        count = len(landmarks)
        near = similarity(points, landmarks)
        penalty = self.alpha * (near[:count] + 1e-4 * np.eye(count))
        weights = np.linalg.solve(near.T @ near + penalty, near.T @ self.labels)
        residuals = self.labels - near @ weights
        cost = np.vdot(residuals, residuals) + np.vdot(weights.T @ penalty, weights.T)

        # The weights are optimal, so only the kernel's own change enters the gradient.
        pull = np.dot(-2 * residuals, weights.T)
        pull[:count] += self.alpha * np.dot(weights, weights.T)
        pull *= -2 * np.square(near)
        by_point = pull.sum(axis=1)[:, None] * points - pull @ landmarks
        by_point[:count] += pull.sum(axis=0)[:, None] * landmarks - pull.T @ points
        by_entry = self.features.T @ by_point * scales * (len(points) / (2 * cost))
        gradient = np.concatenate([np.vecdot(by_entry, mixing), _MIXING_STEP * by_entry.ravel()])
        prior = self.precision * parameters
        return float(len(points) * np.log(cost) + prior @ parameters) / 2, gradient + prior
