(** * The minimiser of one regularised objective: strong convexity, and how large the minimiser can be

    Point [i] has the features [x i] and the cost [c i]. Removing a point is setting its features to zero,
    so these results serve whole samples and samples with a point removed alike. *)
Require Export Forms Convexity.

Definition convex1 (c : R -> R) :=
  forall p q t, 0 <= t <= 1 -> c (p + t * (q - p)) <= c p + t * (c q - c p).

Lemma square_convex y : convex1 (fun p => (p - y) ^ 2).
Proof. intros p q t T. assert (0 <= t * (1 - t)) by nra. pose proof (pow2_ge_0 (p - q)). nra. Qed.

Section Fit.
Context {H : Space} (m : nat) (lambda : R).
Hypothesis (m_pos : (0 < m)%nat) (lambda_pos : 0 < lambda).

Definition data_term (c : nat -> R -> R) (x : nat -> H) f := / INR m * sum m (fun i => c i (dot f (x i))).
Definition fits c x (f : H) :=
  forall g, data_term c x f + lambda * dot f f <= data_term c x g + lambda * dot g g.

Let inv_pos : 0 < / INR m.
Proof. now apply Rinv_0_lt_compat, lt_0_INR. Qed.

Lemma mean_le f b : (forall i, (i < m)%nat -> f i <= b) -> / INR m * sum m f <= b.
Proof.
  intro F. apply sum_le in F. rewrite sum_const in F. pose proof (lt_0_INR _ m_pos).
  replace b with (/ INR m * (INR m * b)) by (field; lra). apply Rmult_le_compat_l; lra.
Qed.

Lemma data_convex c x : (forall i, convex1 (c i)) -> convex_function (data_term c x).
Proof.
  intros C f g t T. unfold data_term.
  assert (S : sum m (fun i => c i (dot (towards f g t) (x i)))
    <= sum m (fun i => (1 - t) * c i (dot f (x i)) + t * c i (dot g (x i)))).
  { apply sum_le; intros i _. unfold towards; dots. eapply Rle_trans; [apply C|]; lra. }
  rewrite sum_lin in S. nra.
Qed.

Theorem strong_convexity c x f g : (forall i, convex1 (c i)) -> fits c x f ->
  data_term c x f + lambda * dot f f + lambda * dot (sub g f) (sub g f)
  <= data_term c x g + lambda * dot g g.
Proof. intros C F. apply quadratic_growth; [now apply data_convex|intros; apply F]. Qed.

(** Comparing with the zero function. *)
Lemma against_zero c x f b : (forall i, convex1 (c i)) -> fits c x f ->
  (forall i, c i 0 - c i (dot f (x i)) <= b) -> 2 * lambda * norm f ^ 2 <= b.
Proof.
  intros C F B. generalize (strong_convexity c x f zero C F). dots. rewrite norm_sq. intro S.
  assert (M : / INR m * sum m (fun i => c i (dot zero (x i)) - c i (dot f (x i))) <= b).
  { apply mean_le; intros; dots; apply B. }
  rewrite sum_minus in M. unfold data_term in S. lra.
Qed.

(** Ridge's normal equation: along any [g] the objective is a parabola, lowest at the minimiser. *)
Theorem normal_equation y x f g : fits (fun i p => (p - y i) ^ 2) x f ->
  lambda * dot f g = / INR m * sum m (fun i => (y i - dot f (x i)) * dot g (x i)).
Proof.
  intro F. set (pull := sum m _). pose (curve := sum m (fun i => dot g (x i) ^ 2)).
  assert (0 <= curve).
  { rewrite <- (Rmult_0_r (INR m)), <- sum_const. apply sum_le; intros; apply pow2_ge_0. }
  enough ((lambda * dot f g - / INR m * pull) ^ 2 <= (/ INR m * curve + lambda * dot g g) * 0) by nra.
  apply discriminant; [pose proof (dot_pos _ g); nra|]. intro t.
  generalize (F (add f (scale t g))). unfold data_term.
  rewrite (sum_ext m (fun i => (dot (add _ _) _ - _) ^ 2) (fun i => 1 * (dot f (x i) - y i) ^ 2
    + t * (t * dot g (x i) ^ 2 + -2 * ((y i - dot f (x i)) * dot g (x i))))) by (intros; dots; ring).
  rewrite !sum_lin. fold pull curve. dots. rewrite (dot_sym _ g f). lra.
Qed.

(** Pair the normal equation with the minimiser: lambda |f|^2 is a mean of terms (y - p) p, where each
    prediction p is at most n = kappa |f|. A term is at most B^2 / 4, and at most (B - n) n if n <= B / 2. *)
Theorem ridge_norm y x f kappa B : 0 < kappa ->
  (forall i, dot (x i) (x i) <= kappa ^ 2) -> (forall i, Rabs (y i) <= B) ->
  fits (fun i p => (p - y i) ^ 2) x f -> kappa * norm f <= B * reach kappa lambda.
Proof.
  intros K X Y F. pose proof (normal_equation y x f f F) as N. rewrite <- norm_sq in N.
  pose proof (norm_pos f) as P. assert (B0 : 0 <= B) by (pose proof (Rabs_pos (y O)); specialize (Y O); lra).
  assert (Peak : lambda * norm f ^ 2 <= B ^ 2 / 4).
  { rewrite N. apply mean_le; intros i _. specialize (Y i). apply abs_iff in Y.
    pose proof (pow2_ge_0 (y i - 2 * dot f (x i))). nra. }
  unfold reach; destruct Rle_dec as [Weak|Strong].
  - pose proof (sqrt_lt_R0 _ lambda_pos) as R. pose proof (pow2_sqrt lambda ltac:(lra)) as Sq.
    assert (sqrt lambda * norm f <= B / 2) by (apply sq_le; [lra|rewrite Rpow_mult_distr, Sq; lra]).
    apply Rmult_le_reg_l with (sqrt lambda); auto.
    replace (sqrt lambda * (B * _)) with (kappa * (B / 2)) by (field; lra). nra.
  - assert (Half : kappa * norm f <= B / 2).
    { apply sq_le; [lra|]. pose proof (pow2_ge_0 (norm f)). nra. }
    assert (Rising : lambda * norm f ^ 2 <= (B - kappa * norm f) * (kappa * norm f)).
    { rewrite N. apply mean_le; intros i _. specialize (Y i). apply abs_iff in Y.
      pose proof (prediction_bound f (x i) kappa ltac:(lra) (X i)) as Q. apply abs_iff in Q.
      revert Half Q. generalize (kappa * norm f), (dot f (x i)). intros n p Half Q.
      destruct (Rle_dec 0 p); [assert (0 <= (n - p) * (B - n - p))|assert (0 <= (n + p) * (B - n + p))]; nra.
      }
    replace (B * _) with (kappa * (B * kappa / (kappa ^ 2 + lambda))) by (field; nra).
    apply Rmult_le_compat_l; [lra|]. apply cancel_root; nra.
Qed.
End Fit.
