//! The symbols of the game as an arm64 Mach-O, in each of the forms that Xcode leaves them in.

use crate::relocation::Relocation;
use crate::score::assert_within_one_of_linux;
use crate::support::command::poolproof;
use crate::support::game::{ENGINE_SOURCES, Played, bugs, folder_with_recorder};
use crate::tools::run;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

/// Both programs must have the same functions, with the same calls in them.
const FLAGS: &str = "-std=c++14 -g -fno-omit-frame-pointer -fno-stack-protector -fno-exceptions \
    -nostdinc++ -isystem /usr/lib/llvm-14/include/c++/v1 -D_LIBCPP_DISABLE_AVAILABILITY \
    -DSTANDIN_3_17 -DPOOLPROOF_HOOKS -Itests/standin";
const ON_THE_PHONE: &str = "/private/var/containers/Bundle/Application/1F2E/Game.app/Game";
const PRODUCTS: &str = "DerivedData/Game-abc/Build/Products/Debug-iphoneos";

static APP: LazyLock<App> = LazyLock::new(App::build);

struct App {
    folder: PathBuf,
    /// With its debug map. The engine's objects are in an archive.
    program: PathBuf,
    uuid: Vec<u8>,
    relocation: Relocation,
    /// Of Linux, by the bug's name.
    traces: BTreeMap<String, Vec<u8>>,
}

impl App {
    fn build() -> App {
        let folder = folder_with_recorder("apple", "3.17");
        let (linux, program) = (folder.join("linux"), folder.join("Game"));
        // As on Apple's systems, each constructor and destructor is then two functions.
        let objects = compile(&folder, "elf", &["-fno-pie", "-Xclang", "-mno-constructor-aliases"]);
        run(Command::new("clang++")
            .args([
                "-l:libc++.so.1",
                "-l:libc++abi.so.1",
                "-nostdlib++",
                "-pthread",
                "-no-pie",
                "-o",
            ])
            .arg(&linux)
            .args(objects));

        let zig =
            run(Command::new("python3").args(["-c", "import ziglang; print(*ziglang.__path__)"]));
        let headers = format!("-idirafter{}/lib/libc/include/any-macos-any", zig.trim());
        let objects =
            compile(&folder, "o", &["--target=arm64-apple-macos13", "-nostdlibinc", &headers]);
        let engine = folder.join("libengine.a");
        run(Command::new("llvm-ar")
            .args(["--format=darwin", "rcsU"])
            .arg(&engine)
            .args(&objects[2..]));
        link("arm64", &[&objects[..2], &[engine]].concat(), &program);
        objects[2..].iter().for_each(|object| fs::remove_file(object).unwrap());

        let record = |bug: String| {
            let trace = folder.join("linux.trace");
            let _ = fs::remove_file(&trace);
            let mut game = Command::new(&linux);
            game.args(Some(&bug).filter(|bug| !bug.is_empty())).env("POOLPROOF_TRACE", &trace);
            game.output().unwrap();
            (bug, fs::read(trace).unwrap())
        };
        let traces = bugs("guilty").into_keys().chain([String::new()]).map(record).collect();
        let relocation = Relocation::between(&linux, &program);
        App { uuid: uuid_of(&program), folder, program, relocation, traces }
    }

    /// A new folder, with a copy of the program at `path` in it.
    fn copy(&self, name: &str, path: &str) -> (PathBuf, PathBuf) {
        let (folder, copy) = (self.folder.join(name), self.folder.join(name).join(path));
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(&self.program, &copy).unwrap();
        (folder, copy)
    }

    /// Blames a run of a program that was at `path`.
    fn blame(&self, bug: &str, path: &str, symbols: &Path) -> Played {
        self.blame_as(bug, path, &self.uuid, symbols)
    }

    fn blame_as(&self, bug: &str, path: &str, uuid: &[u8], symbols: &Path) -> Played {
        let trace = symbols.with_extension("trace").to_str().unwrap().to_owned();
        fs::write(&trace, self.relocation.apply(&self.traces[bug], path, uuid)).unwrap();
        let symbols = symbols.to_str().unwrap();
        let run = poolproof(&["blame", &trace, "--format", "json", "--symbols", symbols]);
        Played::new(trace, run)
    }

    #[track_caller]
    fn assert_has_lines(&self, path: &str, symbols: &Path) {
        let (bug, guilty) = bugs("guilty").pop_first().unwrap();
        let played = self.blame(&bug, path, symbols);
        assert!(played.blames_first(&guilty), "{:#?}", played.run);
    }
}

/// The game, the recorder, and then the engine.
fn compile(folder: &Path, ending: &str, flags: &[&str]) -> Vec<PathBuf> {
    let recorder = folder.join("poolproof/poolproof_recorder.cpp");
    let sources = [Path::new("tests/game/main.cpp"), &recorder].into_iter();
    let compile = |source: &Path| {
        let object = folder.join(source.file_name().unwrap()).with_extension(ending);
        let mut clang = Command::new("clang++");
        clang.args(FLAGS.split_whitespace()).args(flags).arg("-I").arg(folder.join("poolproof"));
        run(clang.arg("-c").arg(source).arg("-o").arg(&object));
        object
    };
    sources.chain(ENGINE_SOURCES.map(Path::new)).map(compile).collect()
}

