(** * The stability of any update rule

    On each path, which is a sequence of batches, the distance between two runs obeys the recurrence. *)
Require Export Recurrence.
Require Import Bridge.

(** ** One step, with the printed formulas *)
Lemma printed_step {H : Space} L gamma s h (G G' : H -> H) n a x b u u' : 0 <= L -> 0 <= h ->
  let f := combination n x u in let g := combination n x u' in tracks gamma s (2 * L * h) f g (G f) (G' g) ->
  norm (sub (gradient_step G' n a x b u') (gradient_step G n a x b u))
  <= one_step L gamma s n a x b (fun i => norm (sub (u' i) (u i))) h.
Proof.
  intros L_pos Share f g Tracks. eapply Rle_trans; [apply step_apart, Tracks|]. apply Rplus_le_compat.
  - apply sum_le; intros. apply Rmult_le_compat_r; [positive|apply factor_bridge].
  - rewrite push_linear. generalize (push_bridge L b L_pos). nra.
Qed.

Theorem two_runs : two_runs_statement.
Proof.
  intros Z H loss grad inside L m share sample i G' h G Bounded Batch I Change.
  pose proof (proj1 Bounded) as L_pos.
  assert (Differs : differs_by grad inside L m share sample G' h).
  { destruct Change as [(z & -> & ->)|(-> & ->)]; [now apply replaced_differs|now apply removed_differs]. }
  pose proof (proj1 Differs). repeat split; intros.
  - apply printed_step; [lra..|]. eapply any_tracks; eauto.
  - apply printed_step; [lra..|]. eapply smooth_tracks; eauto.
  - eapply Rle_trans; [eapply rough_step; eauto|].
    destruct (rough_bridge L a b) as (x & y & z & -> & X & Y & Const); auto.
    apply (Rmult_le_compat_r (norm (sub g f) ^ 2)) in X; [|positive].
    apply (Rmult_le_compat_r (norm (sub g f) * h)) in Y; [lra|positive].
Qed.

Theorem root_mean_square : root_mean_square_statement.
Proof.
  intros Seed K E L a b d h d' D Ok Share Ok' L_pos A B D_pos Mean Step Independent Square.
  assert (Below : E d <= D).
  { apply sq_le; [assumption|]. generalize (E_shift E d (E d) Ok).
    assert (E (fun _ => 0) <= E (fun x => (d x - E d) ^ 2)) as Sign by (apply E_mono; [ok..|intro; positive]).
    rewrite E_const in Sign. lra. }
  split; [assumption|]. destruct (rough_bridge L a b) as (x & y & z & Form & X & Y & _); auto. rewrite Form.
  eapply Rle_trans; [apply (E_le2 E x (fun s => d s ^ 2) y (fun s => d s * h s) z); [ok..|]|].
  - intro seed. rewrite <- Form. apply Step.
  - rewrite Independent. assert (0 <= 4 * a * b * L) by positive. pose proof (pow2_ge_0 a).
    apply Rplus_le_compat_r, Rplus_le_compat; apply Rmult_le_compat_l; nra.
Qed.

(** ** A run reads only the points that have a share *)
Lemma same_run {Z} {H : Space} (grad : H -> Z -> H) m update start which T shares s s' :
  (forall k j, (j < m)%nat -> shares k j = 0 \/ s' j = s j) ->
  trained grad m update start which T shares s' = trained grad m update start which T shares s.
Proof.
  intro Same. unfold trained. f_equal. extensionality k. generalize O. apply equal_f.
  induction k as [|k IH]; simpl; [reflexivity|]. rewrite IH. extensionality j. f_equal. extensionality f.
  specialize (Same k). clear IH. unfold batch_gradient. induction m as [|n IH]; simpl; [reflexivity|].
  rewrite IH by auto. destruct Req_EM_T; [reflexivity|]. now destruct (Same n) as [| ->]; auto.
Qed.

Section Iteration.
Context {Z : Type} {H : Space} (loss : H -> Z -> R) (grad : H -> Z -> H) (inside : H -> Prop) (L : R).
Context (m : nat) (update : nat -> nat -> rule H) (start : nat -> H) (which : iterate) (T : nat).
Hypotheses (Bounded : bounded_gradients grad inside L)
  (Inside : stays_inside grad inside m update start which T).
Let L_pos : 0 <= L := proj1 Bounded.
Notation state := (state_after grad m update start).
Notation model := (trained grad m update start which T).
Notation gradient := (batch_gradient grad m).

(** ** The distance on one path *)
Section Path.
Context (shares shares' : nat -> nat -> R) (sample sample' : nat -> Z) (h : nat -> R).
Notation distance k j := (norm (sub (state shares' sample' k j) (state shares sample k j))).

Definition neighbours := forall k,
  batch m (shares k) /\ differs_by grad inside L m (shares k) sample (gradient (shares' k) sample') (h k).
Definition path_within gamma s (drift : nat -> R) :=
  forall k, (k <= T)%nat -> distance k O <= drift k + solution L gamma s update h k O.

Lemma tracked_path gamma s : (forall k, 0 <= h k) -> (forall k f g, inside f -> inside g ->
    tracks gamma s (2 * L * h k) f g (gradient (shares k) sample f) (gradient (shares' k) sample' g)) ->
  path_within gamma s (fun _ => 0).
Proof.
  intros Share Tracks k _. rewrite Rplus_0_l. generalize O.
  induction k as [|k IH]; intro j; simpl; [rewrite norm_sub_self; lra|].
  generalize (proj2 (Inside shares sample) k j), (proj2 (Inside shares' sample') k j).
  induction (update k j) as [|a b u U v V|n a x b u U|P u U]; simpl; [auto|intros (A & B) (A' & B')..].
  - specialize (U A A'). specialize (V B B'). set (du := sub _ _) in U. set (dv := sub _ _) in V.
    eapply Rle_trans; [apply (norm_combination _ a du b dv); intro; unfold du, dv; dots; ring|].
    generalize (Rabs_pos a), (Rabs_pos b). nra.
  - eapply Rle_trans; [apply (printed_step L gamma s (h k)); auto|]. apply one_step_le. auto.
  - eapply Rle_trans; [apply B|auto].
Qed.

Theorem smooth_path gamma s : curvature_in loss grad gamma s -> neighbours ->
  path_within gamma s (fun _ => 0).
Proof.
  intros Curved Near. apply tracked_path; [apply Near|]. intros k f g F G.
  apply (smooth_tracks loss grad inside); auto; apply Near.
Qed.

(** The squares of the drifts add up, and the changed point adds what it would for linear losses. *)
Theorem rough_path P a b drift : (forall k j, update k j = plain_rule (P k) (a k) (b k)) ->
  subgradients loss grad -> (forall k, 0 <= drift k) ->
  (forall k, (k < T)%nat ->
     0 <= a k /\ 0 <= b k /\ (a k * drift k) ^ 2 + (2 * L * b k) ^ 2 <= drift (S k) ^ 2) ->
  neighbours -> path_within 0 0 drift.
Proof.
  intros Rule Convex Drift Steps Near k Early. set (D := solution _ _ _ _ _).
  enough (0 <= D k O /\ distance k O <= drift k + D k O) by tauto.
  induction k as [|k IH]; [unfold D; simpl; rewrite norm_sub_self; generalize (Drift O); lra|].
  destruct IH as (Sign & Close); [lia|].
  destruct (Steps k Early) as (A & B & Grows), (Near k) as (Batch & Differs).
  pose proof (proj1 Differs) as Share. pose proof (Drift k). pose proof (Drift (S k)).
  assert (Push : 0 <= 2 * L * b k * h k) by positive. assert (Kept : 0 <= a k * D k O) by positive.
  assert (Next : a k * D k O + 2 * L * b k * h k <= D (S k) O).
  { unfold D at 2. simpl. rewrite Rule. simpl. unfold one_step. simpl. fold D. rewrite push_linear.
    generalize (factor_bridge (a k) (b k * 1) 0 0), (push_bridge L (b k) L_pos). unfold expansion.
    rewrite Rmult_0_r, Rminus_0_r, Rmax_left, !Rabs_pos_eq by lra. nra. }
  split; [lra|]. eapply Rle_trans; [|apply Rplus_le_compat_l, Next]. clear Next.
  generalize (proj2 (Inside shares sample) k O), (proj2 (Inside shares' sample') k O). simpl. rewrite Rule.
  intros ((_ & F) & Map) ((_ & G) & _). eapply Rle_trans; [apply Map|]. apply sq_le; [positive|].
  pose proof (rough_step loss grad inside L Bounded m _ Batch _ _ _ Differs _ _ F G (a k) (b k) Convex A B)
    as Square.
  replace (norm (sub (combination _ _ _) _)) with (distance k O) in Square
    by (unfold norm, combination; simpl; f_equal; dots; ring).
  eapply Rle_trans; [eapply Rle_trans; [right|exact Square]|clear Square F G].
  { rewrite !norm_sq. set (x := sub _ _). set (y := sub (sub _ _) _).
    enough (Same : forall v, dot x v = dot y v) by now rewrite Same, dot_sym, Same.
    intro v. unfold x, y. simpl value. unfold gradient_step. rewrite !dot_sub, !dot_scale, !dot_combination.
    simpl. ring. }
  set (d := distance k O) in *.
  assert (0 <= a k * d <= a k * drift k + a k * D k O) by (split; [unfold d; positive|nra]).
  assert (a k * drift k <= drift (S k)) by (apply sq_le; [auto|generalize (pow2_ge_0 (2 * L * b k)); lra]).
  assert (Algebra : forall x u e p u', 0 <= x <= u + e -> 0 <= e -> 0 <= p -> u <= u' ->
    x ^ 2 + 2 * x * p + u' ^ 2 - u ^ 2 <= (u' + (e + p)) ^ 2).
  { clear. intros. assert (x ^ 2 <= (u + e) ^ 2) by nra. nra. }
  eapply Rle_trans; [|apply (Algebra (a k * d) (a k * drift k)); assumption]. lra.
Qed.

Lemma path_loss gamma s drift z : lipschitz_inside loss inside L -> path_within gamma s drift ->
  Rabs (loss (model shares' sample') z - loss (model shares sample) z)
  <= beta_of L which T drift (final which T (solution L gamma s update h)).
Proof.
  intros Lipschitz Path. eapply Rle_trans; [apply Lipschitz; apply Inside|]. apply Rmult_le_compat_l; [auto|].
  eapply Rle_trans; [apply output_apart|].
  rewrite <- (Rmult_1_l (of_output _ _ drift)), <- (Rmult_1_l (final _ _ _)). unfold final.
  rewrite <- of_output_lin. apply of_output_le; intros. rewrite !Rmult_1_l. now apply Path.
Qed.
End Path.

Lemma replaced_neighbours shares sample i z : (forall k, batch m (shares k)) -> (i < m)%nat ->
  neighbours shares shares sample (upd sample i z) (fun k => shares k i).
Proof. intros Batch I k. split; [auto|now apply replaced_differs]. Qed.

(** ** From the distance on each path to beta *)
Section Batches.
Context (gamma s : R) (drift : nat -> R) (Lipschitz : lipschitz_inside loss inside L).
Hypothesis Paths : forall shares shares' sample sample' h,
  neighbours shares shares' sample sample' h -> path_within shares shares' sample sample' h gamma s drift.
Notation beta := (beta_of L which T drift).
Notation exact h := (final which T (solution L gamma s update h)).

Lemma beta_le a b : a <= b -> beta a <= beta b.
Proof. unfold beta_of. nra. Qed.

Lemma exact_le h d : dominates L update T gamma s h d -> exact h <= final which T d.
Proof. intro Above. apply of_output_le; intros. now apply (solution_least _ _ _ _ T). Qed.

Lemma replaced_loss shares sample i z w : (forall k, batch m (shares k)) -> (i < m)%nat ->
  Rabs (loss (model shares (upd sample i z)) w - loss (model shares sample) w)
    <= beta (exact (fun k => shares k i)).
Proof. intros. now apply path_loss, Paths, replaced_neighbours. Qed.

Lemma in_full : stable_in_full loss grad L m update start which T gamma s drift.
Proof.
  intro d. split; intros Above sample i z w I; pose proof (full_batch m ltac:(lia)) as Batch; [|split].
  - eapply Rle_trans; [apply replaced_loss; auto|now apply beta_le, exact_le].
  - f_equal. apply same_run. intros k j _. unfold omit, upd. destruct Nat.eqb; auto.
  - eapply Rle_trans; [|apply beta_le, exact_le, Above]. apply path_loss, Paths; [assumption|].
    intro k. split; [assumption|]. now apply (removed_differs grad inside L Bounded m (full m)).
Qed.

Lemma at_random : stable_at_random loss grad L m update start which T gamma s drift.
Proof.
  intros Seed K E shares d Batches Fair Ok Above sample i z w I.
  pose proof (solution_mean L gamma s update E (fun seed k => shares seed k i) (fun k => proj1 (Fair k i I)))
    as Each.
  cbv beta in Each. rewrite (functional_extensionality _ _ (fun k => proj2 (Fair k i I))) in Each.
  pose (far seed := exact (fun k => shares seed k i)).
  assert (Far : ok K far /\ E far = exact (fun _ => / INR m)).
  { unfold far, final. destruct which; cbn [of_output]; [apply Each|].
    assert (Term : forall k, ok K (fun seed => solution L gamma s update (fun k => shares seed k i) (S k) O))
      by (intro; apply Each).
    split; [ok|]. rewrite E_scal, E_sum by (auto; ok).
    f_equal. apply sum_ext; intros k _. apply (Each (S k)). }
  destruct Far as (Far & Mean). eapply Rle_trans; [|apply beta_le, exact_le, Above]. rewrite <- Mean.
  pose proof (fun seed => proj1 (abs_iff _ _) (replaced_loss (shares seed) sample i z w (Batches seed) I))
    as Path.
  assert (Signed : forall sign, sign = 1 \/ sign = -1 -> E (fun seed =>
      sign * (loss (model (shares seed) (upd sample i z)) w - loss (model (shares seed) sample) w))
    <= L * E far + L * of_output which T drift).
  { intros sign Sign. apply E_le; [ok|auto|]. intro seed. generalize (Path seed). unfold beta_of, far.
    destruct Sign as [-> | ->]; lra. }
  generalize (Signed 1 ltac:(auto)), (Signed (-1) ltac:(auto)).
  rewrite !E_scal, E_minus, abs_iff by (auto; ok). unfold beta_of. lra.
Qed.

Lemma epoch_by_epoch : stable_in_epochs loss grad L m update start which T gamma s drift.
Proof.
  intros order epochs d worst Epochs Enough Worst Each sample i z w I.
  eapply Rle_trans; [apply replaced_loss; [intro; apply only_batch, Epochs|exact I]|]. apply beta_le.
  eapply Rle_trans; [apply exact_le, (superposition _ _ _ _ _ _ d); [intro; apply only_pos|apply Each]|].
  eapply Rle_trans; [|apply (once_an_epoch m order i T); assumption].
  unfold final. rewrite (of_output_sum _ _ _ _ (fun u k => d u k O)).
  apply sum_le; intros k Early. apply Rmult_le_compat_l; [apply only_pos|now apply Each].
Qed.

Theorem all_batches : stable_for_all_batches loss grad L m update start which T gamma s drift.
Proof. exact (conj in_full (conj at_random epoch_by_epoch)). Qed.
End Batches.

Theorem any_rule shares d : subgradients loss grad -> (forall k, batch m (shares k)) ->
  dominates L update T 0 0 (fun _ => 1) d -> stable m (fun s => loss (model shares s)) (L * final which T d).
Proof.
  intros Convex Batch Above sample i z w I. eapply Rle_trans.
  - apply (path_loss _ _ _ _ (fun _ => 1) 0 0 (fun _ => 0)); [now apply (convex_lipschitz loss grad)|].
    apply tracked_path; [intro; lra|]. intros k f g. eapply any_tracks; eauto using replaced_differs.
  - eapply Rle_trans; [apply beta_le, exact_le, Above|]. unfold beta_of. rewrite of_output_zero. lra.
Qed.
End Iteration.

Theorem iteration_later : iteration_learner_statement.
Proof.
  intros Z H grad m update start which T shares s i z model I.
  apply same_run. intros. right. apply upd_off. lia.
Qed.
