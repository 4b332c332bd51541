import Rules.Busy

/-! Releases, destruction and its order. -/

namespace Poolproof.State

/-- `pool.entry.dropped`: the pool whose entries go with a dying object. -/
def drops (s : State) : Option Nat := if s.rules.dropsEntries then some s.pool else none

/-- `pool.entry.dropped`: a running drain has claimed the entries that it began with. -/
def isClaimed (s : State) (row : Row) : Bool :=
  s.runningDrain.any fun drain => row.holder = .pool drain.pool ∧ row.time < drain.began

/-- `destroy.held` and `destroy.busy`, if `ledger` has the references that remain. -/
def requireMortal (s : State) (ledger : List Row) (id : Id) : Verdict Unit := do
  require (∀ row ∈ ledger, row.held = .object id → row.goesWith id s.drops ∧ !s.isClaimed row)
    (.destroyHeld id)
  require (!s.isBusy id) (.destroyBusy id)

/-- What follows a death: `destroy.actions`, `destroy.items`, `destroy.children`. -/
def dismantle (s : State) (id : Id) : State :=
  let destructor := (s.lines.filter (·.1 = id)).map fun (_, line) => Step.line (some id) line
  { s with lines := s.lines.filter (·.1 ≠ id) }.schedule
    (destructor ++ [Step.releaseAll (.items id), Step.disown id])

/-- `count.release`, `destroy.zero`, `fault.spared` -/
def release (s : State) (owner : Owner) (id : Id) : State :=
  if 1 < s.books.count id then
    s.perform (.release owner id .survives)
  else match s.requireMortal (s.books.giveUp id owner).ledger id with
    | .ok () => (s.perform (.release owner id (.dies s.drops))).dismantle id
    | .error fault => s.perform (.release owner id (.spared fault))

/-- `object.delete` -/
def delete (s : State) (id : Id) : Verdict State := do
  s.requireAlive id
  s.requireMortal s.books.ledger id
  return (s.perform (.delete id s.drops)).dismantle id

/-- `destroy.actions`. An owner that is yet to be made is the exception to `object.dead`. -/
def onDestroy (s : State) (owner : Id) (line : Line) : Verdict State := do
  require (¬s.books.Dead owner) (.objectDead owner)
  return { s with lines := s.lines ++ [(owner, line)] }

/-- A holder releases one of its references. -/
def letGo (s : State) (row : Row) : State :=
  match row.held with
  | .object id => s.release (.holder row) id
  -- `tree.list.pooled`: a list that has outlived its node lets the children go.
  | .childList node =>
    let s := s.perform (.letGoHelper row)
    if s.books.Alive node then s else s.schedule [.releaseAll (.children node)]
  | .helper _ => s.perform (.letGoHelper row)

/-- `destroy.order`: releases one reference, and comes back for the rest. -/
def releaseAll (s : State) (list : Holder) : State :=
  match s.rules.releaseOrder.pick (s.rowsOf list) with
  | some row => (s.schedule [.releaseAll list]).letGo row
  | none => s

def clearParentLinks (s : State) (parent : Id) : State :=
  { s with links := s.links.filter (·.2 ≠ parent) }

/-- `destroy.children`, and `tree.list.pooled` if a pool still has the node's list. -/
def disown (s : State) (node : Id) : State :=
  let s := s.clearParentLinks node
  if s.books.ledger.any (·.held = .childList node) then s
  else s.schedule [.releaseAll (.children node)]

end Poolproof.State
