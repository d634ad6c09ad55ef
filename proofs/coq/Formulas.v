(** * The formulas that stabsym evaluates

    Printed from the SymPy expressions, by stabsym/theory/coq.py. Do not edit. *)
From Coq Require Export Reals.
#[global] Open Scope R_scope.

Definition penalty (N lambda : R) : R :=
  N ^ 2 * lambda.
Definition progressive_charge (b c x : R) : R :=
  b * c - ln (1 + b * (c - x)).
Definition norm_by_pull (lambda w : R) : R :=
  sqrt 2 * sqrt w / (2 * sqrt lambda).
Definition norm_by_slope (kappa lambda s : R) : R :=
  s * kappa / (2 * lambda).
Definition move_replace_one (kappa lambda m sigma : R) : R :=
  kappa * sigma / (m * lambda).
Definition minimiser_replace_one (kappa lambda m sigma : R) : R :=
  kappa ^ 2 * sigma ^ 2 / (m * lambda).
Definition move_remove_one (kappa lambda m sigma : R) : R :=
  kappa * sigma / (2 * m * lambda).
Definition minimiser_remove_one (kappa lambda m sigma : R) : R :=
  kappa ^ 2 * sigma ^ 2 / (2 * m * lambda).
Definition step_factor (a b gamma s : R) : R :=
  Rmax (Rabs (a - b * gamma)) (Rabs (a - b * s)).
Definition step_push (L b h : R) : R :=
  2 * L * h * Rabs b.
Definition rough_square (L a b d h : R) : R :=
  a ^ 2 * d ^ 2 + 4 * L ^ 2 * b ^ 2 + 4 * L * a * b * d * h.
Definition eq8_bound (kappa fnorm : R) : R :=
  fnorm * kappa.
Definition eq11_bound (M kappa lambda m : R) : R :=
  2 * kappa * sqrt M / (m * lambda).
Definition paper_moment_bound (M beta m : R) : R :=
  M ^ 2 / m + 8 * M * beta.
Definition lemma1_bound (beta : R) : R :=
  beta.
Definition mcdiarmid_risk_bound (beta : R) : R :=
  beta.
Definition mcdiarmid_empirical_bound (M beta m : R) : R :=
  (M + beta * (m - 1)) / m.
Definition mcdiarmid_constant_bound (M beta m : R) : R :=
  beta + (M + beta * (m - 1)) / m.
Definition ridge_replace_one (M kappa lambda m : R) : R :=
  4 * M * kappa ^ 2 / (m * lambda).
Definition ridge_remove_one (M kappa lambda m : R) : R :=
  2 * M * kappa ^ 2 / (m * lambda).
Definition ridge_loss_bound (B kappa lambda : R) : R :=
  B ^ 2 * (1 + (if Rle_dec lambda (kappa ^ 2) then kappa / (2 * sqrt lambda) else kappa ^ 2 / (lambda
  + kappa ^ 2))) ^ 2.
Definition gradient_descent_conditions (eta s : R) : Prop :=
  eta <= 2 / s.
Definition gradient_descent_replace_one (L T eta m : R) : R :=
  2 * T * eta * L ^ 2 / m.
Definition sgd_conditions (eta s : R) : Prop :=
  eta <= 2 / s.
Definition sgd_in_expectation (L T eta m : R) : R :=
  2 * T * eta * L ^ 2 / m.
Definition kernel_descent_conditions (eta s : R) : Prop :=
  eta <= 2 / s.
Definition kernel_descent_replace_one (T eta kappa m sigma : R) : R :=
  2 * T * eta * kappa ^ 2 * sigma ^ 2 / m.
Definition svm_replace_one (kappa lambda m sigma : R) : R :=
  kappa ^ 2 * sigma ^ 2 / (m * lambda).
Definition svm_remove_one (kappa lambda m sigma : R) : R :=
  kappa ^ 2 * sigma ^ 2 / (2 * m * lambda).
Definition svm_loss_bound (kappa lambda sigma : R) : R :=
  sigma * (1 + kappa * Rmin (kappa * sigma / (2 * lambda)) (sqrt 2 * sqrt sigma / (2 * sqrt lambda))).
