(** * Inner-product spaces: the Cauchy-Schwarz inequality, and the paper's (8) *)
Require Export Base.

Section Geometry.
Context {H : Space}.
Implicit Types f g h : H.

Lemma dot_zero_r f : dot f zero = 0.
Proof. rewrite dot_sym; apply dot_zero. Qed.
Lemma dot_add_r f g h : dot h (add f g) = dot h f + dot h g.
Proof. rewrite !(dot_sym _ h); apply dot_add. Qed.
Lemma dot_scale_r a f g : dot g (scale a f) = a * dot g f.
Proof. rewrite !(dot_sym _ g); apply dot_scale. Qed.
Lemma dot_sub f g h : dot (sub f g) h = dot f h - dot g h.
Proof. unfold sub; rewrite dot_add, dot_scale; ring. Qed.
Lemma dot_sub_r f g h : dot h (sub f g) = dot h f - dot h g.
Proof. rewrite !(dot_sym _ h); apply dot_sub. Qed.

Lemma norm_pos f : 0 <= norm f.
Proof. apply sqrt_pos. Qed.
Lemma norm_sq f : norm f ^ 2 = dot f f.
Proof. apply pow2_sqrt, dot_pos. Qed.
End Geometry.

(** [dots] expands every inner product by bilinearity. *)
Ltac dots := repeat first
  [ rewrite dot_sub | rewrite dot_sub_r | rewrite dot_add | rewrite dot_add_r
  | rewrite dot_scale | rewrite dot_scale_r | rewrite dot_zero | rewrite dot_zero_r ].

(** A quadratic that is never negative has no positive discriminant. *)
Lemma discriminant a b c : 0 <= a -> (forall t, 0 <= a * t ^ 2 + 2 * b * t + c) -> b ^ 2 <= a * c.
Proof.
  intros [A| <-] Q.
  - specialize (Q (- b / a)).
    replace (a * c) with (b ^ 2 + a * (a * (- b / a) ^ 2 + 2 * b * (- b / a) + c)) by (field; lra). nra.
  - destruct (Req_dec b 0) as [->|B]; [lra|]. specialize (Q (- (c + 1) / (2 * b))).
    replace (2 * b * (- (c + 1) / (2 * b))) with (- (c + 1)) in Q by (field; lra). lra.
Qed.

Theorem cauchy_schwarz {H : Space} (f g : H) : Rabs (dot f g) <= norm f * norm g.
Proof.
  apply abs_iff, sq_le; [apply Rmult_le_pos; apply norm_pos|].
  rewrite Rpow_mult_distr, !norm_sq. apply discriminant; [apply dot_pos|]. intro t.
  generalize (dot_pos _ (add (scale t f) g)). dots. rewrite (dot_sym _ g f). lra.
Qed.

Lemma norm_le {H : Space} (f : H) r : 0 <= r -> dot f f <= r ^ 2 -> norm f <= r.
Proof. intros R B. rewrite <- norm_sq in B. now apply sq_le. Qed.

(** (8): a prediction is at most kappa times the model's norm. *)
Theorem prediction_bound {H : Space} (f x : H) kappa :
  0 <= kappa -> dot x x <= kappa ^ 2 -> Rabs (dot f x) <= kappa * norm f.
Proof.
  intros K X. apply norm_le in X; auto. pose proof (cauchy_schwarz f x). pose proof (norm_pos f). nra.
Qed.

Lemma prediction_change {H : Space} (f g x : H) kappa :
  0 <= kappa -> dot x x <= kappa ^ 2 -> Rabs (dot f x - dot g x) <= kappa * norm (sub f g).
Proof. rewrite <- dot_sub. apply prediction_bound. Qed.

Lemma dot_vector_sum {H : Space} n (F : nat -> H) g : dot (vector_sum n F) g = sum n (fun i => dot (F i) g).
Proof. induction n as [|n IH]; simpl; dots; now rewrite ?IH. Qed.

Lemma dot_below {H : Space} (f g : H) a : norm f <= a -> - (a * norm g) <= dot f g <= a * norm g.
Proof. intro F. apply abs_iff. pose proof (cauchy_schwarz f g). pose proof (norm_pos g). nra. Qed.

Lemma norm_by_pairing {H : Space} (f : H) a : 0 <= a -> dot f f <= a * norm f -> norm f <= a.
Proof. rewrite <- norm_sq. nra. Qed.

(** ** The triangle inequality

    A [Space] has no laws about equal vectors, so a vector is known by its inner products. *)
Lemma norm_combination {H : Space} (x : H) a u b v : (forall h, dot x h = a * dot u h + b * dot v h) ->
  norm x <= Rabs a * norm u + Rabs b * norm v.
Proof.
  intro X. pose proof (norm_pos u). pose proof (norm_pos v). apply norm_by_pairing; [positive|]. rewrite X.
  generalize (dot_below u x _ (Rle_refl _)), (dot_below v x _ (Rle_refl _)).
  unfold Rabs; repeat destruct Rcase_abs; nra.
Qed.

Lemma dot_combination {H : Space} n c (F : nat -> H) h :
  dot (combination n c F) h = sum n (fun j => c j * dot (F j) h).
Proof. unfold combination. rewrite dot_vector_sum. apply sum_ext; intros. apply dot_scale. Qed.

Lemma norm_sum {H : Space} (x : H) n c F : (forall h, dot x h = sum n (fun j => c j * dot (F j) h)) ->
  norm x <= sum n (fun j => Rabs (c j) * norm (F j)).
Proof.
  intro X. apply norm_by_pairing; [apply sum_pos; intros; positive|].
  rewrite X, Rmult_comm, <- sum_scal. apply sum_le; intros j _.
  generalize (dot_below (F j) x _ (Rle_refl _)). unfold Rabs; destruct Rcase_abs; nra.
Qed.

Lemma norm_triangle {H : Space} (x u v : H) : (forall h, dot x h = dot u h + dot v h) ->
  norm x <= norm u + norm v.
Proof.
  intro X. eapply Rle_trans; [apply (norm_combination x 1 u 1 v); intro; rewrite X|rewrite Rabs_R1]; lra.
Qed.

Lemma norm_sub_sym {H : Space} (f g : H) : norm (sub f g) = norm (sub g f).
Proof. unfold norm. f_equal. dots. ring. Qed.
Lemma norm_sub_self {H : Space} (f : H) : norm (sub f f) = 0.
Proof. apply Rle_antisym; [apply norm_le; dots; lra|apply norm_pos]. Qed.
