import Proofs.Change

/-! Which pools can still have entries when the running operation ends. -/

namespace Poolproof

open Books

/-- Whether the pool at `depth` may have entries after `agenda`, if it may now (`used`) and the
current pool is `current`. Entries go only to the current pool, and a drain that keeps none ends only
when its pool is empty. -/
def outlook (depth : Nat) : List Step → (current : Nat) → (used : Prop) → Prop
  | [], _, used => used
  | .makeCurrent pool :: rest, _, used => outlook depth rest pool used
  | .beginDrain pool reentry :: rest, current, used
  | .drain ⟨pool, _, reentry⟩ :: rest, current, used =>
    outlook depth rest current ((used ∨ depth = current) ∧ (depth = pool → reentry = .kept))
  | _ :: rest, current, used => outlook depth rest current (used ∨ depth = current)

/-- The current pool after `agenda`. -/
def lastPool : List Step → (current : Nat) → Nat
  | [], current => current
  | .makeCurrent pool :: rest, _ => lastPool rest pool
  | _ :: rest, current => lastPool rest current

def Books.Used (b : Books) (depth : Nat) : Prop := ∃ held, 0 < b.refs (.pool depth) held

def State.MayKeep (s : State) (depth : Nat) : Prop := outlook depth s.agenda s.pool (s.books.Used depth)

/-- The same, if anything may yet be given to the current pool. -/
def State.MayGet (s : State) (depth : Nat) : Prop :=
  outlook depth s.agenda s.pool (s.books.Used depth ∨ depth = s.pool)

def State.lastPool (s : State) : Nat := Poolproof.lastPool s.agenda s.pool

variable {s t : State} {depth current : Nat} {used more : Prop} {agenda : List Step} {step : Step}

theorem outlook_mono (weaker : used → more) (may : outlook depth agenda current used) :
    outlook depth agenda current more := by
  induction agenda generalizing current used more with
  | nil => exact weaker may
  | cons step rest earlier => cases step <;> exact earlier (by grind) may

theorem outlook_inner (inner : step.isPools = false) :
    outlook depth (step :: agenda) current used = outlook depth agenda current (used ∨ depth = current) ∧
      lastPool (step :: agenda) current = lastPool agenda current := by
  cases step <;> first | contradiction | exact ⟨rfl, rfl⟩

theorem State.schedule_inner {steps : List Step} (inner : ∀ step ∈ steps, step.isPools = false) :
    ((s.schedule steps).MayGet depth ↔ s.MayGet depth) ∧ (s.schedule steps).lastPool = s.lastPool := by
  induction steps with
  | nil => exact ⟨.rfl, rfl⟩
  | cons step rest earlier =>
    have ⟨first, others⟩ := List.forall_mem_cons.mp inner
    simpa [MayGet, State.lastPool, schedule, (outlook_inner first).1,
      (outlook_inner (depth := depth) (used := True) first).2] using earlier others

/-- `t` has no worse an outlook than `s`. -/
def Calm (s t : State) : Prop := ∀ depth, (t.MayGet depth → s.MayGet depth) ∧ t.lastPool = s.lastPool

theorem Calm.of_same (before after : List Step) (rest : List Step)
    (was : s.agenda = before ++ rest) (is : t.agenda = after ++ rest) (pool : t.pool = s.pool)
    (inner : ∀ step ∈ before ++ after, step.isPools = false)
    (entries : ∀ depth held, depth ≠ s.pool →
      t.books.refs (.pool depth) held ≤ s.books.refs (.pool depth) held) : Calm s t := by
  intro depth
  have one := State.schedule_inner (s := { s with agenda := rest }) (depth := depth) (steps := before) (by grind)
  have two := State.schedule_inner (s := { t with agenda := rest }) (depth := depth) (steps := after) (by grind)
  simp only [State.schedule, ← was, ← is] at one two
  refine ⟨fun may => one.1.mpr ?_, by rw [one.2, two.2]; simp [State.lastPool, pool]⟩
  have may := two.1.mp may
  simp only [State.MayGet, pool] at may ⊢
  exact outlook_mono (by have := entries depth; grind [Used]) may

