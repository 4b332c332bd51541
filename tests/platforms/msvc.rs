//! Building for MSVC's ABI, with a PDB: Clang and lld, on Wine's C library and LLVM's C++ headers.
//! The folder msvc/ stands in for the rest of Microsoft's runtime.

use crate::support::game::{ENGINE_SOURCES, Game, folder_with_recorder};
use crate::tools::run;
use crate::wine;
use std::path::{Path, PathBuf};
use std::process::Command;

const FLAGS: &str = "-fms-compatibility-version=19.20 -std=c++14 -Wall -Werror -g -gcodeview \
    -fno-omit-frame-pointer -fno-exceptions -fno-threadsafe-statics -fsized-deallocation \
    -mno-stack-arg-probe -D_DLL -DWINE_UNICODE_NATIVE -D_LIBCPP_NO_VCRUNTIME -D_LIBCPP_NO_AUTO_LINK \
    -D_LIBCPP_DISABLE_VISIBILITY_ANNOTATIONS -D_LIBCPP_DISABLE_EXTERN_TEMPLATE \
    -D_LIBCPP_HAS_NO_LOCALIZATION -include tests/platforms/msvc/include/prelude.h \
    -isystem tests/platforms/msvc/include -isystem /usr/lib/llvm-14/include/c++/v1 \
    -isystem /usr/include/wine/wine/msvcrt -isystem /usr/include/wine/wine/windows";

const OPERATORS: u32 = 5;

#[derive(Clone, Copy)]
pub enum Machine {
    X64,
    X86,
}

#[derive(Clone, Copy)]
pub struct Build {
    pub main: &'static str,
    pub machine: Machine,
    /// Whether the engine and the recorder are in engine.dll.
    pub is_dll: bool,
    pub flags: &'static [&'static str],
}

impl Build {
    pub const STATIC: Build =
        Build { main: "tests/game/main.cpp", machine: Machine::X64, is_dll: false, flags: &[] };

    /// Makes game.exe and game.pdb in a folder of this name.
    pub fn make(self, name: &str) -> Game {
        let folder = folder_with_recorder(name, "3.17");
        let recorder = folder.join("poolproof");
        let include = format!("-I{}", recorder.display());
        let compile = |source: &Path, linkage: &str| {
            let flags = ["-DSTANDIN_3_17", "-DPOOLPROOF_HOOKS", "-Itests/standin", &include];
            let linkage = self.is_dll.then(|| format!("-DSTANDIN_DLL=__declspec({linkage})"));
            let flags = [&flags, self.flags, linkage.as_deref().as_slice()].concat();
            let object = folder.join(source.file_name().unwrap()).with_extension("obj");
            self.machine.compile(source, object, &flags)
        };
        let recorder = recorder.join("poolproof_recorder.cpp");
        let sources = ENGINE_SOURCES.iter().map(Path::new).chain([&*recorder]);
        let mut engine: Vec<PathBuf> = sources.map(|source| compile(source, "dllexport")).collect();
        if self.is_dll {
            self.machine.link(&folder.join("engine.dll"), &engine);
            engine = vec![folder.join("engine.lib")];
        }
        let program = folder.join("game.exe");
        let main = compile(Path::new(self.main), "dllimport");
        self.machine.link(&program, &[vec![main], engine].concat());
        Game { name: name.to_owned(), program, runner: wine::runner() }
    }
}

impl Machine {
    pub fn compile(self, source: &Path, object: PathBuf, flags: &[&str]) -> PathBuf {
        let target = match self {
            Machine::X64 => "--target=x86_64-pc-windows-msvc",
            Machine::X86 => "--target=i686-pc-windows-msvc",
        };
        let mut clang = Command::new("clang++");
        clang.arg(target).args(FLAGS.split_whitespace()).args(flags);
        run(clang.arg("-c").arg(source).arg("-o").arg(&object));
        object
    }

    /// Makes a program or a DLL, as the ending of `output` says, with its PDB beside it.
    pub fn link(self, output: &Path, inputs: &[PathBuf]) {
        let is_dll = output.extension().is_some_and(|ending| ending == "dll");
        let source = Path::new("tests/platforms/msvc/runtime.cpp");
        let object = output.with_extension("runtime.obj");
        let runtime = self.compile(source, object, is_dll.then_some("-DAS_DLL").as_slice());
        let mut linker = Command::new("lld-link");
        linker.args(["/nodefaultlib", "/debug", "/safeseh:no", "/subsystem:console"]);
        linker.args(is_dll.then_some("/dll")).arg(format!("/out:{}", output.display()));
        linker.args(inputs).arg(runtime).arg(self.operators(output.parent().unwrap()));
        let libraries = ["libucrtbase.a", "libkernel32.a", "libntdll.a"];
        run(linker.args(libraries.map(|name| self.system_libraries().join(name))));
    }

    pub fn system_libraries(self) -> &'static Path {
        Path::new(match self {
            Machine::X64 => "/usr/lib/x86_64-linux-gnu/wine/x86_64-windows",
            Machine::X86 => "/usr/lib/i386-linux-gnu/wine/i386-windows",
        })
    }

    fn operators(self, folder: &Path) -> PathBuf {
        let library = folder.join("operators.lib");
        if !library.exists() {
            let objects = (0..OPERATORS).map(|number| {
                let source = Path::new("tests/platforms/msvc/operators.cpp");
                let object = folder.join(format!("operator{number}.obj"));
                self.compile(source, object, &[&format!("-DOPERATOR={number}")])
            });
            run(Command::new("llvm-lib").arg(format!("/out:{}", library.display())).args(objects));
        }
        library
    }
}
