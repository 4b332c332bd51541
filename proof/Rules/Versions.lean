/-! SPEC.md's table of versions. The theorems are about every value of `Rules`, so about every
mixture of its rows. -/

namespace Poolproof

inductive Order
  | oldestFirst
  | newestFirst
  deriving DecidableEq

/-- The fate of a reference that a destructor autoreleases during a drain. -/
inductive Reentry
  /-- The same drain releases it. -/
  | released
  /-- Nothing ever releases it. -/
  | lost
  /-- The pool's next drain releases it. -/
  | kept
  deriving DecidableEq

structure Rules where
  /-- `pool.entry.dropped` -/
  dropsEntries : Bool
  /-- `pool.drain.order` -/
  drainOrder : Order
  /-- `pool.drain.reentry` -/
  drainReentry : Reentry
  /-- `pool.pop.reentry`: lost, or else released. -/
  popLoses : Bool
  /-- `pool.pop.base` -/
  basePopDrains : Bool
  /-- `frame.end` -/
  framePops : Bool
  /-- `shutdown.order` -/
  shutdownOrder : Order
  /-- `tree.list.pooled` -/
  poolsChildList : Bool
  /-- `container.erase.busy` -/
  eraseIsBusy : Bool
  /-- `destroy.order` -/
  releaseOrder : Order
  /-- `count.overflow` -/
  maxCount : Nat := 4294967295

def Rules.v2_2 : Rules where
  dropsEntries := true
  drainOrder := .newestFirst
  drainReentry := .released
  popLoses := false
  basePopDrains := true
  framePops := true
  shutdownOrder := .oldestFirst
  poolsChildList := true
  eraseIsBusy := true
  releaseOrder := .newestFirst

def Rules.v3_0 : Rules where
  dropsEntries := false
  drainOrder := .oldestFirst
  drainReentry := .lost
  popLoses := true
  basePopDrains := false
  framePops := false
  shutdownOrder := .newestFirst
  poolsChildList := false
  eraseIsBusy := false
  releaseOrder := .oldestFirst

def Rules.v3_5 : Rules := { Rules.v3_0 with drainReentry := .kept }

end Poolproof
