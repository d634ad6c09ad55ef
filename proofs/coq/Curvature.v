(** * One gradient step, on two samples that differ in one point

    The classes of losses are given by how far a loss lies over its tangents, so nothing is differentiated. *)
Require Export Convexity Forms Product.

Lemma expansion_pos gamma s a b : 0 <= expansion gamma s a b.
Proof. eapply Rle_trans; [apply Rabs_pos|apply Rmax_l]. Qed.

Lemma expansion_eq gamma s a b : gamma <= s ->
  expansion gamma s a b = Rabs (a - b * (s + gamma) / 2) + Rabs b * (s - gamma) / 2.
Proof.
  intro. unfold expansion, Rmax.
  destruct Rle_dec as [C|C]; revert C; unfold Rabs; repeat destruct Rcase_abs; nra.
Qed.

(** ** Two gradients, [G] for one run and [G'] for the other *)
Section TwoGradients.
Context {H : Space}.

(** What is left of the gradients' difference, once its part that is linear in [g - f] is taken out. *)
Definition remainder gamma s (f g Gf Gg : H) := sub (sub Gg Gf) (scale ((s + gamma) / 2) (sub g f)).
Definition tracks gamma s push (f g Gf Gg : H) :=
  gamma <= s /\ norm (remainder gamma s f g Gf Gg) <= (s - gamma) / 2 * norm (sub g f) + push.

Theorem step_apart gamma s push (G G' : H -> H) n a x b u u' :
  tracks gamma s push (combination n x u) (combination n x u') (G (combination n x u))
    (G' (combination n x u')) ->
  norm (sub (gradient_step G' n a x b u') (gradient_step G n a x b u))
  <= sum n (fun i => expansion gamma s (a i) (b * x i) * norm (sub (u' i) (u i))) + Rabs b * push.
Proof.
  intros (Order & Left). set (e := remainder _ _ _ _ _ _) in Left. pose (d i := sub (u' i) (u i)).
  assert (Difference : forall c h, dot (combination n c u') h - dot (combination n c u) h
    = sum n (fun i => c i * dot (d i) h)).
  { intros. rewrite !dot_combination, <- sum_minus. apply sum_ext; intros. unfold d. dots. ring. }
  pose (c i := a i - b * x i * (s + gamma) / 2).
  pose proof (norm_sum _ n c d (dot_combination n c d)) as Linear.
  pose proof (norm_sum _ n x d (fun h => eq_trans (dot_sub _ _ h) (Difference x h))) as Argument.
  eapply Rle_trans; [apply (norm_combination _ 1 (combination n c d) (- b) e)|].
  - intro h. rewrite dot_combination.
    rewrite (sum_ext n _ (fun i => 1 * (a i * dot (d i) h) + - b * (s + gamma) / 2 * (x i * dot (d i) h)))
      by (intros; unfold c; field).
    rewrite sum_lin, <- !Difference. unfold e, remainder, gradient_step. dots. field.
  - rewrite (sum_ext n _ (fun i => 1 * (Rabs (c i) * norm (d i))
      + Rabs b * (s - gamma) / 2 * (Rabs (x i) * norm (d i))))
      by (intros; rewrite expansion_eq, Rabs_mult by assumption; unfold c, d; field).
    rewrite sum_lin, Rabs_R1, Rabs_Ropp. apply (Rmult_le_compat_l (Rabs b)) in Left; [|positive].
    apply (Rmult_le_compat_l (Rabs b * (s - gamma) / 2)) in Argument; [lra|positive].
Qed.

(** The same for one vector. *)
Lemma plain_step_apart gamma s push a b f g Gf Gg : tracks gamma s push f g Gf Gg ->
  norm (sub (sub (scale a g) (scale b Gg)) (sub (scale a f) (scale b Gf)))
  <= expansion gamma s a b * norm (sub g f) + Rabs b * push.
Proof.
  intros (Order & Left). eapply Rle_trans.
  - apply (norm_combination _ (a - b * (s + gamma) / 2) (sub g f) (- b) (remainder gamma s f g Gf Gg)).
    intro. unfold remainder. dots. field.
  - rewrite expansion_eq, Rabs_Ropp by assumption. apply (Rmult_le_compat_l (Rabs b)) in Left; [lra|positive].
Qed.

Lemma tracks_nearby gamma s push f g Gf Gg Gg' : tracks gamma s 0 f g Gf Gg -> norm (sub Gg' Gg) <= push ->
  tracks gamma s push f g Gf Gg'.
Proof.
  intros (Order & Left) Near. split; [assumption|].
  eapply Rle_trans; [apply (norm_triangle _ (remainder gamma s f g Gf Gg) (sub Gg' Gg))|lra].
  intro. unfold remainder. dots. ring.
Qed.

Lemma norm_difference (u v : H) L : norm u <= L -> norm v <= L -> norm (sub u v) <= 2 * L.
Proof.
  intros. eapply Rle_trans; [apply (norm_combination _ 1 u (Ropp 1) v); intro; dots; ring|].
  rewrite Rabs_Ropp, Rabs_R1. lra.
Qed.
End TwoGradients.

Section Curvature.
Context {Z : Type} {H : Space} (loss : H -> Z -> R) (grad : H -> Z -> H).

Section Smooth.
Context (gamma s : R) (Curved : curvature_in loss grad gamma s).

(** Co-coercivity, for the loss less gamma |f|^2 / 2. Compare the lower parabola at each of [f] and [g] with
    the upper one at the other, a distance t along [u]. The sum is a quadratic in t that is never negative. *)
Lemma cocoercive z f g : let d := sub g f in let u := sub (sub (grad g z) (grad f z)) (scale gamma d) in
  dot u u <= (s - gamma) * dot u d.
Proof.
  intros d u. destruct Curved as (Order & Between). pose proof (dot_pos _ u).
  assert (Q : forall t, 0 <= (s - gamma) * dot u u * t ^ 2 + 2 * - dot u u * t + dot u d).
  { intro t. pose (p := sub g (scale t u)). pose (q := add f (scale t u)).
    generalize (proj1 (Between z f p)), (proj2 (Between z g p)), (proj1 (Between z g q)),
      (proj2 (Between z f q)).
    assert (U : forall h, dot (grad g z) h = dot u h + dot (grad f z) h + gamma * dot d h)
      by (intro; unfold u; dots; ring).
    unfold over_tangent. rewrite !norm_sq, !U. generalize (loss p z), (loss q z). unfold p, q, d. clearbody u.
    dots. rewrite (dot_sym _ f u), (dot_sym _ g u). intros. lra. }
  pose proof (Q 0) as Aligned. apply discriminant in Q; [|nra]. assert (0 <= (s - gamma) * dot u d) by nra.
  nra.
Qed.

(** So grad(x) - x (s + gamma) / 2 is (s - gamma) / 2-Lipschitz. *)
Theorem shared_point z f g : tracks gamma s 0 f g (grad f z) (grad g z).
Proof.
  pose proof (cocoercive z f g) as C. cbv zeta in C. pose proof (proj1 Curved). split; [assumption|].
  rewrite Rplus_0_r. apply norm_le; [positive|]. rewrite Rpow_mult_distr, norm_sq. revert C. unfold remainder.
  generalize (sub (grad g z) (grad f z)), (sub g f). intros e d. dots. rewrite (dot_sym _ d e). lra.
Qed.
End Smooth.

Context (inside : H -> Prop) (L : R) (Bounded : bounded_gradients grad inside L).
Let L_pos : 0 <= L := proj1 Bounded.
Let gradient : forall f z, inside f -> norm (grad f z) <= L := proj2 (proj2 Bounded).

(** ** The loss is L-Lipschitz *)
Definition lipschitz_inside :=
  forall z f g, inside f -> inside g -> Rabs (loss g z - loss f z) <= L * norm (sub g f).

Lemma lipschitz_by_one_side :
  (forall z f g, inside f -> inside g -> loss g z - loss f z <= L * norm (sub g f)) -> lipschitz_inside.
Proof.
  intros Rise z f g F G. generalize (Rise z f g F G), (Rise z g f G F). rewrite (norm_sub_sym f), abs_iff.
  lra.
Qed.

Theorem convex_lipschitz : subgradients loss grad -> lipschitz_inside.
Proof.
  intro Convex. apply lipschitz_by_one_side. intros z f g _ G. rewrite norm_sub_sym.
  generalize (Convex z g f), (dot_below _ (sub f g) _ (gradient g z G)). unfold over_tangent. lra.
Qed.

(** The tangent errs by a multiple of the squared distance. Going by way of the midpoint halves that
    multiple. *)
Theorem smooth_lipschitz gamma s : curvature_in loss grad gamma s -> lipschitz_inside.
Proof.
  intros (_ & Between). apply lipschitz_by_one_side. intro z.
  assert (Halved : forall n f g, inside f -> inside g ->
    loss g z - loss f z <= L * norm (sub g f) + (/ 2) ^ n * (Rabs s / 2 * norm (sub g f) ^ 2)).
  { induction n as [|n IH]; intros f g F G.
    - generalize (proj2 (Between z f g)), (dot_below _ (sub g f) _ (gradient f z F)), (Rle_abs s),
        (pow2_ge_0 (norm (sub g f))). unfold over_tangent. nra.
    - pose proof (proj1 (proj2 Bounded) f g (/ 2) F G ltac:(lra)) as Middle.
      assert (Half : forall x : H, dot x x = dot (sub g f) (sub g f) / 4 -> norm x = norm (sub g f) / 2).
      { intros x X. rewrite <- !norm_sq in X. generalize (norm_pos x), (norm_pos (sub g f)). nra. }
      generalize (IH _ _ F Middle), (IH _ _ Middle G).
      rewrite (Half (sub _ f)), (Half (sub g (towards _ _ _))) by (unfold towards; dots; field). simpl. lra. }
  intros f g F G. apply Rminus_le, (vanishing _ (Rabs s / 2 * norm (sub g f) ^ 2)). intros t T.
  destruct (pow_lt_1_zero (/ 2) ltac:(rewrite Rabs_pos_eq; lra) t (proj1 T)) as (n & Small).
  specialize (Small n (le_n n)). apply Rlt_le, abs_iff in Small. specialize (Halved n f g F G).
  assert (0 <= Rabs s / 2 * norm (sub g f) ^ 2) by positive. nra.
Qed.

(** ** A batch's gradient is a weighted mean of its points' gradients *)
Context (m : nat) (share : nat -> R) (Batch : batch m share) (sample : nat -> Z).
Notation G := (batch_gradient grad m share sample).

Lemma dot_batch c s f h : dot (batch_gradient grad m c s f) h = sum m (fun j => c j * dot (grad f (s j)) h).
Proof.
  unfold batch_gradient. rewrite dot_vector_sum. apply sum_ext; intros.
  destruct Req_EM_T as [->|]; dots; ring.
Qed.

Lemma norm_mean (x : H) c F b : 0 <= b -> (forall j, 0 <= c j <= share j) ->
  (forall h, dot x h = sum m (fun j => c j * dot (F j) h)) -> (forall j, norm (F j) <= b) -> norm x <= b.
Proof.
  intros B C X Each. eapply Rle_trans; [apply (norm_sum _ _ _ _ X)|].
  rewrite <- (Rmult_1_r b), <- (proj2 Batch), <- sum_scal. apply sum_le; intros j _.
  rewrite Rabs_pos_eq by apply C. generalize (C j), (Each j). nra.
Qed.

Let whole j : 0 <= share j <= share j := conj (proj1 Batch j) (Rle_refl _).

Lemma batch_bounded c s f : (forall j, 0 <= c j <= share j) -> inside f ->
  norm (batch_gradient grad m c s f) <= L.
Proof. intros C F. apply (norm_mean _ c _ L L_pos C (dot_batch _ _ _)). auto. Qed.

(** [G'] is the gradient of a batch that differs from this one by the share [h]. *)
Definition differs_by (G' : H -> H) h :=
  0 <= h /\ forall f, inside f -> norm (G' f) <= L /\ norm (sub (G' f) (G f)) <= 2 * L * h.

Lemma one_term (x : H) i c v : (i < m)%nat -> 0 <= c ->
  (forall h, dot x h = sum m (fun j => c * dot v h * only j i)) -> norm x <= c * norm v.
Proof.
  intros I C X. eapply Rle_trans;
    [apply (norm_combination x c v 0 v); intro; rewrite X, sum_only by assumption|
    rewrite Rabs_R0, Rabs_pos_eq by assumption]; lra.
Qed.

Lemma replaced_differs i z : (i < m)%nat ->
  differs_by (batch_gradient grad m share (upd sample i z)) (share i).
Proof.
  intro I. pose proof (whole i). split; [lra|]. intros f F. split; [now apply batch_bounded|].
  pose proof (norm_difference _ _ L (gradient f z F) (gradient f (sample i) F)) as Short.
  eapply Rle_trans; [apply (one_term _ i (share i) (sub (grad f z) (grad f (sample i))) I); [lra|]|nra].
  intro h. rewrite !dot_sub, !dot_batch, <- sum_minus. apply sum_ext; intros j _.
  unfold only, upd. rewrite (Nat.eqb_sym i). destruct (Nat.eqb_spec j i) as [->|]; ring.
Qed.

Lemma removed_differs i : (i < m)%nat ->
  differs_by (batch_gradient grad m (omit i share) sample) (share i / 2).
Proof.
  intro I. pose proof (whole i). split; [lra|]. intros f F. split.
  - apply batch_bounded; [|assumption]. intro j. generalize (whole j). unfold omit. destruct Nat.eqb; lra.
  - pose proof (gradient f (sample i) F). rewrite norm_sub_sym.
    eapply Rle_trans; [apply (one_term _ i (share i) (grad f (sample i)) I); [lra|]|nra].
    intro h. rewrite dot_sub, !dot_batch, <- sum_minus. apply sum_ext; intros j _.
    unfold only, omit. rewrite (Nat.eqb_sym i). destruct (Nat.eqb_spec j i) as [->|]; ring.
Qed.

Context (G' : H -> H) (h : R) (Differs : differs_by G' h) (f g : H) (f_in : inside f) (g_in : inside g).

Theorem smooth_tracks gamma s : curvature_in loss grad gamma s -> tracks gamma s (2 * L * h) f g (G f) (G' g).
Proof.
  intro Curved. pose proof (proj1 Curved). apply (tracks_nearby _ _ _ _ _ _ (G g)); [|now apply Differs].
  split; [assumption|].
  apply (norm_mean _ share (fun j => remainder gamma s f g (grad f (sample j)) (grad g (sample j))));
    [positive|exact whole| |intro; now apply shared_point].
  intro v. unfold remainder. rewrite (sum_ext m _ (fun j => 1 * (share j * dot (grad g (sample j)) v
    - share j * dot (grad f (sample j)) v) + - (s + gamma) / 2 * dot (sub g f) v * share j))
    by (intros; dots; field).
  rewrite sum_lin, sum_minus, (proj2 Batch). dots. rewrite !dot_batch. field.
Qed.

Lemma gradients_apart : norm (sub (G' g) (G f)) <= 2 * L.
Proof. apply norm_difference; [now apply Differs|now apply batch_bounded]. Qed.

Theorem any_tracks : tracks 0 0 (2 * L * 1) f g (G f) (G' g).
Proof.
  split; [lra|]. generalize gradients_apart. unfold remainder.
  replace (norm (sub (sub _ _) _)) with (norm (sub (G' g) (G f))) by (unfold norm; f_equal; dots; field). lra.
Qed.

(** Without smoothness the shared gradients still do not point the runs apart, but may differ by 2 L. *)
Theorem rough_step a b : subgradients loss grad -> 0 <= a -> 0 <= b ->
  norm (sub (sub (scale a g) (scale b (G' g))) (sub (scale a f) (scale b (G f)))) ^ 2
  <= a ^ 2 * norm (sub g f) ^ 2 + 4 * a * b * L * norm (sub g f) * h + 4 * b ^ 2 * L ^ 2.
Proof.
  intros Convex A B. pose proof gradients_apart as Short. set (e := sub (G' g) (G f)) in Short.
  assert (Monotone : dot (G g) (sub f g) <= dot (G f) (sub f g)).
  { rewrite !dot_batch. apply sum_le; intros j _.
    apply Rmult_le_compat_l; [apply whole|].
    generalize (Convex (sample j) f g), (Convex (sample j) g f). unfold over_tangent. dots. lra. }
  assert (Aligned : dot e (sub f g) <= 2 * L * h * norm (sub g f)).
  { generalize (dot_below _ (sub f g) _ (proj2 (proj2 Differs g g_in))). unfold e.
    rewrite !dot_sub, (norm_sub_sym f). lra. }
  replace (norm (sub (sub _ _) _) ^ 2)
    with (a ^ 2 * norm (sub g f) ^ 2 + a * b * (dot e (sub f g) + dot (sub f g) e) + b ^ 2 * norm e ^ 2)
    by (rewrite !norm_sq; unfold e; dots; ring).
  rewrite (dot_sym _ _ e). apply (Rmult_le_compat_l (a * b)) in Aligned; [|positive].
  assert (Small : norm e ^ 2 <= 4 * L ^ 2) by (generalize (norm_pos e); nra).
  apply (Rmult_le_compat_l (b ^ 2)) in Small; [lra|positive].
Qed.
End Curvature.
