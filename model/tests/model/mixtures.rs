//! A row of the table keeps its meaning in another version's column.

use poolproof_model::{Activity, Event, Model, Op, RuleSet};

#[test]
fn a_frame_that_pops_does_not_underflow_where_pop_would() {
    let mut rules = RuleSet::V3_5.rules();
    rules.frame_pops = true;
    assert_eq!(
        Model::new(rules).apply(Op::Frame),
        [Event::Began(Activity::Drain(0)), Event::Ended(Activity::Drain(0))]
    );
}
