import Proofs.Change

/-! Only a death dismantles an object. -/

namespace Poolproof

open Books

/-- Each line of a destructor comes before the release of its owner's items and children. -/
def LinesFirst : List Step → Prop
  | [] => True
  | step :: later => LinesFirst later ∧
    ∀ id line, step = .line (some id) line → .releaseAll (.items id) ∈ later ∧ .disown id ∈ later

theorem LinesFirst.append {steps later : List Step} (first : LinesFirst later)
    (owners : ∀ id line, .line (some id) line ∈ steps → .releaseAll (.items id) ∈ later ∧ .disown id ∈ later) :
    LinesFirst (steps ++ later) := by
  induction steps with
  | nil => exact first
  | cons step steps earlier =>
    refine ⟨earlier fun id line waits => owners id line (.tail _ waits), fun id line same => ?_⟩
    have ⟨items, children⟩ := owners id line (same ▸ .head _)
    exact ⟨List.mem_append_right _ items, List.mem_append_right _ children⟩

theorem Change.linesFirst {cost : Int} {s t : State} (change : Change cost s t) (holds : LinesFirst s.agenda) :
    LinesFirst t.agenda := by
  induction change with
  | chain _ _ _ first second => exact second (first holds)
  | quiet same _ => simp_all
  | death id _ =>
    simp only [State.dismantle, State.schedule, List.append_assoc]
    exact .append (by simpa [LinesFirst] using holds) (by simp)
  | disown =>
    simp only [State.disown]
    split <;> simp_all [LinesFirst, State.schedule, State.clearParentLinks]
  | takeLine => exact holds.1
  | _ => simp_all [LinesFirst, State.schedule, State.clearParentLinks]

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
