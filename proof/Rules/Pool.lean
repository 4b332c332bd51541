import Rules.Destroy

/-! The pool stack, the frame and shutdown. -/

namespace Poolproof

/-- `pool.pop.reentry`: the drain of a pool that is about to close. -/
def Rules.lastDrain (rules : Rules) (pool : Nat) : Step :=
  .beginDrain pool (if rules.popLoses then .lost else .released)

namespace State

/-- `pool.drain` -/
def drain (s : State) : State := s.schedule [.beginDrain s.pool s.rules.drainReentry]

/-- `pool.drain.order`, `pool.drain.reentry`: releases one entry, and comes back for the rest. -/
def drainNext (s : State) (drain : Drain) : State :=
  let due := (s.rowsOf (.pool drain.pool)).filter (drain.reentry ≠ .kept ∨ ·.time < drain.began)
  match s.rules.drainOrder.pick due with
  | some row => (s.schedule [.drain drain]).letGo row
  | none => s

/-- `pool.push` -/
def push (s : State) : State := { s with pool := s.pool + 1 }

/-- `pool.pop`, `pool.pop.base`, `pool.underflow`. At the base pool, `s.pool - 1` is 0. -/
def pop (s : State) : Verdict State := do
  require (0 < s.pool ∨ s.rules.basePopDrains) .poolUnderflow
  return s.schedule [s.rules.lastDrain s.pool, .makeCurrent (s.pool - 1)]

/-- `frame.end` -/
def frame (s : State) : Verdict State := if s.rules.framePops ∧ 0 < s.pool then s.pop else .ok s.drain

/-- `shutdown.drain`, `shutdown.order` -/
def shutdown (s : State) : State :=
  let pools := List.range (s.pool + 1)
  let drains := match s.rules.shutdownOrder with
    | .oldestFirst => pools.map s.rules.lastDrain
    | .newestFirst => pools.reverse.flatMap fun pool => [.makeCurrent pool, s.rules.lastDrain pool]
  s.schedule (drains ++ [.makeCurrent 0])

end State

end Poolproof
