(** * How the sharper bounds vary. Each falls strictly as delta grows, which is what Transfer.v asks. *)
Require Export Martingale.

Definition falls (bound : R -> R) := forall d d', 0 < d < d' -> d' < 1 -> bound d' < bound d.

(** [monotone] proves that an expression grows with its parts, given that they are not negative. *)
Ltac monotone := first [apply Rle_refl | assumption | lra | lazymatch goal with
  | |- _ + _ <= _ + _ => apply Rplus_le_compat; monotone
  | |- _ / ?c <= _ / ?c => apply Rmult_le_compat_r; [positive|monotone]
  | |- _ * _ <= _ * _ => apply Rmult_le_compat; [positive|positive|monotone|monotone]
  | |- sqrt _ <= sqrt _ => apply sqrt_le_1_alt; monotone
  | |- _ ^ 2 <= _ ^ 2 => apply pow_incr; split; [positive|monotone]
  end].

Lemma log_falls : falls (fun d => ln (/ d)).
Proof. intros d d' order _. apply ln_increasing; [positive|apply Rinv_lt_contravar; nra]. Qed.

Lemma root_falls a b : 0 < a -> 0 < b -> falls (fun d => a * sqrt (ln (/ d) * b)).
Proof.
  intros a_pos b_pos d d' order small. pose proof (log_falls d d' order small).
  pose proof (ln_inverse_pos d' ltac:(lra)). apply Rmult_lt_compat_l, sqrt_lt_1_alt; nra.
Qed.

Lemma spread_falls M m : 0 < M -> 0 < m -> falls (fun d => spread M d m).
Proof. intros. apply root_falls; positive. Qed.

(** With v = 1 + 2 L, it is v - 1/v + ln (1 + v) (1 + 1/v), and ln (1 + v) is at most v. *)
Lemma stretch_falls : falls stretch.
Proof.
  intros d d' order small. pose proof (log_falls d d' order small) as less.
  pose proof (ln_inverse_pos d' ltac:(lra)). unfold stretch. cbv beta in less.
  set (L := ln (/ d)) in *. set (L' := ln (/ d')) in *.
  assert (ln (2 + 2 * L') < ln (2 + 2 * L)) by (apply ln_increasing; lra).
  pose proof (exp_ineq1_le (ln (2 + 2 * L'))) as log_small. rewrite exp_ln in log_small by lra.
  apply Rlt_le_trans with ((2 * L + ln (2 + 2 * L')) * (2 + 2 * L) / (1 + 2 * L));
    [|apply Rmult_le_compat_r; [positive|nra]].
  apply Rminus_gt_0_lt.
  replace (_ - _) with (2 * (L - L') * ((1 + 2 * L) * (1 + 2 * L') + 1 - ln (2 + 2 * L'))
                        / ((1 + 2 * L) * (1 + 2 * L'))) by (field; lra).
  apply Rdiv_lt_0_compat; [apply Rmult_lt_0_compat; nra|positive].
Qed.

Section Forms.
Context (M m : R) (M_pos : 0 < M) (m_pos : 0 < m).

Lemma localised_falls beta : 0 <= beta -> falls (fun d => localised_form M beta d m).
Proof.
  intros beta_pos d d' order small. pose proof (stretch_falls d d' order small).
  apply Rplus_lt_le_compat; [now apply spread_falls|monotone].
Qed.

Lemma regularised_falls beta gamma :
  0 < beta -> 0 < gamma -> falls (fun d => regularised_form M beta gamma d m).
Proof.
  intros beta_pos gamma_pos d d' order small. pose proof (spread_falls M m M_pos m_pos d d' order small).
  pose proof (spread_pos M d' m M_pos ltac:(lra) m_pos). apply Rplus_lt_le_compat; [lra|monotone].
Qed.

Lemma spread_plus_falls c : falls (fun d => spread M d m + c).
Proof. intros d d' order small. now apply Rplus_lt_compat_r, spread_falls. Qed.

Lemma stray_pos t d : 0 < t -> 0 < d < 1 -> 0 < stray M t d m.
Proof. intros t_pos range. pose proof (stretch_pos d range). apply Rmin_glb_lt; positive. Qed.

Lemma ridge_local_falls t : 0 < t -> falls (fun d => ridge_local_form M t d m).
Proof.
  intros t_pos d d' order small.
  pose proof (spread_falls M m M_pos m_pos (d / 2) (d' / 2) ltac:(lra) ltac:(lra)).
  pose proof (stretch_falls (d / 2) (d' / 2) ltac:(lra) ltac:(lra)).
  pose proof (spread_pos M (d' / 2) m M_pos ltac:(lra) m_pos).
  pose proof (stray_pos t (d' / 2) t_pos ltac:(lra)).
  assert (stray M t (d' / 2) m <= stray M t (d / 2) m).
  { apply Rmin_glb; [eapply Rle_trans; [apply Rmin_l|]|eapply Rle_trans; [apply Rmin_r|]]; monotone. }
  apply Rplus_lt_le_compat; [assumption|monotone].
Qed.
End Forms.

Section ThreeParts.
Context (B t m : R) (B_pos : 0 < B) (t_pos : 0 < t) (m_pos : 0 < m).

Lemma three_parts_fall v z k : 0 < v -> 1 <= k -> (forall l l', 0 < l' < l -> 0 <= z l' <= z l) ->
  falls (fun d => let l := ln (/ (d / k)) in three_part_form B t v (z l) l m).
Proof.
  intros v_pos parts grows d d' order small. assert (0 < / k) by positive. assert (/ k * k = 1) by (field; lra).
  assert (0 < d / k < d' / k /\ d' / k < 1) as [less below] by (repeat split; nra).
  pose proof (log_falls _ _ less below). pose proof (ln_inverse_pos (d' / k) ltac:(lra)).
  destruct (grows (ln (/ (d / k))) (ln (/ (d' / k)))); [lra|].
  apply Rmult_lt_compat_l, Rplus_lt_le_compat; [positive| |monotone].
  apply Rmult_lt_compat_l, sqrt_lt_1_alt; [positive|]. split; [positive|].
  apply Rmult_lt_compat_r; [positive|lra].
Qed.

Lemma ridge_moments_falls : falls (fun d => ridge_moments_form B t d m).
Proof.
  apply (three_parts_fall _ (fun l => centred_zeta t l m)); try positive.
  intros. unfold centred_zeta. split; [positive|monotone].
Qed.
End ThreeParts.
