(** * The recurrence for the distance between two runs

    It is linear in the changed point's shares. So its mean obeys the recurrence with the mean shares, and its
    value in epochs is the sum of the effects of the steps that meet the changed point. *)
Require Export Curvature.
Require Import Bridge.

(** ** The output is linear in the iterates *)
Lemma inverse_pos n : 0 <= / INR n.
Proof. destruct n; [simpl; rewrite Rinv_0; lra|positive]. Qed.

Lemma of_output_le which T d e : (forall k, (k <= T)%nat -> d k <= e k) ->
  of_output which T d <= of_output which T e.
Proof.
  intro Each. destruct which; simpl; [auto|]. apply Rmult_le_compat_l; [apply inverse_pos|].
  apply sum_le; auto.
Qed.
Lemma of_output_zero which T : of_output which T (fun _ => 0) = 0.
Proof. destruct which; simpl; rewrite ?sum_const; ring. Qed.
Lemma of_output_lin which T a d b e :
  of_output which T (fun k => a * d k + b * e k) = a * of_output which T d + b * of_output which T e.
Proof. destruct which; simpl; rewrite ?sum_lin; ring. Qed.
Lemma of_output_sum which T n c d :
  of_output which T (fun k => sum n (fun u => c u * d u k)) = sum n (fun u => c u * of_output which T (d u)).
Proof.
  induction n as [|n IH]; simpl; [apply of_output_zero|].
  rewrite <- IH, <- (Rmult_1_l (of_output _ _ (fun k => sum n _))), <- of_output_lin. f_equal.
  extensionality k. ring.
Qed.

Lemma output_apart {H : Space} which T (v w : nat -> H) :
  norm (sub (output which T w) (output which T v)) <= of_output which T (fun k => norm (sub (w k) (v k))).
Proof.
  destruct which; simpl; [lra|]. rewrite <- sum_scal.
  eapply Rle_trans; [apply (norm_sum _ T (fun _ => / INR T) (fun k => sub (w (S k)) (v (S k))))|].
  - intro h. rewrite dot_sub, !dot_combination, <- sum_minus. apply sum_ext; intros. dots. ring.
  - cbv beta. rewrite (Rabs_pos_eq _ (inverse_pos T)). apply Rle_refl.
Qed.

(** ** Batches *)
Lemma full_batch m : (0 < m)%nat -> batch m (full m).
Proof. intro. unfold full. split; [intro; apply inverse_pos|]. rewrite sum_const. field. positive. Qed.

Lemma only_pos i j : 0 <= only i j.
Proof. unfold only. destruct Nat.eqb; lra. Qed.

Lemma only_batch m i : (i < m)%nat -> batch m (only i).
Proof.
  intro I. split; [apply only_pos|]. rewrite <- (sum_only m i (fun _ => 1) I).
  apply sum_ext; intros. unfold only. rewrite Nat.eqb_sym. ring.
Qed.

Lemma sum_append n k f : sum (n + k) f = sum n f + sum k (fun j => f (n + j)%nat).
Proof. induction k as [|k IH]; [rewrite Nat.add_0_r|rewrite Nat.add_succ_r]; simpl; lra. Qed.

Lemma at_most_once n (order : nat -> nat) i :
  (forall p q, (p < n)%nat -> (q < n)%nat -> order p = order q -> p = q) ->
  sum n (fun p => only (order p) i) <= 1.
Proof.
  induction n as [|n IH]; intro Distinct; simpl; [lra|]. unfold only at 2.
  destruct (Nat.eqb_spec i (order n)).
  - rewrite (sum_ext n _ (fun _ => 0)), sum_const; [lra|]. intros p P. unfold only.
    destruct (Nat.eqb_spec i (order p)); [specialize (Distinct p n); lia|reflexivity].
  - rewrite Rplus_0_r. apply IH. intros; apply Distinct; lia.
Qed.

Lemma once_an_epoch m order i T epochs worst : in_epochs m order -> (T <= epochs * m)%nat ->
  (forall e, 0 <= worst e) -> sum T (fun k => only (order k) i * worst (k / m)%nat) <= sum epochs worst.
Proof.
  intros Epochs Enough Worst. set (cost := fun k => _). apply Rle_trans with (sum (epochs * m) cost).
  { replace (epochs * m)%nat with (T + (epochs * m - T))%nat by lia. rewrite sum_append.
    rewrite <- (Rplus_0_r (sum T cost)) at 1. apply Rplus_le_compat_l, sum_pos; intros.
    apply Rmult_le_pos; auto using only_pos. }
  clear Enough. induction epochs as [|e IH]; [simpl; lra|]. rewrite Nat.mul_succ_l, sum_append. simpl.
  apply Rplus_le_compat; [exact IH|].
  assert (Epoch : forall p, (p < m)%nat -> ((e * m + p) / m = e)%nat)
    by (intros; rewrite Nat.div_add_l, Nat.div_small; lia).
  rewrite (sum_ext m _ (fun p => worst e * only (order (e * m + p)%nat) i)), sum_scal
    by (intros; unfold cost; rewrite Epoch by assumption; ring).
  rewrite <- Rmult_1_r. apply Rmult_le_compat_l; [auto|].
  apply (at_most_once m (fun p => order (e * m + p)%nat)).
  intros p q P Q Same. apply (proj2 (Epochs _)) in Same; [lia|now rewrite !Epoch].
