(** * The minimiser of any convex cost, with any further convex penalty: its reach, (11), both betas, and M *)
Require Export Fit Product.

(** ** A convex function of one number *)
Lemma below_chord c p x q : convex1 c -> p <= x <= q -> (q - p) * c x <= (q - x) * c p + (x - p) * c q.
Proof.
  intros Convex Between. destruct (Req_dec p q) as [->|Apart]; [replace x with q; lra|].
  assert (E : (x - p) / (q - p) * (q - p) = x - p) by (field; lra).
  specialize (Convex p q ((x - p) / (q - p)) ltac:(nra)). rewrite E, Rplus_minus in Convex.
  apply (Rmult_le_compat_l (q - p)) in Convex; [|lra]. eapply Rle_trans; [exact Convex|right; field; lra].
Qed.

Lemma largest_at_the_ends c r p M : convex1 c -> Rabs p <= r -> c (- r) <= M /\ c r <= M -> c p <= M.
Proof.
  intros Convex P%abs_iff Ends. destruct (Req_dec p r) as [->|Inner]; [lra|].
  generalize (below_chord c _ _ _ Convex P). intro. apply Rmult_le_reg_l with (r - - r); nra.
Qed.

Lemma outward_gain c p u : convex1 c -> 0 <= u -> c p - c ((1 + u) * p) <= u * (c 0 - c p).
Proof.
  intros Convex U. assert (E : / (1 + u) * (1 + u) = 1) by (field; lra).
  specialize (Convex 0 ((1 + u) * p) (/ (1 + u)) ltac:(nra)).
  replace (0 + _) with p in Convex by (field; lra). apply (Rmult_le_compat_l (1 + u)) in Convex; [|lra].
  rewrite Rmult_plus_distr_l, <- Rmult_assoc, Rinv_r in Convex; lra.
Qed.

Section Cost.
Context {Z : Type} (cost : Z -> R -> R).

Lemma tangents_convex a : tangents cost a -> convex cost.
Proof.
  intros Below z p q t T. pose proof (Rmult_le_compat_l (1 - t) _ _ ltac:(lra) (Below z (p + t * (q - p)) p)).
  pose proof (Rmult_le_compat_l t _ _ ltac:(lra) (Below z (p + t * (q - p)) q)). lra.
Qed.

Lemma tangents_slope a r sigma : tangents cost a -> (forall z, - sigma <= a z (- r) /\ a z r <= sigma) ->
  slope_within cost r sigma.
Proof.
  intros Below Ends z p q P%abs_iff Q%abs_iff. specialize (Ends z).
  assert (Rises : forall u v, u <= v -> a z u <= a z v).
  { intros u v [Less| ->]; [generalize (Below z u v), (Below z v u); nra|lra]. }
  assert (Slope : forall u, - r <= u <= r -> - sigma <= a z u <= sigma).
  { intros u (A%Rises & B%Rises). lra. }
  generalize (Slope p P), (Slope q Q), (Below z p q), (Below z q p). rewrite abs_iff.
  unfold Rabs; destruct Rcase_abs; nra.
Qed.

(** Beyond the norm n, stretching a model by 1 + u gains less than the penalty charges for it. Each of the
    reasons in [keeps_norm] gives this. *)
Context (kappa lambda : R) (kappa_pos : 0 < kappa) (lambda_pos : 0 < lambda).
Definition restrains n := 0 <= n /\ forall z p u N, 0 <= u -> n <= N -> Rabs p <= kappa * N ->
  cost z p - cost z ((1 + u) * p) <= u * (2 * lambda * N ^ 2).

Lemma restrains_by_gain w n : 0 <= w -> sqrt (w / (2 * lambda)) <= n ->
  (forall z p u, 0 <= u -> cost z p - cost z ((1 + u) * p) <= u * w) -> restrains n.
Proof.
  intros W Root Gain. pose proof (sqrt_pos (w / (2 * lambda))). split; [lra|]. intros z p u N U Far _.
  eapply Rle_trans; [now apply Gain|]. apply Rmult_le_compat_l; [assumption|].
  replace w with (2 * lambda * sqrt (w / (2 * lambda)) ^ 2) by (rewrite pow2_sqrt by positive; field; lra).
  apply Rmult_le_compat_l; nra.
Qed.

Lemma restrains_by_zero c n : convex cost -> 0 <= c -> nonnegative cost -> (forall z, cost z 0 <= c) ->
  sqrt (c / (2 * lambda)) <= n -> restrains n.
Proof.
  intros Convex C Positive Zero Root. apply (restrains_by_gain c); auto. intros z p u U.
  generalize (outward_gain _ p u (Convex z) U), (Zero z), (Positive z p). nra.
Qed.

