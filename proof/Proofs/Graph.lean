import Rules

/-! Facts about parent links and cycles. -/

namespace Poolproof

open Relation (TransGen)

variable {links : List (Id × Id)} {node top child parent : Id}

abbrev Below (links : List (Id × Id)) : Id → Id → Prop :=
  TransGen fun child parent => (child, parent) ∈ links

def OneParent (links : List (Id × Id)) : Prop :=
  ∀ child one other, (child, one) ∈ links → (child, other) ∈ links → one = other

theorem Below.mono {more : List (Id × Id)} (below : Below links node top) (within : links ⊆ more) :
    Below more node top := by
  induction below with
  | single link => exact .single (within link)
  | tail _ link earlier => exact earlier.tail (within link)

/-- A climb begins with the node's own link, and need not use it again. -/
theorem Below.split (one : OneParent links) (below : Below links node top) :
    ∃ parent, (node, parent) ∈ links ∧ (top = parent ∨ Below (links.erase (node, parent)) parent top) := by
  induction below with
  | single link => exact ⟨_, link, .inl rfl⟩
  | @tail middle top _ link earlier =>
    obtain ⟨parent, first, rest⟩ := earlier
    refine ⟨parent, first, ?_⟩
    by_cases again : middle = node
    · exact .inl (one _ _ _ (again ▸ link) first)
    have kept : (middle, top) ∈ links.erase (node, parent) := (List.mem_erase_of_ne (by simp [again])).mpr link
    cases rest with
    | inl same => exact .inr (.single (same ▸ kept))
    | inr rest => exact .inr (rest.tail kept)

theorem mem_ancestors (one : OneParent links) (below : Below links node top) :
    top ∈ ancestors links node := by
  fun_induction ancestors links node with
  | case1 links node none =>
    obtain ⟨parent, link, _⟩ := below.split one
    simpa using List.find?_eq_none.mp none _ link
  | case2 links node link found earlier =>
    obtain ⟨parent, first, rest⟩ := below.split one
    have same : link = (node, parent) := by
      have := List.mem_of_find?_eq_some found
      have := List.find?_some found
      grind [OneParent]
    subst same
    have fewer : OneParent (links.erase (node, parent)) := fun _ _ _ a b =>
      one _ _ _ (List.mem_of_mem_erase a) (List.mem_of_mem_erase b)
    exact List.mem_cons.mpr (rest.imp_right (earlier fewer))

/-- A climb either avoids a new link, or reaches its child and goes on from its parent. -/
theorem Below.through (below : Below ((child, parent) :: links) node top) :
    Below links node top ∨
      (node = child ∨ Below links node child) ∧ (parent = top ∨ Below links parent top) := by
  induction below with
  | single link =>
    cases link with
    | head => simp
    | tail _ link => exact .inl (.single link)
  | tail _ link earlier =>
    cases link with
    | head => grind
    | tail _ link =>
      rcases earlier with direct | ⟨before, rfl | after⟩
      · exact .inl (direct.tail link)
      · exact .inr ⟨before, .inr (.single link)⟩
      · exact .inr ⟨before, .inr (after.tail link)⟩

theorem acyclic_cons (one : OneParent links) (acyclic : ∀ node, ¬Below links node node)
    (apart : ¬(parent = child ∨ child ∈ ancestors links parent)) (node : Id) :
    ¬Below ((child, parent) :: links) node node := by
  intro cycle
  refine apart (Or.imp_right (mem_ancestors one) ?_)
  rcases cycle.through with old | ⟨rfl | before, after⟩
  · exact absurd old (acyclic node)
  · exact after
  · rcases after with rfl | after
    · exact .inr before
    · exact .inr (after.trans before)

/-- If each of finitely many things is held by one of them, some hold each other in a cycle. -/
theorem cycle_of_all_held {holds : Id → Id → Prop} (ids : List Id) (some : ids ≠ [])
    (held : ∀ id ∈ ids, ∃ owner ∈ ids, TransGen holds owner id) : ∃ id, TransGen holds id id := by
  induction ids with
  | nil => contradiction
  | cons first rest earlier =>
    obtain ⟨above, listed, holds_first⟩ := held first List.mem_cons_self
    rcases List.mem_cons.mp listed with rfl | above_listed
    · exact ⟨_, holds_first⟩
    refine earlier (List.ne_nil_of_mem above_listed) fun id mem => ?_
    obtain ⟨owner, owner_listed, holds_it⟩ := held id (.tail _ mem)
    rcases List.mem_cons.mp owner_listed with rfl | owner_listed
    · exact ⟨above, above_listed, holds_first.trans holds_it⟩
    · exact ⟨owner, owner_listed, holds_it⟩

end Poolproof
