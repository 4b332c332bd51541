//! `poolproof recorder --patch`, on the engine of tests/engines/patch.
#![cfg(target_os = "linux")]

use crate::support::command::{Run, poolproof};
use crate::support::cpp::compile;
use poolproof_trace::{Kind, Trace};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const REF: &str = "cocos/base/CCRef.cpp";
const POOL: &str = "cocos/base/CCAutoreleasePool.cpp";
const ARRAY: &str = "cocos/base/ccCArray.cpp";
const SOURCES: [&str; 3] = [REF, POOL, ARRAY];

/// A copy of the engine and its game, in a folder of a git repository.
pub struct Project {
    repository: TempDir,
    pub folder: PathBuf,
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}: {printed}");
    printed
}

impl Project {
    pub fn new() -> Project {
        Project::named("my game")
    }

    fn named(name: &str) -> Project {
        let repository = tempfile::tempdir().unwrap();
        let folder = repository.path().join(name);
        succeed(Command::new("git").arg("init").arg(repository.path()));
        succeed(Command::new("cp").args(["-r", "tests/engines/patch"]).arg(&folder));
        Project { repository, folder }
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.join(name).to_str().unwrap().to_owned()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&self.read(name)).into_owned()
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.text(name).contains(old), "{old}");
        fs::write(self.path(name), self.text(name).replace(old, new)).unwrap();
    }

    fn write_patch(&self, engine: &Path) -> Run {
        let engine = engine.to_str().unwrap();
        poolproof(&["recorder", &self.path("poolproof"), "--force", "--patch", engine])
    }

    /// Runs the command that poolproof prints.
    pub fn patch(&self) {
        apply(&self.write_patch(&self.folder));
    }

    fn hooks(&self, name: &str) -> Vec<String> {
        let text = self.text(name);
        let lines = text.lines().filter_map(|line| line.trim().strip_prefix("POOLPROOF_"));
        lines.map(str::to_owned).collect()
    }

    #[track_caller]
    fn assert_refused(&self, parts: &[&str]) {
        self.write_patch(&self.folder).shows(2, parts);
        assert!(!self.folder.join("poolproof").exists());
    }
}

fn apply(run: &Run) {
    let command = run.shows(0, &[]).out.lines().find(|line| line.starts_with("  git ")).unwrap();
    assert_eq!(succeed(Command::new("sh").args(["-c", command])), "");
}

pub fn assert_records_every_hook(game: &Path) {
    use Kind::*;
    let trace = game.with_extension("trace");
    succeed(Command::new(game).env("POOLPROOF_TRACE", &trace));
    let trace = Trace::open(&trace).unwrap();
    let kinds: Vec<_> = trace.events().map(|it| it.kind).filter(|&kind| kind != Named).collect();
    let expected = [
        &[Made, Retain, Autorelease][..],
        &[PoolPushed, Autorelease, DrainBegan, Release, DrainEnded, PoolClosed],
        &[Shutdown, DrainBegan, Release, Destroyed, DrainEnded],
    ];
    assert_eq!(kinds, expected.concat());
}

#[test]
fn a_patched_engine_records_and_the_scan_sees_its_malloc() {
    let project = Project::new();
    project.patch();
    let mut flags = vec!["-g".to_owned(), "-pthread".into(), "-DPOOLPROOF_HOOKS".into()];
    flags.extend(["cocos", "poolproof"].map(|folder| format!("-I{}", project.path(folder))));
    flags.extend(SOURCES.map(|name| project.path(name)));
    flags.push(project.path("poolproof/poolproof_recorder.cpp"));
    let flags: Vec<_> = flags.iter().map(String::as_str).collect();
    let game = compile(&project.path("game.cpp"), &project.path("game"), 0, &flags);
    assert_records_every_hook(&game);

    let trace = project.path("dead.trace");
    let run = poolproof(&["record", "-o", &trace, "--", game.to_str().unwrap(), "use it dead"]);
    // The way from the static to the object leads through a block from `malloc`.
    run.shows(1, &["static fleet still pointed at it", ", 1 fault"]);
}

#[test]
fn a_project_that_does_not_record_gets_the_same_code_without_the_recorder() {
    let project = Project::new();
    let include = format!("-I{}", project.path("cocos"));
    let object = |name| compile(&project.path(name), &project.path("object"), 0, &["-c", &include]);
    let objects = || SOURCES.map(|name| fs::read(object(name)).unwrap());
    let before = objects();
    project.patch();
    assert!(SOURCES.iter().all(|name| project.text(name).contains("#if defined(POOLPROOF_HOOKS)")));
    assert!(before == objects());
}

