(** * The closed forms that the proofs arrive at. Bridge.v compares them with the calculator's formulas. *)
From Coq Require Export Reals.
#[global] Open Scope R_scope.

(** The mean of the gap, plus McDiarmid's deviation. *)
Definition mcdiarmid_form M beta delta m := beta + (M + (2 * m - 1) * beta) * sqrt (ln (/ delta) / (2 * m)).

(** Cantelli's deviation, for the variance [v]. *)
Definition cantelli_form delta v := sqrt ((1 - delta) / delta * v).
Definition variance_form M beta m := (M ^ 2 / m + beta ^ 2) / 4.

(** Chebyshev's deviation, for the paper's bound on the second moment of the gap. *)
Definition chebyshev_form M beta delta m := sqrt ((M ^ 2 / m + 8 * M * beta) / delta).

(** The loss of a regularised learner with a sigma-Lipschitz cost that is at most [c0] at zero. *)
Definition lipschitz_loss_form c0 kappa lambda sigma :=
  c0 + sigma * kappa * Rmin (sigma * kappa / (2 * lambda)) (sqrt (c0 / (2 * lambda))).

(** The largest prediction of ridge regression, in units of the largest label. *)
Definition reach kappa lambda :=
  if Rle_dec lambda (kappa ^ 2) then kappa / (2 * sqrt lambda) else kappa ^ 2 / (kappa ^ 2 + lambda).

(** How much a x - b grad(x) can stretch a distance, for curvature in [gamma, s]. *)
Definition expansion gamma s a b := Rmax (Rabs (a - b * gamma)) (Rabs (a - b * s)).

(** ** The sharper bounds. Throughout, t is kappa^2 / lambda. *)

(** D: McDiarmid's deviation for the mean of m losses in [0, M]. *)
Definition spread M delta m := M * sqrt (ln (/ delta) / (2 * m)).
(** u: the level of the model's squared distance from its mean, in units of the bound on its variance. *)
Definition stretch delta :=
  let L := ln (/ delta) in (2 * L + ln (2 + 2 * L)) * (2 + 2 * L) / (1 + 2 * L).

(** [localised] and [regularised]. *)
Definition localised_form M beta delta m := spread M delta m + beta * sqrt (stretch delta).
Definition regularised_form M beta gamma delta m :=
  spread M delta m + beta + 2 * sqrt (gamma * beta * spread M delta m).

(** [localised-variance]: the mean square loss is at most v plus M times the gap, and b is beta sqrt u. *)
Definition self_bounded M v b e := b + 4 * M * e / 3 + sqrt (2 * e * (v + M * (b + M * e))).
Definition localised_variance_form M v beta delta m :=
  self_bounded M v (beta * sqrt (stretch delta)) (ln (/ delta) / m).
Definition moment_form c0 kappa lambda sigma := c0 * (c0 + 2 / 5 * sigma * kappa * sqrt (c0 / (2 * lambda))).

(** [ridge-local]: rho sqrt M bounds how far the predictions stray from their mean. *)
Definition stray M t delta m :=
  Rmin (t * sqrt (stretch delta / m)) (t / sqrt m + sqrt (t * spread M delta m / (2 * M))).
Definition ridge_local_form M t delta m :=
  let rho := stray M t (delta / 2) m in spread M (delta / 2) m + M * rho * (2 + rho) / sqrt m.

(** [rademacher]: [width] bounds kappa times the distance between any two outputs. *)
Definition rademacher_form M sigma width delta m := spread M delta m + sigma * width / sqrt m.
Definition ridge_rademacher_form M B delta m := spread M delta m + (M - B ^ 2) / sqrt m.

(** [ridge-moments]: B^2 v bounds the root mean square loss of the fit to the whole
    distribution, and kappa B z / sqrt m the length of xi. *)
Definition three_part_form B t v z l m :=
  B ^ 2 * (v * sqrt (2 * l / m) + t * z ^ 2 / m * (2 + t * (1 + sqrt (l / 2)) / sqrt m)).
Definition centred_zeta t l m := sqrt (2 * l) + (2 + sqrt t / 2) * l / (3 * sqrt m).
Definition ridge_moments_form B t delta m :=
  let l := ln (/ (delta / 4)) in three_part_form B t (1 + sqrt t / 8) (centred_zeta t l m) l m.
