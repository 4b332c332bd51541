import Proofs.Destruction
import Proofs.Kernel

/-! Every rule asks only for moves that the kernel allows, and is a chain of `Change`s. -/

namespace Poolproof

open Books

/-- The books of `t` come of those of `s` by allowed moves, and no other move was asked for. -/
structure Performs (s t : State) : Prop where
  stuck : t.stuck = s.stuck
  leads : Leads s.books t.books

structure Advance (cost : Int) (s t : State) : Prop extends Performs s t where
  change : Change cost s t

variable {s t u : State} {a b : Int} {id parent child : Id} {caller : Option Id} {row : Row}

theorem Advance.none : Advance 0 s s := ⟨⟨rfl, .nowhere⟩, .none⟩

theorem Advance.within (advance : Advance a s t) (le : a ≤ b := by decide) : Advance b s t :=
  ⟨advance.toPerforms, advance.change.within le⟩

theorem Advance.andThen (one : Advance a s t) (two : Advance b t u) : Advance (a + b) s u :=
  ⟨⟨two.stuck.trans one.stuck, one.leads.trans two.leads⟩, one.change.andThen two.change⟩

theorem Change.advance (change : Change a s t) (same : (t.stuck, t.books) = (s.stuck, s.books) := by rfl) :
    Advance a s t := by
  obtain ⟨stuck, books⟩ := Prod.mk.inj same
  exact ⟨⟨stuck, books ▸ .nowhere⟩, change⟩

namespace State

theorem perform_eq {move : Move} (allowed : s.books.allows move) :
    s.perform move = { s with books := s.books.apply move } := by simp [perform, allowed]

/-- To show what a move does, show that it is allowed and that its effect is a change. -/
theorem advance_perform {move : Move} (allowed : s.books.allows move)
    (change : Change a s { s with books := s.books.apply move }) : Advance a s (s.perform move) :=
  perform_eq allowed ▸ ⟨⟨rfl, .move move .nowhere allowed⟩, change⟩

theorem change_record (event : Event) : Change 0 s { s with books := s.books.record event } :=
  .quiet rfl (by simp [Alive])

theorem change_count {count : Nat} (alive : s.books.Alive id) (positive : 0 < count) :
    Change 0 s { s with books := s.books.setCount id count } :=
  .quiet rfl (by have := made_of_alive alive; simp [Alive]; grind)

/-! ## Verdicts -/

@[simp] theorem bind_ok {α β : Type} {first : Verdict α} {rest : α → Verdict β} {result : β} :
    (first >>= rest) = .ok result ↔ ∃ value, first = .ok value ∧ rest value = .ok result := by
  cases first <;> simp [bind, Except.bind]

@[simp] theorem pure_ok {α : Type} {value result : α} :
    (pure value : Verdict α) = .ok result ↔ value = result := by simp [pure, Except.pure]

@[simp] theorem require_ok {condition : Prop} [Decidable condition] {fault : Fault} {done : Unit} :
    require condition fault = .ok done ↔ condition := by simp [require]

