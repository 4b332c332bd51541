//! What `poolproof blame` prints, on small traces that are written here.

use crate::support::command::{Run, poolproof};
use poolproof_trace::{ClassId, Ending, Event, Frame, Kind, StackId, Writer};
use serde_json::Value;
use std::fs;
use tempfile::TempDir;

const SOURCE: &str = "auto coin = Coin::create();\r\n\tcoin->release();  // done\r\n";

/// A game whose line 1 makes and autoreleases an object, which line 2 may release as well.
struct Game {
    folder: TempDir,
    class: String,
    function: String,
    file: String,
    /// The file's contents at the time of the build.
    built: Vec<u8>,
    releases: bool,
    ending: Ending,
}

impl Game {
    fn new() -> Game {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("level.cpp").to_str().unwrap().to_owned();
        fs::write(&file, SOURCE).unwrap();
        let (class, function) = ("Coin".to_owned(), "Level::init()".to_owned());
        let built = SOURCE.into();
        Game { folder, class, function, file, built, releases: true, ending: Ending::DeadUse }
    }

    fn clean(ending: Ending) -> Game {
        Game { releases: false, ending, ..Game::new() }
    }

    fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().to_owned()
    }

    fn trace(&self) -> Vec<u8> {
        let mut writer = Writer::new();
        writer.header.ending = self.ending;
        writer.source(&self.file, &self.built);
        let frame = |function: &str, file: &str, line| Frame {
            function: function.into(),
            file: file.into(),
            line,
        };
        let main = frame("main", "main.cpp", 9);
        let [making, releasing] = [1, 2].map(|line| {
            writer.stack(&[
                frame(&self.function, &self.file, line),
                frame("run()", "main.cpp", 3),
                main.clone(),
            ])
        });
        let looping = [frame("cocos2d::Director::mainLoop()", "CCDirector.cpp", 5), main];
        let pool = frame("cocos2d::AutoreleasePool::clear()", "CCAutoreleasePool.cpp", 7);
        let draining = writer.stack(&[&[pool], &looping[..]].concat());
        let looping = writer.stack(&looping);
        let class = writer.class(&self.class);
        let mut add = |kind, stack: StackId, count| {
            let is_pools = matches!(kind, Kind::DrainBegan | Kind::DrainEnded);
            let (address, class) = if is_pools { (0, ClassId(0)) } else { (0x1000, class) };
            writer.event(Event { kind, stack, address, count, class, thread: 1 });
        };
        add(Kind::Made, making, 0);
        add(Kind::Autorelease, making, 1);
        if self.releases {
            add(Kind::Release, releasing, 1);
            add(Kind::Destroyed, releasing, 0);
            add(Kind::DrainBegan, looping, 0);
            add(Kind::DeadUsed, draining, 2);
        } else {
            add(Kind::DrainBegan, looping, 0);
            add(Kind::Release, draining, 1);
            add(Kind::Destroyed, draining, 0);
            add(Kind::DrainEnded, looping, 0);
        }
        writer.into_bytes()
    }

    fn blame(&self, args: &[&str]) -> Run {
        fs::write(self.path("game.trace"), self.trace()).unwrap();
        poolproof(&[&["blame", &self.path("game.trace")], args].concat())
    }
}

