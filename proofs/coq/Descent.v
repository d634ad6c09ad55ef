(** * The stability of gradient descent, full-batch and stochastic (after Hardt, Recht and Singer, 2016)

    A step on a point that two samples share never moves their two runs apart. A step on the point at which
    they differ moves them apart by at most 2 eta L, and it has weight 1 / m. *)
Require Export Curvature.

Section Descent.
Context {Z : Type} {H : Space} (loss : H -> Z -> R) (grad : H -> Z -> H) (start : H) (step : nat -> R).
Context (m : nat) (L smoothness eta : R).
Hypothesis (Gentle : gentle loss grad step m L smoothness eta) (Small : eta <= 2 / smoothness).
Let m_pos : (0 < m)%nat := proj1 Gentle.
Let smooth_pos : 0 < smoothness := proj1 (proj2 Gentle).
Let steps : forall k, 0 <= step k <= eta := proj1 (proj2 (proj2 Gentle)).
Let gradient f z : norm (grad f z) <= L := proj1 (proj2 (proj2 (proj2 Gentle)) f f z).
Let tangent f g z := proj2 (proj2 (proj2 (proj2 Gentle)) f g z).
Notation move := (step_on grad step).

Lemma L_pos (z : Z) : 0 <= L.
Proof. exact (Rle_trans _ _ _ (norm_pos _) (gradient start z)). Qed.

Lemma gentle_curvature : curvature_in loss grad 0 smoothness.
Proof. split; [lra|]. intros z f g. generalize (tangent f g z). unfold over_tangent. lra. Qed.

Lemma loss_lipschitz z f g : Rabs (loss g z - loss f z) <= L * norm (sub g f).
Proof.
  apply (convex_lipschitz loss grad (fun _ => True)); try easy; [|intros w u v; apply tangent].
  repeat split; auto. apply (L_pos z).
Qed.

(** A small step has the factor 1. *)
Lemma gentle_step k push f g Gf Gg : tracks 0 smoothness push f g Gf Gg ->
  norm (sub (sub g (scale (step k) Gg)) (sub (f : H) (scale (step k) Gf))) <= norm (sub g f) + step k * push.
Proof.
  intros Apart%(plain_step_apart _ _ _ 1 (step k)). pose proof (steps k).
  rewrite (Rabs_pos_eq (step k)) in Apart by lra.
  assert (2 / smoothness * smoothness = 2) by (field; lra).
  assert (expansion 0 smoothness 1 (step k) <= 1) by (apply Rmax_lub; apply abs_iff; nra).
  eapply Rle_trans; [eapply Rle_trans; [right|exact Apart]|generalize (norm_pos (sub g f)); nra].
  unfold norm. f_equal. dots. ring.
Qed.

Lemma shared_step k z f g : norm (sub (move k z g) (move k z f)) <= norm (sub g f).
Proof.
  generalize (gentle_step k _ _ _ _ _ (shared_point _ _ _ _ gentle_curvature z f g)). unfold step_on. lra.
Qed.

Lemma unshared_step k z w f g : norm (sub (move k w g) (move k z f)) <= norm (sub g f) + 2 * eta * L.
Proof.
  eapply Rle_trans; [apply (gentle_step k (2 * L))|generalize (steps k), (L_pos z); nra].
  apply (tracks_nearby _ _ _ _ _ _ (grad g z)); [apply (shared_point loss), gentle_curvature|].
  now apply norm_difference.
Qed.

Lemma mean_distance k s i z f g : (i < m)%nat ->
  / INR m * sum m (fun j => norm (sub (move k (upd s i z j) g) (move k (s j) f)))
  <= norm (sub g f) + 2 * eta * L / INR m.
Proof.
  intro I. pose proof (lt_0_INR _ m_pos). eapply Rle_trans.
  - apply Rmult_le_compat_l; [left; now apply Rinv_0_lt_compat|].
    apply (sum_but m _ i (norm (sub g f) + 2 * eta * L) (norm (sub g f))); [assumption|apply unshared_step|].
    intros j _ J. rewrite upd_off by assumption. apply shared_step.
  - right; field; lra.
Qed.

(** A full-batch step is the mean of the m one-point steps. *)
Lemma descent_step k s g : dot (descent grad start step m (S k) s) g
  = / INR m * sum m (fun j => dot (move k (s j) (descent grad start step m k s)) g).
Proof.
  simpl. set (f := descent _ _ _ _ _ _). dots. rewrite dot_vector_sum.
  rewrite (sum_ext m (fun j => dot (move _ _ _) _) (fun j => dot f g - step k * dot (grad f (s j)) g))
    by (intros; unfold step_on; now dots).
  rewrite sum_minus, sum_const, sum_scal. field. apply not_0_INR; lia.
Qed.

Lemma runs_apart T s i z : (i < m)%nat ->
  norm (sub (descent grad start step m T (upd s i z)) (descent grad start step m T s))
  <= INR T * (2 * eta * L / INR m).
