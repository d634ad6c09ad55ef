(** * Minimising a convex function plus lambda |f|^2, and so why proximal maps do not expand *)
Require Export Geometry.

(** Letting t tend to 0. *)
Lemma vanishing a b : (forall t, 0 < t <= 1 -> a <= t * b) -> a <= 0.
Proof.
  intros T. apply Rnot_lt_le; intro A. assert (B : a <= 1 * b) by (apply T; lra).
  assert (E : a / (2 * b) * b = a / 2) by (field; lra).
  assert (a <= a / (2 * b) * b) by (apply T; nra). lra.
Qed.

Lemma cancel_root a r b : 0 < a -> 0 <= b -> a * r ^ 2 <= b * r -> r <= b / a.
Proof. intros A B Q. assert (b / a * a = b) by (field; lra). assert (a * r <= b) by nra. nra. Qed.

(** At distance r from the minimiser the objective is higher by lambda r^2. Compare the minimiser with the
    point a share t of the way to [g], and let t tend to 0. *)
Theorem quadratic_growth {H : Space} (J : H -> R) lambda f g : convex_function J ->
  (forall t, 0 <= t <= 1 -> let h := towards f g t in J f + lambda * dot f f <= J h + lambda * dot h h) ->
  J f + lambda * dot f f + lambda * dot (sub g f) (sub g f) <= J g + lambda * dot g g.
Proof.
  intros Convex Least. apply Rminus_le, (vanishing _ (lambda * dot (sub g f) (sub g f))). intros t T.
  specialize (Convex f g t ltac:(lra)). specialize (Least t ltac:(lra)). cbv zeta in Least.
  replace (dot (towards f g t) _) with ((1 - t) * dot f f + t * dot g g - t * (1 - t) * dot (sub g f)
    (sub g f))
    in Least by (unfold towards; dots; ring).
  apply Rmult_le_reg_l with t; lra.
Qed.

Theorem proximal_nonexpansive : proximal_statement.
Proof.
  intros H C J P Closed Convex cost Least. unfold cost in Least.
  assert (Growth : forall x y, J (P x) - dot x (P x) + / 2 * dot (P x) (P x)
    + / 2 * dot (sub (P y) (P x)) (sub (P y) (P x)) <= J (P y) - dot x (P y) + / 2 * dot (P y) (P y)).
  { intros x y. apply (quadratic_growth (fun f => J f - dot x f)).
    - intros f g t T. generalize (Convex f g t T). unfold towards. dots. lra.
    - intros t T h. generalize (proj2 (Least x) h (Closed _ _ t (proj1 (Least x)) (proj1 (Least y)) T)).
      clearbody h. rewrite !norm_sq. dots. rewrite (dot_sym _ h x), (dot_sym _ (P x) x). lra. }
  intros f g. apply norm_by_pairing; [positive|].
  eapply Rle_trans; [|apply (dot_below (sub g f)), Rle_refl]. generalize (Growth f g), (Growth g f). dots.
  lra.
Qed.
