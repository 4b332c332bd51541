import Rules

/-!
SPEC.md's theorems, with no proof text. Theorems.lean proves each of them.

`Reachable s` ranges over every program, every mixture of the version table's rows, every maximum
count, and every step in the middle of an operation. Programs may fault and go on.
-/

namespace Poolproof

open Relation (TransGen)

/-! ## Terms

The balance, the lost and spared references and the pending counter are no part of the state. They
are counted in the history, and `booking` says when each of the first three may change. -/

namespace Books

/-- How often the event has happened. -/
def times (b : Books) (event : Event) : Nat := b.history.count event

/-- The references that the caller took, less those that it gave away. -/
def balance (b : Books) (id : Id) : Int :=
  b.times (.new id) + b.times (.retain id) - b.times (.release id) - b.times (.autorelease id)

def lost (b : Books) (id : Id) : Nat := b.times (.lost id)

def spared (b : Books) (id : Id) : Nat :=
  b.history.countP fun | .spared it _ => it = id | _ => false

/-- How many calls have been refused. -/
def refusals (b : Books) : Nat := b.history.countP fun | .refused _ => true | _ => false

/-- How many faults there have been. -/
def faults (b : Books) : Nat := b.history.countP fun | .refused _ | .spared _ _ => true | _ => false

/-- It rises with each entry made, and falls with each entry released or dropped. -/
def pending (b : Books) (id : Id) : Int :=
  b.history.countP (fun | .took holder held => holder.isPool ∧ held = .object id | _ => false)
    - b.history.countP (fun | .letGo holder held => holder.isPool ∧ held = .object id | _ => false)
    - b.times (.dropped id)

/-- How many references all holders have to the object. -/
def holders (b : Books) (id : Id) : Nat := b.ledger.countP (·.held = .object id)

/-- How many of those are pool entries. A running drain's remaining entries are among them. -/
def entries (b : Books) (id : Id) : Nat :=
  b.ledger.countP fun row => row.holder.isPool ∧ row.held = .object id

/-- How many references `holder` has to `held`. -/
def refs (b : Books) (holder : Holder) (held : Held) : Nat :=
  b.ledger.countP fun row => row.holder = holder ∧ row.held = held

/-- `owner` has `id` as a child or as an item. -/
def Holds (b : Books) (owner id : Id) : Prop :=
  ∃ holder, holder.owner = some owner ∧ 0 < b.refs holder (.object id)

end Books

/-- `owner.balance`: what a line adds to the caller's balance for `id`, if it is not refused. -/
def Line.gain (before : Books) (id : Id) : Line → Int
  | .new it => if it = id ∧ !before.made id then 1 else 0
  | .retain it => if it = id then 1 else 0
  | .release it | .autorelease it => if it = id then -1 else 0
  | _ => 0

/-- The line of the program or of a destructor that the next step carries out, unless it is refused. -/
def State.acceptedLine (s : State) : Option Line :=
  match s.agenda with
  | .line _ line :: _ => if s.step.books.refusals = s.books.refusals then some line else none
  | _ => none

/-- The lines among these steps, in order, each with the object whose destructor it belongs to. -/
def linesAmong (steps : List Step) : List (Option Id × Line) :=
  steps.filterMap fun | .line caller line => some (caller, line) | _ => none

namespace Statement

/-! ## The kernel

These hold after any sequence of the kernel's moves, whatever asks for them. -/

/-- `theorem.count`: A live object's count is its holders, plus the caller's signed balance, plus its
lost and spared references. -/
def count : Prop := ∀ b, Books.Leads {} b → ∀ id, b.Alive id →
  b.count id = b.holders id + b.balance id + b.lost id + b.spared id

/-- `theorem.dangling`, first sentence: Whatever is held is alive. -/
def dangling : Prop := ∀ b, Books.Leads {} b → ∀ id, 0 < b.holders id → b.Alive id

/-- `theorem.once`: An object is destroyed at most once, it is dead exactly if it has been, and it
never comes back to life. -/
def once : Prop := ∀ b, Books.Leads {} b → ∀ id,
  b.times (.destroyed id) ≤ 1 ∧
  (b.Dead id ↔ b.times (.destroyed id) = 1) ∧
  (b.Dead id → ∀ later, Books.Leads b later → later.Dead id)

/-- `theorem.pending`: The pending counter equals the number of entries that a scan finds. -/
def pending : Prop := ∀ b, Books.Leads {} b → ∀ id, b.pending id = b.entries id

/-- `theorem.kernel`: The rules change counts and the ledger only by the kernel's moves, and never
ask for one that it does not allow. So the four theorems above hold for every program. -/
def kernel : Prop := ∀ s, Reachable s →
  s.stuck = false ∧
  Books.Leads {} s.books ∧
  Books.Leads s.books s.step.books ∧
  (s.BetweenOperations → ∀ op, Books.Leads s.books (s.start op).books)

/-! ## The core -/

