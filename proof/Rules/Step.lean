import Rules.Container
import Rules.Count
import Rules.Pool
import Rules.Tree

/-! How a program runs: an operation starts, and then takes steps until its agenda is empty. -/

namespace Poolproof

namespace State

def call (s : State) (caller : Option Id) : Line → Verdict State
  | .new id => .ok (s.new id)
  | .create id => .ok (s.create id)
  | .retain id => s.retain id
  | .release id => do s.requireAlive id; return s.release .caller id
  | .autorelease id => do s.requireAlive id; return s.autorelease id
  -- `object.use`
  | .use id => do s.requireUsable caller id; return s
  | .delete id => s.delete id
  | .addChild parent child => s.addChild caller parent child
  | .removeChild parent child => s.removeChild caller parent child
  | .removeChildren parent => s.removeChildren caller parent
  | .removeFromParent child => s.removeFromParent caller child
  | .insert container item => s.insert caller container item
  | .erase container item => s.erase caller container item

def start (s : State) : Op → State
  | .line line => s.schedule [.line none line]
  | .onDestroy owner line => s.orRefuse (s.onDestroy owner line)
  | .push => s.push
  | .pop => s.orRefuse s.pop
  | .drain => s.drain
  | .frame => s.orRefuse s.frame
  | .shutdown => s.shutdown

/-- Carries out a step that has just been taken off the agenda. -/
def carryOut (s : State) : Step → State
  | .line caller line => s.orRefuse (s.call caller line)
  | .releaseAll list => s.releaseAll list
  | .disown node => s.disown node
  | .clear parent released => s.clear parent released
  | .endRemoval _ _ => s
  | .beginDrain pool reentry => s.schedule [.drain { pool, began := s.books.now, reentry }]
  | .drain drain => s.drainNext drain
  | .makeCurrent pool => { s with pool }

def step (s : State) : State :=
  match s.agenda with
  | [] => s
  | next :: agenda => { s with agenda }.carryOut next

def steps (s : State) : Nat → State
  | 0 => s
  | n + 1 => s.step.steps n

abbrev BetweenOperations (s : State) : Prop := s.agenda = []

end State

/-- Every state that some program reaches under some rules, in the middle of an operation too. -/
inductive Reachable : State → Prop
  | begin (rules : Rules) : Reachable { rules }
  | start {s : State} (op : Op) : Reachable s → s.BetweenOperations → Reachable (s.start op)
  | step {s : State} : Reachable s → Reachable s.step

end Poolproof