fn lines(run: &Run) -> Vec<Value> {
    run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn last_line(run: &Run) -> &str {
    run.out.lines().last().unwrap()
}

#[test]
fn a_finding_has_its_source_line_class_account_and_rule() {
    let game = Game::new();
    let run = game.blame(&[]);
    run.shows(
        1,
        &["error[destroy.held]", "2 |  coin->release();  // done\n", "class: Coin, 1 object"],
    );
    run.shows(1, &["<- 1 unmatched", "help: ", "poolproof explain destroy.held"]);
    assert!(last_line(&run).starts_with("FAILED: 6 events, 1 object, "), "{}", run.out);

    let markdown = game.blame(&["--format", "markdown", "--spec-url", "a b"]);
    markdown.shows(
        1,
        &["[`destroy.held`](a%20b#destroy.held)", "coin->release();", "| release | 1 | 1 |"],
    );
}

#[test]
fn every_line_of_json_has_every_documented_key() {
    let page = fs::read_to_string("docs/output.md").unwrap();
    let section = page.split_once("### JSON of blame").unwrap().1.split("\n#").next().unwrap();
    let first_cells = section.lines().filter_map(|row| row.strip_prefix("| ")?.split(" |").next());
    let keys: Vec<&str> = first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();

    let game = Game::new();
    let found = lines(&game.blame(&["--format", "json"]));
    let killed = lines(&Game::clean(Ending::Unknown).blame(&["--format", "json"]));
    for line in found.iter().chain(&killed) {
        assert_eq!(line.as_object().unwrap().keys().collect::<Vec<_>>(), keys);
    }
    assert!(killed.iter().any(|line| line["caveat"] == true && line["level"] == "note"));
    assert_eq!(found[0]["cause_file"], game.file.as_str());
    assert_eq!(found[0]["cause_line"], 2);
    assert_eq!(found[0]["type"], "Coin");
}

#[test]
fn a_source_that_cannot_be_shown_leaves_a_plain_place() {
    for name in ["missing.cpp", "folder.cpp", "huge.cpp", "short.cpp", "pipe.cpp", "private.txt"] {
        let mut game = Game::new();
        game.file = game.path(name);
        let text = "secret\nsecret\n";
        match name {
            "folder.cpp" => fs::create_dir(&game.file).unwrap(),
            "huge.cpp" => fs::write(&game.file, text.repeat(1 << 20)).unwrap(),
            "short.cpp" => fs::write(&game.file, "// one line").unwrap(),
            "private.txt" => fs::write(&game.file, text).unwrap(),
            "pipe.cpp" if cfg!(unix) => {
                assert!(
                    std::process::Command::new("mkfifo")
                        .arg(&game.file)
                        .status()
                        .unwrap()
                        .success()
                );
            }
            _ => {}
        }
        if name != "pipe.cpp" {
            game.built = fs::read(&game.file).unwrap_or_default();
        }
        for format in ["human", "markdown"] {
            let run = game.blame(&["--format", format]);
            run.shows(1, &[&format!("{name}:2, in Level::init()")]);
            assert!(!run.out.contains("secret"), "{}", run.out);
        }
    }
}

#[test]
fn a_source_that_was_edited_is_said_to_have_changed_and_is_not_quoted() {
    let game = Game::new();
    for edited in [&format!("coin->spin();\n{SOURCE}"), &SOURCE.replace("release", "spin"), ""] {
        fs::write(&game.file, edited).unwrap();
        for format in ["human", "markdown"] {
            let run = game.blame(&["--format", format]);
            run.shows(1, &["level.cpp:2, in Level::init()"]);
            assert_eq!(run.out.matches("level.cpp has changed since").count(), 1, "{}", run.out);
            assert!(!run.out.contains("coin") && !run.out.contains("^^"), "{}", run.out);
        }
    }
}

#[test]
fn a_source_is_shown_whatever_its_line_endings_and_unicode_encoding() {
    let mut game = Game::new();
    let text = SOURCE.replace("done", "金币");
    let marked = format!("\u{feff}{text}");
    let utf_16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 6] = [
        text.replace("\r\n", "\n").into(),
        text.replace("\r\n", "\r").into(),
        text.trim_end().into(),
        marked.clone().into(),
        utf_16(u16::to_le_bytes),
        utf_16(u16::to_be_bytes),
    ];
    game.built = text.into();
    for form in forms {
        fs::write(&game.file, form).unwrap();
        for format in ["human", "markdown"] {
            let run = game.blame(&["--format", format]);
            run.shows(1, &[" coin->release();  // 金币\n"]);
            assert!(!run.out.contains("changed"), "{}", run.out);
        }
    }
}

#[test]
fn a_trace_of_release_0_2_opens_and_quotes_no_line_that_it_cannot_vouch_for() {
    let run = poolproof(&["blame", "tests/stored/0.2.trace"]);
    run.shows(1, &["cause: tests/game/hud.h:58, in Hud::init()", "hud.h may have changed"]);
    run.shows(1, &["904 events, 164 objects, 20 frames, 1 fault"]);
    assert!(!run.out.contains("heart") && !run.out.contains("^^"), "{}", run.out);
}

/// Markdown without its fenced blocks, code spans and escaped characters.
fn active_markdown(markdown: &str) -> String {
    let mut active = String::new();
    let mut fence = None;
    for line in markdown.lines() {
        if let Some(open) = fence {
            fence = Some(open).filter(|open| line != *open);
        } else if let Some(open) = line.strip_suffix("text").filter(|open| open.starts_with("```"))
        {
            fence = Some(open);
        } else {
            let mut characters = line.chars();
            while let Some(c) = characters.next() {
                match c {
                    '\\' => _ = characters.next(),
                    '`' => assert!(characters.any(|c| c == '`'), "{line}"),
                    _ => active.push(c),
                }
            }
            active.push('\n');
        }
    }
    assert_eq!(fence, None);
    active
}

