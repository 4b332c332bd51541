import Rules.Destroy

/-! The node tree. `caller` is the dying object whose destructor makes the call, if there is one. -/

namespace Poolproof.State

/-- `tree.list.pooled` -/
def makeChildList (s : State) (parent : Id) : State :=
  if parent ∈ s.hadChild then s
  else
    let s := { s with hadChild := parent :: s.hadChild }
    if s.rules.poolsChildList then s.perform (.takeHelper (.pool s.pool) (.childList parent)) else s

/-- `tree.add`, `tree.reparent`, `tree.cycle` -/
def addChild (s : State) (caller : Option Id) (parent child : Id) : Verdict State := do
  s.requireUsable caller parent
  s.requireAlive child
  s.requireIdle (.children parent)
  require (s.parent child = none) (.treeReparent child)
  require (¬s.AtOrBelow child parent) (.treeCycle child)
  s.requireRoom child
  let s := s.makeChildList parent
  return { s with links := (child, parent) :: s.links }.perform (.hold (.children parent) child)

/-- `tree.remove`, `tree.remove.absent`, `tree.remove.order`. The parent may be dying. -/
def detach (s : State) (caller : Option Id) (parent child : Id) : Verdict State := do
  let some row ← s.findToRemove (.children parent) child | return s
  s.requireWalkable caller child
  let s := s.schedule [.endRemoval (.children parent) child]
  return { s with links := s.links.filter (· ≠ (child, parent)) }.release (.holder row) child

/-- `tree.remove` -/
def removeChild (s : State) (caller : Option Id) (parent child : Id) : Verdict State := do
  s.requireUsable caller parent
  s.requireUsable caller child
  s.detach caller parent child

/-- `tree.detach` -/
def removeFromParent (s : State) (caller : Option Id) (child : Id) : Verdict State := do
  s.requireUsable caller child
  let some parent := s.parent child | return s
  s.detach caller parent child

/-- `tree.clear` -/
def removeChildren (s : State) (caller : Option Id) (parent : Id) : Verdict State := do
  s.requireUsable caller parent
  s.requireIdle (.children parent)
  s.requireWalkable caller parent
  return (s.clearParentLinks parent).schedule [.clear parent []]

/-- `tree.clear`, `destroy.order`: releases one child, and comes back for the rest. -/
def clear (s : State) (parent : Id) (released : List Id) : State :=
  match s.rules.releaseOrder.pick (s.rowsOf (.children parent)) with
  | some row =>
    let released := if let .object child := row.held then child :: released else released
    (s.schedule [.clear parent released]).letGo row
  | none => s

end Poolproof.State
