import Rules.Destroy

/-! The calls on one object. -/

namespace Poolproof.State

/-- `count.new`. An id is made once, and making it again does nothing. -/
def new (s : State) (id : Id) : State := if s.books.made id then s else s.perform (.new id)

/-- `count.retain` -/
def retain (s : State) (id : Id) : Verdict State := do
  s.requireAlive id
  s.requireRoom id
  return s.perform (.retain id)

/-- `pool.autorelease`, `pool.entry.repeat`, `pool.drain.reentry`, `pool.pop.reentry` -/
def autorelease (s : State) (id : Id) : State :=
  if s.runningDrain.any (·.reentry = .lost) then s.perform (.lose id)
  else s.perform (.autorelease id s.pool)

/-- `pool.create` -/
def create (s : State) (id : Id) : State :=
  if s.books.made id then s else (s.perform (.new id)).autorelease id

end Poolproof.State
