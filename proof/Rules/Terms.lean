/-! What a program can do, who can hold an object, and what can go wrong. -/

namespace Poolproof

/-- An object. Any object can be a node and a container. -/
abbrev Id := Nat

/-- A call that a program or a destructor can make. -/
inductive Line
  | new (id : Id)
  | create (id : Id)
  | retain (id : Id)
  | release (id : Id)
  | autorelease (id : Id)
  | use (id : Id)
  | delete (id : Id)
  | addChild (parent child : Id)
  | removeChild (parent child : Id)
  | removeChildren (parent : Id)
  | removeFromParent (child : Id)
  | insert (container item : Id)
  | erase (container item : Id)
  deriving DecidableEq

/-- One statement of a program. Each has a result in every state, whatever it names. -/
inductive Op
  | line (line : Line)
  | onDestroy (owner : Id) (line : Line)
  | push
  | pop
  | drain
  | frame
  | shutdown

/-- Something that holds references and owes each a release. -/
inductive Holder
  | pool (depth : Nat)
  | children (node : Id)
  | items (container : Id)
  /-- Any holder that the services add. Only the kernel knows of these. -/
  | service (number : Nat)
  deriving DecidableEq

/-- What a reference refers to. -/
inductive Held
  | object (id : Id)
  /-- `tree.list.pooled` -/
  | childList (node : Id)
  /-- Any object of the engine's own that the services add. Only the kernel knows of these. -/
  | helper (number : Nat)
  deriving DecidableEq

def Holder.isPool : Holder → Bool
  | .pool _ => true
  | _ => false

/-- The object that a holder is part of. -/
def Holder.owner : Holder → Option Id
  | .children id | .items id => some id
  | .pool _ | .service _ => none

def Held.isObject : Held → Bool
  | .object _ => true
  | _ => false

/-- A broken rule, with the object at risk. -/
inductive Fault
  | objectDead (id : Id)
  | destroyHeld (id : Id)
  | destroyBusy (id : Id)
  | holderBusy (list : Holder)
  | treeReparent (child : Id)
  | treeCycle (child : Id)
  | poolUnderflow
  | countOverflow (id : Id)
  deriving DecidableEq

end Poolproof
