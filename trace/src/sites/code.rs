//! Tells the game's frames from the engine's and from those of libraries.

use super::name::{Name, Role};
use crate::format::{Frame, FrameId, Trace};
use crate::paths;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// The engines' own, and those of the extensions that come with them.
const ENGINE_NAMESPACES: [&str; 9] = [
    "cocos2d",
    "ax",
    "axmol",
    "cocostudio",
    "cocosbuilder",
    "CocosDenshion",
    "spine",
    "fairygui",
    "dragonBones",
];
/// The folders beside the engine's own that come with it.
const ENGINE_FOLDERS: [&str; 4] = ["extensions/", "external/", "thirdparty/", "3rdparty/"];
const LIBRARY_NAMESPACES: [&str; 6] =
    ["std", "__gnu_cxx", "__cxxabiv1", "stdext", "Concurrency", "poolproof"];
const LIBRARY_FUNCTIONS: [&str; 7] =
    ["_ZSt", "__wrap_", "__libc", "__GI_", "__asan", "__interceptor", "__scrt_"];
/// In lower case. The last five are Microsoft's: its headers, its SDK, and the runtime that it built.
const LIBRARY_FOLDERS: [&str; 9] = [
    "/usr/include/",
    "/usr/lib/",
    "/include/c++/",
    "/libsanitizer/",
    "/vc/tools/msvc/",
    "/vc/include/",
    "/windows kits/",
    "/vctools/crt/",
    "/crts/ucrt/",
];
/// Without the `CC` or `__` of older versions.
const CONTAINERS: [&str; 7] =
    ["Vector", "Map", "StringMap", "RefPtr", "Array", "Dictionary", "Set"];

/// The classes whose methods change a count, or promise to.
const COUNTING_CLASSES: [&str; 5] =
    ["Ref", "Object", "CCObject", "AutoreleasePool", "CCPoolManager"];

/// The name of a frame that stands for functions which a tail call has removed from a stack.
pub const TAIL_CALL: &str = "{tail call}";

/// A name, interned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u32);

/// Whose code a frame is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Game,
    Engine,
    /// A retaining container or pointer of the engine's, which acts for its caller.
    Container,
    /// The standard library, the recorder, or code of which nothing is known.
    Library,
}

/// What is known of one frame.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub code: Code,
    pub role: Role,
    /// Its class, or the file of a free function.
    pub owner: Word,
    pub is_free: bool,
    /// Whether it is a free function template of the game's, which acts for its caller.
    pub is_generic: bool,
    pub line: u32,
    /// Its whole name.
    pub name: Word,
    /// Whether it is the engine's `release`.
    pub is_release: bool,
    /// Whether it has no line, and no name that shows it to be the engine's or a library's.
    pub is_unknown: bool,
    /// Whether debug information describes it. Clang gives line 0 to a call that it has merged.
    pub is_described: bool,
}

/// Every frame of a trace, classified.
pub struct Codes {
    functions: Vec<Function>,
    words: IndexSet<String, FxBuildHasher>,
}

impl Codes {
    pub fn of(trace: &Trace) -> Codes {
        let frames = (0..trace.frame_count()).map(|id| trace.frame(FrameId(id as u32)));
        let named: Vec<_> = frames.map(|frame| (frame, Name::parse(&frame.function))).collect();
        let sources = Sources::of(&named);
        let mut codes = Codes { functions: Vec::new(), words: IndexSet::default() };
        let namespaces = namespaces(&named);
        for (frame, name) in &named {
            let code = sources.code(frame, name);
            let is_free = name.scope().is_empty()
                || (code == Code::Game && namespaces.contains(name.scope()));
            let owner = match code {
                Code::Container => container_kind(name).unwrap_or_default(),
                Code::Game | Code::Engine | Code::Library if is_free => &frame.file,
                Code::Game | Code::Engine | Code::Library => name.scope(),
            };
            let function = Function {
                code,
                role: name.role(),
                owner: codes.intern(owner),
                is_free,
                is_generic: code == Code::Game && is_free && name.is_template,
                line: frame.line,
                name: codes.intern(&frame.function),
                is_release: code == Code::Engine && name.last() == "release",
                is_unknown: frame.line == 0 && !is_engines(name) && !is_librarys(frame, name),
                is_described: !frame.file.is_empty() && !frame.function.is_empty(),
            };
            codes.functions.push(function);
        }
        codes
    }

    pub fn function(&self, frame: FrameId) -> &Function {
        &self.functions[frame.0 as usize]
    }

    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// The word that the methods of `class` have as their owner.
    pub fn class(&mut self, class: &str) -> Word {
        self.intern(Name::parse(class).last())
    }

    pub fn known_class(&self, class: &str) -> Option<Word> {
        self.words.get_index_of(Name::parse(class).last()).map(|index| Word(index as u32))
    }

    pub fn text(&self, word: Word) -> &str {
        &self.words[word.0 as usize]
    }

    fn intern(&mut self, text: &str) -> Word {
        let known = self.words.get_index_of(text);
        Word(known.unwrap_or_else(|| self.words.insert_full(text.to_owned()).0) as u32)
    }
}

/// Where the engine's sources lie, going by the frames in its namespace.
struct Sources {
    /// All paths are comparable ones.
    files: FxHashSet<String>,
    /// If the engine is laid out as the real ones are: the folder above `base` or `cocoa`, and those
    /// that come with it.
    roots: Vec<String>,
}

