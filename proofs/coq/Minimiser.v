(** * Regularised learners with no further penalty, and ridge above all *)
Require Export Penalised.

Lemma squared_convex {Z} (y : Z -> R) : convex (squared y).
Proof. intro z. apply square_convex. Qed.

(** Where it is at most M, the squared loss has slope at most 2 sqrt M. *)
Lemma squared_slope M y p q : (p - y) ^ 2 <= M -> (q - y) ^ 2 <= M ->
  Rabs ((p - y) ^ 2 - (q - y) ^ 2) <= 2 * sqrt M * Rabs (p - q).
Proof.
  intros P Q. assert (0 <= M) by (pose proof (pow2_ge_0 (p - y)); lra).
  rewrite <- (pow2_sqrt M) in P, Q by assumption.
  apply sq_le in P, Q; try apply sqrt_pos.
  replace ((p - y) ^ 2 - (q - y) ^ 2) with ((p - y + (q - y)) * (p - q)) by ring. rewrite Rabs_mult.
  apply Rmult_le_compat_r; [apply Rabs_pos|apply abs_iff; lra].
Qed.

Section Regularised.
Context {Z : Type} {H : Space} (phi : Z -> H) (cost : Z -> R -> R).
Context (m : nat) (kappa lambda : R) (A : (nat -> Z) -> H).
Hypothesis (Reg : regularised phi cost m kappa lambda A) (Convex : convex cost).

Let m_pos : (0 < m)%nat := proj1 Reg.
Let kappa_pos : 0 < kappa := proj1 (proj2 Reg).
Let lambda_pos : 0 < lambda := proj1 (proj2 (proj2 Reg)).
Let features : forall z, dot (phi z) (phi z) <= kappa ^ 2 := proj1 (proj2 (proj2 (proj2 Reg))).

Lemma regularised_fits s : fits m lambda (fun i => cost (s i)) (fun i => phi (s i)) (A s).
Proof. intro g. apply Reg. Qed.

(** The minimiser is unique, so the points' order plays no part. *)
Lemma same_fit c x (f g : H) : (forall i, convex1 (c i)) -> fits m lambda c x f -> fits m lambda c x g ->
  forall z, dot g (phi z) = dot f (phi z).
Proof.
  intros C F G z. pose proof (strong_convexity m lambda m_pos c x f g C F) as S. specialize (G f).
  assert (N : norm (sub g f) <= 0) by (apply norm_le; nra).
  pose proof (prediction_change g f (phi z) kappa (Rlt_le _ _ kappa_pos) (features z)) as P.
  apply abs_iff in P. nra.
Qed.

Theorem regularised_learner (D : Dist Z) :
  ok (Kn D) (fun s => loss_of phi cost A s (s m)) -> learner D m (loss_of phi cost A).
Proof. apply (penalised_learner _ _ _ _ _ _ _ (no_penalty _ _ _ _ _ _ Reg) Convex). Qed.

Theorem regularised_symmetric : symmetric m (loss_of phi cost A).
Proof.
  intros s i j I J. set (t := upd _ j _). extensionality w. unfold loss_of. f_equal.
  apply (same_fit _ _ _ _ (fun j => Convex (s j)) (regularised_fits s)). intro g.
  assert (Same : forall f, objective phi cost m lambda t f = objective phi cost m lambda s f).
  { intro f. unfold objective, t. rewrite !(sum_upd (fun z => cost z (dot f (phi z)))) by assumption.
    replace (upd s i (s j) j) with (s j) by (unfold upd; now destruct Nat.eqb). ring. }
  change (objective phi cost m lambda s (A t) <= objective phi cost m lambda s g).
  rewrite <- !Same. apply Reg.
Qed.
End Regularised.

Lemma squared_within p y B r : Rabs y <= B -> Rabs p <= B * r -> 0 <= (p - y) ^ 2 <= B ^ 2 * (1 + r) ^ 2.
Proof.
  intros Y P. apply abs_iff in Y, P. split; [apply pow2_ge_0|].
  assert (0 <= (B * (1 + r) - (p - y)) * (B * (1 + r) + (p - y))) by (apply Rmult_le_pos; lra). lra.
Qed.

Section Ridge.
Context {Z : Type} {H : Space} (phi : Z -> H) (y : Z -> R) (m : nat) (kappa lambda : R) (A : (nat -> Z) -> H).
Hypothesis Reg : regularised phi (squared y) m kappa lambda A.
Notation l := (loss_of phi (squared y) A).

Lemma ridge_slope M s t : loss_within l M -> slope_between phi (squared y) (2 * sqrt M) (A s) (A t).
Proof. intros W z. apply squared_slope; apply W. Qed.

Theorem ridge_model_change M s i z : loss_within l M -> (i < m)%nat ->
  norm (sub (A (upd s i z)) (A s)) <= 2 * sqrt M * kappa / (INR m * lambda).
Proof.
  intros W I. pose proof (sqrt_pos M).
  apply (model_change _ _ _ _ _ _ _ (no_penalty _ _ _ _ _ _ Reg)); auto using squared_convex, ridge_slope;
    lra.
Qed.

Theorem ridge_stable M : loss_within l M -> stable m l (4 * M * kappa ^ 2 / (INR m * lambda)).
Proof.
  intros W s i z w. pose proof (W s z). pose proof (sqrt_pos M).
  replace (4 * M) with ((2 * sqrt M) ^ 2) by (rewrite Rpow_mult_distr, pow2_sqrt; lra).
  apply (penalised_stable _ _ _ _ _ _ _ (no_penalty _ _ _ _ _ _ Reg)); auto using squared_convex, ridge_slope;
    lra.
Qed.

Theorem ridge_normal_equation s g :
  lambda * dot (A s) g = / INR m * sum m (fun i => (y (s i) - dot (A s) (phi (s i))) * dot g (phi (s i))).
Proof. apply (normal_equation m lambda) with (y := fun i => y (s i)); try apply Reg. intro; apply Reg. Qed.

Theorem ridge_reach B s : labels_within y B -> kappa * norm (A s) <= B * reach kappa lambda.
Proof.
  intro Y. destruct Reg as (M & K & L & X & F).
  apply (ridge_norm m lambda M L (fun i => y (s i)) (fun i => phi (s i))); auto. exact (F s).
Qed.

Theorem ridge_loss B : labels_within y B -> loss_within l (B ^ 2 * (1 + reach kappa lambda) ^ 2).
Proof.
  intros Y s z. apply squared_within; [apply Y|]. eapply Rle_trans; [|apply (ridge_reach B s Y)].
  apply prediction_bound; [left|]; apply Reg.
Qed.
End Ridge.
