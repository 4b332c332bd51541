import Proofs.Advance
import Proofs.Destruction
import Proofs.Pools
import Proofs.Shape
import Proofs.Work

/-! What each step and each start of an operation keeps, and so what is true of every program. -/

namespace Poolproof

open Books

variable {s t : State}

/-- What every step does. -/
structure Progress (s t : State) : Prop extends Performs s t where
  shape : Shape s → Shape t
  dismantling : Dismantling s → Dismantling t
  linesFirst : LinesFirst s.agenda → LinesFirst t.agenda
  work : t.work < s.work
  mayKeep : ∀ depth, t.MayKeep depth → s.MayKeep depth
  lastPool : t.lastPool = s.lastPool

theorem Advance.progress {step : Step} (advance : Advance (-1) (s.schedule [step]) t)
    (works : ∀ pool, step ≠ .makeCurrent pool) : Progress (s.schedule [step]) t where
  toPerforms := advance.toPerforms
  shape := advance.change.shape
  dismantling := advance.change.dismantling
  linesFirst := advance.change.linesFirst
  work := by have := advance.change.work; omega
  mayKeep _ := advance.change.calm.mayKeep works
  lastPool := (advance.change.calm 0).2

/-- Steps of the pools may come and go. -/
theorem Shape.pools (shape : Shape s) (books : t.books = s.books) (links : t.links = s.links)
    (agenda : ∀ step, step.isPools = false → (step ∈ t.agenda ↔ step ∈ s.agenda)) : Shape t :=
  shape.same links (by rw [books]) (by simp [books]) fun step inner _ => agenda step inner

theorem State.progress_carryOut (step : Step) (leads : Leads {} s.books) (first : LinesFirst (step :: s.agenda)) :
    Progress (s.schedule [step]) (s.carryOut step) := by
  cases step
  case makeCurrent | beginDrain =>
    refine ⟨⟨rfl, .nowhere⟩, (·.pools rfl rfl ?_), (·.pools rfl rfl ?_),
      by simp [carryOut, schedule, LinesFirst], ?_, fun _ may => may, rfl⟩
    · simp only [carryOut, schedule]; grind [Step.isPools]
    · simp only [carryOut, schedule]; grind [Step.isPools]
    · simp [carryOut, schedule, work, Step.work]
  case drain drain =>
    rcases drainNext_spec (drain := drain) leads with advance | ⟨ended, empty⟩
    · exact advance.progress nofun
    rw [carryOut, ended]
    refine ⟨⟨rfl, .nowhere⟩, (·.pools rfl rfl ?_), (·.pools rfl rfl ?_), (·.1), ?_,
      fun depth => outlook_mono (agenda := s.agenda) ?_, rfl⟩
    · simp only [schedule]; grind [Step.isPools]
    · simp only [schedule]; grind
    · simp [schedule, work, Step.work]
    · have := fun all => refs_of_no_rows (empty all)
      simp only [schedule]; grind [Used]
  all_goals exact (advance_carryOut leads first rfl).progress nofun

theorem State.progress (leads : Leads {} s.books) (first : LinesFirst s.agenda) (busy : ¬s.BetweenOperations) :
    Progress s s.step := by
  obtain ⟨rules, books, links, hadChild, lines, pool, _ | ⟨next, agenda⟩, stuck⟩ := s
  · exact absurd rfl busy
  · exact progress_carryOut (s := { rules, books, links, hadChild, lines, pool, agenda, stuck }) next leads first

theorem State.step_idle (idle : s.BetweenOperations) : s.step = s := by
  simp [step, show s.agenda = [] from idle]

structure Invariant (s : State) : Prop where
  free : s.stuck = false
  leads : Leads {} s.books
  shape : Shape s
  dismantling : Dismantling s
  linesFirst : LinesFirst s.agenda
  closed : ∀ depth, s.MayKeep depth → depth ≤ s.lastPool

theorem Invariant.step (holds : Invariant s) : Invariant s.step := by
  by_cases idle : s.BetweenOperations
  · rwa [State.step_idle idle]
  have progress := State.progress holds.leads holds.linesFirst idle
  exact ⟨progress.stuck.trans holds.free, holds.leads.trans progress.leads, progress.shape holds.shape,
    progress.dismantling holds.dismantling, progress.linesFirst holds.linesFirst,
    fun depth may => progress.lastPool ▸ holds.closed depth (progress.mayKeep depth may)⟩

theorem Invariant.open_pools (holds : Invariant s) (idle : s.BetweenOperations) (depth : Nat)
    (used : s.books.Used depth) : depth ≤ s.pool := by
  simpa [State.MayKeep, State.lastPool, show s.agenda = [] from idle, outlook, lastPool, used]
    using holds.closed depth

/-- What the start of every operation does. -/
abbrev Starts (s t : State) : Prop := Invariant t ∧ Leads s.books t.books