/-- Unfolds a rule that was not refused into the checks that it passed. -/
local macro "passed" rule:ident "at" ok:ident : tactic => `(tactic|
  simp only [$rule:ident, requireAlive, requireUsable, bind_ok, pure_ok, require_ok, exists_const] at $ok:ident)

theorem advance_orRefuse {verdict : Verdict State} (accepted : ∀ t, verdict = .ok t → Advance a s t)
    (le : 0 ≤ a := by decide) : Advance a s (s.orRefuse verdict) := by
  cases verdict with
  | ok t => exact accepted t rfl
  | error fault => exact (advance_perform (move := .refuse fault) rfl (change_record _)).within le

/-! ## Releases -/

theorem mortal_rows {ledger : List Row} {done : Unit} (ok : s.requireMortal ledger id = .ok done) :
    ∀ row ∈ ledger, row.held = .object id → row.goesWith id s.drops := by
  passed requireMortal at ok
  exact fun row listed held => (ok.1 row listed held).1

theorem release_spec {owner : Owner} (alive : s.books.Alive id) (able : s.books.canGiveUp id owner) :
    Performs s (s.release owner id) ∧
      Change 3 { s with books := s.books.giveUp id owner } (s.release owner id) := by
  have still : ({ s with books := s.books.giveUp id owner } : State).books.Alive id := by
    simpa [Alive] using alive
  unfold release
  split
  next more =>
    have allowed : s.books.allows (.release owner id .survives) := by simp [allows, able, more]
    rw [perform_eq allowed]
    exact ⟨⟨rfl, .move _ .nowhere allowed⟩, (change_count still (by omega)).within⟩
  next last =>
    have one : s.books.count id = 1 := by omega
    split
    next mortal =>
      have allowed : s.books.allows (.release owner id (.dies s.drops)) :=
        decide_eq_true ⟨able, one, mortal_rows mortal⟩
      rw [perform_eq allowed]
      exact ⟨⟨rfl, .move _ .nowhere allowed⟩, .death (s := { s with books := s.books.giveUp id owner }) id s.drops⟩
    next fault _ =>
      have allowed : s.books.allows (.release owner id (.spared fault)) := by simp [allows, able, one]
      rw [perform_eq allowed]
      exact ⟨⟨rfl, .move _ .nowhere allowed⟩,
        (change_record (s := { s with books := s.books.giveUp id owner }) _).within⟩

/-- The list whose row is let go is not the child list of a node that is in use. -/
def Emptying (s : State) (holder : Holder) : Prop :=
  ∀ node, holder = .children node → .releaseAll (.children node) ∈ s.agenda ∨ Clearing s.agenda node

theorem advance_release (alive : s.books.Alive id) (listed : row ∈ s.books.ledger)
    (held : row.held = .object id) (emptying : s.Emptying row.holder) :
    Advance (-1) s (s.release (.holder row) id) := by
  have ⟨performs, change⟩ := release_spec (owner := .holder row) alive (by simp [canGiveUp, listed, held])
  exact ⟨performs, (Change.strike listed emptying (by simp [held])).andThen change⟩

theorem advance_letGo (leads : Leads {} s.books) (listed : row ∈ s.books.ledger)
    (emptying : s.Emptying row.holder) : Advance (-1) s (s.letGo row) := by
  unfold letGo
  split
  next id held => exact advance_release (leads.alive_of_held listed held) listed held emptying
  next node held =>
    have allowed : s.books.allows (.letGoHelper row) := by simp [allows, listed, held, Held.isObject]
    simp only [perform_eq allowed]
    split
    next alive =>
      exact ⟨⟨rfl, .move _ .nowhere allowed⟩,
        (Change.strike listed emptying (by simp [held]; exact alive)).within⟩
    next dead => exact ⟨⟨rfl, .move _ .nowhere allowed⟩, (Change.orphan listed held dead).within⟩
  next held =>
    exact advance_perform (by simp [allows, listed, held, Held.isObject])
      (Change.strike listed emptying (by simp [held])).within

theorem advance_delete (ok : s.delete id = .ok t) : Advance 3 s t := by
  passed delete at ok
  obtain ⟨alive, _, mortal, rfl⟩ := ok
  have allowed : s.books.allows (.delete id s.drops) := decide_eq_true ⟨alive, mortal_rows mortal⟩
  rw [perform_eq allowed]
  exact ⟨⟨rfl, .move _ .nowhere allowed⟩, .death id s.drops⟩

/-! ## Calls on one object -/

theorem advance_new (unmade : s.books.made id = false) : Advance 0 s (s.perform (.new id)) :=
  advance_perform (by simp [allows, unmade]) ((Change.birth unmade).andThen (change_record _))

theorem advance_autorelease (alive : s.books.Alive id) : Advance 4 s (s.autorelease id) := by
  unfold autorelease
  split
  · exact advance_perform (decide_eq_true alive) ((change_record _).andThen (change_record _)).within
  · exact advance_perform (decide_eq_true alive) ((change_record _).andThen (.enter id))

theorem advance_create : Advance 4 s (s.create id) := by
  unfold create
  split
  next => exact Advance.none.within
  next unmade =>
    refine (advance_new (by simpa using unmade)).andThen (advance_autorelease ?_)
    simp [perform, allows, unmade, Books.apply, Alive]

/-! ## Trees and containers -/

theorem found_row {list : Holder} (ok : s.findToRemove list id = .ok (some row)) :
    row ∈ s.books.ledger ∧ row.holder = list ∧ row.held = .object id := by
  passed findToRemove at ok
  have := List.mem_of_find?_eq_some ok.2
  have := List.find?_some ok.2
  grind [rowsOf]

theorem not_clearing {done : Unit} (ok : s.requireIdle (.children parent) = .ok done) :
    ¬Clearing s.agenda parent := by
  passed requireIdle at ok
  exact fun ⟨released, waiting⟩ =>
    ok ⟨.children parent, released⟩ (List.mem_filterMap.mpr ⟨_, waiting, rfl⟩) rfl

theorem makeChildList_spec (whole : Whole s parent) :
    let t := s.makeChildList parent
    Advance 4 s t ∧ t.agenda = s.agenda ∧ t.links = s.links ∧ t.books.count = s.books.count := by
  have noted : Advance 0 s { s with hadChild := parent :: s.hadChild } :=
    Change.advance (.quiet (by simp) fun _ => ⟨rfl, .rfl⟩)
  simp only [makeChildList]
  split
  · exact ⟨Advance.none.within, rfl, rfl, rfl⟩
  split
  · exact ⟨noted.andThen (b := 4) (advance_perform rfl (.enterList whole)), rfl, rfl, rfl⟩
  · exact ⟨noted.within, rfl, rfl, rfl⟩

/-- The destruction whose line is running has yet to release the items and the children. -/
abbrev CallerWhole (s : State) (caller : Option Id) : Prop := ∀ id, caller = some id → Whole s id

theorem CallerWhole.usable (whole : s.CallerWhole caller) (usable : s.books.Alive id ∨ caller = some id) :
    Whole s id := usable.elim .inl (whole id)

theorem advance_addChild (whole : s.CallerWhole caller) (ok : s.addChild caller parent child = .ok t) :
    Advance 8 s t := by
  passed addChild at ok
  obtain ⟨usable, child_alive, _, idle, root, apart, _, _, rfl⟩ := ok
  replace whole := whole.usable usable
  clear usable
  have ⟨first, agenda, links, counts⟩ := makeChildList_spec whole
  replace idle := not_clearing idle
  generalize s.makeChildList parent = u at *
  simp only [Whole, Alive, State.parent, AtOrBelow, ← agenda, ← links, ← counts] at whole child_alive idle root apart
  have allowed : u.books.allows (.hold (.children parent) child) := decide_eq_true child_alive
  rw [perform_eq (by exact allowed)]
  refine first.andThen (b := 4) ⟨⟨rfl, .move _ .nowhere allowed⟩, ?_⟩
  exact (change_count (count := u.books.count child + 1) child_alive (by omega)).andThen
    (.adopt (by simp [Whole, Alive]; grind) idle root apart)

theorem advance_detach (leads : Leads {} s.books) (ok : s.detach caller parent child = .ok t) :
    Advance 0 s t := by
  passed detach at ok
  obtain ⟨_ | row, found, ok⟩ := ok <;> simp only [bind_ok, pure_ok] at ok
  · exact ok ▸ .none
  obtain ⟨_, _, rfl⟩ := ok
  have ⟨listed, holder, held⟩ := found_row found
  have alive := leads.alive_of_held listed held
  let u := s.schedule [.endRemoval (.children parent) child]
  have ⟨performs, change⟩ := release_spec (s := { u with links := u.links.filter (· ≠ (child, parent)) })
    (owner := .holder row) alive (decide_eq_true ⟨listed, held⟩)
  exact ⟨⟨performs.stuck, performs.leads⟩,
    ((Change.beginRemoval _ _).andThen (.unlink (s := u) listed holder held)).andThen change⟩

theorem advance_erase {container : Id} (leads : Leads {} s.books) (ok : s.erase caller container id = .ok t) :
    Advance 0 s t := by
  passed erase at ok
  obtain ⟨_, _, _ | row, found, ok⟩ := ok <;> simp only [pure_ok] at ok <;> subst ok
  · exact .none
  have ⟨listed, holder, held⟩ := found_row found
  have alive := leads.alive_of_held listed held
  split
  · exact (Change.beginRemoval _ _).advance.andThen
      (advance_release (s := s.schedule _) alive listed held (by simp [Emptying, holder]))
  · exact (advance_release alive listed held (by simp [Emptying, holder])).within

theorem advance_call {line : Line} (leads : Leads {} s.books) (whole : s.CallerWhole caller)
    (ok : s.call caller line = .ok t) : Advance 8 s t := by
  cases line <;> passed call at ok
  case new =>
    cases ok
    unfold new
    split
    · exact Advance.none.within
    · exact (advance_new (by simp_all)).within
  case create => cases ok; exact advance_create.within
  case retain id =>
    passed retain at ok
    obtain ⟨alive, _, _, rfl⟩ := ok
    exact advance_perform (decide_eq_true alive)
      ((change_count (count := s.books.count id + 1) alive (by omega)).andThen (change_record _)).within
  case release =>
    obtain ⟨alive, rfl⟩ := ok
    have ⟨performs, change⟩ := release_spec (owner := .caller) alive rfl
    exact ⟨performs, ((change_record _).andThen change).within⟩
  case autorelease => exact ok.2 ▸ (advance_autorelease ok.1).within
  case use => exact ok.2 ▸ Advance.none.within
  case delete => exact (advance_delete ok).within
  case addChild => exact advance_addChild whole ok
  case removeChild =>
    passed removeChild at ok
    exact (advance_detach leads ok.2.2).within
  case removeChildren parent =>
    passed removeChildren at ok
    obtain ⟨_, _, _, _, _, rfl⟩ := ok
    exact (Change.beginClear parent).advance.within
  case removeFromParent =>
    passed removeFromParent at ok
    obtain ⟨_, ok⟩ := ok
    split at ok
    · exact (advance_detach leads ok).within
    · exact pure_ok.mp ok ▸ Advance.none.within
  case insert container item =>
    passed insert at ok
    obtain ⟨usable, alive, _, _, _, _, rfl⟩ := ok
    replace whole := whole.usable usable
    exact advance_perform (decide_eq_true alive)
      ((change_count (count := s.books.count item + 1) alive (by omega)).andThen
        (.insert item (by simp [Whole, Alive] at whole ⊢; grind))).within
  case erase => exact (advance_erase leads ok).within

/-! ## Steps -/

theorem picked {order : Order} {rows : List Row} (some : order.pick rows = some row) : row ∈ rows := by
  cases order
  · exact List.mem_of_head? some
  · exact List.mem_of_getLast? some

theorem none_to_pick {order : Order} {rows : List Row} (none : order.pick rows = none) : rows = [] := by
  cases order <;> simpa [Order.pick] using none

theorem mem_rowsOf {holder : Holder} : row ∈ s.rowsOf holder ↔ row ∈ s.books.ledger ∧ row.holder = holder := by
  simp [rowsOf]

theorem advance_carryOut {step : Step} (leads : Leads {} s.books)
    (first : LinesFirst (step :: s.agenda)) (inner : step.isPools = false) :
    Advance (-1) (s.schedule [step]) (s.carryOut step) := by
  cases step <;> simp only [carryOut] <;> try contradiction
  case line caller line =>
    have whole : s.CallerWhole caller := fun id own => .inr (first.2 id line (own ▸ rfl))
    exact Change.takeLine.advance.andThen (advance_orRefuse fun _ => advance_call leads whole)
  case endRemoval => exact Change.endRemoval.advance
  case disown => exact Change.disown.advance (by simp only [disown]; split <;> rfl)
  case releaseAll list =>
    unfold releaseAll
    split
    next row some =>
      have ⟨listed, holder⟩ := mem_rowsOf.mp (picked some)
      exact advance_letGo (s := s.schedule _) leads listed (by simp +contextual [Emptying, schedule, holder])
    next none => exact (Change.endReleasing (none_to_pick none)).advance
  case clear parent released =>
    unfold clear
    split
    next row some =>
      have ⟨listed, holder⟩ := mem_rowsOf.mp (picked some)
      refine (Change.clearMore _).advance.andThen (advance_letGo (s := s.schedule _) leads listed ?_)
      intro node same
      cases holder.symm.trans same
      exact .inr ⟨_, List.mem_cons_self⟩
    next none => exact (Change.endClear (none_to_pick none)).advance

/-- A drain's step lets an entry go, or else finds none that is due and ends the drain. -/
theorem drainNext_spec {drain : Drain} (leads : Leads {} s.books) :
    Advance (-1) (s.schedule [.drain drain]) (s.drainNext drain) ∨
      s.drainNext drain = s ∧ (drain.reentry ≠ .kept → s.rowsOf (.pool drain.pool) = []) := by
  simp only [drainNext]
  split
  next row some =>
    have ⟨listed, holder⟩ := mem_rowsOf.mp (List.mem_filter.mp (picked some)).1
    exact .inl (advance_letGo (s := s.schedule _) leads listed (by simp [Emptying, holder]))
  next none =>
    exact .inr ⟨rfl, fun all => by simpa [all, List.eq_nil_iff_forall_not_mem] using none_to_pick none⟩

end State

end Poolproof
