//! Writes the events that an engine would, for calls given as `Hud::init:10 < Level::init:4`.

use poolproof_trace::{
    ClassId, Ending, Event, Finding, Frame, Kind, Level, Report, StackId, Trace, Writer, blame,
};
use std::collections::HashMap;

const DRAIN: &str = "cocos2d::AutoreleasePool::clear:1 < cocos2d::Director::mainLoop:2";

#[derive(Default)]
pub struct Play {
    pub writer: Writer,
    /// Added to the thread's number, which starts at 1.
    pub worker: u16,
    /// Added to each line of the game.
    pub shift: u32,
    pub pool: Vec<u64>,
    pub counts: HashMap<u64, u32>,
    classes: HashMap<u64, String>,
    has_stopped: bool,
}

impl Play {
    pub fn stack(&mut self, calls: &str) -> StackId {
        let frame = |call: &str| {
            let (function, line) = call.rsplit_once(':').unwrap();
            let (file, shift) = if function.starts_with("cocos2d::") {
                ("engine.cpp", 0)
            } else {
                ("game.cpp", self.shift)
            };
            Frame {
                function: format!("{function}()"),
                file: file.into(),
                line: line.parse::<u32>().unwrap() + shift,
            }
        };
        let frames: Vec<_> = calls.split(" < ").chain(["main:999"]).map(frame).collect();
        self.writer.stack(&frames)
    }

    pub fn event(&mut self, kind: Kind, address: u64, count: u32, calls: &str) {
        if self.has_stopped {
            return;
        }
        let stack = self.stack(calls);
        let name = self.classes.get(&address).filter(|_| kind != Kind::Made);
        let class = name.map_or(ClassId(0), |name| self.writer.class(name));
        self.writer.event(Event { kind, stack, address, count, class, thread: 1 + self.worker });
    }

    pub fn make(&mut self, class: &str, is_on_stack: bool, calls: &str) -> u64 {
        let object = 16 * (self.counts.len() as u64 + 1);
        self.counts.insert(object, 1);
        self.classes.insert(object, class.into());
        let base = if class.ends_with("Scene") { "cocos2d::Scene::Scene:1 < " } else { "" };
        let calls = format!("cocos2d::Node::Node:1 < {base}{class}::{class}:1 < {calls}");
        self.event(Kind::Made, object, is_on_stack.into(), &calls);
        object
    }

    pub fn new_object(&mut self, class: &str, calls: &str) -> u64 {
        self.make(class, false, calls)
    }

    pub fn create(&mut self, class: &str, calls: &str) -> u64 {
        let object = self.new_object(class, &format!("{class}::create:2 < {calls}"));
        self.autorelease(object, &format!("{class}::create:3 < {calls}"));
        object
    }

    /// Stops the game, as the recorder does, if the object is dead.
    fn call(&mut self, kind: Kind, object: u64, calls: &str) -> bool {
        let count = self.counts[&object];
        if count > 0 {
            self.event(kind, object, count, calls);
        } else {
            self.use_dead(object, kind as u32 - Kind::Made as u32, calls);
        }
        count > 0
    }

    pub fn use_dead(&mut self, object: u64, how: u32, calls: &str) {
        assert_eq!(self.counts[&object], 0);
        self.event(Kind::DeadUsed, object, how, calls);
        self.writer.header.ending = Ending::DeadUse;
        self.has_stopped = true;
    }

    pub fn retain(&mut self, object: u64, calls: &str) {
        if self.call(Kind::Retain, object, calls) {
            *self.counts.get_mut(&object).unwrap() += 1;
        }
    }

    pub fn release(&mut self, object: u64, calls: &str) {
        self.release_and(object, calls, |_, _| {});
    }

    /// If the object dies, `destructor` runs, and is given the stack inside it.
    pub fn release_and(
        &mut self,
        object: u64,
        calls: &str,
        destructor: impl FnOnce(&mut Play, &str),
    ) {
        if !self.call(Kind::Release, object, calls) {
            return;
        }
        *self.counts.get_mut(&object).unwrap() -= 1;
        if self.counts[&object] == 0 {
            let class = &self.classes[&object];
            let inside = format!("{class}::~{class}:5 < cocos2d::Ref::release:1 < {calls}");
            destructor(self, &inside);
            self.event(Kind::Destroyed, object, 0, &inside);
        }
    }

    pub fn autorelease(&mut self, object: u64, calls: &str) {
        if self.call(Kind::Autorelease, object, calls) {
            self.pool.push(object);
        }
    }

    pub fn delete(&mut self, object: u64, calls: &str) {
        let class = &self.classes[&object];
        let calls = format!("{class}::~{class}:5 < {calls}");
        let count = self.counts.insert(object, 0).unwrap();
        self.event(Kind::Destroyed, object, count, &calls);
    }

    pub fn add_child(&mut self, object: u64, calls: &str) {
        self.retain(
            object,
            &format!(
                "cocos2d::Vector<cocos2d::Node*>::pushBack:1 < cocos2d::Node::addChild:2 < {calls}"
            ),
        );
    }

    pub fn remove_child(&mut self, object: u64, calls: &str) {
        self.release(
            object,
            &format!(
                "cocos2d::Vector<cocos2d::Node*>::erase:3 < cocos2d::Node::removeChild:4 < {calls}"
            ),
        );
    }

    /// A drain that releases in the order of `pool`, with this in each destructor.
    pub fn frame_and(&mut self, mut destructor: impl FnMut(&mut Play, &str)) {
        self.event(Kind::DrainBegan, 0, 0, "cocos2d::Director::mainLoop:2");
        for object in std::mem::take(&mut self.pool) {
            self.release_and(object, DRAIN, &mut destructor);
        }
        self.event(Kind::DrainEnded, 0, 0, "cocos2d::Director::mainLoop:2");
    }

    pub fn frame(&mut self) {
        self.frame_and(|_, _| {});
    }

    pub fn shut_down(&mut self) {
        for kind in [Kind::Shutdown, Kind::DrainBegan, Kind::DrainEnded] {
            self.event(kind, 0, 1, "cocos2d::Director::end:1");
        }
    }

    pub fn trace(self) -> Trace {
        self.writer.into_trace()
    }

    pub fn report(self) -> Report {
        blame(&self.trace(), None)
    }
}

pub fn mistakes(report: &Report) -> Vec<&Finding> {
    assert_eq!(report.refusal, None);
    report.findings.iter().filter(|finding| finding.level != Level::Note).collect()
}

/// Asserts that there is exactly one mistake, and gives it.
#[track_caller]
pub fn assert_blames(report: &Report, level: Level, rule: &str, line: u32) -> Finding {
    let mistakes = mistakes(report);
    let found: Vec<_> = mistakes
        .iter()
        .map(|f| (f.level, f.rule, f.cause.as_ref().map_or(0, |c| c.line)))
        .collect();
    assert_eq!(found, [(level, Some(rule), line)], "{report:#?}");
    mistakes[0].clone()
}

#[track_caller]
pub fn assert_clean(report: &Report) {
    assert!(mistakes(report).is_empty(), "{report:#?}");
}
