//! What the analysis of a recording says.

/// The result of an analysis.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// What was found, the likeliest cause of harm first.
    pub findings: Vec<Finding>,
    /// Why the recording supports no verdict, and what mends that. There are no findings then.
    pub refusal: Option<String>,
    /// What was not checked, and what mends that.
    pub caveats: Vec<String>,
    /// A few words on how the game and the recording ended, unless both ran to a quiet exit.
    pub ending: Option<String>,
    /// How many events were read.
    pub events: u64,
    /// How many objects were followed.
    pub objects: u64,
    /// How many frames of the game ended.
    pub frames: u64,
    /// The engine's version, as a scenario's `engine` line takes it.
    pub engine: String,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// A reference dangled, or the game crashed.
    Fault,
    /// A mistake that left nothing dangling in this run.
    Warning,
    /// Worth knowing, and no mistake of the game's.
    Note,
    /// The engine departed from the rules.
    Divergence,
}

impl Level {
    /// The name in JSON: `fault`, `warning`, `note` or `divergence`.
    pub fn name(self) -> &'static str {
        match self {
            Level::Fault => "fault",
            Level::Warning => "warning",
            Level::Note => "note",
            Level::Divergence => "divergence",
        }
    }
}

/// One mistake, however many objects it harmed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// How much it matters.
    pub level: Level,
    /// The id of the rule in SPEC.md, if one applies.
    pub rule: Option<&'static str>,
    /// The class of the objects, or of the first if they differ. Empty if it is about no object.
    pub class: String,
    /// How many objects it is about.
    pub count: u64,
    /// The number of one of them, which is that of the event that made it.
    pub object: Option<u64>,
    /// What happened.
    pub message: String,
    /// The line of the game to change, if the evidence names one.
    pub cause: Option<Place>,
    /// A few words for the cause's line.
    pub label: String,
    /// Other lines that fit the evidence, the likeliest first.
    pub candidates: Vec<Remark>,
    /// Lines that explain it: the use, the death, the links of a cycle, holders.
    pub related: Vec<Remark>,
    /// What holds that object, from the outermost holder on. For a cycle, its links.
    pub path: Vec<PathStep>,
    /// The calls on the first object, in the order of their first occurrence.
    pub account: Vec<Entry>,
    /// What the engine does about it. May be empty.
    pub engine_would: String,
    /// What to change. May be empty.
    pub fix: String,
    /// A short history that shows the same mistake. Empty if no scenario can show it.
    pub story: Vec<StoryStep>,
}

/// A line of source.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The file, as the compiler knew it. Empty if unknown.
    pub file: String,
    /// The line, or 0 if unknown.
    pub line: u32,
    /// The demangled function. Empty if unknown.
    pub function: String,
}

/// A few words about a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// The line.
    pub place: Place,
    /// What it did.
    pub text: String,
}

/// One link of the path that holds an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathStep {
    /// The member or the static that holds, as far as it is known, such as `Level::_enemies`.
    pub holder: String,
    /// The class of the object that it holds.
    pub held: String,
    /// The line that took the reference.
    pub place: Option<Place>,
}

/// One line of an object's account: the calls of one kind from one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// What was called.
    pub call: Call,
    /// The game's line behind the call, or else the engine's.
    pub place: Option<Place>,
    /// How often.
    pub times: u64,
    /// How many of those calls have no partner.
    pub unmatched: u64,
}

/// One step of a [story](Finding::story).
///
/// With `by_holder`, a [`Retain`](Call::Retain) is an `insert` and a [`Release`](Call::Release) an
/// `erase`. The container is `other` or, without it, one that outlives the story.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoryStep {
    /// What was called.
    pub call: Call,
    /// On which object, numbered from 0 in the story. A drain or shutdown has none, and says 0.
    pub object: usize,
    /// The holding object, in a cycle.
    pub other: Option<usize>,
    /// The line behind the call.
    pub place: Option<Place>,
    /// Whether the reference is a container's, a parent's or a service's, and not the game's own.
    pub by_holder: bool,
}

/// What can happen to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Call {
    /// It is made, with count 1.
    New,
    /// `retain`.
    Retain,
    /// `release`, other than by a drain.
    Release,
    /// `autorelease`.
    Autorelease,
    /// It is destroyed whatever its count: by `delete`, or with its scope or its owner.
    Delete,
    /// Any other call on it.
    Use,
    /// The current pool is drained.
    Drain,
    /// The pools are shut down.
    Shutdown,
}

impl Call {
    /// The name in JSON, which is also the keyword in a scenario.
    pub fn name(self) -> &'static str {
        match self {
            Call::New => "new",
            Call::Retain => "retain",
            Call::Release => "release",
            Call::Autorelease => "autorelease",
            Call::Delete => "delete",
            Call::Use => "use",
            Call::Drain => "drain",
            Call::Shutdown => "shutdown",
        }
    }
}
