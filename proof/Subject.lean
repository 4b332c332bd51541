import Rules

/-!
The rules as a subject of the line protocol in docs/protocol.md, so that `poolproof conform` can
compare them with the Rust model. This file only reads and prints; nothing is proved about it.
-/

open Poolproof

structure Session where
  state : State := { rules := .v3_5 }
  /-- The names so far, by id. -/
  names : Array String := #[]
  /-- Whether the offers have been taken up. It outlasts `reset`. -/
  enabled : Bool := false

abbrev Serve := StateT Session (Except String)

def idOf (name : String) : Serve Poolproof.Id := do
  let names := (← get).names
  if let some id := names.idxOf? name then return id
  modify ({ · with names := names.push name })
  return names.size

def parseLine : List String → Serve Line
  | ["new", x] => .new <$> idOf x
  | ["create", x] => .create <$> idOf x
  | ["retain", x] => .retain <$> idOf x
  | ["release", x] => .release <$> idOf x
  | ["autorelease", x] => .autorelease <$> idOf x
  | ["use", x] => .use <$> idOf x
  | ["delete", x] => .delete <$> idOf x
  | ["add-child", x, y] => .addChild <$> idOf x <*> idOf y
  | ["remove-child", x, y] => .removeChild <$> idOf x <*> idOf y
  | ["remove-children", x] => .removeChildren <$> idOf x
  | ["remove-from-parent", x] => .removeFromParent <$> idOf x
  | ["insert", x, y] => .insert <$> idOf x <*> idOf y
  | ["erase", x, y] => .erase <$> idOf x <*> idOf y
  | _ => throw "no such request"

def parseOp : List String → Serve Op
  | ["push"] => pure .push
  | ["pop"] => pure .pop
  | ["drain"] => pure .drain
  | ["frame"] => pure .frame
  | ["shutdown"] => pure .shutdown
  | "on-destroy" :: owner :: line => .onDestroy <$> idOf owner <*> parseLine line
  | line => .line <$> parseLine line

def column : String → Except String Rules
  | "2.2" => pure .v2_2
  | "3.0" => pure .v3_0
  | "3.5" => pure .v3_5
  | _ => throw "no such version"

/-- Takes one `ROW=VERSION` from the table. -/
def mix (rules : Rules) (cell : String) : Except String Rules := do
  let [row, version] := cell.splitOn "=" | throw "a row needs a version"
  let other ← column version
  match row with
  | "pool.entry.dropped" => pure { rules with dropsEntries := other.dropsEntries }
  | "pool.drain.order" => pure { rules with drainOrder := other.drainOrder }
  | "pool.drain.reentry" => pure { rules with drainReentry := other.drainReentry }
  | "pool.pop.reentry" => pure { rules with popLoses := other.popLoses }
  | "pool.pop.base" => pure { rules with basePopDrains := other.basePopDrains }
  | "frame.end" => pure { rules with framePops := other.framePops }
  | "shutdown.order" => pure { rules with shutdownOrder := other.shutdownOrder }
  | "tree.list.pooled" => pure { rules with poolsChildList := other.poolsChildList }
  | "container.erase.busy" => pure { rules with eraseIsBusy := other.eraseIsBusy }
  | "destroy.order" => pure { rules with releaseOrder := other.releaseOrder }
  | _ => throw "no such row"

def Poolproof.Fault.describe : Fault → String × Option Poolproof.Id
  | .objectDead id => ("object.dead", id)
  | .destroyHeld id => ("destroy.held", id)
  | .destroyBusy id => ("destroy.busy", id)
  | .holderBusy list => ("holder.busy", list.owner)
  | .treeReparent id => ("tree.reparent", id)
  | .treeCycle id => ("tree.cycle", id)
  | .poolUnderflow => ("pool.underflow", none)
  | .countOverflow id => ("count.overflow", id)

/-- The answer to a request that caused `events`. It lists every live object. -/
def Session.answer (session : Session) (events : List Event) : String :=
  let s := session.state
  let name (id : Poolproof.Id) := session.names[id]!
  let nameIfAny (id : Option Poolproof.Id) := (id.map name).getD ""
  let live := (List.range session.names.size).filter (s.books.Alive ·)
  let each (value : Poolproof.Id → String) := ",".intercalate (live.map fun id => s!"{name id}:{value id}")
  let destroyed := events.filterMap fun | .destroyed id => some (name id) | _ => none
  let faults := events.filterMap fun
    | .spared _ fault | .refused fault => some s!"{fault.describe.1}:{nameIfAny fault.describe.2}"
    | _ => none
  let children (node : Poolproof.Id) := (s.rowsOf (.children node)).filterMap fun
    | { held := .object child, .. } => some (name child)
    | _ => none
  let plain := ["ok", "destroyed=" ++ ",".intercalate destroyed, "counts=" ++ each (toString <| s.books.count ·)]
  let offered := [
    "faults=" ++ ",".intercalate faults,
    "parents=" ++ each (nameIfAny <| s.parent ·),
    "children=" ++ each ("+".intercalate <| children ·),
    "holders=" ++ each fun id => toString (s.books.ledger.countP (·.held = .object id)),
    s!"depth={s.pool}"]
  " ".intercalate (if session.enabled then plain ++ offered else plain)

def setRules (rules : Rules) : Serve Unit := modify fun it => { it with state.rules := rules }

/-- Carries out `op`, and returns its events, oldest first. `theorem.ends` says that the loop ends. -/
def run (op : Op) : Serve (List Event) := do
  let mut s := (← get).state
  let earlier := s.books.history.length
  s := s.start op
  while ¬s.BetweenOperations do s := s.step
  if s.stuck then throw "the rules are stuck"
  modify ({ · with state := s })
  return (s.books.history.take (s.books.history.length - earlier)).reverse

def serve (request : List String) : Serve String := do
  let rules := (← get).state.rules
  let mut events := []
  match request with
  | ["reset"] =>
    modify fun session => { enabled := session.enabled }
    return "ok destroyed= counts= offers=destructors,faults,rules,parents,children,depth,holders"
  | "enable" :: _ => modify ({ · with enabled := true })
  | "rules" :: cells => setRules (← (cells.foldlM mix rules : Except String Rules))
  | ["max-count", number] =>
    let some maxCount := number.toNat? | throw "no such number"
    setRules { rules with maxCount }
  | words => events ← run (← parseOp words)
  return (← get).answer events

def main : IO UInt32 := do
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  let mut session : Session := {}
  repeat
    let line ← input.getLine
    if line.isEmpty then break
    let request := line.trimAscii.toString
    match (serve (request.splitOn " ")).run session with
    | .ok (answer, next) =>
      session := next
      output.putStrLn answer
      output.flush
    | .error problem =>
      IO.eprintln s!"{problem}: {request}"
      return 2
  return 0