Lemma restrains_by_pull a w n : 0 <= w -> tangents cost a -> (forall z p, - p * a z p <= w) ->
  sqrt (w / (2 * lambda)) <= n -> restrains n.
Proof.
  intros W Below Pull Root. apply (restrains_by_gain w); auto. intros z p u U.
  generalize (Below z p ((1 + u) * p)), (Pull z p). nra.
Qed.

Lemma restrains_by_slope s n : convex cost -> 0 <= s -> (forall z p, cost z 0 - s * Rabs p <= cost z p) ->
  s * kappa / (2 * lambda) <= n -> restrains n.
Proof.
  intros Convex S Slope Ratio. assert (0 <= s * kappa / (2 * lambda)) by positive. split; [lra|].
  intros z p u N U Far P. eapply Rle_trans; [exact (outward_gain _ p u (Convex z) U)|].
  apply Rmult_le_compat_l; [assumption|].
  assert (s * kappa / (2 * lambda) * (2 * lambda) = s * kappa) by (field; lra).
  assert (s * kappa <= 2 * lambda * N) by nra. generalize (Slope z p). nra.
Qed.
End Cost.

(** ** The learner *)
Section Penalised.
Context {Z : Type} {H : Space} (phi : Z -> H) (cost : Z -> R -> R).
Context (m : nat) (kappa lambda : R) (extra : H -> R) (A : (nat -> Z) -> H).
Hypothesis (Pen : penalised phi cost m kappa lambda extra A) (Convex : convex cost).

Let m_pos : (0 < m)%nat := proj1 Pen.
Let kappa_pos : 0 < kappa := proj1 (proj2 Pen).
Let lambda_pos : 0 < lambda := proj1 (proj2 (proj2 Pen)).
Let features : forall z, dot (phi z) (phi z) <= kappa ^ 2 := proj1 (proj2 (proj2 (proj2 Pen))).
Let penalty_laws := proj1 (proj2 (proj2 (proj2 (proj2 Pen)))).

(** [least i s f] says that [f] is the fit without point i. With i = m, no point is removed. *)
Let kept i (s : nat -> Z) j p := if Nat.eqb j i then 0 else cost (s j) p.
Let J i s f := data_term m (kept i s) (fun j => phi (s j)) f + extra f.
Definition least i s f :=
  forall g, objective_without phi cost m lambda i s f + extra f
    <= objective_without phi cost m lambda i s g + extra g.

Lemma without_none s f : objective_without phi cost m lambda m s f = objective phi cost m lambda s f.
Proof.
  unfold objective_without, objective. do 2 f_equal. apply sum_ext; intros j Early.
  destruct (Nat.eqb_spec j m); [|reflexivity]. subst j. now apply Nat.lt_irrefl in Early.
Qed.

Lemma whole_least s : least m s (A s).
Proof. intro g. rewrite !without_none. apply Pen. Qed.

Lemma growth i s f g : least i s f ->
  J i s f + lambda * dot f f + lambda * dot (sub g f) (sub g f) <= J i s g + lambda * dot g g.
Proof.
  intro Least. apply quadratic_growth.
  - intros u v t T. assert (Each : forall j, convex1 (kept i s j)).
    { intros j p q w W. unfold kept. destruct Nat.eqb; [lra|now apply Convex]. }
    generalize (data_convex m m_pos _ (fun j => phi (s j)) Each u v t T), (proj1 penalty_laws u v t T).
    unfold J. lra.
  - intros t _ h. generalize (Least h). unfold objective_without, J, data_term, kept. lra.
Qed.

(** A fit that is longer than n would do better shrunk to a length [N] between the two. *)
Theorem least_norm n i s f : restrains cost kappa lambda n -> least i s f -> norm f <= n.
Proof.
  intros (Sign & Gain) Least. apply Rnot_lt_le; intro Long. pose (N := (n + norm f) / 2).
  assert (Between : n < N < norm f) by (unfold N; lra). clearbody N.
  pose (t := N / norm f). assert (Shrink : t * norm f = N) by (unfold t; field; lra).
  assert (T : 0 < t < 1) by nra.
  pose (g := towards f zero (1 - t)).
  assert (G : forall x, dot g x = t * dot f x) by (intro; unfold g, towards; dots; ring).
  assert (Square : dot g g = N ^ 2) by (rewrite G, dot_sym, G, <- norm_sq, <- Shrink; ring).
  assert (Data : / INR m * sum m (fun j => kept i s j (dot g (phi (s j))) - kept i s j (dot f (phi (s j))))
    <= (norm f - N) / N * (2 * lambda * N ^ 2)).
  { apply (mean_le m m_pos); intros j _. unfold kept. destruct Nat.eqb; [rewrite Rminus_0_r; positive|].
    replace (dot f _) with ((1 + (norm f - N) / N) * dot g (phi (s j))) by (rewrite G; unfold t; field; lra).
    apply Gain; [positive|lra|]. eapply Rle_trans; [apply (prediction_bound _ _ kappa); [lra|auto]|].
    apply Rmult_le_compat_l; [lra|]. apply norm_le; lra. }
  replace (_ / N * _) with (2 * lambda * N * (norm f - N)) in Data by (field; lra). rewrite sum_minus in Data.
  destruct penalty_laws as (Bowl & Positive & Zero). specialize (Bowl f zero (1 - t) ltac:(lra)).
  fold g in Bowl.
  assert (extra g <= extra f) by (generalize (Positive f); nra).
  assert (0 < lambda * (norm f - N) ^ 2) by positive.
  generalize (Least g). unfold objective_without. rewrite Square, <- (norm_sq f). unfold kept in Data. lra.
