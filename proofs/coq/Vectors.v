(** * Means of vectors, and the tensor square of an inner-product space *)
Require Export Descent Empirical.
From Coq Require Import List.

Section Vectors.
Context {H : Space}.
Implicit Types f g : H.

Definition dist2 f g := dot (sub f g) (sub f g).
Lemma dist2_pos f g : 0 <= dist2 f g.
Proof. apply dot_pos. Qed.
Lemma dist2_eq f g : dist2 f g = dot f f - 2 * dot f g + dot g g.
Proof. unfold dist2; dots. rewrite (dot_sym _ g f). ring. Qed.
Lemma dist2_sym f g : dist2 f g = dist2 g f.
Proof. rewrite !dist2_eq, (dot_sym _ g f). ring. Qed.

Lemma dot_le f g a b : norm f <= a -> norm g <= b -> - (a * b) <= dot f g <= a * b.
Proof.
  intros. apply abs_iff. eapply Rle_trans; [apply cauchy_schwarz|].
  apply Rmult_le_compat; auto using norm_pos.
Qed.
Lemma dot_square f g : dot f g ^ 2 <= dot f f * dot g g.
Proof. pose proof (dot_le f g _ _ (Rle_refl _) (Rle_refl _)). rewrite <- !norm_sq. nra. Qed.

(** The triangle inequality, squared with a weight. *)
Lemma dist2_triangle f g h eta : 0 < eta -> dist2 f h <= (1 + eta) * dist2 g h + (1 + / eta) * dist2 f g.
Proof.
  intro. pose proof (dist2_pos (scale eta (sub g h)) (sub f g)) as square.
  apply Rge_le, Rminus_ge, Rle_ge.
  replace (_ - _) with (/ eta * dist2 (scale eta (sub g h)) (sub f g)); [positive|].
  unfold dist2; dots. rewrite (dot_sym _ g f), (dot_sym _ h f), (dot_sym _ h g). field; lra.
Qed.
Lemma same_norm f g : (forall h, dot f h = dot g h) -> norm f = norm g.
Proof. intro same. unfold norm. now rewrite same, (dot_sym _ g f), same. Qed.
Lemma norm_scale a f : norm (scale a f) = Rabs a * norm f.
Proof. unfold norm. dots. rewrite <- Rmult_assoc, sqrt_mult_alt, <- sqrt_Rsqr_abs by nra. reflexivity. Qed.

Definition centre {Z} (P : Points Z) (F : Z -> H) :=
  scale (/ INR (size P)) (vector_sum (size P) (fun j => F (point P j))).

Lemma dot_centre {Z} (P : Points Z) F g : dot (centre P F) g = avg P (fun z => dot (F z) g).
Proof. unfold centre. now rewrite dot_scale, dot_vector_sum. Qed.

(** The mean squared distance to any point: the variance, plus the squared distance from the mean. *)
Lemma bias_variance {Z} (P : Points Z) F g :
  avg P (fun z => dist2 (F z) g) = avg P (fun z => dist2 (F z) (centre P F)) + dist2 (centre P F) g.
Proof.
  rewrite !(E_ext (avg P) _ _ (fun z => dist2_eq (F z) _)). linear.
  rewrite <- !dot_centre, dist2_eq. ring.
Qed.

Lemma centre_near {Z} (P : Points Z) F G :
  dist2 (centre P F) (centre P G) <= avg P (fun z => dist2 (F z) (G z)).
Proof.
  pose proof (bias_variance P (fun z => sub (F z) (G z)) zero) as split.
  rewrite (E_ext _ _ (fun z => dist2 (F z) (G z))) in split by (intro; unfold dist2; dots; ring).
  rewrite split. set (d := centre P (fun z => sub (F z) (G z))).
  assert (same : forall g, dot d g = dot (sub (centre P F) (centre P G)) g).
  { intro g. unfold d. dots. rewrite !dot_centre, <- mean_minus. apply E_ext; intro; apply dot_sub. }
  replace (dist2 d zero) with (dist2 (centre P F) (centre P G)).
  - enough (0 <= avg P (fun z => dist2 (sub (F z) (G z)) d)) by lra. apply mean_lb; intro; apply dist2_pos.
  - rewrite (dist2_eq d), same, (dot_sym _ _ d), same. unfold dist2. dots. ring.
Qed.

(** ** The tensor square

    Its vectors are formal sums of terms a (u x u), and the product of u x u with v x v is <u, v>^2. *)
Definition total (l : list (R * H)) (F : H -> R) := fold_right (fun p r => fst p * F (snd p) + r) 0 l.
Definition form (K : H -> H -> R) l l' := total l (fun u => total l' (K u)).

Lemma total_lin l a b F G T : (forall u, T u = a * F u + b * G u) ->
  total l T = a * total l F + b * total l G.
