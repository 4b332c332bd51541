import Proofs.Booking

/-! Where the lines on the agenda come from. -/

namespace Poolproof

open Books

/-- From these parts of a state to `t`, only `died` was destroyed, and only its lines went on the agenda. -/
def Moved (books : Books) (lines : List (Id × Line)) (agenda : List Step) (t : State) (died : Option Id) : Prop :=
  (∀ id, t.books.times (.destroyed id) = books.times (.destroyed id) + if died = some id then 1 else 0) ∧
  t.lines = lines.filter (some ·.1 ≠ died) ∧
  linesAmong t.agenda =
    (lines.filter (some ·.1 = died)).map (fun (owner, line) => (some owner, line)) ++ linesAmong agenda

abbrev Moves (s t : State) : Prop := ∃ died, Moved s.books s.lines s.agenda t died

variable {s t : State} {id : Id} {caller : Option Id}

theorem Moved.nothing {books : Books} {lines : List (Id × Line)} {agenda : List Step}
    (deaths : ∀ id, t.books.times (.destroyed id) = books.times (.destroyed id) := by intro; rfl)
    (stored : t.lines = lines := by rfl) (waiting : linesAmong t.agenda = linesAmong agenda := by rfl) :
    Moved books lines agenda t none := by
  simp [Moved, deaths, stored, waiting, List.filter_eq_self.mpr]

namespace State

/-- The object that a move destroys. -/
def victim : Move → Option Id
  | .release _ id (.dies _) | .delete id _ => some id
  | _ => none

theorem deaths_of_move (b : Books) (move : Move) (id : Id) :
    (b.apply move).times (.destroyed id) = b.times (.destroyed id) + if victim move = some id then 1 else 0 := by
  cases move
  case release owner _ fate =>
    cases owner <;> cases fate <;> simp [Books.apply, giveUp, times, victim, List.count_cons, List.count_replicate]
  all_goals simp [Books.apply, times, victim, List.count_cons, List.count_replicate]

@[simp] theorem lines_perform {move : Move} : (s.perform move).lines = s.lines := by
  unfold perform; split <;> rfl

@[simp] theorem agenda_perform {move : Move} : (s.perform move).agenda = s.agenda := by
  unfold perform; split <;> rfl

theorem deaths_perform {move : Move} (harmless : victim move = none := by rfl) :
    (s.perform move).books.times (.destroyed id) = s.books.times (.destroyed id) := by
  unfold perform; split <;> simp [deaths_of_move, harmless]

