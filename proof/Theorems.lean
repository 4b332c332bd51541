import Proofs.Reachable

/-! Each statement of Statements.lean, proved. -/

namespace Poolproof.Theorem

open Books

theorem count : Statement.count := fun _ leads id alive => by
  simpa using (leads.right id).count (by omega)

theorem dangling : Statement.dangling := fun _ leads id held => by
  have := (leads.right id).dangling
  omega

theorem once : Statement.once := fun _ leads id => by
  refine ⟨?_, ?_, fun dead _ later => later.stays_dead dead⟩ <;> rw [(leads.right id).once] <;> grind

theorem pending : Statement.pending := fun _ leads id => (leads.right id).pending

theorem kernel : Statement.kernel := fun s reachable => by
  have holds := reachable.invariant
  refine ⟨holds.free, holds.leads, ?_, fun idle op => (holds.start idle op).2⟩
  by_cases idle : s.BetweenOperations
  · rw [State.step_idle idle]; exact .nowhere
  · exact (State.progress holds.leads idle).leads

theorem danglingHolders : Statement.danglingHolders := fun s reachable idle holder held positive => by
  have agenda : s.agenda = [] := idle
  have holds := reachable.invariant
  cases holder with
  | pool depth => exact holds.open_pools idle depth ⟨held, positive⟩
  | items container => simpa [agenda] using holds.shape.items container held positive
  | children node => simpa [agenda, Pooled] using holds.shape.children node held positive
  | service number => simp [holds.shape.no_service] at positive

theorem forest : Statement.forest := fun s reachable => by
  have shape := reachable.invariant.shape
  refine ⟨shape.one_parent, shape.acyclic, fun (idle : s.agenda = []) child parent => ⟨?_, ?_⟩⟩
  · simpa [idle] using shape.parent_remains child parent
  · exact fun alive => shape.listed child parent alive (by simp [Clearing, idle])

theorem leak : Statement.leak := by
  intro s reachable idle n after b ended settled acyclic survivor alive
  have ⟨later, mayKeep⟩ := (reachable.start .shutdown idle).steps n
  have no_entry (depth held) : ¬0 < b.refs (.pool depth) held := fun positive =>
    State.shutdown_keeps_nothing idle (reachable.invariant.open_pools idle depth) <| mayKeep depth <| by
      show outlook depth after.agenda _ _
      rw [ended]
      exact ⟨held, positive⟩
  -- Only another live object can be keeping a live object.
  have kept (id) (alive : b.Alive id) : ∃ owner, b.Alive owner ∧ b.Holds owner id := by
    have : 0 < b.holders id := by
      have := count b later.invariant.leads id alive
      have := settled id alive
      omega
    obtain ⟨row, listed, held⟩ := List.countP_pos_iff.mp this
    have positive : 0 < b.refs row.holder (.object id) := of_decide_eq_true held ▸ refs_of_mem listed
    generalize row.holder = holder at positive
    have remains := danglingHolders after later ended holder _ positive
    cases holder with
    | pool depth => exact absurd positive (no_entry _ _)
    | items owner => exact ⟨owner, remains, _, rfl, positive⟩
    | children owner => exact ⟨owner, remains.resolve_right fun ⟨_, it⟩ => no_entry _ _ it, _, rfl, positive⟩
    | service => contradiction
  let live := b.counts.keys.filter (b.Alive ·)
  have mem_live (id) : id ∈ live ↔ b.Alive id := by
    simp only [live, List.mem_filter, decide_eq_true_eq, Std.HashMap.mem_keys, and_iff_right_iff_imp]
    exact made_of_alive
  have ⟨id, cycle⟩ := cycle_of_all_held (holds := b.Holds) live
    (List.ne_nil_of_mem ((mem_live survivor).mpr alive)) fun id listed =>
      have ⟨owner, alive, holds⟩ := kept id ((mem_live id).mp listed)
      ⟨owner, (mem_live owner).mpr alive, .single holds⟩
  exact acyclic id cycle

theorem ends : Statement.ends := fun s reachable => by
  induction left : s.work using Nat.strongRecOn generalizing s with
  | ind _ earlier =>
    by_cases idle : s.BetweenOperations
    · exact ⟨0, idle⟩
    have less := (State.progress reachable.invariant.leads idle).work
    have ⟨n, ended⟩ := earlier _ (left ▸ less) s.step reachable.step rfl
    exact ⟨n + 1, ended⟩

end Poolproof.Theorem