#[test]
fn each_branch_has_its_hook_and_no_overload_has_one() {
    let project = Project::new();
    project.patch();
    let counted = ["MADE", "DESTROYED", "RETAIN", "RELEASE", "AUTORELEASE", "AUTORELEASE"];
    assert_eq!(project.hooks(REF), counted.map(|name| format!("{name}(this);")));
    let pushed = "POOL_PUSHED(this);";
    let rest = ["POOL_CLOSING(this);", "AUTORELEASE(added);", "DRAIN(this);", "SHUTDOWN();"];
    assert_eq!(project.hooks(POOL), [&[pushed, pushed][..], &rest].concat());
    assert!(
        project.text(REF).contains("{\n#if defined(POOLPROOF_HOOKS)\n\tPOOLPROOF_MADE(this);\n")
    );
    let last = "    }\n#if defined(POOLPROOF_HOOKS)\n    POOLPROOF_POOL_PUSHED(this);\n#endif\n}\n";
    assert!(project.text(POOL).contains(last));
}

#[test]
fn git_and_patch_both_keep_a_files_encoding_and_line_ends() {
    type Saving = fn(&str) -> Vec<u8>;
    let savings: [Saving; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.trim_end().into(),
        // In GBK. The second half of this character is a backslash.
        |text| {
            let parts: Vec<_> = text.split("// {").map(str::as_bytes).collect();
            let text = parts.join(&b"// \xb1\x5c"[..]);
            [&b"// \xb1\x5c\n"[..], &text].concat()
        },
    ];
    let plain = Project::new();
    let originals = SOURCES.map(|name| plain.text(name));
    plain.patch();
    for save in savings {
        let [by_git, by_patch] = [Project::new(), Project::new()];
        for project in [&by_git, &by_patch] {
            for (name, text) in SOURCES.iter().zip(&originals) {
                fs::write(project.path(name), save(text)).unwrap();
            }
        }
        by_git.patch();
        let file = by_git.path("poolproof/hooks.patch");
        succeed(Command::new("patch").args(["-p1", "-i", &file]).current_dir(&by_patch.folder));
        for name in SOURCES {
            assert!(by_git.read(name) == save(&plain.text(name)), "{}", by_git.text(name));
            assert!(by_patch.read(name) == by_git.read(name), "{}", by_patch.text(name));
        }
    }
}

#[test]
fn no_hook_is_doubled() {
    let project = Project::new();
    let include = "#include \"poolproof_hooks.h\"\n";
    project.edit(REF, "NS_CC_BEGIN", &format!("{include}NS_CC_BEGIN"));
    project.edit(REF, "{ ++count_;", "{ POOLPROOF_RETAIN(this); ++count_;");
    project.edit(REF, "~Ref() {}", "~Ref() { /* POOLPROOF_DESTROYED(this); */ }");
    project.edit(ARRAY, "NS_CC_BEGIN", &format!("{include}NS_CC_BEGIN"));
    project.patch();
    assert_eq!(project.text(REF).matches(include).count(), 1);
    assert_eq!(project.text(REF).matches("POOLPROOF_RETAIN").count(), 1);
    assert_eq!(project.hooks(REF)[1], "DESTROYED(this);");
    assert!(project.text(ARRAY).contains(&format!("_MALLOC\n#endif\n{include}NS_CC_BEGIN")));

    fs::remove_file(project.path("poolproof/hooks.patch")).unwrap();
    project.write_patch(&project.folder).shows(0, &["has its hooks already"]);
    assert!(!project.folder.join("poolproof/hooks.patch").exists());
}

#[test]
fn a_line_that_cannot_be_placed_is_named_and_nothing_is_written() {
    let project = Project::new();
    project.edit(REF, "Ref::~Ref() {}", "Ref::~Ref() = default;");
    project.edit(REF, "void Ref::retain() { ++count_; }", "");
    project.edit(POOL, "    if (name_) {", "    if (!name_) return;\n    {");
    project.edit(POOL, "clear()\n{", "clear()\n#if A\n{\n#else\n{\n#endif");
    project.edit(ARRAY, "malloc", "std::malloc");
    project.assert_refused(&[
        "CCRef.cpp:25: cannot place `POOLPROOF_DESTROYED(this);` in Ref::~Ref: it has no body",
        "CCRef.cpp: cannot place `POOLPROOF_RETAIN(this);` in Ref::retain: this file does not",
        "Pool.cpp:11: cannot place `POOLPROOF_POOL_PUSHED(this);` in AutoreleasePool::Autorelease",
        "Pool.cpp:34: cannot place `POOLPROOF_DRAIN(this);` in AutoreleasePool::clear: its brace",
        "ccCArray.cpp:8: cannot place `#define POOLPROOF_HOOK_MALLOC`",
    ]);

    let utf16 = project.text(REF).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    fs::write(project.path(REF), utf16).unwrap();
    project.assert_refused(&["CCRef.cpp: it has NUL bytes", "save it as UTF-8"]);
}

