//! Tells the game's frames from the engine's and from those of libraries.

use super::name::{Name, Role};
use crate::format::{Frame, FrameId, Trace};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

const ENGINE_NAMESPACES: [&str; 6] =
    ["cocos2d", "ax", "axmol", "cocostudio", "cocosbuilder", "CocosDenshion"];
const LIBRARY_NAMESPACES: [&str; 4] = ["std", "__gnu_cxx", "__cxxabiv1", "poolproof"];
const LIBRARY_FUNCTIONS: [&str; 6] =
    ["_ZSt", "__wrap_", "__libc", "__GI_", "__asan", "__interceptor"];
const LIBRARY_FOLDERS: [&str; 4] =
    ["/usr/include/", "/usr/lib/", "/include/c++/", "/libsanitizer/"];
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
struct Sources<'a> {
    files: FxHashSet<&'a str>,
    /// The folder above `base` or `cocoa`, if the engine is laid out as the real ones are.
    root: Option<&'a str>,
}

impl<'a> Sources<'a> {
    fn of(frames: &[(&'a Frame, Name)]) -> Self {
        let mut sources = Sources { files: FxHashSet::default(), root: None };
        for (frame, name) in frames.iter().filter(|(_, name)| is_engines(name)) {
            sources.files.insert(&frame.file);
            if name.scope().ends_with("AutoreleasePool") {
                let folder = ["/base/", "/cocoa/"].iter().find_map(|f| frame.file.rfind(f));
                sources.root = sources.root.or(folder.map(|at| &frame.file[..=at]));
            }
        }
        sources
    }

    fn code(&self, frame: &Frame, name: &Name) -> Code {
        let file = frame.file.as_str();
        if is_engines(name) {
            return if container_kind(name).is_some() { Code::Container } else { Code::Engine };
        }
        let is_library = frame.line == 0
            || is_librarys(frame, name)
            || LIBRARY_FOLDERS.iter().any(|folder| file.contains(folder))
            || [".c", ".S"].iter().any(|ending| file.ends_with(ending))
            || file.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("poolproof_"));
        let is_under_root = self.root.and_then(|root| file.strip_prefix(root));
        if is_library {
            Code::Library
        } else if is_under_root.is_some_and(|rest| !rest.starts_with("../"))
            || (name.scope().is_empty() && name.last() != "main" && self.files.contains(file))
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
