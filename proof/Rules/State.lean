import Rules.Kernel
import Rules.Versions

/-! The state of a program, and the questions that rules ask of it. -/

namespace Poolproof

structure Drain where
  pool : Nat
  began : Nat
  reentry : Reentry
  deriving DecidableEq

/-- Work that the running operation has yet to do. -/
inductive Step
  /-- A call by the program, or by the destructor of `caller`. -/
  | line (caller : Option Id) (line : Line)
  /-- Releases a dead object's items or children, one at a step. -/
  | releaseAll (list : Holder)
  /-- A dead node's children lose their parent. -/
  | disown (node : Id)
  /-- The rest of a `remove-children`, which has released these so far. -/
  | clear (parent : Id) (released : List Id)
  /-- The end of a removal of one child or item. -/
  | endRemoval (list : Holder) (released : Id)
  | beginDrain (pool : Nat) (reentry : Reentry)
  /-- The rest of a drain. -/
  | drain (drain : Drain)
  | makeCurrent (pool : Nat)
  deriving DecidableEq

structure State where
  rules : Rules
  books : Books := {}
  /-- Each node that has a parent, with that parent. -/
  links : List (Id × Id) := []
  /-- The nodes that ever had a child. -/
  hadChild : List Id := []
  /-- The destructor lines that have yet to run, each with its owner, oldest first. -/
  lines : List (Id × Line) := []
  /-- The depth of the current pool. -/
  pool : Nat := 0
  /-- The next step is first. It is empty between operations. -/
  agenda : List Step := []
  /-- Whether a rule has ever asked for a move that the kernel does not allow. -/
  stuck : Bool := false

/-- The state after a call, or the fault that refuses it. -/
abbrev Verdict := Except Fault

def require (condition : Prop) [Decidable condition] (fault : Fault) : Verdict Unit :=
  if condition then .ok () else .error fault

/-- The parent of `node`, its parent, and so on. No link is used twice, so the climb ends even
without `theorem.forest`. -/
def ancestors (links : List (Id × Id)) (node : Id) : List Id :=
  match _found : links.find? (·.1 = node) with
  | none => []
  | some link => link.2 :: ancestors (links.erase link) link.2
termination_by links.length
decreasing_by
  have listed := List.mem_of_find?_eq_some _found
  have := List.length_pos_of_mem listed
  rw [List.length_erase_of_mem listed]
  omega

def Order.pick (rows : List Row) : Order → Option Row
  | .oldestFirst => rows.head?
  | .newestFirst => rows.getLast?

namespace State

/-- The one way in which a rule changes the books. A move that is not allowed is never passed over
in silence: it marks the state as stuck. -/
def perform (s : State) (move : Move) : State :=
  if s.books.allows move then { s with books := s.books.apply move } else { s with stuck := true }

/-- Does `steps`, in order, before anything that was already waiting. This is `destroy.depth`. -/
def schedule (s : State) (steps : List Step) : State := { s with agenda := steps ++ s.agenda }

/-- `fault.refused` -/
def orRefuse (s : State) : Verdict State → State
  | .ok after => after
  | .error fault => s.perform (.refuse fault)

/-- `object.dead` -/
def requireAlive (s : State) (id : Id) : Verdict Unit := require (s.books.Alive id) (.objectDead id)

/-- `object.dead`, `destroy.own`: for an operand whose count the call leaves alone. `caller` is the
dying object whose destructor makes the call, if there is one. -/
def requireUsable (s : State) (caller : Option Id) (id : Id) : Verdict Unit :=
  require (s.books.Alive id ∨ caller = some id) (.objectDead id)

/-- `count.overflow` -/
def requireRoom (s : State) (id : Id) : Verdict Unit :=
  require (s.books.count id < s.rules.maxCount) (.countOverflow id)

/-- The holder's references, oldest first. -/
def rowsOf (s : State) (holder : Holder) : List Row := s.books.ledger.filter (·.holder = holder)

def parent (s : State) (child : Id) : Option Id := s.links.lookup child

abbrev AtOrBelow (s : State) (top node : Id) : Prop := node = top ∨ top ∈ ancestors s.links node

def runningDrain (s : State) : Option Drain :=
  s.agenda.findSome? fun | .drain drain => some drain | _ => none

end State

end Poolproof
