"""Running a method, and writing down what it found."""

import numpy as np

from stabsym.certificate import staged
from stabsym.certificate.builtin.learner import KernelLearner
from stabsym.certificate.builtin.model import Model
from stabsym.certificate.dependence import same_pool
from stabsym.certificate.evidence import Evidence
from stabsym.certificate.posing import Posed
from stabsym.certificate.problem import Problem
from stabsym.certificate.result import Certificate, ClassError, finds_rare_classes, shows_signal
from stabsym.certificate.stability import stability
from stabsym.core.errors import InputError, option
from stabsym.core.result import Progress


def issue(posed: Posed, *, holdout: bool, progress: Progress) -> Certificate:
    """Run the method and return the certificate. `holdout` adds a plain hold-out's bound, for comparison."""
    problem, learner = posed.problem, posed.learner
    split, order, labels = problem.split, problem.split.order, problem.split.labels
    if holdout and posed.method == "holdout":
        raise InputError(
            f"The method is a hold-out already. Leave out {option('holdout')}, which adds one to compare."
        )
    if posed.method == "stability":
        evidence = stability(problem, progress)
    else:
        method = staged.progressive if posed.method == "progressive" else staged.holdout
        evidence = method(problem, learner, posed.cuts(order.units), progress)
    rival = (
        staged.compare_holdout(problem, learner, staged.holdout_cuts(order.units), progress)
        if holdout
        else None
    )
    only_class = _only_class(posed, evidence, progress)
    class_errors = _class_errors(problem, evidence) if labels.classes else None
    return Certificate(
        target=split.target,
        loss=problem.loss,
        method=posed.method,
        learner=learner.name,
        risk_bound=evidence.risk_bound,
        measured_risk=evidence.measured_risk,
        gap=evidence.gap,
        constant_risk=problem.constant_risk,
        delta=float(problem.delta),
        alpha=evidence.alpha,
        margin=evidence.margin,
        seed=problem.seed,
        rows=len(order.rows),
        training_rows=evidence.training_rows,
        scored_rows=len(evidence.scored),
        pilot_rows=len(split.pilot) if isinstance(learner, KernelLearner) else None,
        dropped_rows=split.dropped,
        repeated_rows=split.repeated,
        clipped_rows=labels.clipped,
        group=order.group,
        groups=None if order.group is None else order.units,
        features=learner.features,
        label_range=None if labels.classes else (labels.low, labels.high),
        range_declared=labels.declared,
        doublings=labels.doublings or None,
        population=same_pool(posed.signs),
        classes=labels.names or None,
        class_errors=class_errors,
        only_class=only_class,
        rows_needed=_rows_needed(problem, evidence, class_errors),
        stages=evidence.stages,
        holdout=rival,
        notices=split.notices,
        first_units=split.first,
        values=evidence.values,
        model=evidence.model,
    )


def _class_errors(problem: Problem, evidence: Evidence) -> tuple[ClassError, ...]:
    labels = problem.split.labels
    true = labels.values[evidence.scored].astype(np.intp)
    rows = np.bincount(true, minlength=len(labels.names)).tolist()
    wrong = np.bincount(true[evidence.predictions != true], minlength=len(labels.names)).tolist()
    return tuple(
        ClassError(name, count, errors, errors / count if count else None)
        for name, count, errors in zip(labels.names, rows, wrong, strict=True)
    )


def _only_class(posed: Posed, evidence: Evidence, progress: Progress) -> str | None:
    """Return the class that the model predicts for every scored row, if there is one."""
    split, predictions = posed.problem.split, evidence.predictions
    if not split.labels.classes:
        return None
    if posed.method == "stability" and isinstance(evidence.model, Model):
        # Its scored predictions come from the fits that leave a row out.
        predictions = evidence.model.decisions(split.values[evidence.scored], progress)
    place = int(predictions[0])
    return split.labels.names[place] if place >= 0 and (predictions == place).all() else None


def _rows_needed(
    problem: Problem, evidence: Evidence, class_errors: tuple[ClassError, ...] | None
) -> int | None:
    constant, measured = problem.constant_risk, evidence.measured_risk
    if evidence.risk_bound < constant or not np.ptp(problem.split.labels.values[problem.split.order.rows]):
        return None
    if not shows_signal(measured, constant) and finds_rare_classes(class_errors or ()):
        return None
    return evidence.rows_for_gap(constant - measured if shows_signal(measured, constant) else constant / 10)