Qed.

Theorem least_reach n i s f z : restrains cost kappa lambda n -> least i s f ->
  Rabs (dot f (phi z)) <= kappa * n.
Proof.
  intros. eapply Rle_trans; [apply (prediction_bound _ _ kappa); [lra|auto]|].
  apply Rmult_le_compat_l; [lra|eapply least_norm; eauto].
Qed.

(** With one slope everywhere, the loss is at most its value at zero plus the slope times the reach. *)
Corollary lipschitz_loss sigma c0 i s f : 0 <= sigma -> lipschitz cost sigma -> (forall z p, 0 <= cost z p) ->
  (forall z, cost z 0 <= c0) -> least i s f ->
  forall z, 0 <= cost z (dot f (phi z)) <= lipschitz_loss_form c0 kappa lambda sigma.
Proof.
  intros S Lipschitz Positive Zero Least z. split; [apply Positive|]. unfold lipschitz_loss_form.
  assert (From_zero : forall z p, - (sigma * Rabs p) <= cost z p - cost z 0 <= sigma * Rabs p).
  { intros w p. apply abs_iff. rewrite <- (Rminus_0_r p) at 2. apply Lipschitz. }
  set (n := Rmin _ _). assert (Restrains : restrains cost kappa lambda n).
  { unfold n. apply Rmin_case.
    - apply restrains_by_slope with (s := sigma); auto using Rle_refl. intros w p. generalize (From_zero w p).
      lra.
    - apply restrains_by_zero with (c := c0); auto using Rle_refl.
      exact (Rle_trans _ _ _ (Positive z 0) (Zero z)). }
  generalize (least_reach n i s f z Restrains Least), (From_zero z (dot f (phi z))), (Zero z). nra.
Qed.

