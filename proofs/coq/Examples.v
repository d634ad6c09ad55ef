(** * The hypotheses of the lemmas on minimisers and on two runs can be met, with one weight *)
Require Export HuberDescent Recurrence.

Lemma line_norm (f : Line) : norm f = Rabs f.
Proof. apply sqrt_Rsqr_abs. Qed.

(** ** The elastic net *)
Definition soft_threshold a b mu := (Rmax 0 (b - mu / 2) - Rmax 0 (- b - mu / 2)) / a.

Lemma soft_threshold_least a b mu f : 0 < a -> 0 <= mu -> let w := soft_threshold a b mu in
  a * w ^ 2 - 2 * b * w + mu * Rabs w <= a * f ^ 2 - 2 * b * f + mu * Rabs f.
Proof.
  intros A Mu w. assert (W : a * w = Rmax 0 (b - mu / 2) - Rmax 0 (- b - mu / 2))
    by (unfold w, soft_threshold; field; lra).
  clearbody w. assert (Bowl : 0 <= a * (f - w) ^ 2) by positive.
  enough (0 <= 2 * (a * w - b) * (f - w) + mu * (Rabs f - Rabs w)) by lra. clear Bowl.
  assert (Cases : 0 <= w /\ a * w - b = - mu / 2 \/ w <= 0 /\ a * w - b = mu / 2 \/ w = 0 /\ - mu <= 2 * b
    <= mu).
  { revert W. unfold Rmax. repeat destruct Rle_dec; intro; [right; right|left|right; left|right; right]; nra.
    }
  clear W. destruct Cases as [(Sign & ->)|[(Sign & ->)|(-> & Small)]]; unfold Rabs; repeat destruct Rcase_abs;
    nra.
Qed.

Theorem elastic_net {Z} (x y : Z -> R) m kappa lambda mu :
  (0 < m)%nat -> 0 < kappa -> 0 < lambda -> 0 <= mu -> labels_within x kappa ->
  exists A A', penalised (H := Line) x (squared y) m kappa lambda (fun f => mu * norm f) A /\
    penalised_without (H := Line) x (squared y) m lambda (fun f => mu * norm f) A'.
Proof.
  intros N K P Mu X. pose (mean i (s : nat -> Z) F := / INR m * sum m
    (fun j => if Nat.eqb j i then 0 else F (s j))).
  pose (A' i s := soft_threshold (mean i s (fun z => x z ^ 2) + lambda) (mean i s (fun z => x z * y z)) mu).
  assert (Without : penalised_without (H := Line) x (squared y) m lambda (fun f => mu * norm f) A').
  { intros i s f. assert (Parabola : forall w : R, objective_without (H := Line) x (squared y) m lambda i s w
      = mean i s (fun z => y z ^ 2) + (mean i s (fun z => x z ^ 2) + lambda) * w ^ 2
        - 2 * mean i s (fun z => x z * y z) * w).
    { intro w. unfold objective_without, mean, squared. generalize (/ INR m). intro c. clear.
      induction m as [|n IH]; simpl in *; [ring|]. destruct Nat.eqb; lra. }
    rewrite !Parabola, !line_norm. assert (0 <= mean i s (fun z => x z ^ 2)).
    { apply Rmult_le_pos; [positive|]. apply sum_pos; intros. destruct Nat.eqb; positive. }
    generalize (soft_threshold_least (mean i s (fun z => x z ^ 2) + lambda)
      (mean i s (fun z => x z * y z)) mu f
      ltac:(lra) Mu). unfold A'. cbv zeta. lra. }
  exists (A' m), A'. repeat split; auto.
  - intro z. generalize (X z). rewrite abs_iff. simpl. nra.
  - intros f g t T. rewrite !line_norm. unfold towards. simpl.
    replace (f + _) with ((1 - t) * f + t * g) by ring. generalize (Rabs_triang ((1 - t) * f) (t * g)).
    rewrite !Rabs_mult, (Rabs_pos_eq t), (Rabs_pos_eq (1 - t)) by lra. nra.
  - intro. positive.
  - rewrite line_norm. simpl. rewrite Rabs_R0. ring.
  - intros s f. rewrite <- !(without_none _ _ m). apply Without.
Qed.

(** ** The classes of losses *)
Theorem classes_on_a_line : classes_statement.
Proof.
  intros Z y Y. exists Line, 1, (fun f : R => -1 <= f <= 1), clip.
  assert (Interval : convex_set (H := Line) (fun f : R => -1 <= f <= 1))
    by (intros f g t; unfold towards; simpl; nra).
  split; [simpl; ring|]. split; [intro; rewrite abs_iff; simpl; lra|]. split; [|split].
  - intros c gamma s Between. exists (fun (f : R) z => c * (f - y z)). split; split; try positive.
    + split; [assumption|]. intros f z F. rewrite line_norm, Rabs_mult, (Rmult_comm 2).
      apply Rmult_le_compat_l; [positive|]. generalize (Y z). rewrite !abs_iff. lra.
    + intros z f g. rewrite norm_sq. unfold over_tangent. simpl.
      assert (0 <= (c - gamma) * (g - f) ^ 2 /\ 0 <= (s - c) * (g - f) ^ 2) by positive. lra.
  - exists (fun (f : R) z => if Rle_dec (y z) f then 1 else -1). split; [split; [lra|split; [assumption|]]|].
    + intros f z _. rewrite line_norm. apply abs_iff. destruct Rle_dec; lra.
    + intros z f g. unfold over_tangent, Rabs. simpl. destruct Rle_dec; repeat destruct Rcase_abs; lra.
  - intros grad m a b which T Steps shares s. set (update := fun k (_ : nat) => _).
    assert (Each : forall k, -1 <= state_after grad m update (fun _ => zero) shares s k O <= 1).
    { intros [|k]; [simpl; lra|apply clip_range]. }
    split.
    + destruct which; [apply Each|]. unfold trained, output. set (F := fun k => state_after _ _ _ _ _ _ _ _).
      generalize (dot_combination T (fun _ => / INR T) F 1),
        (mean_in T F (-1) 1 Steps (fun k _ => Each (S k))).
      clearbody F. rewrite sum_scal, (sum_ext T (fun j => dot _ _) F) by (intros; apply Rmult_1_r). simpl.
      lra.
    + intros k j. split; [split; [easy|generalize (Each k); unfold combination; simpl; lra]|].
      intros f g. rewrite !line_norm. simpl. unfold clip, Rmax, Rmin, Rabs.
      repeat destruct Rle_dec; repeat destruct Rcase_abs; lra.
Qed.

(** ** The kinds of batches *)
Theorem batches_exist : batches_statement.
Proof.
  split.
  { intros. exists (solution L gamma s update h). split; intros; apply Rle_refl. }
  intros m N. assert (Below : forall k, (k mod m < m)%nat) by (intro; apply Nat.mod_upper_bound; lia). split.
  - split; [auto|]. intros k' Epoch Place. rewrite (Nat.div_mod_eq k m), (Nat.div_mod_eq k' m). congruence.
  - destruct (full_batch m N) as (Positive & Total).
    exists (all_functions nat), (weighted m (full m) (fun k => k) Positive Total).
    split; [easy|]. split; [auto using only_batch|]. intros j J. simpl.
    etransitivity; [|apply (sum_only m j (full m) J)].
    apply sum_ext; intros. now rewrite Nat.mod_small.
Qed.
