(** * Ridge regression, expanded about the minimiser of the true objective

    That minimiser's residuals are at most B in the mean square, however large the loss can be. *)
Require Export Bernstein Falling Minimiser Noise Transfer.

(** The normal equation has a solution. Add the points one at a time, by the Sherman-Morrison formula. *)
Lemma normal_solution {H : Space} lambda p (x : nat -> H) n : 0 < lambda -> 0 <= p ->
  forall b, exists f, forall g, lambda * dot f g + p * sum n (fun j => dot f (x j) * dot g (x j)) = dot b g.
Proof.
  intros lambda_pos p_pos. induction n; intro b.
  { exists (scale (/ lambda) b). intro g. simpl. dots. field; lra. }
  destruct (IHn b) as [f F], (IHn (x n)) as [u U].
  assert (0 <= dot u (x n)).
  { rewrite dot_sym, <- U. enough (0 <= sum n (fun j => dot u (x j) * dot u (x j))) by positive.
    rewrite <- (Rmult_0_r (INR n)), <- sum_const. apply sum_le; intros; nra. }
  pose (k := p * dot f (x n) / (1 + p * dot u (x n))).
  assert (K : k * (1 + p * dot u (x n)) = p * dot f (x n)) by (unfold k; field; positive).
  exists (sub f (scale k u)). intro g. cbn [sum].
  rewrite (sum_ext n _ (fun j => 1 * (dot f (x j) * dot g (x j)) + - k * (dot u (x j) * dot g (x j))))
    by (intros; dots; ring).
  rewrite sum_lin, <- F. dots. specialize (U g). rewrite (dot_sym _ (x n) g) in U.
  apply (f_equal (Rmult k)) in U. apply (f_equal (Rmult (dot g (x n)))) in K. lra.
Qed.

Section Population.
Context {Z : Type} {H : Space} (phi : Z -> H) (y : Z -> R) (kappa lambda B : R) (P : Points Z).
Hypotheses (kappa_pos : 0 < kappa) (lambda_pos : 0 < lambda) (B_pos : 0 < B).
Hypotheses (features : forall z, dot (phi z) (phi z) <= kappa ^ 2) (labels : labels_within y B).
Let t := kappa ^ 2 / lambda.

Definition population_minimiser nu := forall g, lambda * dot nu g = avg P (fun z => dot (pull phi y nu z) g).

Lemma population_exists : exists nu, population_minimiser nu.
Proof.
  pose proof (size_pos P).
  destruct (normal_solution lambda (/ INR (size P)) (fun j => phi (point P j)) (size P) lambda_pos
    ltac:(positive) (centre P (fun z => scale (y z) (phi z)))) as [nu solves].
  exists nu. intro g. specialize (solves g). rewrite dot_centre in solves.
  rewrite (E_ext _ _ (fun z => dot (scale (y z) (phi z)) g - dot nu (phi z) * dot g (phi z))).
  - rewrite mean_minus, <- solves, avg_eq. ring.
  - intro z. unfold pull, residual. dots. rewrite (dot_sym _ g). ring.
Qed.

(** Pair the equation with nu. *)
Lemma population_energy nu : population_minimiser nu ->
  lambda * norm nu ^ 2 = avg P (fun z => residual phi y nu z * y z) - avg P (error phi y nu).
Proof.
  intro solves. rewrite norm_sq, solves, <- mean_minus. apply E_ext; intro z.
  unfold pull, error, squared, residual. dots. rewrite (dot_sym _ (phi z)). ring.
Qed.

(** Let w B be the root mean square residual. Pairing the equation with nu gives
    lambda |nu|^2 <= B^2 w (1 - w), and both bounds follow from that. *)
Lemma population_residuals nu : population_minimiser nu ->
  avg P (error phi y nu) <= B ^ 2 /\ forall z, Rabs (residual phi y nu z) <= B * (1 + sqrt t / 2).
Proof.
  intro solves. assert (t_pos : 0 < t) by (unfold t; positive). pose proof (sqrt_pos t).
  assert (exists w, 0 <= w /\ avg P (error phi y nu) = (B * w) ^ 2) as (w & w_pos & W).
  { exists (sqrt (avg P (error phi y nu)) / B). split; [positive|].
    replace (B * _) with (sqrt (avg P (error phi y nu))) by (field; lra).
    rewrite pow2_sqrt; auto. apply mean_lb; intro; apply pow2_ge_0. }
  assert (energy : lambda * norm nu ^ 2 <= B ^ 2 * (w * (1 - w))).
  { rewrite population_energy, W by assumption.
    enough (avg P (fun z => residual phi y nu z * y z) <= B ^ 2 * w) by lra.
    apply mean_le_root; [positive|]. integrand_le (fun z => error phi y nu z * B ^ 2); [|rewrite W; lra].
    intro z. rewrite error_eq, Rpow_mult_distr. apply Rmult_le_compat_l; [positive|].
    generalize (labels z). rewrite abs_iff. nra. }
  set (n := kappa * norm nu). assert (0 <= n) by (unfold n, norm; positive).
  assert (size : n ^ 2 <= (B * sqrt t) ^ 2 * (w * (1 - w))).
  { replace (n ^ 2) with (t * (lambda * norm nu ^ 2)) by (unfold n, t; field; lra).
    rewrite Rpow_mult_distr, pow2_sqrt by lra. nra. }
  assert (unit_pos : 0 < (B * sqrt t) ^ 2) by positive.
  assert (w <= 1) by (assert (0 <= w * (1 - w)) by nra; nra).
  assert (n <= B * sqrt t / 2) by (apply sq_le; [positive|generalize (pow2_ge_0 (2 * w - 1)); nra]).
  assert (each : forall z, - (B + n) <= residual phi y nu z <= B + n).
  { intro z. generalize (labels z), (prediction_bound nu (phi z) kappa ltac:(lra) (features z)).
    rewrite !abs_iff. unfold residual, n. lra. }
  split.
  - rewrite W. apply pow_incr; nra.
  - intro z. specialize (each z). apply abs_iff; lra.
Qed.
End Population.

Section ThreeParts.
Context {Z : Type} {H : Space} (phi : Z -> H) (y : Z -> R) (A : (nat -> Z) -> H).
Context (m : nat) (kappa lambda B : R).
Notation l := (loss_of phi (squared y) A).
Hypotheses (Reg : regularised phi (squared y) m kappa lambda A) (B_pos : 0 < B).
Let m_pos : (0 < m)%nat := proj1 Reg.
Let kappa_pos : 0 < kappa := proj1 (proj2 Reg).
Let lambda_pos : 0 < lambda := proj1 (proj2 (proj2 Reg)).
Let features : forall z, dot (phi z) (phi z) <= kappa ^ 2 := proj1 (proj2 (proj2 (proj2 Reg))).
Let t := kappa ^ 2 / lambda.

(** Three events, each of which fails with probability at most d. *)
Section Events.
Context (P : Points Z) (s0 : nat -> Z) (nu : H) (d : R).
Hypotheses (solves : population_minimiser phi y lambda P nu) (range : 0 < d < 1).
Notation E := (draws P m s0).
Notation xi := (noise P m_pos (pull phi y nu)).

(** The loss is not negative, so a point cannot raise the deviation of the fixed model nu. *)
Lemma fixed_model_likely v : 0 < v -> avg P (fun z => error phi y nu z ^ 2) <= v ^ 2 ->
  likely E d (deviation P m_pos (error phi y nu)) (v * sqrt (2 * ln (/ d) / INR m)).
Proof.
  intros v_pos fourth. assert (0 < / INR m) by positive. eapply likely_mono.
  - apply (bernstein P s0 (fun z => error phi y nu z * / INR m) 0 m d v
      (deviation P m_pos (error phi y nu)) 0); auto; [lra| | |now rewrite deviation_centred; right].
    + integrand_le (fun z => error phi y nu z ^ 2 * (/ INR m) ^ 2); [intro; lra|].
      unfold Rdiv at 1. rewrite (Rpow_mult_distr _ (/ _)). apply Rmult_le_compat_r; [positive|auto].
    + intros i i_lt s.
      exists (deviation P m_pos (error phi y nu) s + error phi y nu (s i) * / INR m). intro z.
      unfold deviation. rewrite avg_upd by auto. assert (0 <= error phi y nu z) by apply pow2_ge_0. nra.
  - intros; lra.
Qed.

Lemma curvature_likely r : 0 < r ->
  exists G, likely E d G (kappa ^ 2 / sqrt (INR m) * r ^ 2 + spread ((kappa * r) ^ 2) d (INR m)) /\
    forall g s, norm g <= r -> deviation P m_pos (fun z => dot (phi z) g ^ 2) s <= G s.
Proof.
  intro r_pos. destruct (uniformly_likely P m_pos s0 d range
    (fun c => exists g, c = (fun z => dot (phi z) g ^ 2) /\ norm g <= r) ((kappa * r) ^ 2)
    (fun s => norm (curvature phi P m_pos s) * r ^ 2) (kappa ^ 2 / sqrt (INR m) * r ^ 2))
      as (G & rare & covers).
  - positive.
  - linear. apply Rmult_le_compat_r; [positive|now apply curvature_mean].
  - intros c (g & -> & short). split; [|intro; now apply curvature_bound].
    intro z. pose proof (dot_le _ _ _ _ (norm_le (phi z) kappa ltac:(lra) (features z)) short). split; nra.
  - exists G. split; eauto.
Qed.

(** Subtract the two normal equations: the model is within |xi| / lambda of nu. *)
Lemma near_population s : norm (sub (A s) nu) <= norm (xi s) / lambda.
Proof.
  apply cancel_root; [auto|apply norm_pos|]. set (g := sub (A s) nu).
  apply Rle_trans with (- dot (xi s) g); [|generalize (dot_le (xi s) g _ _ (Rle_refl _) (Rle_refl _)); lra].
  rewrite norm_sq. unfold g at 1. rewrite dot_sub, Rmult_minus_distr_l, solves, dot_noise. unfold deviation.
  enough (lambda * dot (A s) g <= avg (first m_pos s) (fun z => dot (pull phi y nu z) g)) by lra.
  rewrite (ridge_normal_equation phi y m kappa lambda A Reg).
  apply (mean_mono (avg (first m_pos s)) (fun z => (y z - dot (A s) (phi z)) * dot g (phi z))); intro z.
  unfold pull, residual. rewrite dot_scale, (dot_sym _ (phi z)). generalize (pow2_ge_0 (dot g (phi z))).
  unfold g. dots. lra.
Qed.

(** The gap, from a bound on the fourth moment and a tail bound on xi. *)
Lemma three_parts v z d' delta : 0 < v -> 0 < z -> 2 * d + d' <= delta ->
  avg P (fun z => error phi y nu z ^ 2) <= (B ^ 2 * v) ^ 2 ->
  likely E d' (fun s => norm (xi s)) (kappa * B * z / sqrt (INR m)) ->
  likely E delta (gap (uniform P) m l) (three_part_form B t v z (ln (/ d)) (INR m)).
Proof.
  intros v_pos z_pos total fourth pulled. pose proof (ln_inverse_pos d range).
  apply fixed_model_likely in fourth; [|positive].
  set (x := kappa * B * z / sqrt (INR m)) in *. assert (0 < x) by (unfold x; positive).
  destruct (curvature_likely (x / lambda) ltac:(positive)) as (G & curved & covers).
  set (top := _ + spread _ _ _) in curved.
  assert (rest : likely E (d' + d)
    (fun s => gap (uniform P) m l s - deviation P m_pos (error phi y nu) s) (2 * (x * (x / lambda)) + top)).
  { apply (likely_both _ _ _ _ _ _ _ pulled curved); [lra|]. intros s short small.
    assert (near : norm (sub (A s) nu) <= x / lambda).
    { eapply Rle_trans; [apply near_population|]. apply Rmult_le_compat_r; [positive|auto]. }
    change (gap _ _ _ s) with (deviation P m_pos (error phi y (A s)) s).
    rewrite (deviation_expanded phi y P m_pos nu).
    generalize (covers _ s near), (dot_le _ _ _ _ short near). lra. }
  apply (likely_both _ _ _ _ _ _ _ fourth rest); [lra|]. intros s. unfold three_part_form.
  enough (2 * (x * (x / lambda)) + top
    = B ^ 2 * (t * z ^ 2 / INR m * (2 + t * (1 + sqrt (ln (/ d) / 2)) / sqrt (INR m)))) by lra.
  unfold top, spread, x. replace (ln (/ d) / (2 * INR m)) with (ln (/ d) / 2 / INR m) by (field; positive).
  rewrite (sqrt_div_alt _ (INR m)) by positive.
  replace (t * z ^ 2 / INR m) with (t * z ^ 2 / sqrt (INR m) ^ 2) by (now rewrite pow2_sqrt by positive).
  unfold t. field; positive.
Qed.
End Events.
End ThreeParts.