(** Add the two fits' growth inequalities. All cancels but the terms in which their objectives differ. *)
Lemma two_least i s f i' s' f' : least i s f -> least i' s' f' ->
  2 * INR m * lambda * norm (sub f' f) ^ 2 <= sum m (fun j =>
    kept i s j (dot f' (phi (s j))) - kept i s j (dot f (phi (s j)))
    - (kept i' s' j (dot f' (phi (s' j))) - kept i' s' j (dot f (phi (s' j))))).
Proof.
  intros F F'. generalize (growth i s f f' F), (growth i' s' f' f F').
  rewrite <- (norm_sq (sub f f')), <- (norm_sq (sub f' f)), (norm_sub_sym f). intros.
  apply Rmult_le_reg_l with (/ INR m); [positive|].
  replace (/ INR m * (_ * _ ^ 2)) with (2 * lambda * norm (sub f' f) ^ 2) by (field; positive).
  rewrite !sum_minus. unfold J, data_term in *. lra.
Qed.

(** The fit is unique, so it depends only on the points that it keeps. *)
Lemma same_points i s f s' f' z : least i s f -> least i s' f' ->
  (forall j, (j < m)%nat -> j <> i -> s' j = s j) -> dot f' (phi z) = dot f (phi z).
Proof.
  intros F F' Same. pose proof (two_least _ _ _ _ _ _ F F') as Two.
  rewrite (sum_ext m _ (fun _ => 0)), sum_const in Two.
  2:{ intros j Early. unfold kept. destruct (Nat.eqb_spec j i); rewrite ?Same by auto; ring. }
  assert (0 < 2 * INR m * lambda) by positive. assert (norm (sub f' f) ^ 2 <= 0) by nra.
  pose proof (prediction_change f' f (phi z) kappa ltac:(lra) (features z)) as P.
  replace (norm (sub f' f)) with 0 in P by nra. apply abs_iff in P. lra.
Qed.

Theorem penalised_learner (D : Dist Z) :
  ok (Kn D) (fun s => loss_of phi cost A s (s m)) -> learner D m (loss_of phi cost A).
Proof.
  repeat split; auto. intros s i z w I. unfold loss_of. f_equal.
  apply (same_points m s _ (upd s i z)); try apply whole_least. intros. apply upd_off. lia.
Qed.

(** The cost changes by at most sigma times the change in the prediction, between [f] and [g]. *)
Definition slope_between sigma (f g : H) :=
  forall z, Rabs (cost z (dot f (phi z)) - cost z (dot g (phi z)))
            <= sigma * Rabs (dot f (phi z) - dot g (phi z)).

Context (sigma : R) (sigma_pos : 0 <= sigma).

Lemma loss_change f g z : slope_between sigma f g ->
  Rabs (cost z (dot f (phi z)) - cost z (dot g (phi z))) <= sigma * kappa * norm (sub f g).
Proof.
  intros L. specialize (L z).
  pose proof (prediction_change f g (phi z) kappa (Rlt_le _ _ kappa_pos) (features z)). nra.
Qed.

(** (11). The point that leaves and the point that enters each pay at most sigma kappa r. *)
Theorem model_change s i z : (i < m)%nat -> slope_between sigma (A (upd s i z)) (A s) ->
  norm (sub (A (upd s i z)) (A s)) <= sigma * kappa / (INR m * lambda).
Proof.
  intros I Slope. apply cancel_root; [positive..|].
  pose proof (loss_change _ _ (s i) Slope) as Leaves. pose proof (loss_change _ _ z Slope) as Enters.
  apply abs_iff in Leaves, Enters. apply Rmult_le_reg_l with 2; [lra|].
  eapply Rle_trans; [|eapply Rle_trans;
    [apply (two_least _ _ _ _ _ _ (whole_least s) (whole_least (upd s i z)))|]];
    [lra|].
  eapply Rle_trans; [apply (sum_but m _ i (2 * (sigma * kappa * norm (sub (A (upd s i z)) (A s)))) 0 I)|lra];
    unfold kept.
  - rewrite upd_at. destruct (Nat.eqb_spec i m); [lia|lra].
  - intros j _ Other. rewrite upd_off by assumption. lra.
Qed.

Theorem penalised_stable : (forall s t, slope_between sigma (A s) (A t)) ->
  stable m (loss_of phi cost A) (sigma ^ 2 * kappa ^ 2 / (INR m * lambda)).
Proof.
  intros Slope s i z w I. eapply Rle_trans; [now apply loss_change|].
  eapply Rle_trans; [apply Rmult_le_compat_l; [positive|now apply model_change]|]. lra.
Qed.

(** As for (11), but only the point that leaves pays. *)
Theorem removal_change i s f : (i < m)%nat -> least i s f -> slope_between sigma f (A s) ->
  norm (sub f (A s)) <= sigma * kappa / (2 * INR m * lambda).
Proof.
  intros I Least Slope. apply cancel_root; [positive..|].
  eapply Rle_trans; [apply (two_least _ _ _ _ _ _ (whole_least s) Least)|].
  eapply Rle_trans; [apply (sum_but m _ i (sigma * kappa * norm (sub f (A s))) 0 I)|lra]; unfold kept.
  - generalize (loss_change _ _ (s i) Slope). rewrite abs_iff, Nat.eqb_refl.
    destruct (Nat.eqb_spec i m); [lia|lra].
  - intros j Early Other. destruct (Nat.eqb_spec j m), (Nat.eqb_spec j i); try lia. lra.
Qed.

Theorem penalised_removal A' : penalised_without phi cost m lambda extra A' ->
  (forall i s, slope_between sigma (A' i s) (A s)) ->
  removal_stable m (loss_of phi cost A) (fun i => loss_of phi cost (A' i))
    (sigma ^ 2 * kappa ^ 2 / (2 * INR m * lambda)).
Proof.
  intros Without Slope s i z w I. split.
  - unfold loss_of. f_equal. apply (same_points i s _ (upd s i z) _ _ (Without i s) (Without i _)).
    intros. now apply upd_off.
  - eapply Rle_trans; [now apply loss_change|].
    eapply Rle_trans; [apply Rmult_le_compat_l; [positive|apply (removal_change i s _ I (Without i s)); auto]|
      ]. lra.
Qed.
End Penalised.

(** ** With no further penalty *)
Lemma no_penalty {Z} {H : Space} (phi : Z -> H) cost m kappa lambda A :
  regularised phi cost m kappa lambda A -> penalised phi cost m kappa lambda (fun _ => 0) A.
Proof.
  intros (N & K & P & X & Least). repeat split; auto using Rle_refl, Rplus_le_compat_r. intros f g t _. lra.
Qed.
Lemma no_penalty_without {Z} {H : Space} (phi : Z -> H) cost m lambda A' :
  minimises_without phi cost m lambda A' -> penalised_without phi cost m lambda (fun _ => 0) A'.
Proof. intros Least i s f. apply Rplus_le_compat_r, Least. Qed.
