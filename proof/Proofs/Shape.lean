import Proofs.Change
import Proofs.Graph

/-! What is true of trees and containers in the middle of an operation: whatever is amiss has a step
on the agenda that will mend it. -/

namespace Poolproof

open Books

/-- A pool has the node's child list. -/
def Books.Pooled (b : Books) (node : Id) : Prop := ∃ depth, 0 < b.refs (.pool depth) (.childList node)

structure Shape (s : State) : Prop where
  one_parent : OneParent s.links
  acyclic : ∀ node, ¬Below s.links node node
  parent_remains : ∀ child parent, (child, parent) ∈ s.links →
    s.books.Alive parent ∨ .disown parent ∈ s.agenda
  listed : ∀ child parent, s.books.Alive parent → ¬Clearing s.agenda parent →
    s.books.refs (.children parent) (.object child) = if (child, parent) ∈ s.links then 1 else 0
  cleared : ∀ child parent, Clearing s.agenda parent → (child, parent) ∉ s.links
  dying : ∀ node, .disown node ∈ s.agenda ∨ .releaseAll (.children node) ∈ s.agenda → s.books.Dead node
  items : ∀ container held, 0 < s.books.refs (.items container) held →
    s.books.Alive container ∨ .releaseAll (.items container) ∈ s.agenda
  children : ∀ node held, 0 < s.books.refs (.children node) held → s.books.Alive node ∨
    .disown node ∈ s.agenda ∨ .releaseAll (.children node) ∈ s.agenda ∨ s.books.Pooled node
  lists : ∀ holder node, 0 < s.books.refs holder (.childList node) → holder.isPool ∧ s.books.made node
  no_service : ∀ number held, s.books.refs (.service number) held = 0

variable {s t : State}

theorem Shape.begin (rules : Rules) : Shape { rules } := by
  constructor
  case acyclic => intro node cycle; cases cycle <;> contradiction
  all_goals simp [OneParent, refs]

@[simp] theorem clearing_cons {step : Step} {agenda : List Step} {parent : Id} :
    Clearing (step :: agenda) parent ↔ (∃ released, step = .clear parent released) ∨ Clearing agenda parent := by
  simp [Clearing, exists_or, eq_comm]

/-- The shape does not depend on the pools' steps, on lines, or on how high a count is. -/
theorem Shape.same (shape : Shape s) (links : t.links = s.links) (ledger : t.books.ledger = s.books.ledger)
    (lives : ∀ id, t.books.made id = s.books.made id ∧ (t.books.Alive id ↔ s.books.Alive id))
    (agenda : ∀ step, step.isPools = false → (∀ caller line, step ≠ .line caller line) →
      (step ∈ t.agenda ↔ step ∈ s.agenda)) : Shape t := by
  have refs : t.books.refs = s.books.refs := by funext _ _; simp [Books.refs, ledger]
  have dead (id) : t.books.Dead id ↔ s.books.Dead id := by have := lives id; grind
  have disown (node) := agenda (.disown node) rfl (by simp)
  have release (list) := agenda (.releaseAll list) rfl (by simp)
  have clear (node released) := agenda (.clear node released) rfl (by simp)
  cases shape
  constructor <;> simp only [links, refs, dead, lives, disown, release, clear, Clearing, Pooled] <;> assumption

theorem State.mem_dismantle {id : Id} {step : Step} (no_line : ∀ caller line, step ≠ .line caller line) :
    step ∈ (s.dismantle id).agenda ↔ step = .releaseAll (.items id) ∨ step = .disown id ∨ step ∈ s.agenda := by
  simp [dismantle, schedule]
  grind

theorem Shape.acyclic_filter (shape : Shape s) (keep : Id × Id → Bool) (node : Id) :
    ¬Below (s.links.filter keep) node node :=
  fun cycle => shape.acyclic node (cycle.mono fun _ kept => (List.mem_filter.mp kept).1)