Proof.
  intro I. induction T as [|k IH]; [apply norm_le; simpl; dots; lra|].
  set (f := descent grad start step m k s) in *. set (g := descent grad start step m k (upd s i z)) in *.
  assert (Inv : 0 < / INR m) by now apply Rinv_0_lt_compat, lt_0_INR.
  apply Rle_trans with (norm (sub g f) + 2 * eta * L / INR m); [|rewrite S_INR; lra].
  set (d := sub (descent _ _ _ _ (S k) _) _). apply norm_by_pairing.
  { pose proof (steps k). pose proof (L_pos z). pose proof (norm_pos (sub g f)).
    assert (0 <= eta * L) by nra. nra. }
  eapply Rle_trans; [|apply Rmult_le_compat_r; [apply norm_pos|apply (mean_distance k s i z f g I)]].
  unfold d at 1. rewrite dot_sub, !descent_step, <- Rmult_minus_distr_l, <- sum_minus, Rmult_assoc. fold f g.
  apply Rmult_le_compat_l; [lra|]. rewrite Rmult_comm, <- sum_scal. apply sum_le; intros j _.
  rewrite <- dot_sub, Rmult_comm. apply dot_below, Rle_refl.
Qed.

Theorem descent_stable T :
  stable m (fun s => loss (descent grad start step m T s)) (2 * L ^ 2 * INR T * eta / INR m).
Proof.
  intros s i z w I. eapply Rle_trans; [apply loss_lipschitz|].
  eapply Rle_trans; [apply Rmult_le_compat_l; [apply (L_pos z)|now apply runs_apart]|]. lra.
Qed.

(** For stochastic steps, work back from the last one. If the two runs' values are within [a] plus L times
    their distance, then one step earlier they are within [a + 2 eta L^2 / m] plus the same. *)
Lemma sgd_values T s i z : (i < m)%nat -> forall a value value',
  (forall f g, Rabs (value' g - value f) <= a + L * norm (sub g f)) ->
  Rabs (sgd_mean grad start step m T (upd s i z) value' - sgd_mean grad start step m T s value)
  <= a + INR T * (L * (2 * eta * L / INR m)).
Proof.
  intro I. pose proof (L_pos z). pose proof (lt_0_INR _ m_pos) as N.
  induction T as [|k IH]; intros a value value' Near.
  - assert (norm (sub start start) <= 0) by (apply norm_le; dots; lra).
    specialize (Near start start). simpl. nra.
  - rewrite S_INR. simpl. eapply Rle_trans; [apply (IH (a + L * (2 * eta * L / INR m)))|lra]. intros f g.
    pose proof (mean_distance k s i z f g I) as Mean. apply (Rmult_le_compat_l L) in Mean; [|assumption].
    pose proof (fun j (_ :
      (j < m)%nat) => proj1 (abs_iff _ _) (Near (move k (s j) f) (move k (upd s i z j) g)))
      as Each.
    set (apart := fun j => norm _) in Mean.
    assert (Up : sum m (fun j => value' (move k (upd s i z j) g) - value (move k (s j) f))
      <= sum m (fun j => a * 1 + L * apart j))
        by (apply sum_le; intros j J; apply Each in J; unfold apart; lra).
    assert (Down : sum m (fun j => value (move k (s j) f) - value' (move k (upd s i z j) g))
      <= sum m (fun j => a * 1 + L * apart j))
        by (apply sum_le; intros j J; apply Each in J; unfold apart; lra).
    rewrite sum_minus, sum_lin, sum_const in Up, Down.
    apply (Rmult_le_compat_l (/ INR m)) in Up, Down; try (left; now apply Rinv_0_lt_compat).
    assert (/ INR m * (a * INR m) = a) by (field; lra). apply abs_iff. lra.
Qed.

Theorem sgd_stable T :
  stable m (fun s z => sgd_mean grad start step m T s (fun f => loss f z)) (2 * L ^ 2 * INR T * eta / INR m).
Proof.
  intros s i z w I. eapply Rle_trans; [apply (sgd_values T s i z I 0)|lra].
  intros f g. rewrite Rplus_0_l. apply loss_lipschitz.
Qed.
End Descent.

(** ** Later points play no part *)
Section Later.
Context {Z : Type} {H : Space} (grad : H -> Z -> H) (start : H) (step : nat -> R).
Context (m : nat) (s t : nat -> Z) (Same : forall i, (i < m)%nat -> t i = s i).

Lemma descent_later T : descent grad start step m T t = descent grad start step m T s.
Proof.
  induction T as [|k IH]; [reflexivity|]. simpl. rewrite IH. do 2 f_equal.
  generalize (descent grad start step m k s). clear IH. intro f.
  induction m as [|n IH]; [reflexivity|]. simpl. now rewrite IH, Same by auto.
Qed.

Lemma sgd_later T value : sgd_mean grad start step m T t value = sgd_mean grad start step m T s value.
Proof.
  revert value. induction T as [|k IH]; [reflexivity|]. intro. simpl. rewrite IH. f_equal.
  extensionality f. f_equal. apply sum_ext; intros. now rewrite Same.
Qed.
End Later.
