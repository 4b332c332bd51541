//! The timeline: who is shown to hold what, and a legend that explains it.

use crate::support;
use crate::support::command::with_input;
use poolproof_check::timeline::{Owner, timeline};
use std::collections::BTreeSet;

const GAME: &str = "create scene;create hero;create spin;new cache;add-child scene hero;\
    run-action hero spin forever;schedule hero;listen hero;set scene boss hero;put cache key hero;\
    run-scene scene;frame";

/// Between them, these use every word and mark.
const PICTURES: [&str; 6] = [
    "engine 2.2;new a;new b;add-child a b;release b;release a;push;create c;insert c b;pop",
    "create a;autorelease a;frame",
    "new a;repeat 101;new b;insert b a;end;delete a",
    "new a;on-destroy a new b;use b",
    "engine 3.2;create a;on-destroy a create b;frame",
    "new a_name_that_is_longer_than_any_lane;shutdown",
];

fn shares(engine: &str, text: &str, lane: &str) -> Vec<(Owner, i64)> {
    let drawn = timeline(&support::scenario(text), &engine.parse().unwrap());
    let lane = drawn.lanes.iter().position(|name| name == lane).unwrap();
    drawn.rows.last().unwrap().cells[lane].shares.clone()
}

fn draw(text: &str) -> String {
    with_input(&["timeline", "-", "-o", "-"], text.replace(';', "\n")).shows(0, &[]).out.clone()
}

fn texts(svg: &str, class: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let nodes = document.descendants().filter(|node| node.attribute("class") == Some(class));
    let text = |node: roxmltree::Node| {
        node.descendants().filter(|it| it.is_text()).filter_map(|it| it.text()).collect()
    };
    nodes.map(text).collect()
}

/// Whether `text` is `sample` with a name or a number for each run of capitals.
fn fits(sample: &str, text: &str) -> bool {
    let Some((fixed, rest)) = sample.split_once(char::is_uppercase) else { return sample == text };
    let Some(text) = text.strip_prefix(fixed) else { return false };
    let after = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    after.len() < text.len() && fits(rest.trim_start_matches(char::is_uppercase), after)
}

fn unexplained(svg: &str) -> Vec<String> {
    let terms = texts(svg, "term");
    let labels = texts(svg, "holders").join(", ").replace(" ×", ", ×");
    let phrases = labels.split(", ").filter(|text| !terms.iter().any(|term| fits(term, text)));
    phrases.map(str::to_owned).collect()
}

#[test]
fn the_services_hold_their_own_references() {
    let once = |owners: &[Owner]| owners.iter().map(|it| (it.clone(), 1)).collect::<Vec<_>>();
    let everywhere = [
        Owner::Parent("scene".into()),
        Owner::Field("scene".into(), "boss".into()),
        Owner::Key("cache".into(), "key".into()),
        Owner::ActionManager,
    ];
    let in_2_2 = [&everywhere[..], &[Owner::Scheduler, Owner::TouchHandler]].concat();
    assert_eq!(shares("3.17", GAME, "hero"), once(&everywhere));
    assert_eq!(shares("2.2", GAME, "hero"), once(&in_2_2));
    assert_eq!(shares("3.17", GAME, "scene"), once(&[Owner::SceneStack, Owner::RunningScene]));
    assert_eq!(shares("3.17", GAME, "spin"), once(&[Owner::ActionOf("hero".into())]));
}

#[test]
fn axmol_is_drawn_with_its_own_services() {
    // An update that is scheduled during a tick waits for the next one in Axmol alone.
    let text = "create s;create a;create b;create c;new x;add-child s a;add-child s b;add-child s c;\
        schedule a;schedule b;run-scene s;frame;on-update a schedule c;on-update c retain x;frame";
    assert_eq!(shares("4.0", text, "x"), [(Owner::Caller, 2)]);
    assert_eq!(shares("axmol", text, "x"), [(Owner::Caller, 1)]);
    assert!(draw(&format!("engine 3.9;{GAME}")).contains("services were not run"));
    assert!(draw("engine 3.10;new map;put map key map").contains("services were not run"));
    assert!(!draw(GAME).contains("not run"));
}

#[test]
fn holders_past_the_hundredth_are_others_whatever_their_kind() {
    let text = "new a;repeat 70;new b;insert b a;set b f a;end;delete a";
    let shares = shares("3.17", text, "a");
    assert_eq!((shares.len(), shares.last()), (102, Some(&(Owner::Others, 40))));
}

#[test]
fn every_word_of_a_cell_is_in_the_legend() {
    let mut used = BTreeSet::new();
    for text in PICTURES.into_iter().chain([format!("engine 2.2;{GAME}").as_str()]) {
        let svg = draw(text);
        assert_eq!(unexplained(&svg), [""; 0], "{text}");
        used.extend(texts(&svg, "term"));
    }
    let expected = "left number|circle|red circle|+|grey line|blue statement|dashes|blue bars|X#N|\
        caller|caller owes N|pool|pool N|under X|list of X|in X|X.FIELD|X[KEY]|scene stack|\
        running scene|action manager|action of X|scheduler|touch handler|nobody|×N|N more|count N|\
        destroyed|not made|…|fault|warning|cause";
    assert_eq!(used, expected.split('|').map(str::to_owned).collect());
}

#[test]
fn a_word_that_the_legend_lacks_is_noticed() {
    let svg = draw(GAME).replace(">action of X<", "><");
    assert!(unexplained(&svg).contains(&"action of hero".to_owned()));
}

#[test]
fn a_key_stays_text() {
    let svg = draw("new m;new x;put m </text><b>&amp]]>\u{202e} x");
    assert!(texts(&svg, "holders").contains(&"caller, m[</text><b>&amp]]>\u{fffd}]".to_owned()));

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("keys.svg");
    with_input(&["timeline", "-", "-o", file.to_str().unwrap()], "new m\nput m a\u{202e}b m")
        .shows(0, &["wrote"]);
    assert!(!std::fs::read_to_string(file).unwrap().contains('\u{202e}'));
}
