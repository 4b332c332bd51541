//! `poolproof_harness::timeline` as 0.1 had it.

use super::standard::*;
use poolproof_harness::{Engine, Op, check::Finding, scenario::Scenario};
use poolproof_harness::timeline::{Cell, Owner, Row, Timeline, timeline};

fn type_timeline(it: Timeline) {
    fn has<X: Clone + Debug>() {} let _ = has::<Timeline>;
    let _: Vec<String> = it.lanes;
    let _: Vec<Row> = it.rows;
    let _: Option<Finding> = it.finding;
    let _: usize = it.steps;
    let _: usize = it.objects;
}
fn type_row(it: Row) {
    fn has<X: Clone + Debug>() {} let _ = has::<Row>;
    let _: usize = it.position;
    let _: u32 = it.line;
    let _: Op = it.op;
    let _: String = it.statement;
    let _: u32 = it.nested_pools;
    let _: bool = it.is_finding;
    let _: bool = it.is_cause;
    let _: Vec<Cell> = it.cells;
}
fn type_cell(it: Cell) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Cell>;
    let _: bool = it.made;
    let _: u32 = it.count;
    let _: Vec<(Owner, i64)> = it.shares;
    let _: bool = it.faulted;
}
fn type_owner(it: Owner) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Owner>;
    let _: Owner = Owner::Caller;
    let _: fn(u32) -> Owner = Owner::Pool;
    let _: fn(String) -> Owner = Owner::Parent;
    let _: fn(String) -> Owner = Owner::ChildList;
    let _: fn(String) -> Owner = Owner::Container;
    let _: Owner = Owner::Nobody;
}
fn call_timeline(scenario: &Scenario, engine: &Engine) -> Timeline { timeline(scenario, engine) }
