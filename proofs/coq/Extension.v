(** * A minimiser whose cost is steep only beyond its reach is also the minimiser of a Lipschitz cost

    Continue the cost beyond the reach with the slope sigma. Within the norm n nothing changes, and a longer
    model does no better than its own multiple of norm n. *)
Require Export Penalised.

Definition clamp r p := Rmax (- r) (Rmin p r).
Definition extended {Z} (cost : Z -> R -> R) r sigma z p := cost z (clamp r p) + sigma * Rabs (p - clamp r p).

Ltac by_places := unfold clamp, Rmax, Rmin, Rabs in *; repeat destruct Rle_dec; repeat destruct Rcase_abs.

Section Cost.
Context {Z : Type} (cost : Z -> R -> R) (r sigma : R) (r_pos : 0 < r) (sigma_pos : 0 <= sigma).
Hypotheses (Convex : convex cost) (Slope : slope_within cost r sigma).
Notation cost' := (extended cost r sigma).

Lemma clamp_within p : Rabs (clamp r p) <= r.
Proof. clear Slope. by_places; lra. Qed.
Lemma clamp_id p : Rabs p <= r -> clamp r p = p.
Proof. rewrite abs_iff. unfold clamp, Rmax, Rmin. repeat destruct Rle_dec; lra. Qed.
Lemma extended_within z p : Rabs p <= r -> cost' z p = cost z p.
Proof. intro P. unfold extended. rewrite clamp_id, Rminus_diag_eq, Rabs_R0 by auto. ring. Qed.

(** The new cost is the least of cost q + sigma |p - q| over the q within the reach. *)
Lemma extended_least z p q : Rabs q <= r -> cost' z p <= cost z q + sigma * Rabs (p - q).
Proof.
  intro Q. generalize (Slope z _ _ (clamp_within p) Q). rewrite abs_iff. unfold extended.
  replace (Rabs (p - q)) with (Rabs (p - clamp r p) + Rabs (clamp r p - q)); [lra|].
  apply abs_iff in Q. by_places; lra.
Qed.

Lemma extended_lipschitz : lipschitz cost' sigma.
Proof.
  assert (Rise : forall z p q, cost' z p - cost' z q <= sigma * Rabs (p - q)).
  { intros z p q. generalize (extended_least z p _ (clamp_within q)), (Rabs_triang (p - q) (q - clamp r q)).
    replace (p - q + _) with (p - clamp r q) by ring. unfold extended at 3. nra. }
  intros z p q. generalize (Rise z p q), (Rise z q p). rewrite (Rabs_minus_sym q), abs_iff. lra.
Qed.

Lemma extended_convex : convex cost'.
Proof.
  intros z p q t T. generalize (clamp_within p), (clamp_within q). rewrite !abs_iff. intros P Q.
  eapply Rle_trans; [apply (extended_least z _ (clamp r p + t * (clamp r q - clamp r p))), abs_iff; nra|].
  generalize (Convex z (clamp r p) (clamp r q) t T),
    (Rabs_triang ((1 - t) * (p - clamp r p)) (t * (q - clamp r q))).
  rewrite !Rabs_mult, (Rabs_pos_eq t), (Rabs_pos_eq (1 - t)) by lra.
  replace (p + _ - _) with ((1 - t) * (p - clamp r p) + t * (q - clamp r q)) by ring. unfold extended.
  intros Chord Triangle%(Rmult_le_compat_l sigma); lra.
Qed.

(** Clamping a stretched prediction only lessens the stretch. *)
Lemma clamp_stretch p u : Rabs p <= r -> 0 <= u -> exists v, 0 <= v <= u /\
  clamp r ((1 + u) * p) = (1 + v) * p.
Proof.
  intros P U. destruct (Rle_dec (Rabs ((1 + u) * p)) r) as [Near|Far];
    [exists u; rewrite clamp_id; auto; lra|].
  rewrite abs_iff in P, Far. assert (Sign : 0 < p \/ p < 0) by nra. unfold clamp. destruct Sign.
  - exists (r / p - 1). assert (r / p * p = r) by (field; lra). rewrite Rmin_right, Rmax_right; nra.
  - exists (- r / p - 1). assert (- r / p * p = - r) by (field; lra). rewrite Rmin_left, Rmax_left; nra.
Qed.
End Cost.

Theorem extension {Z} {H : Space} (phi : Z -> H) cost m kappa lambda A n sigma :
  regularised phi cost m kappa lambda A -> convex cost -> restrains cost kappa lambda n -> 0 < n ->
  0 <= sigma ->
  slope_within cost (kappa * n) sigma -> let cost' := extended cost (kappa * n) sigma in
  convex cost' /\ lipschitz cost' sigma /\ regularised phi cost' m kappa lambda A /\
  loss_of phi cost' A = loss_of phi cost A.
Proof.
  intros Reg Convex Restrains N S Slope cost'. pose proof Reg as (M & K & P & X & Least).
  assert (Wide : 0 < kappa * n) by positive. pose proof (no_penalty _ _ _ _ _ _ Reg) as Pen.
  assert (Short : forall s, norm (A s) <= n) by (intro; eapply least_norm; eauto using whole_least).
  assert (Reach : forall f z, norm f <= n -> Rabs (dot f (phi z)) <= kappa * n).
  { intros f z F. generalize (prediction_bound f (phi z) kappa ltac:(lra) (X z)). nra. }
  assert (Same : forall s f, norm f <= n ->
    objective phi cost' m lambda s f = objective phi cost m lambda s f).
  { intros. unfold objective. do 2 f_equal. apply sum_ext; intros. apply extended_within; auto. }
  split; [now apply extended_convex|]. split; [now apply extended_lipschitz|]. split.
  2:{ extensionality s. extensionality z. unfold loss_of. apply extended_within; auto. }
  repeat split; auto. intros s f. rewrite Same by auto.
  destruct (Rle_lt_dec (norm f) n) as [Inside|Long]; [now rewrite Same|].
  pose (g := scale (n / norm f) f). pose (u := (norm f - n) / n). assert (U : 0 <= u) by (unfold u; positive).
  assert (Square : dot g g = n ^ 2) by (unfold g; dots; rewrite <- norm_sq; field; lra).
  assert (G : norm g <= n) by (apply norm_le; lra). apply Rle_trans with (1 := Least s g).
  assert (Data : / INR m * sum m (fun j => cost (s j) (dot g (phi (s j))) - cost' (s j) (dot f (phi (s j))))
    <= u * (2 * lambda * n ^ 2)).
  { apply (mean_le m M); intros j _. pose proof (Reach g (s j) G) as Within.
    replace (dot f _) with ((1 + u) * dot g (phi (s j))) by (unfold g, u; dots; field; lra).
    unfold cost', extended. destruct (clamp_stretch _ Wide _ u Within U) as (v & V & ->).
    pose proof (proj2 Restrains (s j) _ v n (proj1 V) (Rle_refl _) Within).
    assert (0 <= (u - v) * (2 * lambda * n ^ 2)) by positive. set (beyond := sigma * _).
    assert (0 <= beyond) by (unfold beyond; positive). lra. }
  replace (u * _) with (2 * lambda * n * (norm f - n)) in Data by (unfold u; field; lra).
  rewrite sum_minus in Data.
  assert (0 < lambda * (norm f - n) ^ 2) by positive. unfold objective. rewrite Square, <- (norm_sq f). lra.
Qed.
