import Proofs.Books

/-!
The few kinds of change of which a cascade is made.

Advance.lean shows that every rule is a chain of these. Shape.lean, Pools.lean and Work.lean then
each need to look at these alone.
-/

namespace Poolproof

/-- A `remove-children` on `parent` is in progress. -/
def Clearing (agenda : List Step) (parent : Id) : Prop := ∃ released, .clear parent released ∈ agenda

/-- The object is alive, or its destruction has yet to release its items and its children. -/
abbrev Whole (s : State) (id : Id) : Prop :=
  s.books.Alive id ∨ .releaseAll (.items id) ∈ s.agenda ∧ .disown id ∈ s.agenda

/-- The steps that belong to the pool stack, and not to a call or a destruction. -/
def Step.isPools : Step → Bool
  | .beginDrain _ _ | .drain _ | .makeCurrent _ => true
  | _ => false

/-- `Change cost s t`: `t` comes of `s`, and has at most `cost` more `State.work` left. -/
inductive Change : Int → State → State → Prop
  | chain {a b c s t u} : Change a s t → Change b t u → a + b ≤ c → Change c s u
  /-- Only the history, or a count that stays above 0, differs. -/
  | quiet {s t : State} :
    (t.links, t.agenda, t.pool, t.lines, t.books.ledger) =
      (s.links, s.agenda, s.pool, s.lines, s.books.ledger) →
    (∀ id, t.books.made id = s.books.made id ∧ (t.books.Alive id ↔ s.books.Alive id)) → Change 0 s t
  | birth {s : State} {id} : s.books.made id = false → Change 0 s { s with books := s.books.setCount id 1 }
  | death {s : State} (id drops) : Change 3 s ({ s with books := s.books.kill id drops }.dismantle id)
  | enter {s : State} (id) : Change 4 s { s with books := s.books.take (.pool s.pool) (.object id) }
  | enterList {s : State} {node} : Whole s node →
    Change 4 s { s with books := s.books.take (.pool s.pool) (.childList node) }
  | insert {s : State} {container} (item) : Whole s container →
    Change 4 s { s with books := s.books.take (.items container) (.object item) }
  | adopt {s : State} {parent child} : Whole s parent → ¬Clearing s.agenda parent →
    s.parent child = none → ¬s.AtOrBelow child parent →
    Change 4 s { s with
      links := (child, parent) :: s.links, books := s.books.take (.children parent) (.object child) }
  | unlink {s : State} {row : Row} {parent child} : row ∈ s.books.ledger →
    row.holder = .children parent → row.held = .object child →
    Change (-4) s { s with links := s.links.filter (· ≠ (child, parent)), books := s.books.strike row }
  | strike {s : State} {row : Row} : row ∈ s.books.ledger →
    (∀ node, row.holder = .children node → .releaseAll (.children node) ∈ s.agenda ∨ Clearing s.agenda node) →
    (∀ node, row.held = .childList node → s.books.Alive node) →
    Change (-4) s { s with books := s.books.strike row }
  | orphan {s : State} {row : Row} {node} : row ∈ s.books.ledger → row.held = .childList node →
    ¬s.books.Alive node →
    Change (-3) s ({ s with books := s.books.strike row }.schedule [.releaseAll (.children node)])
  | beginRemoval {s : State} (list id) : Change 1 s (s.schedule [.endRemoval list id])
  | beginClear {s : State} (parent) : Change 1 s ((s.clearParentLinks parent).schedule [.clear parent []])
  -- The rest take the first step off the agenda.
  | takeLine {s : State} {caller line} : Change (-9) (s.schedule [.line caller line]) s
  | endRemoval {s : State} {list id} : Change (-1) (s.schedule [.endRemoval list id]) s
  | endReleasing {s : State} {list} : s.rowsOf list = [] → Change (-1) (s.schedule [.releaseAll list]) s
  | endClear {s : State} {parent released} : s.rowsOf (.children parent) = [] →
    Change (-1) (s.schedule [.clear parent released]) s
  | clearMore {s : State} {parent released} (more) :
    Change 0 (s.schedule [.clear parent released]) (s.schedule [.clear parent more])
  | disown {s : State} {node} : Change (-1) (s.schedule [.disown node]) (s.disown node)

theorem Change.none {s : State} : Change 0 s s := .quiet rfl (by simp)

theorem Change.within {a b : Int} {s t : State} (change : Change a s t) (le : a ≤ b := by decide) :
    Change b s t := .chain change .none (by omega)

theorem Change.andThen {a b : Int} {s t u : State} (one : Change a s t) (two : Change b t u) :
    Change (a + b) s u := .chain one two (Int.le_refl _)

theorem State.refs_of_no_rows {s : State} {holder : Holder} (empty : s.rowsOf holder = []) (held : Held) :
    s.books.refs holder held = 0 := by
  simp only [State.rowsOf, List.filter_eq_nil_iff] at empty
  simp only [Books.refs, List.countP_eq_zero]
  grind

end Poolproof