impl Sources {
    fn of(frames: &[(&Frame, Name)]) -> Self {
        let (mut files, mut root) = (FxHashSet::default(), None);
        for (frame, name) in frames.iter().filter(|(_, name)| is_engines(name)) {
            let file = paths::comparable(&frame.file);
            if name.scope().ends_with("AutoreleasePool") {
                let folder = ["/base/", "/cocoa/"].iter().find_map(|f| file.rfind(f));
                root = root.or(folder.map(|at| file[..at].to_owned()));
            }
            files.insert(file);
        }
        let above = root.as_ref().and_then(|root| Some(&root[..=root.rfind('/')?]));
        let beside =
            above.into_iter().flat_map(|above| ENGINE_FOLDERS.map(|it| format!("{above}{it}")));
        Sources { files, roots: beside.chain(root.iter().map(|root| format!("{root}/"))).collect() }
    }

    fn code(&self, frame: &Frame, name: &Name) -> Code {
        if is_engines(name) {
            return if container_kind(name).is_some() { Code::Container } else { Code::Engine };
        }
        let file = paths::comparable(&frame.file);
        let lower = file.to_lowercase();
        let is_library = frame.line == 0
            || is_librarys(frame, name)
            || LIBRARY_FOLDERS.iter().any(|folder| lower.contains(folder))
            || [".c", ".S", ".asm"].iter().any(|ending| file.ends_with(ending))
            || paths::file_name(&file).starts_with("poolproof_");
        if is_library {
            Code::Library
        } else if self.roots.iter().any(|root| file.starts_with(root))
            || (name.scope().is_empty() && name.last() != "main" && self.files.contains(&file))
        {
            Code::Engine
        } else {
            Code::Game
        }
    }
}

/// A name does not say whether its scope is a class. A namespace has no constructor or destructor,
/// and it lies around a class or is written in lower case.
fn namespaces<'a>(frames: &'a [(&Frame, Name)]) -> FxHashSet<&'a str> {
    let names = || frames.iter().map(|(_, name)| name);
    let of_classes =
        || names().filter(|name| matches!(name.role(), Role::Constructor | Role::Destructor));
    let classes: FxHashSet<_> = of_classes().map(Name::scope).collect();
    let lower = names().map(Name::scope).filter(|scope| !scope.contains(char::is_uppercase));
    of_classes()
        .map(Name::outermost)
        .chain(lower)
        .filter(|scope| !classes.contains(scope))
        .collect()
}

fn is_engines(name: &Name) -> bool {
    ENGINE_NAMESPACES.contains(&name.outermost())
}

fn is_librarys(frame: &Frame, name: &Name) -> bool {
    LIBRARY_NAMESPACES.contains(&name.outermost())
        || LIBRARY_FUNCTIONS.iter().any(|prefix| frame.function.starts_with(prefix))
}

pub fn is_engines_class(class: &str) -> bool {
    is_engines(&Name::parse(class))
}

/// Without its scopes and template arguments.
pub fn short_class_name(class: &str) -> String {
    Name::parse(class).last().to_owned()
}

/// Whether a call of `function` is recorded as a retain, a release or an autorelease.
pub fn changes_a_count(function: &str) -> bool {
    let name = Name::parse(function);
    is_engines(&name)
        && COUNTING_CLASSES.contains(&name.scope())
        && matches!(name.last(), "retain" | "release" | "autorelease" | "addObject")
}

fn container_kind(name: &Name) -> Option<&'static str> {
    if name.last().starts_with("ccArray") {
        return Some("Array");
    }
    let class = name.scope().trim_start_matches("CC").trim_start_matches('_');
    CONTAINERS.into_iter().find(|&kind| kind == class)
}

#[cfg(test)]
mod tests {
    use super::{Code, Frame, Name, Sources};

    #[test]
    fn code_is_told_apart_by_the_paths_of_windows() {
        let msvc = r"C:\Program Files\Microsoft Visual Studio\2022\Community\VC\Tools\MSVC\14.38";
        let cases = [
            (
                "ax::AutoreleasePool::clear()",
                r"D:\Axmol\core\base\AutoreleasePool.cpp",
                Code::Engine,
            ),
            ("{lambda}::operator()()", r"d:\axmol\core\2d\node.cpp", Code::Engine),
            ("spine::SkeletonAnimation::create()", r"E:\spine\SkeletonAnimation.cpp", Code::Engine),
            ("efk::EffectEmitter::create()", r"D:\Axmol\extensions\Effekseer\a.cpp", Code::Engine),
            ("Hud::init()", r"D:\Axmol\core\..\games\Source\Hud.cpp", Code::Game),
            ("Tween::init()", r"D:\Game\Source\extensions\Tween.cpp", Code::Game),
            (
                "operator new(unsigned int)",
                &format!(r"{msvc}\include\vcruntime_new.h"),
                Code::Library,
            ),
            (
                "invoke_main()",
                r"D:\a\_work\1\s\src\vctools\crt\vcstartup\exe_common.inl",
                Code::Library,
            ),
        ];
        let frames = cases.map(|(function, file, _)| Frame {
            function: function.into(),
            file: file.into(),
            line: 1,
        });
        let named = frames.each_ref().map(|frame| (frame, Name::parse(&frame.function)));
        let sources = Sources::of(&named);
        for ((frame, name), (_, _, code)) in named.iter().zip(cases) {
            assert_eq!(sources.code(frame, name), code, "{frame:?}");
        }
    }
}