Proof. intro eq. induction l; simpl; [|rewrite IHl, eq]; ring. Qed.
Lemma total_ext l F G : (forall u, F u = G u) -> total l F = total l G.
Proof. intro eq. f_equal. now extensionality u. Qed.
Lemma total_scal l a F T : (forall u, T u = a * F u) -> total l T = a * total l F.
Proof. intro eq. rewrite (total_lin l a 0 F F); intros; rewrite ?eq; ring. Qed.
Lemma form_sym K l l' : (forall u v, K u v = K v u) -> form K l l' = form K l' l.
Proof.
  intro sym. unfold form. induction l as [|[a u] l IH]; simpl.
  - rewrite (total_scal l' 0 (fun _ => 0)); intros; ring.
  - rewrite IH. symmetry. rewrite (total_lin l' a 1 (K u) (fun v => total l (K v))); [ring|].
    intro; rewrite sym; ring.
Qed.

Lemma form_dot_pos l (q : H -> H) : 0 <= form (fun u v => dot (q u) (q v)) l l.
Proof.
  pose (w := fold_right (fun p r => add (scale (fst p) (q (snd p))) r) zero l).
  assert (W : forall g, total l (fun u => dot (q u) g) = dot w g).
  { intro g. unfold w. clear w. induction l; simpl; dots; now rewrite ?IHl. }
  unfold form. rewrite (total_ext l _ (fun u => dot (q u) w)), W; [apply dot_pos|].
  intro u. rewrite (dot_sym _ _ w), <- W. apply total_ext; intro; apply dot_sym.
Qed.

(** One step of Gram-Schmidt: every vector is a coordinate along e, and a rest. *)
Lemma split_along (e : H) : exists (along : H -> R) (rest : H -> H),
  (forall u v, dot u v = along u * along v + dot (rest u) (rest v)) /\ forall v, dot (rest e) v = 0.
Proof.
  destruct (dot_pos _ e) as [long|null].
  - assert (0 < norm e) by (unfold norm; positive).
    exists (fun u => dot u e / norm e), (fun u => sub u (scale (dot u e / dot e e) e)).
    split; intros; dots; rewrite ?(dot_sym _ e v), <- (norm_sq e); field; lra.
  - exists (fun _ => 0), (fun u => u). split; intros; [ring|].
    pose proof (dot_square e v) as bound. rewrite <- null in bound. nra.
Qed.

(** Schur's product theorem. Splitting along the first vector leaves two squares and a shorter list. *)
Lemma schur l : forall q : H -> H, 0 <= form (fun u v => dot (q u) (q v) ^ 2) l l.
Proof.
  induction l as [|[a e] l IH]; intro q; [unfold form; simpl; lra|].
  destruct (split_along (q e)) as (along & rest & split & gone). set (all := (a, e) :: l).
  pose (first u := along (q u) ^ 2). pose (mixed u := scale (along (q u)) (rest (q u))).
  pose (K u v := dot (rest (q u)) (rest (q v)) ^ 2).
  assert (shorter : form K all all = form K l l).
  { assert (drop : forall l', form K all l' = form K l l').
    { intro l'. unfold form at 1. simpl. rewrite (total_scal l' 0 (fun _ => 0) (K e)); [unfold form; ring|].
      intro. unfold K. rewrite gone. ring. }
    rewrite drop, form_sym, drop; auto. intros; unfold K; now rewrite dot_sym. }
  assert (expand : form (fun u v => dot (q u) (q v) ^ 2) all all
    = 1 * (total all first * total all first)
      + 1 * form (fun u v => 2 * dot (mixed u) (mixed v) + K u v) all all).
  { rewrite <- (total_scal all _ first _ (fun u => eq_refl)). apply total_lin; intro u.
    rewrite (total_lin all (first u) 1 first (fun v => 2 * dot (mixed u) (mixed v) + K u v)); [ring|].
    intro v. unfold first, mixed, K. rewrite (split (q u)). dots. ring. }
  replace (form (fun u v => 2 * _ + _) all all)
    with (2 * form (fun u v => dot (mixed u) (mixed v)) all all + 1 * form K all all) in expand
    by (symmetry; apply total_lin; intro; apply total_lin; intro; ring).
  rewrite expand, shorter. generalize (form_dot_pos all mixed), (IH (fun u => rest (q u))). fold K. nra.
Qed.

Definition Tensor : Space.
Proof.
  exists (list (R * H)) nil (@app _) (fun a => map (fun p => (a * fst p, snd p)))
    (form (fun u v => dot u v ^ 2)).
  - intros. apply form_sym. intros; now rewrite dot_sym.
  - reflexivity.
  - intros l l' l''. unfold form. induction l as [|p l IH]; simpl in *; [|rewrite IH]; ring.
  - intros a l l'. unfold form. induction l as [|p l IH]; simpl in *; [|rewrite IH]; ring.
  - intro l. apply (schur l (fun u => u)).
Defined.

Definition tensor (u : H) : Tensor := (1, u) :: nil.
Lemma dot_tensor u v : dot (tensor u) (tensor v) = dot u v ^ 2.
Proof. simpl. unfold form. simpl. ring. Qed.
End Vectors.
#[global] Opaque Tensor.
