import Proofs.Advance

/-! What each rule enters under the caller's balance, and as lost or spared. -/

namespace Poolproof

open Books

/-- From `b` to `t` nothing was refused, the balances changed by `gain`, and only what `loses` was lost. -/
structure Booked (b : Books) (t : State) (gain : Id → Int := fun _ => 0) (loses : Id → Prop := fun _ => False) :
    Prop where
  refusals : t.books.refusals = b.refusals
  balance : ∀ id, t.books.balance id = b.balance id + gain id
  lost : ∀ id, t.books.lost id = b.lost id ∨ t.books.lost id = b.lost id + 1 ∧ loses id
  spared : ∀ id, t.books.spared id = b.spared id ∨
    t.books.spared id = b.spared id + 1 ∧ (0 < t.books.holders id ∨ t.isBusy id)

def Owner.gain : Owner → Int
  | .caller => -1
  | .holder _ => 0

variable {s t : State} {id : Id} {caller : Option Id}

/-- Counts the events that a rule has added to the history. -/
local macro "recount" : tactic => `(tactic|
  (constructor <;>
    simp [Books.apply, giveUp, refusals, balance, lost, spared, times, Line.gain, Owner.gain, State.dismantle,
      State.schedule, State.clearParentLinks, List.count_cons, List.countP_cons, List.count_replicate,
      List.countP_replicate] <;> grind))

theorem Booked.nothing {b : Books} (same : t.books = b := by rfl) : Booked b t := by
  constructor <;> simp [same]

namespace State

theorem perform_free {move : Move} (free : (s.perform move).stuck = false) :
    s.perform move = { s with books := s.books.apply move } ∧ s.stuck = false := by
  unfold perform at *
  split <;> simp_all

theorem reason_to_spare {ledger : List Row} {fault : Fault} (error : s.requireMortal ledger id = .error fault) :
    0 < ledger.countP (·.held = .object id) ∨ s.isBusy id := by
  refine Classical.byContradiction fun neither => ?_
  have ok : s.requireMortal ledger id = .ok () := by
    simp only [requireMortal, bind_ok, require_ok, exists_const]
    simp at neither
    grind
  simp [ok] at error

theorem booked_release {owner : Owner} (free : (s.release owner id).stuck = false) :
    Booked s.books (s.release owner id) fun other => if id = other then owner.gain else 0 := by
  revert free
  unfold release
  split
  · intro free; rw [(perform_free free).1]; cases owner <;> recount
  split
  next => intro free; rw [(perform_free free).1]; cases owner <;> recount
  next fault error =>
    intro free
    rw [(perform_free free).1]
    have reason : 0 < (s.books.apply (.release owner id (.spared fault))).holders id ∨
        isBusy { s with books := s.books.apply (.release owner id (.spared fault)) } id := reason_to_spare error
    clear error free
    cases owner <;> simp only [Books.apply, giveUp] at reason <;> recount

theorem booked_holder {row : Row} (free : (s.release (.holder row) id).stuck = false) :
    Booked s.books (s.release (.holder row) id) := by simpa [Owner.gain] using booked_release free

theorem booked_letGo {row : Row} (free : (s.letGo row).stuck = false) : Booked s.books (s.letGo row) := by
  revert free
  simp only [letGo]
  split
  · exact booked_holder
  · split <;> intro free <;> rw [(perform_free free).1] <;> recount
  · intro free; rw [(perform_free free).1]; recount

theorem booked_detach {parent : Id} (ok : s.detach caller parent id = .ok t) (free : t.stuck = false) :
    Booked s.books t := by
  simp only [detach, bind_ok] at ok
  obtain ⟨_ | row, _, ok⟩ := ok <;> simp only [bind_ok, pure_ok] at ok
  · exact ok ▸ .nothing
  · obtain ⟨_, _, rfl⟩ := ok
    exact (booked_holder free :)

theorem booked_call {line : Line} (ok : s.call caller line = .ok t) (free : t.stuck = false) :
    Booked s.books t (line.gain s.books) fun id =>
      s.runningDrain.any (·.reentry = .lost) ∧ (line = .autorelease id ∨ line = .create id) := by
  have plain (nothing : ∀ id, line.gain s.books id = 0) (booked : Booked s.books t) {loses : Id → Prop} :
      Booked s.books t (line.gain s.books) loses := by
    cases booked
    constructor <;> grind
  cases line <;> simp only [call, retain, delete, addChild, removeChild, removeChildren, removeFromParent,
    insert, erase, bind_ok, pure_ok, Except.ok.injEq] at ok
  case new =>
    subst ok; clear plain; revert free; unfold new
    split <;> intro free <;> (try rw [(perform_free free).1]) <;> clear free <;> recount
  case create id =>
    subst ok; clear plain; revert free; unfold create
    split
    · intro _; recount
    next unmade =>
      rw [perform_eq (by simpa [allows] using unmade)]
      have drain : runningDrain { s with books := s.books.apply (.new id) } = s.runningDrain := rfl
      simp only [autorelease, drain]
      split <;> intro free <;> rw [(perform_free free).1] <;> clear free <;> recount
  case autorelease =>
    obtain ⟨_, _, rfl⟩ := ok
    clear plain; revert free; unfold autorelease
    split <;> intro free <;> rw [(perform_free free).1] <;> clear free <;> recount
  case retain =>
    obtain ⟨_, _, _, _, rfl⟩ := ok
    rw [(perform_free free).1]; clear plain free; recount
  case release =>
    obtain ⟨_, _, rfl⟩ := ok
    cases booked_release free
    clear plain
    constructor <;> grind [Line.gain, Owner.gain]
  all_goals refine plain (fun _ => rfl) ?_; clear plain
  case use => obtain ⟨_, _, rfl⟩ := ok; exact .nothing
  case removeChildren => obtain ⟨_, _, _, _, _, _, rfl⟩ := ok; exact .nothing
  case delete =>
    obtain ⟨_, _, _, _, rfl⟩ := ok
    rw [(perform_free free).1]; clear free; recount
  case insert =>
    obtain ⟨_, _, _, _, _, _, _, _, rfl⟩ := ok
    rw [(perform_free free).1]; clear free; recount
  case addChild =>
    obtain ⟨_, -, _, -, _, -, _, -, _, -, _, -, rfl⟩ := ok
    rw [(perform_free free).1]; clear free
    simp only [makeChildList, perform, allows, Held.isObject, Bool.not_false, ↓reduceIte]
    split
    · recount
    · split <;> recount
  case removeChild => obtain ⟨_, _, _, _, ok⟩ := ok; exact booked_detach ok free
  case removeFromParent =>
    obtain ⟨_, _, ok⟩ := ok
    split at ok
    · exact booked_detach ok free
    · exact pure_ok.mp ok ▸ .nothing
  case erase =>
    obtain ⟨_, _, _, _, _ | row, _, ok⟩ := ok <;> simp only [pure_ok] at ok <;> subst ok
    · exact .nothing
    · revert free; split <;> exact fun free => (booked_holder free :)

theorem booked_carryOut {step : Step} (no_line : ∀ caller line, step ≠ .line caller line)
    (free : (s.carryOut step).stuck = false) : Booked s.books (s.carryOut step) := by
  revert free
  cases step <;> simp only [carryOut, releaseAll, clear, drainNext, disown]
  case line => exact absurd rfl (no_line _ _)
  case releaseAll | clear | drain =>
    split
    · exact fun free => (booked_letGo free :)
    · exact fun _ => .nothing
  case disown => split <;> exact fun _ => .nothing
  all_goals exact fun _ => .nothing

/-- A refusal enters nothing but itself. -/
theorem refusal_books (fault : Fault) (id : Id) :
    let after := (s.perform (.refuse fault)).books
    after.refusals = s.books.refusals + 1 ∧ after.balance id = s.books.balance id ∧
      after.lost id = s.books.lost id ∧ after.spared id = s.books.spared id := by
  simp [perform, allows, Books.apply, refusals, balance, lost, spared, times]

end State

end Poolproof