Definition svr_replace_one (kappa lambda m sigma : R) : R :=
  kappa ^ 2 * sigma ^ 2 / (m * lambda).
Definition svr_remove_one (kappa lambda m sigma : R) : R :=
  kappa ^ 2 * sigma ^ 2 / (2 * m * lambda).
Definition svr_loss_bound (B kappa lambda sigma : R) : R :=
  sigma * (B + kappa * Rmin (kappa * sigma / (2 * lambda)) (sqrt 2 * sqrt B * sqrt sigma / (2
  * sqrt lambda))).
Definition logistic_replace_one (kappa lambda m sigma : R) : R :=
  kappa ^ 2 * sigma ^ 2 / (m * lambda).
Definition logistic_remove_one (kappa lambda m sigma : R) : R :=
  kappa ^ 2 * sigma ^ 2 / (2 * m * lambda).
Definition logistic_loss_bound (kappa lambda sigma : R) : R :=
  sigma * (ln 2 + kappa * Rmin (kappa * sigma / (2 * lambda)) (sqrt 2 * sqrt sigma * sqrt (ln 2) / (2
  * sqrt lambda))).
Definition eq4_gap (M beta delta m : R) : R :=
  sqrt (8 * M ^ 2 + 64 * M * m * beta) / (sqrt m * sqrt delta).
Definition eq5_gap (M beta delta m : R) : R :=
  beta + sqrt 2 * (M + m * beta) * sqrt (ln (2 / delta)) / sqrt m.
Definition eq9_ridge_gap (M delta kappa lambda m : R) : R :=
  4 * M * kappa ^ 2 / (m * lambda) + sqrt 2 * sqrt (ln (2 / delta)) * (4 * M + 4 * M * kappa ^ 2 / lambda)
  / sqrt m.
Definition eq10_ridge_gap (M delta kappa lambda m : R) : R :=
  sqrt (8 * M ^ 2 + 256 * M ^ 2 * kappa ^ 2 / lambda) / (sqrt m * sqrt delta).
Definition expectation_in_expectation_expected_gap (M beta delta m : R) : R :=
  beta.
Definition be2002_remove_one_gap (M beta delta m : R) : R :=
  2 * beta + sqrt 2 * (M + 4 * m * beta) * sqrt (ln (1 / delta)) / (2 * sqrt m).
Definition localised_ridge_gap (M delta kappa lambda m : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + 4 * M * kappa ^ 2 * sqrt ((2 + 2 * ln (1 / delta)) * (2
  * ln (1 / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda).
Definition localised_svm_gap (M delta kappa lambda m sigma : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1 / delta))
  * (2 * ln (1 / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda).
Definition localised_svr_gap (M delta kappa lambda m sigma : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1 / delta))
  * (2 * ln (1 / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda).
Definition localised_logistic_gap (M delta kappa lambda m sigma : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1 / delta))
  * (2 * ln (1 / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda).
Definition localised_kernel_descent_gap (M T delta eta kappa m sigma : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + 2 * T * eta * kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2
  * ln (1 / delta)) * (2 * ln (1 / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / m.
Definition localised_variance_svm_gap (M delta kappa lambda m sigma : R) : R :=
  4 * M * ln (1 / delta) / (3 * m) + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1 / delta)) * (2 * ln (1
  / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda) + sqrt 2 * sqrt (ln (1
  / delta)) * sqrt (M ^ 2 + M * (M * ln (1 / delta) / m + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1
  / delta)) * (2 * ln (1 / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda)))
  / sqrt m.
Definition localised_variance_svr_gap (M delta kappa lambda m sigma : R) : R :=
  4 * M * ln (1 / delta) / (3 * m) + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1 / delta)) * (2 * ln (1
  / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda) + sqrt 2 * sqrt (ln (1
  / delta)) * sqrt (M ^ 2 + M * (M * ln (1 / delta) / m + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1
  / delta)) * (2 * ln (1 / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda)))
  / sqrt m.
Definition localised_variance_logistic_gap (M delta kappa lambda m sigma : R) : R :=
  4 * M * ln (1 / delta) / (3 * m) + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1 / delta)) * (2 * ln (1
  / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda) + sqrt 2 * sqrt (ln (1
  / delta)) * sqrt (M ^ 2 + M * (M * ln (1 / delta) / m + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1
  / delta)) * (2 * ln (1 / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda)))
  / sqrt m.
