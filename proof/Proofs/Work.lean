import Proofs.Change

/-! A measure of the work that is left. A line runs once and makes at most two references, and a
reference is released once and causes at most one death. -/

namespace Poolproof

def Step.work : Step → Nat
  | .line _ _ => 9
  | .disown _ | .beginDrain _ _ => 2
  | _ => 1

def State.work (s : State) : Nat :=
  (s.agenda.map Step.work).sum + 9 * s.lines.length + 4 * s.books.ledger.length

theorem State.work_dismantle (s : State) (id : Id) : (s.dismantle id).work = s.work + 3 := by
  have moved (lines : List (Id × Line)) :
      (((lines.filter (·.1 = id)).map fun (_, line) => Step.line (some id) line).map Step.work).sum +
        9 * (lines.filter (·.1 ≠ id)).length = 9 * lines.length := by
    induction lines with
    | nil => rfl
    | cons line rest earlier =>
      by_cases own : line.1 = id <;> simp [own, Step.work] at * <;> omega
  have := moved s.lines
  simp [dismantle, schedule, work, Step.work] at *
  omega

theorem Change.work {cost : Int} {s t : State} (change : Change cost s t) : t.work ≤ s.work + cost := by
  induction change with
  | chain => omega
  | quiet same => simp_all [State.work]
  | @death s id drops =>
    have := List.length_filter_le (!·.goesWith id drops) s.books.ledger
    simp only [State.work_dismantle]
    simp [State.work]
    omega
  | unlink listed | strike listed | orphan listed =>
    have := List.length_pos_of_mem listed
    simp [State.work, State.schedule, Step.work, List.length_erase_of_mem listed]
    omega
  | disown =>
    simp only [State.disown]
    split <;> simp [State.work, State.schedule, State.clearParentLinks, Step.work] <;> omega
  | _ => simp [State.work, State.schedule, State.clearParentLinks, Step.work] <;> omega

end Poolproof
