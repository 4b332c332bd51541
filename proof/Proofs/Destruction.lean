import Proofs.Change

/-! Only a death dismantles an object. -/

namespace Poolproof

open Books

structure Dismantling (s : State) : Prop where
  lines : ∀ id line, .line (some id) line ∈ s.agenda → s.books.Dead id
  items : ∀ id, .releaseAll (.items id) ∈ s.agenda → s.books.Dead id
  spent : ∀ id line, (id, line) ∈ s.lines → ¬s.books.Dead id

variable {s t : State}

theorem Change.dismantling {cost : Int} (change : Change cost s t) (holds : Dismantling s) :
    Dismantling t := by
  induction change with
  | chain _ _ _ first second => exact second (first holds)
  | quiet same lives =>
    cases holds
    simp only [Prod.mk.injEq] at same
    constructor <;> grind
  | disown =>
    cases holds
    simp only [State.disown]
    split <;> constructor <;> simp [State.schedule, State.clearParentLinks] at * <;> grind
  | _ =>
    cases holds
    constructor <;> simp [Dead, State.schedule, State.dismantle, State.clearParentLinks] at * <;> grind

/-- The program's own lines, and the steps of the pools, may come and go. -/
theorem Dismantling.pools (holds : Dismantling s) (books : t.books = s.books) (lines : t.lines = s.lines)
    (agenda : ∀ step ∈ t.agenda, step ∈ s.agenda ∨ step.isPools ∨ ∃ line, step = .line none line) :
    Dismantling t := by
  cases holds
  constructor <;> simp only [books, lines] <;> grind [Step.isPools]

end Poolproof
