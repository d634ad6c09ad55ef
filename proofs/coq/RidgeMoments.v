(** * [ridge-moments]: the three parts, by the residuals' fourth moment and Pinelis's inequality *)
Require Export Pinelis Population.

Section RidgeMoments.
Context {Z : Type} {H : Space} (phi : Z -> H) (y : Z -> R) (A : (nat -> Z) -> H).
Context (m : nat) (kappa lambda B : R).
Notation l := (loss_of phi (squared y) A).
Hypotheses (Reg : regularised phi (squared y) m kappa lambda A) (B_pos : 0 < B) (labels : labels_within y B).
Let m_pos : (0 < m)%nat := proj1 Reg.
Let kappa_pos : 0 < kappa := proj1 (proj2 Reg).
Let lambda_pos : 0 < lambda := proj1 (proj2 (proj2 Reg)).
Let features : forall z, dot (phi z) (phi z) <= kappa ^ 2 := proj1 (proj2 (proj2 (proj2 Reg))).
Let t := kappa ^ 2 / lambda.
Let t_pos : 0 < t.
Proof. unfold t; positive. Qed.

Section Population.
Context (P : Points Z) (nu : H) (solves : population_minimiser phi y lambda P nu).

(** Let g be the residual less half the label. Then lambda |nu|^2 + E g^2 <= B^2 / 4, so a model that is long
    enough to have large residuals has them rarely. *)
Lemma fourth_moment : avg P (fun z => error phi y nu z ^ 2) <= (B ^ 2 * (1 + sqrt t / 8)) ^ 2.
Proof.
  pose (g z := Rabs (y z / 2 - dot nu (phi z))).
  assert (exists s, 0 <= s /\ avg P (fun z => g z ^ 2) = s ^ 2) as (s & s_pos & S).
  { exists (sqrt (avg P (fun z => g z ^ 2))). rewrite pow2_sqrt; [split; [positive|auto]|].
    apply mean_lb; intro; positive. }
  assert (energy : s ^ 2 <= B ^ 2 / 4 - lambda * norm nu ^ 2).
  { rewrite <- S, (population_energy phi y lambda P nu solves), <- mean_minus, <- (E_const _ (avg P) (_ / 4)).
    rewrite <- mean_minus. apply mean_mono; intro z. unfold g. rewrite pow2_abs, error_eq.
    generalize (labels z). rewrite abs_iff. unfold residual. nra. }
  set (n := kappa * norm nu). assert (0 <= n) by (unfold n, norm; positive).
  assert (root_pos : 0 < sqrt t) by positive. pose (k := n + 3 * B / 2). assert (0 < k) by (unfold k; lra).
  assert (joint : k * s <= B ^ 2 * (3 / 4 + sqrt t / 8)).
  { assert (0 <= lambda * norm nu ^ 2) by positive. assert (s <= B / 2) by (apply sq_le; lra).
    enough (n * s <= sqrt t * B ^ 2 / 8) by (unfold k; nra).
    replace (lambda * norm nu ^ 2) with ((n / sqrt t) ^ 2) in energy.
    - replace (n * s) with (sqrt t * (n / sqrt t * s)) by (field; lra).
      generalize (pow2_ge_0 (n / sqrt t - s)). nra.
    - unfold Rdiv. rewrite Rpow_mult_distr, pow_inv, pow2_sqrt by lra. unfold n, t. field; lra. }
  pose proof (mean_le_root (avg P) g s s_pos ltac:(lra)) as first.
  integrand_le (fun z => k ^ 2 * g z ^ 2 + k * B ^ 2 / 2 * g z + B ^ 4 / 16).
  - intro z. replace (_ + _ + _) with ((k * g z + B ^ 2 / 4) ^ 2) by field. apply pow_incr.
    rewrite error_eq. split; [positive|].
    generalize (labels z), (prediction_bound nu (phi z) kappa ltac:(lra) (features z)). rewrite !abs_iff.
    fold n. unfold residual, g, k. generalize (dot nu (phi z)). intros f ? ?.
    assert (y z ^ 2 <= B ^ 2) by nra. unfold Rabs; destruct Rcase_abs; nra.
  - rewrite S. apply Rle_trans with ((k * s + B ^ 2 / 4) ^ 2); [|apply pow_incr; split; [positive|lra]].
    apply (Rmult_le_compat_l (k * B ^ 2 / 2)) in first; [lra|positive].
Qed.

Lemma pull_near s0 d : 0 < d < 1 ->
  likely (draws P m s0) (2 * d) (fun s => norm (noise P m_pos (pull phi y nu) s))
    (kappa * B * centred_zeta t (ln (/ d)) (INR m) / sqrt (INR m)).
Proof.
  intro range. pose proof (ln_inverse_pos d range). set (F := pull phi y nu).
  destruct (population_residuals phi y kappa lambda B P kappa_pos lambda_pos B_pos features labels nu solves)
    as (second & each). fold t in each.
  assert (energy : avg P (fun z => dot (F z) (F z)) <= (kappa * B) ^ 2).
  { integrand_le (fun z => kappa ^ 2 * error phi y nu z); [|nra].
    intro z. rewrite error_eq. unfold F, pull. dots.
    generalize (features z), (pow2_ge_0 (residual phi y nu z)). nra. }
  assert (middle : norm (centre P F) <= kappa * B).
  { apply norm_le; [positive|]. generalize (bias_variance P F zero).
    rewrite (E_ext _ (fun z => dist2 (F z) zero) (fun z => dot (F z) (F z))) by (intro; unfold dist2; dots;
      ring).
    generalize (mean_lb (avg P) (fun z => dist2 (F z) (centre P F)) 0 (fun z => dist2_pos _ _)).
    rewrite (dist2_eq _ zero). dots. lra. }
  eapply likely_mono.
  - apply (pinelis P s0 m_pos F (kappa * B * (2 + sqrt t / 2)) (kappa * B)); auto; try positive. intro z.
    assert (own : norm (F z) <= B * (1 + sqrt t / 2) * kappa).
    { unfold F, pull. rewrite norm_scale. apply Rmult_le_compat; auto using Rabs_pos, norm_pos.
      apply norm_le; [lra|auto]. }
    apply norm_le; [positive|]. fold (dist2 (centre P F) (F z)). rewrite dist2_eq, <- !norm_sq.
    generalize (dot_le _ _ _ _ middle own), (norm_pos (F z)), (norm_pos (centre P F)). nra.
  - intros s small. eapply Rle_trans; [apply small|]. right. unfold centred_zeta.
    rewrite sqrt_div_alt by positive.
    replace (3 * INR m) with (3 * sqrt (INR m) ^ 2) by (now rewrite pow2_sqrt by positive). field; positive.
Qed.
End Population.

Theorem ridge_moments_bound D delta : learner D m l -> 0 < delta < 1 ->
  whp D m delta (gap D m l) (ridge_moments_form B t delta (INR m)).
Proof.
  intro is_learner. revert delta.
  apply (transfer D m l _ is_learner (ridge_loss phi y m kappa lambda A Reg B labels)).
  { apply ridge_moments_falls; positive. }
  intros P delta range s0. assert (quarter : 0 < delta / 4 < 1) by lra. pose proof (ln_inverse_pos _ quarter).
  destruct (population_exists phi y lambda P lambda_pos) as [nu solves].
  apply (three_parts phi y A m kappa lambda B Reg) with (nu := nu) (d' := 2 * (delta / 4));
    auto using fourth_moment; try (unfold centred_zeta; positive).
  now apply pull_near.
Qed.
End RidgeMoments.