fn link(processor: &str, inputs: &[PathBuf], program: &Path) {
    let flags = "-platform_version macos 13.0 13.0 -undefined dynamic_lookup -arch";
    let mut linker = Command::new("/usr/lib/llvm-14/bin/ld64.lld");
    run(linker.args(flags.split(' ')).arg(processor).args(inputs).arg("-o").arg(program));
}

fn uuid_of(program: &Path) -> Vec<u8> {
    let printed = run(Command::new("llvm-dwarfdump").arg("--uuid").arg(program));
    let digits = printed.split(' ').nth(1).unwrap().replace('-', "");
    u128::from_str_radix(&digits, 16).unwrap().to_be_bytes().to_vec()
}

/// Makes the dSYM of the bundle that `program` is in, and strips the program.
fn split(program: &Path) -> PathBuf {
    let dsym = program.parent().unwrap().with_added_extension("dSYM");
    run(Command::new("dsymutil").arg(program).arg("-o").arg(&dsym));
    run(Command::new("llvm-strip").arg(program));
    dsym
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn a_dsym_below_derived_data() {
    let (folder, program) = APP.copy("dsym", &format!("{PRODUCTS}/Game.app/Game"));
    let dsym = split(&program);
    assert_within_one_of_linux("dSYM", |bug| APP.blame(bug, ON_THE_PHONE, &folder));

    let empty = APP.folder.join("empty");
    fs::create_dir(&empty).unwrap();
    APP.assert_has_lines(program.to_str().unwrap(), &empty);
    APP.assert_has_lines(ON_THE_PHONE, &dsym);

    let another = APP.blame_as("", ON_THE_PHONE, &[7; 16], &folder);
    another.run.shows(2, &["is not the build that was recorded", ".xcarchive"]);

    let dwarf = dsym.join("Contents/Resources/DWARF/Game");
    let bytes = fs::read(&dwarf).unwrap();
    for length in [0, 40, 4096, bytes.len() / 2] {
        fs::write(&dwarf, &bytes[..length]).unwrap();
        APP.blame("", ON_THE_PHONE, &dsym).run.shows(2, &["cannot be read"]);
    }
    fs::remove_dir_all(dsym).unwrap();
    APP.blame("", ON_THE_PHONE, &folder).run.shows(2, &["Generate Debug Symbols"]);
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn a_debug_map_in_the_library_that_xcode_16_puts_the_code_in() {
    let (folder, _) = APP.copy("map", &format!("{PRODUCTS}/Game.app/Game.debug.dylib"));
    let path = format!("{ON_THE_PHONE}.debug.dylib");
    assert_within_one_of_linux("debug map", |bug| APP.blame(bug, &path, &folder));
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn an_object_file_counts_only_as_it_was_linked() {
    let (folder, program) = APP.copy("rebuilt", "Game");
    // The other tests need the real one, so the map is made to name a file that is not there.
    let mut bytes = fs::read(&program).unwrap();
    let name = bytes.windows(8).position(|it| it == b"/main.o\0").unwrap();
    bytes[name - 1] = b'_';
    fs::write(&program, bytes).unwrap();

    let (linked, moved) = (APP.folder.join("main.o"), folder.join("main.o"));
    fs::copy(&linked, &moved).unwrap();
    let touch = |time: SystemTime| fs::File::open(&moved).unwrap().set_modified(time).unwrap();
    let written = linked.metadata().unwrap().modified().unwrap();
    touch(written);
    APP.assert_has_lines(ON_THE_PHONE, &folder);
    touch(written + Duration::from_secs(1));
    APP.blame("", ON_THE_PHONE, &folder).run.shows(2, &["are missing or were rebuilt"]);
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn a_fat_program_and_its_dsym_in_an_archive() {
    let (folder, program) = APP.copy("fat", "Game.xcarchive/Products/Applications/Game.app/Game");
    let [source, object, intel] = ["intel.c", "intel.o", "intel"].map(|name| folder.join(name));
    fs::write(&source, "int main() {}").unwrap();
    let flags = ["--target=x86_64-apple-macos13", "-g", "-c", "-o"];
    run(Command::new("clang").args(flags).arg(&object).arg(source));
    link("x86_64", &[object], &intel);

    let dwarf = folder.join("Game.xcarchive/dSYMs/Game.app.dSYM/Contents/Resources/DWARF/Game");
    fs::create_dir_all(dwarf.parent().unwrap()).unwrap();
    let thin = [&intel, &APP.program];
    let flat = ["intel.dwarf", "arm.dwarf"].map(|name| folder.join(name));
    for (thin, flat) in thin.iter().zip(&flat) {
        run(Command::new("dsymutil").arg("--flat").arg(thin).arg("-o").arg(flat));
    }
    let lipo = || Command::new("/usr/lib/llvm-14/bin/llvm-lipo");
    run(lipo().arg("-create").args(thin).arg("-output").arg(&program));
    APP.assert_has_lines(ON_THE_PHONE, &folder.join("Game.xcarchive"));
    run(lipo().arg("-create").args(flat).arg("-output").arg(&dwarf));
    run(Command::new("llvm-strip").arg(program));
    APP.assert_has_lines(ON_THE_PHONE, &folder.join("Game.xcarchive"));
}
