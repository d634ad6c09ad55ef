(** * Remove-one stability: what it implies, and how much of it ridge has *)
Require Export Forms Minimiser.

(** Two samples that differ at point [i] are the same sample once it is removed. *)
Theorem removal_stable_stable {Z} m (l : (nat -> Z) -> Z -> R) l' beta :
  removal_stable m l l' beta -> stable m l (2 * beta).
Proof.
  intros Removal s i z w I. destruct (Removal s i z w I) as (Same & A).
  destruct (Removal (upd s i z) i z w I) as (_ & B). rewrite Same in B.
  apply abs_iff in A, B. apply abs_iff. lra.
Qed.

Section Removal.
Context {Z : Type} {H : Space} (phi : Z -> H) (cost : Z -> R -> R).
Context (m : nat) (kappa lambda : R) (A : (nat -> Z) -> H) (A' : nat -> (nat -> Z) -> H).
Hypothesis (Reg : regularised phi cost m kappa lambda A) (Without : minimises_without phi cost m lambda A').

(** A point with zero features adds only a constant to the objective. *)
Definition blanked i (s : nat -> Z) j : H := if Nat.eqb j i then zero else phi (s j).

Lemma blanked_features i s j : dot (blanked i s j) (blanked i s j) <= kappa ^ 2.
Proof. unfold blanked. destruct Nat.eqb; [dots; apply pow2_ge_0|apply Reg]. Qed.

Lemma blanked_fits i s t : (forall j, j <> i -> t j = s j) ->
  fits m lambda (fun j => cost (s j)) (blanked i s) (A' i t).
Proof.
  intros Same g. pose (constant := sum m (fun j => if Nat.eqb j i then cost (s j) 0 else 0)).
  assert (E : forall f, data_term m (fun j => cost (s j)) (blanked i s) f + lambda * dot f f
    = objective_without phi cost m lambda i t f + / INR m * constant).
  { intro f. unfold data_term, objective_without, constant.
    rewrite (sum_ext m _ (fun j => 1 * (if Nat.eqb j i then 0 else cost (t j) (dot f (phi (t j))))
      + 1 * (if Nat.eqb j i then cost (s j) 0 else 0))), sum_lin; [ring|].
    intros j _. unfold blanked. destruct (Nat.eqb_spec j i); dots; rewrite ?Same by auto; ring. }
  rewrite !E. apply Rplus_le_compat_r, Without.
Qed.
End Removal.

Section Ridge.
Context {Z : Type} {H : Space} (phi : Z -> H) (y : Z -> R).
Context (m : nat) (kappa lambda : R) (A : (nat -> Z) -> H) (A' : nat -> (nat -> Z) -> H).
Hypothesis (Reg : regularised phi (squared y) m kappa lambda A)
  (Without : minimises_without phi (squared y) m lambda A').
Notation loss := (loss_of phi (squared y)).

Theorem ridge_removal M : loss_within (loss A) M -> (forall i, loss_within (loss (A' i)) M) ->
  removal_stable m (loss A) (fun i => loss (A' i)) (2 * M * kappa ^ 2 / (INR m * lambda)).
Proof.
  intros W W' s i z w. pose proof (W s z). pose proof (sqrt_pos M).
  pose proof Reg as (N & _ & P & _). apply lt_0_INR in N.
  replace (2 * M * _ / _) with ((2 * sqrt M) ^ 2 * kappa ^ 2 / (2 * INR m * lambda))
    by (rewrite Rpow_mult_distr, pow2_sqrt by lra; field; lra).
  apply (penalised_removal _ _ _ _ _ _ _ (no_penalty _ _ _ _ _ _ Reg));
    auto using squared_convex, no_penalty_without; [lra|].
  intros j t v. apply squared_slope; [apply W'|apply W].
Qed.

Theorem ridge_removal_loss B i : labels_within y B ->
  loss_within (loss (A' i)) (B ^ 2 * (1 + reach kappa lambda) ^ 2).
Proof.
  intros Y s z. pose proof Reg as (N & K & P & X & _). apply squared_within; [apply Y|].
  eapply Rle_trans; [apply (prediction_bound _ _ kappa); [lra|apply X]|].
  apply (ridge_norm m lambda N P (fun j => y (s j)) (blanked phi i s)); auto.
  - intro j. now apply (blanked_features phi (squared y) m kappa lambda A).
  - now apply (blanked_fits phi (squared y)).
Qed.
End Ridge.