Qed.

(** ** The recurrence is monotone and linear *)
Lemma step_factor_pos a b gamma s : 0 <= step_factor a b gamma s.
Proof. eapply Rle_trans; [apply expansion_pos|apply factor_bridge]. Qed.

Lemma one_step_le L gamma s n a x b d e h : (forall i, d i <= e i) ->
  one_step L gamma s n a x b d h <= one_step L gamma s n a x b e h.
Proof.
  intro. apply Rplus_le_compat_r, sum_le; intros. apply Rmult_le_compat_l; auto using step_factor_pos.
Qed.

Section Recurrence.
Context {H : Space} (L gamma s : R).
Notation apart := (apart (H := H) L gamma s).

Lemma apart_le d e h r : (forall j, d j <= e j) -> apart d h r <= apart e h r.
Proof.
  intro Each. induction r as [|a b u U v V| |]; simpl; auto using one_step_le.
  generalize (Rabs_pos a), (Rabs_pos b). nra.
Qed.

(** The recurrence commutes with any linear functional [E]: a mean, or a sum with weights. *)
Section Linear.
Context {Seed : Type} (K : Funs Seed) (E : (Seed -> R) -> R).
Hypothesis Linear : forall a b f g, ok K f -> ok K g ->
  E (fun seed => a * f seed + b * g seed) = a * E f + b * E g.

Lemma apart_linear d h r : (forall j, ok K (fun seed => d seed j)) -> ok K h ->
  ok K (fun seed => apart (d seed) (h seed) r) /\
  E (fun seed => apart (d seed) (h seed) r) = apart (fun j => E (fun seed => d seed j)) (E h) r.
Proof.
  intros D Share. induction r as [|a b u (U & EU) v (V & EV)|n a x b u IH|]; simpl; auto.
  - split; [ok|]. now rewrite Linear, EU, EV.
  - induction n as [|n (Ok & Mean)].
    + replace (fun seed => one_step _ _ _ _ _ _ _ _ _) with (fun seed => step_push L b 1 * h seed
      + 0 * h seed)
        by (extensionality seed; unfold one_step; rewrite (push_linear L b (h seed)); simpl; ring).
      split; [ok|]. rewrite Linear by assumption. unfold one_step. rewrite (push_linear L b (E h)). simpl.
      ring.
    + set (earlier := fun seed => one_step _ _ _ _ _ _ _ _ _) in Ok, Mean. destruct (IH n) as (Last & ELast).
      replace (fun seed => one_step _ _ _ _ _ _ _ _ _)
        with (fun seed => 1 * earlier seed + step_factor (a n) (b * x n) gamma s * apart (d seed) (h seed)
          (u n))
        by (extensionality seed; unfold earlier, one_step; simpl; ring).
      split; [ok|]. rewrite Linear, Mean, ELast by assumption. unfold one_step. simpl. ring.
Qed.
End Linear.

Lemma apart_sum n c d h r : apart (fun j => sum n (fun u => c u * d u j)) (sum n (fun u => c u * h u)) r
  = sum n (fun u => c u * apart (d u) (h u) r).
Proof.
  symmetry. apply (apart_linear (all_functions nat) (fun f => sum n (fun u => c u * f u))); try easy.
  intros. rewrite <- sum_lin. apply sum_ext; intros. ring.
Qed.

Context (update : nat -> nat -> rule H) (T : nat).

Fixpoint solution (h : nat -> R) k j :=
  match k with O => 0 | S k => apart (solution h k) (h k) (update k j) end.

Lemma solution_least h d : dominates L update T gamma s h d ->
  forall k, (k <= T)%nat -> forall j, solution h k j <= d k j.
Proof.
  intro Above. induction k as [|k IH]; intros Early j; [apply Above|].
  eapply Rle_trans; [apply apart_le, IH; lia|now apply Above].
Qed.

Lemma solution_mean {Seed} {K : Funs Seed} (E : Mean K) h : (forall k, ok K (fun seed => h seed k)) ->
  forall k j, ok K (fun seed => solution (h seed) k j) /\
    E (fun seed => solution (h seed) k j) = solution (fun k => E (fun seed => h seed k)) k j.
Proof.
  intro Share. induction k as [|k IH]; intro j; simpl; [split; [ok|apply E_const]|].
  destruct (apart_linear K E (E_lin K E) (fun seed => solution (h seed) k) _ (update k j)
    (fun j => proj1 (IH j)) (Share k))
    as (Ok & ->).
  split; [exact Ok|]. f_equal. extensionality u. apply IH.
Qed.

Lemma superposition h d : (forall k, 0 <= h k) ->
  (forall u, (u < T)%nat -> dominates L update T gamma s (only u) (d u)) ->
  dominates L update T gamma s h (fun k j => sum T (fun u => h u * d u k j)).
Proof.
  intros Share Each j. split.
  - apply sum_pos; intros u U. apply Rmult_le_pos; [auto|now apply Each].
  - intros k Early. rewrite <- (sum_only T k h Early), (apart_sum T h (fun u => d u k)).
    apply sum_le; intros u U. apply Rmult_le_compat_l; [auto|now apply Each].
Qed.
End Recurrence.