/-- For a rule that destroys nothing. -/
local macro "nobody_dies" : tactic => `(tactic|
  exact ⟨none, .nothing (by intro; (try dsimp only [schedule]); repeat rw [deaths_perform]) (by simp [schedule])
    (by simp [schedule, linesAmong])⟩)

theorem moves_death {move : Move} (kills : victim move = some id)
    (free : ((s.perform move).dismantle id).stuck = false) : Moves s ((s.perform move).dismantle id) := by
  rw [(perform_free free).1]
  refine ⟨some id, by simp [dismantle, schedule, deaths_of_move, kills], by simp [dismantle, schedule], ?_⟩
  simp [dismantle, schedule, linesAmong, List.filterMap_map, Function.comp_def]
  grind

theorem moves_release {owner : Owner} (free : (s.release owner id).stuck = false) :
    Moves s (s.release owner id) := by
  revert free
  unfold release
  split
  · intro _; nobody_dies
  split
  · exact moves_death rfl
  · intro _; nobody_dies

theorem moves_letGo {row : Row} (free : (s.letGo row).stuck = false) : Moves s (s.letGo row) := by
  revert free
  simp only [letGo]
  split
  · exact moves_release
  · split <;> intro _ <;> nobody_dies
  · intro _; nobody_dies

theorem moves_detach {parent : Id} (ok : s.detach caller parent id = .ok t) (free : t.stuck = false) :
    Moves s t := by
  simp only [detach, bind_ok] at ok
  obtain ⟨_ | row, _, ok⟩ := ok <;> simp only [bind_ok, pure_ok] at ok
  · exact ok ▸ ⟨none, .nothing⟩
  · obtain ⟨_, _, rfl⟩ := ok
    exact (moves_release free :)

theorem moves_call {line : Line} (ok : s.call caller line = .ok t) (free : t.stuck = false) : Moves s t := by
  cases line <;> simp only [call, retain, delete, addChild, removeChild, removeChildren, removeFromParent,
    insert, erase, bind_ok, pure_ok, Except.ok.injEq] at ok
  case new => subst ok; unfold new; split <;> nobody_dies
  case create => subst ok; unfold create autorelease; (repeat' split) <;> nobody_dies
  case autorelease => obtain ⟨_, _, rfl⟩ := ok; unfold autorelease; split <;> nobody_dies
  case retain => obtain ⟨_, _, _, _, rfl⟩ := ok; nobody_dies
  case release => obtain ⟨_, _, rfl⟩ := ok; exact moves_release free
  case use => obtain ⟨_, _, rfl⟩ := ok; exact ⟨none, .nothing⟩
  case removeChildren => obtain ⟨_, _, _, _, _, _, rfl⟩ := ok; exact ⟨none, .nothing⟩
  case delete => obtain ⟨_, _, _, _, rfl⟩ := ok; exact moves_death rfl free
  case insert => obtain ⟨_, _, _, _, _, _, _, _, rfl⟩ := ok; nobody_dies
  case addChild =>
    obtain ⟨_, -, _, -, _, -, _, -, _, -, _, -, rfl⟩ := ok
    simp only [makeChildList]
    (repeat' split) <;> nobody_dies
  case removeChild => obtain ⟨_, _, _, _, ok⟩ := ok; exact moves_detach ok free
  case removeFromParent =>
    obtain ⟨_, _, ok⟩ := ok
    split at ok
    · exact moves_detach ok free
    · exact pure_ok.mp ok ▸ ⟨none, .nothing⟩
  case erase =>
    obtain ⟨_, _, _, _, _ | row, _, ok⟩ := ok <;> simp only [pure_ok] at ok <;> subst ok
    · exact ⟨none, .nothing⟩
    · revert free; split <;> exact fun free => (moves_release free :)

theorem moves_carryOut {step : Step} (free : (s.carryOut step).stuck = false) : Moves s (s.carryOut step) := by
  revert free
  cases step <;> simp only [carryOut, releaseAll, clear, drainNext, disown]
  case line caller line =>
    cases verdict : s.call caller line <;> simp only [orRefuse]
    · intro _; nobody_dies
    · exact moves_call verdict
  case releaseAll | clear | drain =>
    split
    · exact fun free => (moves_letGo free :)
    · exact fun _ => ⟨none, .nothing⟩
  case disown => split <;> exact fun _ => ⟨none, .nothing⟩
  all_goals exact fun _ => ⟨none, .nothing⟩

theorem lines_at_start (idle : s.agenda = []) (op : Op) :
    linesAmong (s.start op).agenda = (match op with | .line line => [(none, line)] | _ => []) ∧
    (s.start op).lines = s.lines ++
      match op with
      | .onDestroy owner line => if s.books.Dead owner then [] else [(owner, line)]
      | _ => [] := by
  have pop : linesAmong (s.orRefuse s.pop).agenda = [] ∧ (s.orRefuse s.pop).lines = s.lines := by
    unfold pop require
    split <;> simp [orRefuse, bind, Except.bind, pure, Except.pure, schedule, linesAmong, idle, Rules.lastDrain]
  cases op <;> simp only [start, List.append_nil]
  case pop => exact pop
  case frame =>
    unfold frame
    split
    · exact pop
    · simp [orRefuse, drain, schedule, linesAmong, idle]
  case onDestroy owner line =>
    unfold onDestroy require
    by_cases dead : s.books.Dead owner
    · rw [if_neg (not_not_intro dead), if_pos dead]
      simp [orRefuse, bind, Except.bind, linesAmong, idle]
    · rw [if_pos dead, if_neg dead]
      simp [orRefuse, bind, Except.bind, pure, Except.pure, linesAmong, idle]
  case shutdown =>
    simp only [shutdown, schedule, linesAmong, idle, List.filterMap_eq_nil_iff, Rules.lastDrain]
    split <;> simp <;> grind [Rules.lastDrain]
  all_goals simp [push, drain, schedule, linesAmong, idle]

end State

end Poolproof