#[test]
fn what_a_game_may_do_without_gets_only_a_note() {
    let project = Project::new();
    project.edit(POOL, "addObject(Ref *added)", "addObject(Ref *)");
    let notes = ["its parameter has no name; that matters only if", "has no CCScheduler.cpp"];
    apply(project.write_patch(&project.folder).shows(0, &notes));
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused_or_patched() {
    let project = Project::new();
    let whole = project.read(REF);
    for length in (0..whole.len()).step_by(23) {
        fs::write(project.path(REF), &whole[..length]).unwrap();
        let run = project.write_patch(&project.folder);
        assert!(run.status == 0 || run.err.contains("cannot place"), "{length}: {run:?}");
    }
}

#[test]
fn the_family_is_told_from_the_source() {
    let axmol = |counted: &str, class: &str| {
        let project = Project::new();
        project.edit(
            REF,
            "NS_CC_BEGIN",
            if class == "Ref" { "NS_AX_BEGIN" } else { "namespace ax {" },
        );
        project.edit(REF, "Ref", class);
        fs::rename(project.path(REF), project.path(counted)).unwrap();
        project.patch();
        assert_eq!(project.hooks(counted).len(), 6);
        assert!(project.text("poolproof/link.flags").contains("_ZN2ax"));
        let [dir, engine] = ["poolproof", "cocos"].map(|name| project.path(name));
        poolproof(&["recorder", &dir, "--patch", &engine, "--engine", "3.17"])
            .shows(2, &["is Axmol"]);
    };
    axmol(REF, "Ref");
    axmol("cocos/base/Ref.cpp", "Ref");
    axmol("cocos/base/Object.cpp", "Object");

    let project = Project::new();
    project.edit(REF, "Ref", "CCObject");
    fs::rename(project.path(REF), project.path("cocos/base/CCObject.cpp")).unwrap();
    let functions = ["pop()", "push(void)", "addObject(CCObject* pObject)", "purgePoolManager()"];
    let functions = functions.map(|head| format!("void CCPoolManager::{head} {{}}\n")).concat();
    fs::write(project.path(POOL), format!("#include \"cocos2d.h\"\n{functions}")).unwrap();
    project.patch();
    assert_eq!(project.hooks(POOL), ["POP();", "PUSH();", "AUTORELEASE(pObject);", "SHUTDOWN();"]);
    assert!(project.text("poolproof/link.flags").contains("8CCObject"));
}

#[test]
fn the_printed_command_works_from_wherever_the_engine_was_found() {
    for engine in ["..", "cocos", "cocos/base", "../links"] {
        let project = Project::named("it's $(exit 1) \"here\"");
        if engine == "../links" {
            fs::create_dir(project.path(engine)).unwrap();
            symlink(&project.folder, project.path("../links/cocos2d")).unwrap();
        }
        apply(&project.write_patch(&project.folder.join(engine)));
        assert_eq!(project.hooks(POOL).len(), 6, "{engine}");
        assert!(project.text(ARRAY).contains("POOLPROOF_HOOK_MALLOC"), "{engine}");
    }
    let project = Project::named("two\nlines\u{1b}[2J");
    let run = project.write_patch(&project.folder);
    assert!(!run.shows(0, &["use `git apply`"]).out.contains("\nlines"), "{run:?}");
}

#[test]
fn it_wants_exactly_one_engine() {
    let project = Project::new();
    let top = project.repository.path();
    succeed(Command::new("cp").arg("-r").arg(&project.folder).arg(top.join("old")));
    project.write_patch(top).shows(2, &["several engines", "my game/cocos\n", "old/cocos"]);
    project.write_patch(&top.join("absent")).shows(2, &["cannot read the folder"]);
    fs::remove_file(project.path(REF)).unwrap();
    project.assert_refused(&["CCRef.cpp, CCObject.cpp is beside"]);
    fs::remove_file(project.path(POOL)).unwrap();
    project.assert_refused(&["found no CCAutoreleasePool.cpp"]);
}