#[test]
fn names_stay_text_in_every_format() {
    let odd = "A`<img>``|[x](y)\n```\nrelease\u{1b}[2J\r\u{202e}\u{2028}frame";
    let mut game = Game::new();
    game.class = odd.to_owned();
    game.function = format!("Level::{odd}()");
    game.file = format!("{odd}.cpp");
    for format in ["human", "json", "markdown"] {
        let run = game.blame(&["--format", format]);
        assert!(!run.shows(1, &[]).out.contains(['\u{1b}', '\r', '\u{202e}']), "{}", run.out);
        assert!(!run.out.contains("\nrelease"), "{}", run.out);
    }
    assert_eq!(lines(&game.blame(&["--format", "json"]))[0]["cause_file"], game.file.as_str());

    let active = active_markdown(&game.blame(&["--format", "markdown"]).out);
    assert!(!active.contains("<img") && !active.contains("[x]"), "{active}");
    for row in active.lines().filter(|line| line.starts_with('|')) {
        assert_eq!(row.matches('|').count(), 5, "{row}");
    }

    let saved = game.path("saved.pool");
    game.blame(&["--save", &saved]).shows(1, &["saved the first finding"]);
    assert!(!fs::read_to_string(&saved).unwrap().contains(['\u{1b}', '\r', '\u{2028}']));
    poolproof(&["check", &saved]).shows(1, &["error[destroy.held]"]);
}

#[test]
fn a_class_a_path_and_a_line_of_source_stay_text_in_markdown() {
    let mut game = Game::new();
    game.class = "Odd`name'::Box<img>".to_owned();
    game.file = game.path("a|<img>[x](y)`.cpp");
    game.built = "```\n``` <img> | [x](y)\n".into();
    for (contents, shown) in [(&game.built[..], "    ``` <img> | [x](y)\n"), (b"", "has changed")] {
        fs::write(&game.file, contents).unwrap();
        let run = game.blame(&["--format", "markdown"]);
        run.shows(1, &[shown, r"an Odd\`name'\:\:Box&lt;img&gt; was released"]);
        let active = active_markdown(&run.out);
        assert!(!active.contains("<img") && !active.contains("[x]"), "{active}");
        for row in active.lines().filter(|line| line.starts_with('|')) {
            assert_eq!(row.matches('|').count(), 5, "{row}");
        }
    }
}

#[test]
fn a_note_above_the_verdict_says_when_the_trace_ends_before_the_game() {
    for (ending, words) in [
        (Ending::SizeLimit, "size limit"),
        (Ending::DiskFull, "disk was full"),
        (Ending::Unknown, "killed"),
        (Ending::Signal, "crashed"),
    ] {
        for format in ["human", "markdown"] {
            let run = Game::clean(ending).blame(&["--format", format]);
            let mut upwards = run.out.lines().rev().filter(|line| !line.is_empty());
            let (verdict, note) = (upwards.next().unwrap(), upwards.next().unwrap());
            assert!(note.starts_with("note: ") && note.contains(words), "{run:?}");
            assert!(verdict.contains(" events, ") && !verdict.contains(';'), "{run:?}");
        }
    }
    let run = Game::clean(Ending::Exit).blame(&[]);
    assert!(last_line(run.shows(0, &[])).starts_with("ok: 6 events, 1 object, 1 frame"), "{run:?}");
}

#[test]
fn a_trace_without_events_is_refused_in_every_format() {
    let game = Game::new();
    fs::write(game.path("empty.trace"), Writer::new().into_bytes()).unwrap();
    for format in ["human", "json", "markdown"] {
        let run = poolproof(&["blame", &game.path("empty.trace"), "--format", format]);
        assert_eq!(run.shows(2, &["was not checked"]).out, "");
    }
}

#[test]
fn save_replaces_only_a_scenario_and_only_with_a_finding() {
    let game = Game::new();
    let (trace, baseline) = (game.path("game.trace"), game.path("clean.pool"));
    let clean = Game::clean(Ending::Exit);
    fs::write(&baseline, clean.trace()).unwrap();
    fs::write(&trace, game.trace()).unwrap();
    for input in [&trace, &baseline, &game.file] {
        let before = fs::read(input).unwrap();
        game.blame(&["--baseline", &baseline, "--save", input]).shows(2, &["will not replace"]);
        assert_eq!(fs::read(input).unwrap(), before);
    }
    game.blame(&["--save", &game.path("no/folder.pool")]).shows(2, &["cannot write", "FAILED"]);

    let saved = game.path("saved.pool");
    fs::write(&saved, "new old").unwrap();
    game.blame(&["--save", &saved]).shows(2, &["will not replace"]);
    fs::remove_file(&saved).unwrap();
    game.blame(&["--save", &saved]).shows(1, &[]);
    clean.blame(&["--save", &saved]).shows(0, &["was not written"]);
    assert!(fs::read_to_string(&saved).unwrap().contains("level.cpp:2, in Level::init()  <- "));
}