theorem Change.calm {cost : Int} (change : Change cost s t) : Calm s t := by
  induction change with
  | chain _ _ _ first second =>
    exact fun depth => ⟨(first depth).1 ∘ (second depth).1, (second depth).2.trans (first depth).2⟩
  | @quiet s t same => exact .of_same [] [] s.agenda rfl (by simp_all) (by simp_all) nofun (by simp_all [refs])
  | @death s id drops =>
    refine .of_same [] _ s.agenda rfl rfl rfl (by simp; grind [Step.isPools]) ?_
    simp only [State.dismantle, State.schedule, refs_kill]
    grind
  | @birth s | @enter s | @enterList s | @insert s | @adopt s =>
    exact .of_same [] [] s.agenda rfl rfl rfl nofun (by simp <;> grind)
  | @unlink s _ _ _ mem | @strike s _ mem =>
    exact .of_same [] [] s.agenda rfl rfl rfl nofun (by simp [refs_strike mem])
  | @orphan s _ _ mem =>
    exact .of_same [] [_] s.agenda rfl rfl rfl (by simp [Step.isPools]) (by simp [State.schedule, refs_strike mem])
  | @beginRemoval s | @beginClear s =>
    exact .of_same [] [_] s.agenda rfl rfl rfl (by simp [Step.isPools]) (fun _ _ _ => Nat.le_refl _)
  | @takeLine s | @endRemoval s | @endReleasing s | @endClear s =>
    exact .of_same [_] [] s.agenda rfl rfl rfl (by simp [Step.isPools]) (fun _ _ _ => Nat.le_refl _)
  | @clearMore s =>
    exact .of_same [_] [_] s.agenda rfl rfl rfl (by simp [Step.isPools]) (fun _ _ _ => Nat.le_refl _)
  | @disown s =>
    simp only [State.disown]
    split
    · exact .of_same [_] [] s.agenda rfl rfl rfl (by simp [Step.isPools]) (fun _ _ _ => Nat.le_refl _)
    · exact .of_same [_] [_] s.agenda rfl rfl rfl (by simp [Step.isPools]) (fun _ _ _ => Nat.le_refl _)

/-- A step that may autorelease has that in its outlook already. -/
theorem Calm.mayKeep (calm : Calm (s.schedule [step]) t) (works : ∀ pool, step ≠ .makeCurrent pool)
    (may : t.MayKeep depth) : (s.schedule [step]).MayKeep depth := by
  have may := (calm depth).1 (outlook_mono .inl may)
  cases step with
  | makeCurrent pool => exact absurd rfl (works pool)
  | _ => exact outlook_mono (agenda := s.agenda) (by simp only [State.schedule]; grind) may

/-! ## Shutdown -/

theorem outlook_lastDrain (rules : Rules) {pool : Nat} :
    outlook depth (rules.lastDrain pool :: agenda) current used =
      outlook depth agenda current ((used ∨ depth = current) ∧ depth ≠ pool) := by
  simp only [Rules.lastDrain, outlook]
  split <;> simp

theorem outlook_outermost_first (rules : Rules) (n : Nat)
    (may : outlook depth ((List.range n).map rules.lastDrain ++ agenda) current used) :
    outlook depth agenda current ((used ∨ depth = current) ∧ (n ≤ depth ∨ depth = current ∧ depth + 1 ≠ n)) := by
  induction n generalizing agenda with
  | zero => exact outlook_mono (by grind) may
  | succ n earlier =>
    simp only [List.range_succ, List.map_append, List.append_assoc] at may
    exact outlook_mono (by grind) ((outlook_lastDrain rules).mp (earlier may))

theorem outlook_innermost_first (rules : Rules) (n : Nat) (within : used → depth < n) :
    ¬outlook depth (((List.range n).reverse.flatMap fun pool => [.makeCurrent pool, rules.lastDrain pool]) ++
      [.makeCurrent 0]) current used := by
  induction n generalizing current used with
  | zero => simpa [outlook] using within
  | succ n earlier =>
    simp only [List.range_succ, List.reverse_append, List.reverse_singleton, List.flatMap_cons,
      List.cons_append, List.nil_append]
    rw [outlook, outlook_lastDrain]
    exact earlier (by grind)

theorem State.shutdown_keeps_nothing (idle : s.BetweenOperations)
    (closed : s.books.Used depth → depth ≤ s.pool) : ¬s.shutdown.MayKeep depth := by
  simp only [MayKeep, shutdown, schedule, show s.agenda = [] from idle, List.append_nil]
  split
  · intro may
    have := outlook_outermost_first _ _ may
    simp only [outlook] at this
    grind
  · exact outlook_innermost_first _ _ (by grind)

end Poolproof
