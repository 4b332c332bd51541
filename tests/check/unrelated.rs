//! No line of a scenario alters the cause or the advice for an object that it does not touch.

use crate::support;
use poolproof_check::Level;

/// Each makes its own objects, and earns no finding. `;` ends a line.
const UNRELATED: [&str; 4] = [
    "new zz;set zz ff null;release zz",
    "new zz;new yy;put zz kk yy;release yy;release zz",
    "new zz;new yy;on-destroy zz erase zz yy;release zz;release yy",
    "new zz;stop-actions zz;release zz",
];

/// Each fault and warning, with its cause and its fix.
fn diagnosis(text: &str) -> Vec<String> {
    let mut findings = support::findings(text);
    findings.retain(|it| matches!(it.level, Level::Fault | Level::Warning));
    findings
        .iter()
        .map(|it| format!("{}: {}; {:?}; {}", it.line, it.message, it.cause, it.fix))
        .collect()
}

/// Returns whether `text` has a diagnosis to alter.
fn assert_unaltered(text: &str) -> bool {
    // A plain use of another object stands in the same place, so the scenario ends alike.
    let expected = diagnosis(&format!("{text};new zz;release zz"));
    for lines in UNRELATED {
        assert_eq!(diagnosis(&format!("{text};{lines}")), expected, "{text}, and then {lines}");
    }
    !expected.is_empty()
}

#[test]
fn lines_about_members_or_services_change_neither_the_cause_nor_the_repair() {
    for text in [
        "create texture;new owner;on-destroy owner release texture;add-child owner texture;frame;release owner",
        "new hud;create icon;frame;add-child hud icon",
        "new p;create c;add-child p c;frame;on-destroy c release p;remove-child p c",
    ] {
        assert!(assert_unaltered(text), "{text}");
    }
}

#[test]
fn nor_do_they_in_random_scenarios() {
    let mut random = fastrand::Rng::with_seed(support::seed());
    let mut diagnosed = 0;
    for _ in 0..300 {
        let names = ["a", "b", "c"];
        let mut lines =
            names.map(|name| format!("{} {name}", ["new", "create"][random.usize(..2)])).to_vec();
        for _ in 0..random.usize(2..8) {
            let [x, y] = [(); 2].map(|()| names[random.usize(..3)]);
            lines.push(match random.u8(..12) {
                0 | 1 => "frame".to_owned(),
                2 => format!("retain {x}"),
                3 | 4 => format!("release {x}"),
                5 => format!("autorelease {x}"),
                6 => format!("add-child {x} {y}"),
                7 => format!("remove-from-parent {x}"),
                8 => format!("insert {x} {y}"),
                9 => format!("use {x}"),
                _ => format!("on-destroy {x} release {y}"),
            });
        }
        diagnosed += usize::from(assert_unaltered(&lines.join(";")));
    }
    assert!(diagnosed > 150, "only {diagnosed} scenarios had a finding");
}
