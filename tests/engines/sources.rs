//! Which lines of a real build `record` quotes, as its source is touched and edited.
#![cfg(target_os = "linux")]

use crate::support::command::{Run, poolproof};
use crate::support::cpp::compile;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

const GAME: &str = "#include \"cocos2d.h\"

struct Coin : cocos2d::Ref {};
int main() {
    Coin* coin = new Coin;
    coin->autorelease();
    coin->release();
    cocos2d::PoolManager::getInstance()->getCurrentPool()->clear();
}
";
const FLAGS: &str = "-g -fno-omit-frame-pointer -pthread -Wl,--build-id -DSTANDIN_3_17 \
    -DSTANDIN_CORE_ONLY -DPOOLPROOF_HOOKS -Itests/standin -Irecorder \
    recorder/poolproof_recorder.cpp tests/standin/ref.cpp tests/standin/pools.cpp";

fn set_modified(path: impl AsRef<Path>, time: SystemTime) {
    File::open(path).unwrap().set_modified(time).unwrap();
}

#[track_caller]
fn assert_withheld(run: &Run, why: &str) {
    run.shows(1, &["game.cpp:7, in main", why]);
    assert!(!run.out.contains("coin->"), "{}", run.out);
}

#[test]
fn a_line_is_quoted_only_from_the_text_that_was_built() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let (source, trace) = (path("game.cpp"), path("game.trace"));
    fs::write(&source, GAME).unwrap();
    let game = compile(&source, &path("game"), 0, &FLAGS.split(' ').collect::<Vec<_>>());
    let record = |name| poolproof(&["record", "-o", &path(name), "--", game.to_str().unwrap()]);
    let quoted = ["7 |     coin->release();"];
    record("game.trace").shows(1, &quoted);

    fs::write(&source, GAME.replace('\n', "\r\n")).unwrap();
    poolproof(&["blame", &trace]).shows(1, &quoted);

    fs::write(&source, GAME.replace("    coin->auto", "    coin->spin();\n    coin->auto"))
        .unwrap();
    assert_withheld(&poolproof(&["blame", &trace]), "has changed since");
    assert_withheld(&record("edited.trace"), "is newer than");
    assert_withheld(&poolproof(&["blame", &path("edited.trace")]), "is newer than");

    // As when a backup is moved into place.
    set_modified(&source, SystemTime::UNIX_EPOCH);
    assert_withheld(&record("restored.trace"), "is newer than");

    // As when the program is copied after an edit.
    let record_copy = |text: &str| {
        fs::write(&source, text).unwrap();
        set_modified(&game, SystemTime::now() + Duration::from_secs(60));
        record("copied.trace")
    };
    let (first, second) = ("    coin->autorelease();\n", "    coin->release();\n");
    for edited in [
        format!("\n\n\n{GAME}"),
        GAME.replace(&format!("{first}{second}"), &format!("{second}{first}")),
        GAME.replace(second, "    other_coin->release();\n"),
    ] {
        assert_withheld(&record_copy(&edited), "is newer than");
    }
    record_copy(GAME).shows(1, &quoted);
}
