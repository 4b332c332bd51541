import Rules.Step

/-!
The core of SPEC.md. Each definition names the rules that it stands for.

Read `Terms` and `Versions` first, then the `Kernel`, which alone touches counts and the ledger, and
the `State`. The rules are in `Busy`, `Destroy`, `Count`, `Tree`, `Container` and `Pool`, and `Step`
runs them.
-/