/-- Proves the parts of the new shape one by one, from the old shape and `facts`. -/
local macro "keeps" shape:ident "by" "[" facts:Lean.Parser.Tactic.simpLemma,* "]" : tactic => `(tactic|
  (obtain ⟨one_parent, -, parent_remains, listed, cleared, dying, items, children, lists, no_service⟩ := id $shape
   simp [OneParent, Pooled, Alive, Dead, State.schedule]
     at one_parent parent_remains listed cleared dying items children lists no_service
   constructor <;>
   first
   | exact (Shape.acyclic $shape :)
   | exact Shape.acyclic_filter $shape _
   | assumption
   | (clear $shape
      (try simp [OneParent, Pooled, Alive, Dead, State.schedule, State.clearParentLinks, $facts,*]) <;>
        first | assumption | grind [Holder.isPool])))

theorem Shape.birth {id : Id} (shape : Shape s) (unmade : s.books.made id = false) :
    Shape { s with books := s.books.setCount id 1 } := by
  have := made_of_alive (b := s.books) (id := id)
  have no_list (held) : s.books.refs (.children id) held = 0 := by
    have := shape.children id held
    have := shape.dying id
    have := shape.lists
    grind [Pooled]
  keeps shape by []

theorem Shape.death (shape : Shape s) (id : Id) (drops : Option Nat) :
    Shape ({ s with books := s.books.kill id drops }.dismantle id) := by
  have clearing (u : State) (node) : Clearing (u.dismantle id).agenda node ↔ Clearing u.agenda node := by
    simp [Clearing, State.mem_dismantle]
  have books (u : State) : (u.dismantle id).books = u.books := rfl
  have links (u : State) : (u.dismantle id).links = u.links := rfl
  have others (holder : Holder) (outside : holder.isPool = false) : some holder ≠ drops.map .pool := by
    cases drops <;> grind [Holder.isPool]
  keeps shape by [clearing, books, links, State.mem_dismantle, refs_kill]

theorem Shape.enter (shape : Shape s) (id : Id) :
    Shape { s with books := s.books.take (.pool s.pool) (.object id) } := by
  keeps shape by []

theorem Shape.enterList {node : Id} (shape : Shape s) (whole : Whole s node) :
    Shape { s with books := s.books.take (.pool s.pool) (.childList node) } := by
  have : s.books.made node := whole.elim made_of_alive fun dying => (shape.dying node (.inl dying.2)).1
  clear whole
  keeps shape by []

theorem Shape.insert {container : Id} (shape : Shape s) (item : Id) (whole : Whole s container) :
    Shape { s with books := s.books.take (.items container) (.object item) } := by
  simp only [Whole] at whole
  keeps shape by []

theorem Shape.adopt {parent child : Id} (shape : Shape s) (whole : Whole s parent)
    (idle : ¬Clearing s.agenda parent) (root : s.parent child = none) (apart : ¬s.AtOrBelow child parent) :
    Shape { s with
      links := (child, parent) :: s.links, books := s.books.take (.children parent) (.object child) } := by
  have := acyclic_cons shape.one_parent shape.acyclic apart
  have no_link (above) : (child, above) ∉ s.links := fun link => by
    simpa using List.lookup_eq_none_iff.mp root _ link
  clear root apart
  simp only [Whole] at whole
  keeps shape by []

theorem Shape.unlink {row : Row} {parent child : Id} (shape : Shape s) (mem : row ∈ s.books.ledger)
    (holder : row.holder = .children parent) (held : row.held = .object child) :
    Shape { s with links := s.links.filter (· ≠ (child, parent)), books := s.books.strike row } := by
  keeps shape by [refs_strike mem, holder, held]

theorem Shape.strike {row : Row} (shape : Shape s) (mem : row ∈ s.books.ledger)
    (emptying : ∀ node, row.holder = .children node →
      .releaseAll (.children node) ∈ s.agenda ∨ Clearing s.agenda node)
    (spare_list : ∀ node, row.held = .childList node → s.books.Alive node) :
    Shape { s with books := s.books.strike row } := by
  keeps shape by [refs_strike mem]

theorem Shape.orphan {row : Row} {node : Id} (shape : Shape s) (mem : row ∈ s.books.ledger)
    (held : row.held = .childList node) (dead : ¬s.books.Alive node) :
    Shape ({ s with books := s.books.strike row }.schedule [.releaseAll (.children node)]) := by
  have := shape.lists _ _ (held ▸ refs_of_mem mem)
  keeps shape by [refs_strike mem, held]

theorem Shape.beginClear (shape : Shape s) (parent : Id) :
    Shape ((s.clearParentLinks parent).schedule [.clear parent []]) := by
  keeps shape by []

theorem Shape.endReleasing {list : Holder} (shape : Shape (s.schedule [.releaseAll list]))
    (empty : s.rowsOf list = []) : Shape s := by
  have := State.refs_of_no_rows empty
  keeps shape by []

theorem Shape.endClear {parent : Id} {released : List Id}
    (shape : Shape (s.schedule [.clear parent released])) (empty : s.rowsOf (.children parent) = []) :
    Shape s := by
  have := State.refs_of_no_rows empty
  keeps shape by []

theorem Shape.disown {node : Id} (shape : Shape (s.schedule [.disown node])) : Shape (s.disown node) := by
  simp only [State.disown]
  split
  next some_list =>
    have pooled : s.books.Pooled node := by
      obtain ⟨row, mem, held⟩ := List.any_eq_true.mp some_list
      have positive := of_decide_eq_true held ▸ refs_of_mem (b := s.books) mem
      have := (shape.lists _ _ positive).1
      cases holder : row.holder <;> simp_all only [Holder.isPool, Bool.false_eq_true]
      exact ⟨_, positive⟩
    simp only [Pooled] at pooled
    clear some_list
    keeps shape by []
  next no_list =>
    clear no_list
    keeps shape by []

theorem Change.shape {cost : Int} (change : Change cost s t) (shape : Shape s) : Shape t := by
  induction change with
  | chain _ _ _ first second => exact second (first shape)
  | quiet same lives => exact shape.same (by simp_all) (by simp_all) lives (by simp_all)
  | birth unmade => exact shape.birth unmade
  | death id drops => exact shape.death id drops
  | enter id => exact shape.enter id
  | enterList whole => exact shape.enterList whole
  | insert item whole => exact shape.insert item whole
  | adopt whole idle root apart => exact shape.adopt whole idle root apart
  | unlink mem holder held => exact shape.unlink mem holder held
  | strike mem emptying spare_list => exact shape.strike mem emptying spare_list
  | orphan mem held dead => exact shape.orphan mem held dead
  | beginClear parent => exact shape.beginClear parent
  | endReleasing empty => exact shape.endReleasing empty
  | endClear empty => exact shape.endClear empty
  | disown => exact shape.disown
  | beginRemoval | takeLine | endRemoval | clearMore => keeps shape by []

end Poolproof
