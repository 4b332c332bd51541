import Rules.State

/-! What a destructor may not disturb, because the engine is in the middle of using it. -/

namespace Poolproof

/-- A child list or container that is releasing, with what it has released so far. -/
structure Removal where
  list : Holder
  released : List Id

/-- A removal is in progress for as long as its last step waits. -/
def Step.removal : Step → Option Removal
  | .clear parent released => some ⟨.children parent, released⟩
  | .endRemoval list released => some ⟨list, [released]⟩
  | _ => none

namespace State

/-- Innermost first. -/
def removals (s : State) : List Removal := s.agenda.filterMap Step.removal

/-- `destroy.busy` -/
def isBusy (s : State) (id : Id) : Bool := s.removals.any (·.list.owner = some id)

/-- `holder.busy`, case 1 -/
def requireIdle (s : State) (list : Holder) : Verdict Unit :=
  require (∀ removal ∈ s.removals, removal.list ≠ list) (.holderBusy list)

/-- The oldest reference that `list` has to `id`, if it has one. `holder.busy`, case 2. -/
def findToRemove (s : State) (list : Holder) (id : Id) : Verdict (Option Row) := do
  let found := (s.rowsOf list).find? (·.held = .object id)
  let disturbs (removal : Removal) := found.isSome ∨ 1 < removal.released.length ∨ ¬s.books.Alive id
  require (∀ removal ∈ s.removals, removal.list = list → ¬disturbs removal) (.holderBusy list)
  return found

/-- The child lists at or below `top` that are releasing, innermost first. -/
def releasingBelow (s : State) (top : Id) : List Removal :=
  s.removals.filter fun removal =>
    match removal.list with
    | .children node => s.AtOrBelow top node
    | _ => false

/-- `holder.busy`, case 3 -/
def requireWalkable (s : State) (caller : Option Id) (top : Id) : Verdict Unit :=
  let walkable := caller.filter fun child => (s.releasingBelow child).isEmpty
  match (s.releasingBelow top).find? (·.released ≠ walkable.toList) with
  | some removal => .error (.holderBusy removal.list)
  | none => .ok ()

end State

end Poolproof