/-- `theorem.count`, its terms: The balance changes by the lines on the agenda, as they are written, and
by nothing else; `writtenLines` and `destructorLines` say that those are the caller's. A reference is
lost only when a line autoreleases during a drain that loses. An object is spared only while it has
a holder or is busy. -/
def booking : Prop := ∀ s, Reachable s → ∀ id,
  let (b, after) := (s.books, s.step.books)
  after.balance id = b.balance id + (s.acceptedLine.map (·.gain b id)).getD 0 ∧
  (after.lost id = b.lost id ∨ after.lost id = b.lost id + 1 ∧ s.runningDrain.any (·.reentry = .lost) ∧
    (s.acceptedLine = some (.autorelease id) ∨ s.acceptedLine = some (.create id))) ∧
  (after.spared id = b.spared id ∨ after.spared id = b.spared id + 1 ∧
    (0 < after.holders id ∨ s.step.isBusy id))

/-- `theorem.count`, its terms: Starting an operation changes none of them, and the program's line
goes on the agenda as it is. -/
def starting : Prop := ∀ s, Reachable s → s.BetweenOperations →
  (∀ line, (s.start (.line line)).agenda = [.line none line]) ∧
  ∀ op id, let (b, after) := (s.books, (s.start op).books)
    after.balance id = b.balance id ∧ after.lost id = b.lost id ∧ after.spared id = b.spared id

/-- `theorem.count`, its terms: `on-destroy` stores its line as it is, unless the owner is dead. Starting
an operation stores no other line, and puts none on the agenda but the program's own. -/
def writtenLines : Prop := ∀ s, Reachable s → s.BetweenOperations → ∀ op,
  linesAmong (s.start op).agenda = (match op with | .line line => [(none, line)] | _ => []) ∧
  (s.start op).lines = s.lines ++
    match op with
    | .onDestroy owner line => if s.books.Dead owner then [] else [(owner, line)]
    | _ => []

/-- `theorem.once`, its effects: A step destroys one object at most, and moves that object's stored lines,
once and in order, to the front of the agenda. It adds no other line, and removes only the one that it runs. -/
def destructorLines : Prop := ∀ s, Reachable s → ∃ died : Option Id,
  (∀ id, s.step.books.times (.destroyed id) = s.books.times (.destroyed id) + if died = some id then 1 else 0) ∧
  s.step.lines = s.lines.filter (some ·.1 ≠ died) ∧
  linesAmong s.step.agenda =
    (s.lines.filter (some ·.1 = died)).map (fun (owner, line) => (some owner, line)) ++ linesAmong s.agenda.tail

/-- `theorem.once`, its effects: Only a dead object runs destructor lines or releases all that it
holds, and it keeps no line that could run again. -/
def destruction : Prop := ∀ s, Reachable s → ∀ id,
  (∀ line, .line (some id) line ∈ s.agenda → s.books.Dead id) ∧
  (.releaseAll (.items id) ∈ s.agenda ∨ .releaseAll (.children id) ∈ s.agenda ∨ .disown id ∈ s.agenda →
    s.books.Dead id) ∧
  (s.books.Dead id → ∀ line, (id, line) ∉ s.lines)

/-- `theorem.dangling`, second sentence: Between operations, no closed pool and no dead object holds
anything, but for a child list that waits in a pool. -/
def danglingHolders : Prop := ∀ s, Reachable s → s.BetweenOperations →
  ∀ holder held, 0 < s.books.refs holder held →
    match holder with
    | .pool depth => depth ≤ s.pool
    | .items container => s.books.Alive container
    | .children node => s.books.Alive node ∨ ∃ depth, 0 < s.books.refs (.pool depth) (.childList node)
    | .service _ => False

/-- `theorem.forest`: No node has two parents or is its own ancestor. Between operations, every parent
is alive, and a live node lists each of its children once, and nothing else. -/
def forest : Prop := ∀ s, Reachable s →
  (∀ child one other, (child, one) ∈ s.links → (child, other) ∈ s.links → one = other) ∧
  (∀ node, ¬TransGen (fun child parent => (child, parent) ∈ s.links) node node) ∧
  (s.BetweenOperations → ∀ child parent,
    ((child, parent) ∈ s.links → s.books.Alive parent) ∧
    (s.books.Alive parent → s.books.refs (.children parent) (.object child) =
      if (child, parent) ∈ s.links then 1 else 0))

/-- `theorem.leak`: If after `shutdown` no live object has a balance other than 0, or a lost or spared
reference, and no objects hold each other in a cycle, then nothing is alive. -/
def leak : Prop := ∀ s, Reachable s → s.BetweenOperations → ∀ n,
  let after := (s.start .shutdown).steps n
  let b := after.books
  after.BetweenOperations →
  (∀ id, b.Alive id → b.balance id = 0 ∧ b.lost id = 0 ∧ b.spared id = 0) →
  (∀ id, ¬TransGen b.Holds id id) →
  ∀ id, ¬b.Alive id

/-- `theorem.leak`, last sentence: That is so in particular if there was no fault, nothing was lost,
every balance is 0 and there is no cycle. -/
def leakWithoutFaults : Prop := ∀ s, Reachable s → s.BetweenOperations → ∀ n,
  let after := (s.start .shutdown).steps n
  let b := after.books
  after.BetweenOperations →
  b.faults = 0 → (∀ id, b.lost id = 0 ∧ b.balance id = 0) → (∀ id, ¬TransGen b.Holds id id) →
  ∀ id, ¬b.Alive id

/-- `theorem.ends`: Every operation ends. -/
def ends : Prop := ∀ s, Reachable s → ∃ n, (s.steps n).BetweenOperations

end Statement

end Poolproof