Definition localised_variance_svm_derived_gap (M delta kappa lambda m sigma : R) : R :=
  4 * M * ln (1 / delta) / (3 * m) + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1 / delta)) * (2 * ln (1
  / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda) + sqrt 2 * sqrt (ln (1
  / delta)) * sqrt (sigma ^ 2 * (1 + kappa * sqrt 2 * sqrt sigma / (5 * sqrt lambda)) + M * (M * ln (1
  / delta) / m + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1 / delta)) * (2 * ln (1 / delta) + ln (2 + 2
  * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda))) / sqrt m.
Definition localised_variance_logistic_derived_gap (M delta kappa lambda m sigma : R) : R :=
  4 * M * ln (1 / delta) / (3 * m) + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1 / delta)) * (2 * ln (1
  / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda) + sqrt 2 * sqrt (ln (1
  / delta)) * sqrt (ln 2 * sigma ^ 2 * (ln 2 + kappa * sqrt 2 * sqrt sigma * sqrt (ln 2) / (5 * sqrt lambda))
  + M * (M * ln (1 / delta) / m + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1 / delta)) * (2 * ln (1 / delta)
  + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda))) / sqrt m.
Definition localised_variance_svr_derived_gap (B M delta kappa lambda m sigma : R) : R :=
  4 * M * ln (1 / delta) / (3 * m) + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1 / delta)) * (2 * ln (1
  / delta) + ln (2 + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda) + sqrt 2 * sqrt (ln (1
  / delta)) * sqrt (B * sigma ^ 2 * (B + kappa * sqrt 2 * sqrt B * sqrt sigma / (5 * sqrt lambda)) + M * (M
  * ln (1 / delta) / m + kappa ^ 2 * sigma ^ 2 * sqrt ((2 + 2 * ln (1 / delta)) * (2 * ln (1 / delta) + ln (2
  + 2 * ln (1 / delta))) / (1 + 2 * ln (1 / delta))) / (m * lambda))) / sqrt m.
Definition mcdiarmid_gap (M beta delta m : R) : R :=
  beta + sqrt 2 * sqrt (ln (1 / delta)) * (M + beta * (2 * m - 1)) / (2 * sqrt m).
Definition midpoint_gap (M beta delta m : R) : R :=
  beta + sqrt (1 - delta) * sqrt (beta ^ 2 + M ^ 2 / m) / (2 * sqrt delta).
Definition rademacher_ridge_gap (M delta kappa lambda m : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + 2 * kappa * sqrt M * Rmin (2 * kappa * sqrt M
  / lambda) (sqrt 2 * sqrt M / (2 * sqrt lambda)) / sqrt m.
Definition rademacher_svm_gap (M delta kappa lambda m sigma : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + kappa * sigma * Rmin (kappa * sigma / lambda) (sqrt M
  / sqrt lambda) / sqrt m.
Definition rademacher_svr_gap (M delta kappa lambda m sigma : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + kappa * sigma * Rmin (kappa * sigma / lambda) (sqrt M
  / sqrt lambda) / sqrt m.
Definition rademacher_logistic_gap (M delta kappa lambda m sigma : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + kappa * sigma * Rmin (kappa * sigma / lambda) (sqrt M
  / sqrt lambda) / sqrt m.
Definition rademacher_ridge_derived_gap (B M delta kappa lambda m : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + B ^ 2 * (if Rle_dec lambda (kappa ^ 2) then kappa / (2
  * sqrt lambda) else kappa ^ 2 / (lambda + kappa ^ 2)) * (2 + (if Rle_dec lambda (kappa ^ 2) then kappa / (2
  * sqrt lambda) else kappa ^ 2 / (lambda + kappa ^ 2))) / sqrt m.
Definition rademacher_svm_derived_gap (M delta kappa lambda m sigma : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + 2 * kappa * sigma * Rmin (kappa * sigma / (2
  * lambda)) (sqrt 2 * sqrt sigma / (2 * sqrt lambda)) / sqrt m.
Definition rademacher_logistic_derived_gap (M delta kappa lambda m sigma : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + 2 * kappa * sigma * Rmin (kappa * sigma / (2
  * lambda)) (sqrt 2 * sqrt sigma * sqrt (ln 2) / (2 * sqrt lambda)) / sqrt m.
Definition rademacher_svr_derived_gap (B M delta kappa lambda m sigma : R) : R :=
  M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + 2 * kappa * sigma * Rmin (kappa * sigma / (2
  * lambda)) (sqrt 2 * sqrt B * sqrt sigma / (2 * sqrt lambda)) / sqrt m.
Definition regularised_ridge_gap (M delta kappa lambda m : R) : R :=
  4 * M * kappa ^ 2 / (m * lambda) + M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + 2 * M * kappa
  * sqrt (sqrt 2) * sqrt (sqrt (ln (1 / delta))) / (sqrt lambda * sqrt (sqrt m) ^ 3).
Definition regularised_svm_gap (M delta kappa lambda m sigma : R) : R :=
  kappa ^ 2 * sigma ^ 2 / (m * lambda) + M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + kappa * sigma
  * sqrt M * sqrt (sqrt 2) ^ 3 * sqrt (sqrt (ln (1 / delta))) / (sqrt lambda * sqrt (sqrt m) ^ 3).
Definition regularised_svr_gap (M delta kappa lambda m sigma : R) : R :=
  kappa ^ 2 * sigma ^ 2 / (m * lambda) + M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + kappa * sigma
  * sqrt M * sqrt (sqrt 2) ^ 3 * sqrt (sqrt (ln (1 / delta))) / (sqrt lambda * sqrt (sqrt m) ^ 3).
Definition regularised_logistic_gap (M delta kappa lambda m sigma : R) : R :=
  kappa ^ 2 * sigma ^ 2 / (m * lambda) + M * sqrt 2 * sqrt (ln (1 / delta)) / (2 * sqrt m) + kappa * sigma
  * sqrt M * sqrt (sqrt 2) ^ 3 * sqrt (sqrt (ln (1 / delta))) / (sqrt lambda * sqrt (sqrt m) ^ 3).
Definition ridge_local_ridge_gap (M delta kappa lambda m : R) : R :=
  M * sqrt 2 * sqrt (ln (2 / delta)) / (2 * sqrt m) + M * Rmin (kappa ^ 2 * sqrt ((2 + 2 * ln (2 / delta))
  * (2 * ln (2 / delta) + ln (2 + 2 * ln (2 / delta))) / (1 + 2 * ln (2 / delta))) / (lambda
  * sqrt m)) (kappa ^ 2 / (lambda * sqrt m) + kappa * sqrt (sqrt 2) * sqrt (sqrt (ln (2 / delta))) / (2
  * sqrt lambda * sqrt (sqrt m))) * (2 + Rmin (kappa ^ 2 * sqrt ((2 + 2 * ln (2 / delta)) * (2 * ln (2
  / delta) + ln (2 + 2 * ln (2 / delta))) / (1 + 2 * ln (2 / delta))) / (lambda * sqrt m)) (kappa ^ 2
  / (lambda * sqrt m) + kappa * sqrt (sqrt 2) * sqrt (sqrt (ln (2 / delta))) / (2 * sqrt lambda
  * sqrt (sqrt m)))) / sqrt m.
Definition ridge_moments_ridge_gap (B M delta kappa lambda m : R) : R :=
  B ^ 2 * (sqrt 2 * sqrt (ln (4 / delta)) * (1 + kappa / (8 * sqrt lambda)) / sqrt m + kappa ^ 2 * (2
  + kappa ^ 2 * (1 + sqrt 2 * sqrt (ln (4 / delta)) / 2) / (lambda * sqrt m)) * (sqrt 2 * sqrt (ln (4
  / delta)) + ln (4 / delta) * (2 + kappa / (2 * sqrt lambda)) / (3 * sqrt m)) ^ 2 / (m * lambda)).
Definition second_moment_gap (M beta delta m : R) : R :=
  2 * beta + sqrt (1 - delta) * sqrt (beta ^ 2 + M ^ 2 / m) / (2 * sqrt delta).
