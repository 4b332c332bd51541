import Rules.Destroy

/-! Retaining containers. -/

namespace Poolproof.State

/-- `container.insert`, `container.duplicate` -/
def insert (s : State) (caller : Option Id) (container item : Id) : Verdict State := do
  s.requireUsable caller container
  s.requireAlive item
  s.requireIdle (.items container)
  s.requireRoom item
  return s.perform (.hold (.items container) item)

/-- `container.erase`, `container.erase.first`, `container.erase.absent`, `container.erase.busy` -/
def erase (s : State) (caller : Option Id) (container item : Id) : Verdict State := do
  s.requireUsable caller container
  s.requireUsable caller item
  let some row ← s.findToRemove (.items container) item | return s
  let s := if s.rules.eraseIsBusy then s.schedule [.endRemoval (.items container) item] else s
  return s.release (.holder row) item

end Poolproof.State
