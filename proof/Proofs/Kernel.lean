import Proofs.Books

/-! Every allowed move keeps the books right. -/

namespace Poolproof.Books

variable {b : Books} {id other : Id} {drops : Option Nat}

/-- The four kernel theorems for one object. `giving` of its references have been given up, and its
count has yet to show that. -/
structure Right (b : Books) (id : Id) (giving : Nat := 0) : Prop where
  count : ¬b.Dead id → b.count id = b.holders id + b.balance id + b.lost id + b.spared id + giving
  dangling : b.count id = 0 → b.holders id = 0
  once : b.times (.destroyed id) = if b.Dead id then 1 else 0
  pending : b.pending id = b.entries id

/-- Turns a claim about the counters after a move into arithmetic. -/
local macro "tally" : tactic => `(tactic|
  (simp [holders, entries, balance, lost, spared, pending, times, Dead, List.count_cons,
    List.countP_cons, List.count_replicate, List.countP_replicate, -List.countP_eq_zero,
    -decide_implies, -Bool.decide_and] at *))

theorem Right.giveUp {owner : Owner} (right : Right b other) (able : b.canGiveUp id owner) :
    Right (b.giveUp id owner) other (if id = other then 1 else 0) := by
  obtain ⟨count, dangling, once, pending⟩ := right
  cases owner with
  | caller => constructor <;> simp only [Books.giveUp] <;> tally <;> grind
  | holder row =>
    have ⟨listed, held⟩ : row ∈ b.ledger ∧ row.held = .object id := by simpa [canGiveUp] using able
    have := countP_erase listed (·.held = .object other)
    have := countP_erase listed fun row => row.holder.isPool ∧ row.held = .object other
    clear able listed
    constructor <;> simp only [Books.giveUp] <;> tally <;> grind

theorem Right.kill {giving : Nat} (right : Right b other giving) (only : id ≠ other → giving = 0)
    (alive : b.Alive id) (may : b.MayKill id drops) : Right (b.kill id drops) other := by
  obtain ⟨count, dangling, once, pending⟩ := right
  have pooled : ∀ row : Row, row.goesWith id drops → row.holder.isPool ∧ row.held = .object id := by
    cases drops <;> grind [Row.goesWith, Holder.isPool]
  have holders_after : (b.kill id drops).holders other = if id = other then 0 else b.holders other := by
    simp only [holders, ledger_kill, List.countP_filter]
    split
    · rw [List.countP_eq_zero]; grind
    · apply List.countP_congr; grind
  have entries_after : (b.kill id drops).entries other = if id = other then 0 else b.entries other := by
    simp only [entries, ledger_kill, List.countP_filter]
    split
    · rw [List.countP_eq_zero]; grind
    · apply List.countP_congr; grind
  have dropped : b.ledger.countP (·.goesWith id drops) = b.entries id := by
    apply List.countP_congr; grind
  clear may pooled
  obtain rfl | different := Decidable.em (id = other) <;> constructor <;>
    (try rw [holders_after]) <;> (try rw [entries_after]) <;>
    clear holders_after entries_after <;> tally <;> grind

theorem Right.release {owner : Owner} {fate : Fate} (right : Right b other)
    (allowed : b.allows (.release owner id fate)) : Right (b.apply (.release owner id fate)) other := by
  cases fate <;> simp only [allows, decide_eq_true_eq] at allowed <;> simp only [apply]
  case dies drops =>
    exact (right.giveUp allowed.1).kill (by simp +contextual) (by simp [Alive, allowed.2.1]) allowed.2.2
  all_goals
    obtain ⟨count, dangling, once, pending⟩ := right.giveUp allowed.1
    have enough := allowed.2
    rw [← count_giveUp (id := id) (owner := owner)] at enough
    try rw [← count_giveUp (id := id) (owner := owner)]
    clear allowed right
    generalize b.giveUp id owner = b at *
    constructor <;> tally <;> grind

theorem Right.apply {move : Move} (right : Right b other) (allowed : b.allows move) :
    Right (b.apply move) other := by
  cases move with
  | release => exact right.release allowed
  | delete id drops =>
    simp only [allows, decide_eq_true_eq] at allowed
    exact right.kill (fun _ => rfl) allowed.1 allowed.2
  | letGoHelper row =>
    obtain ⟨count, dangling, once, pending⟩ := right
    have ⟨listed, helper⟩ : row ∈ b.ledger ∧ row.held.isObject = false := by simpa [allows] using allowed
    have := countP_erase listed (·.held = .object other)
    have := countP_erase listed fun row => row.holder.isPool ∧ row.held = .object other
    clear allowed listed
    constructor <;> simp only [Books.apply] <;> tally <;> grind [Held.isObject]
  | _ =>
    obtain ⟨count, dangling, once, pending⟩ := right
    have := made_of_alive (b := b) (id := other)
    simp only [allows] at allowed
    constructor <;> simp only [Books.apply] <;> tally <;> grind [Held.isObject, Holder.isPool]

theorem Leads.right (leads : Leads {} b) (id : Id) : Right b id := by
  induction leads with
  | nowhere =>
    constructor <;> simp [holders, entries, balance, lost, spared, pending, times, Dead, count, made]
  | move _ _ allowed earlier => exact earlier.apply allowed

theorem Leads.alive_of_held {row : Row} (leads : Leads {} b) (listed : row ∈ b.ledger)
    (held : row.held = .object id) : b.Alive id := by
  have : 0 < b.holders id := List.countP_pos_iff.mpr ⟨row, listed, by simpa⟩
  have := (leads.right id).dangling
  omega

theorem Leads.stays_dead {later : Books} (leads : Leads b later) (dead : b.Dead id) : later.Dead id := by
  induction leads with
  | nowhere => exact dead
  | move move _ allowed earlier =>
    cases move with
    | release _ _ fate => cases fate <;> simp [allows, Books.apply, Dead] at * <;> grind
    | _ => simp [allows, Books.apply, Dead] at * <;> grind

end Poolproof.Books