theorem Invariant.orRefuse {verdict : Verdict State} (holds : Invariant s)
    (accepted : ∀ t, verdict = .ok t → Starts s t) : Starts s (s.orRefuse verdict) := by
  cases verdict with
  | ok t => exact accepted t rfl
  | error fault =>
    exact ⟨⟨holds.free, holds.leads.move (.refuse fault) rfl, (State.change_record _).shape holds.shape,
      (State.change_record _).dismantling holds.dismantling, holds.linesFirst, holds.closed⟩,
      .move (.refuse fault) .nowhere rfl⟩

theorem Invariant.schedule {steps : List Step} (holds : Invariant s)
    (harmless : ∀ step ∈ steps, step.isPools ∨ ∃ line, step = .line none line)
    (closed : ∀ depth, (s.schedule steps).MayKeep depth → depth ≤ (s.schedule steps).lastPool) :
    Starts s (s.schedule steps) :=
  ⟨⟨holds.free, holds.leads, holds.shape.same rfl rfl (fun _ => ⟨rfl, .rfl⟩)
    (by simp only [State.schedule]; grind),
    holds.dismantling.pools rfl rfl (by simp only [State.schedule]; grind),
    holds.linesFirst.append (by grind [Step.isPools]), closed⟩, .nowhere⟩

theorem Invariant.start (holds : Invariant s) (idle : s.BetweenOperations) (op : Op) :
    Starts s (s.start op) := by
  have agenda : s.agenda = [] := idle
  have within := holds.open_pools idle
  have drain : Starts s s.drain := holds.schedule (by simp [Step.isPools]) <| by
    simp [State.MayKeep, State.lastPool, State.schedule, agenda, outlook, lastPool]; grind
  have pop (t) (ok : s.pop = .ok t) : Starts s t := by
    simp only [State.pop, State.bind_ok, State.pure_ok] at ok
    obtain ⟨_, _, rfl⟩ := ok
    refine holds.schedule (by simp [Step.isPools, Rules.lastDrain]) ?_
    simp only [State.MayKeep, State.schedule, agenda, List.append_nil, outlook_lastDrain]
    simp only [State.lastPool, Rules.lastDrain, outlook, lastPool]
    grind
  cases op with
  | drain => exact drain
  | pop => exact holds.orRefuse pop
  | frame =>
    refine holds.orRefuse fun t ok => ?_
    unfold State.frame at ok
    split at ok
    · exact pop t ok
    · cases ok; exact drain
  | line =>
    refine holds.schedule (by simp) ?_
    simp [State.MayKeep, State.lastPool, State.schedule, agenda, outlook, lastPool]; grind
  | onDestroy =>
    refine holds.orRefuse fun t ok => ?_
    simp only [State.onDestroy, State.bind_ok, State.pure_ok, State.require_ok] at ok
    obtain ⟨_, undead, rfl⟩ := ok
    have ⟨lines, items, spent⟩ := holds.dismantling
    exact ⟨⟨holds.free, holds.leads, holds.shape.pools rfl rfl (by simp), ⟨lines, items, by grind⟩,
      holds.linesFirst, holds.closed⟩, .nowhere⟩
  | push =>
    refine ⟨⟨holds.free, holds.leads, holds.shape.pools rfl rfl fun _ _ => .rfl,
      holds.dismantling.pools rfl rfl fun _ => .inl, holds.linesFirst, ?_⟩, .nowhere⟩
    simp [State.start, State.push, State.MayKeep, State.lastPool, agenda, outlook, lastPool]; grind
  | shutdown =>
    refine holds.schedule ?_ fun depth may => absurd may (State.shutdown_keeps_nothing idle (within depth))
    split <;> simp [Rules.lastDrain] <;> grind [Step.isPools]

theorem Reachable.invariant (reachable : Reachable s) : Invariant s := by
  induction reachable with
  | begin rules =>
    exact ⟨rfl, .nowhere, .begin rules, by constructor <;> simp, trivial,
      by simp [State.MayKeep, outlook, Used, refs]⟩
  | start op _ idle earlier => exact (earlier.start idle op).1
  | step _ earlier => exact earlier.step

theorem Reachable.steps (reachable : Reachable s) (n : Nat) :
    Reachable (s.steps n) ∧ ∀ depth, (s.steps n).MayKeep depth → s.MayKeep depth := by
  induction n generalizing s with
  | zero => exact ⟨reachable, fun _ may => may⟩
  | succ n earlier =>
    have ⟨later, mayKeep⟩ := earlier reachable.step
    refine ⟨later, fun depth may => ?_⟩
    by_cases idle : s.BetweenOperations
    · exact State.step_idle idle ▸ mayKeep depth may
    · exact (State.progress reachable.invariant.leads reachable.invariant.linesFirst idle).mayKeep depth (mayKeep depth may)

end Poolproof
