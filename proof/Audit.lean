import Lean
import Theorems

/-!
Prints the axioms on which each statement's proof rests. It fails if a statement has no theorem of
its name and type, or if a proof needs more than Lean's own three axioms.
-/

open Lean

def allowedAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

run_meta
  let env ← getEnv
  let some module := env.getModuleIdx? `Statements | throwError "there is no module Statements"
  let names := env.header.moduleData[module.toNat]!.constNames
  let statements := (names.filter (·.getPrefix = `Poolproof.Statement)).qsort Name.lt
  if statements.isEmpty then throwError "there is no statement"
  for statement in statements do
    let name := statement.updatePrefix `Poolproof.Theorem
    let some (.thmInfo proof) := env.find? name | throwError "{statement} has no theorem"
    unless proof.type.isConstOf statement do throwError "{name} does not prove {statement}"
    let axioms ← collectAxioms name
    IO.println s!"{name}: {axioms.toList}"
    unless axioms.all allowedAxioms.contains do throwError "{name} needs another axiom"
