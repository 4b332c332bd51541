//! Building the game of tests/game with the recorder, and playing it.

use super::command::{Run, poolproof};
use super::cpp::compile;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

pub const ENGINE_SOURCES: [&str; 3] =
    ["tests/standin/ref.cpp", "tests/standin/pools.cpp", "tests/standin/services.cpp"];

/// What the recorder's README asks for, with GCC.
pub const ADVISED: &[&str] = &[
    "-g",
    "-fno-omit-frame-pointer",
    "-fno-optimize-sibling-calls",
    "-fno-crossjumping",
    "-fno-tree-tail-merge",
    "-fno-ipa-icf",
];

/// Each bug whose lines end in `// MARK: NAME`, with those lines as `file:line`.
pub fn bugs(mark: &str) -> BTreeMap<String, Vec<String>> {
    bugs_in("tests/game", mark)
}

pub fn bugs_in(folder: &str, mark: &str) -> BTreeMap<String, Vec<String>> {
    let mut bugs: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "md") {
            continue;
        }
        for (number, line) in (1..).zip(fs::read_to_string(&file).unwrap().lines()) {
            if let Some((_, name)) = line.split_once(&format!("// {mark}: ")) {
                bugs.entry(name.to_owned())
                    .or_default()
                    .push(format!("{}:{number}", file.display()));
            }
        }
    }
    bugs
}

#[derive(Clone, Copy)]
pub struct Build {
    pub main: &'static str,
    pub flavour: &'static str,
    /// The version, as `poolproof recorder` takes it.
    pub engine: &'static str,
    pub hooks: bool,
    pub opt_level: u32,
    pub flags: &'static [&'static str],
    pub more_flags: &'static [&'static str],
}

impl Build {
    pub const PLAIN: Build = Build {
        main: "tests/game/main.cpp",
        flavour: "-DSTANDIN_3_17",
        engine: "3.17",
        hooks: false,
        opt_level: 0,
        flags: ADVISED,
        more_flags: &[],
    };

    pub fn make(self, name: &str) -> Game {
        let folder = folder_with_recorder(name, self.engine);
        let at = |file: &str| folder.join(file).to_str().unwrap().to_owned();
        let include = format!("-I{}", at("poolproof"));
        let mut flags = [self.flags, self.more_flags].concat();
        flags.extend([self.flavour, "-Itests/standin", &include, "-pthread"]);
        if self.hooks {
            flags.push("-DPOOLPROOF_HOOKS");
        }

        let recorder = at("poolproof/poolproof_recorder.cpp");
        let sources = [&[self.main, &recorder][..], &ENGINE_SOURCES].concat();
        let objects: Vec<String> = (0..sources.len()).map(|n| at(&format!("{n}.o"))).collect();
        let to_object = [&flags[..], &["-c"]].concat();
        std::thread::scope(|scope| {
            for (source, object) in sources.iter().zip(&objects) {
                scope.spawn(|| compile(source, object, self.opt_level, &to_object));
            }
        });

        let wrap = format!("@{}", at("poolproof/link.flags"));
        if !self.hooks {
            flags.push(&wrap);
        }
        flags.extend(objects[1..].iter().map(String::as_str));
        let program = compile(&objects[0], &at("game"), self.opt_level, &flags);
        Game::native(name, program)
    }
}

/// An empty folder, but for the recorder in `poolproof/`.
pub fn folder_with_recorder(name: &str, engine: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("game").join(name);
    let _ = fs::remove_dir_all(&folder);
    let recorder = folder.join("poolproof");
    poolproof(&["recorder", recorder.to_str().unwrap(), "--engine", engine]).shows(0, &[]);
    folder
}

pub struct Game {
    pub name: String,
    pub program: PathBuf,
    /// The words before the program, as `env` takes them: settings, and then an emulator.
    pub runner: Vec<String>,
}

impl Game {
    pub fn native(name: &str, program: PathBuf) -> Game {
        Game { name: name.to_owned(), program, runner: Vec::new() }
    }

    /// Records a run with `bug`, which is empty for the clean run.
    pub fn play(&self, bug: &str) -> Played {
        self.play_with(bug, &[])
    }

    pub fn play_with(&self, bug: &str, flags: &[&str]) -> Played {
        let trace = self.program.with_file_name(format!("run-{bug}{}.trace", flags.concat()));
        let trace = trace.to_str().unwrap().to_owned();
        let quick_sanitizer = "ASAN_OPTIONS=symbolize=0:detect_leaks=0";
        let mut game = vec!["env", quick_sanitizer];
        game.extend(self.runner.iter().map(String::as_str));
        game.push(self.program.to_str().unwrap());
        game.extend(Some(bug).filter(|bug| !bug.is_empty()));
        let run = poolproof(
            &[&["record", "-o", &trace, "--format", "json"], flags, &["--"], &game[..]].concat(),
        );
        assert!(!run.err.contains("no bug is named"), "{}", run.err);
        Played::new(trace, run)
    }
}

pub struct Played {
    pub trace: String,
    pub run: Run,
    /// Every finding but the notes.
    pub mistakes: Vec<Value>,
}

impl Played {
    pub fn new(trace: String, run: Run) -> Played {
        let lines = run.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let mistakes = lines.filter(|finding| finding["level"] != "note").collect();
        Played { trace, run, mistakes }
    }

    /// The cause of each mistake, as `file:line`.
    pub fn causes(&self) -> Vec<String> {
        self.mistakes
            .iter()
            .map(|finding| place(&finding["cause_file"], &finding["cause_line"]))
            .collect()
    }

    pub fn blames_first(&self, guilty: &[String]) -> bool {
        self.causes().first().is_some_and(|cause| guilty.contains(cause))
    }
}

pub fn place(file: &Value, line: &Value) -> String {
    format!("{}:{line}", in_repository(file.as_str().unwrap_or("?")))
}

/// `file` from the repository's root, if it lies below that.
pub fn in_repository(file: &str) -> &str {
    Path::new(file)
        .strip_prefix(env!("CARGO_MANIFEST_DIR"))
        .map_or(file, |rest| rest.to_str().unwrap())
}
