//! How the time and memory of `blame` grow, on written traces of up to 10 million events.
//!
//! The peer is reading the same events and doing nothing with them.

use poolproof_trace::{ClassId, Event, Frame, Kind, Level, StackId, Trace, Writer, blame};
use std::collections::VecDeque;
use std::hint::black_box;
use std::time::Instant;

/// So many lines of the game make objects, and as many remove them.
const SITES: usize = 500;
/// So many objects are in the scene at a time.
const ALIVE: usize = 20_000;

fn main() {
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    for events in [1_000_000, 3_000_000, 10_000_000] {
        std::fs::write(file.path(), Game::new().play(events)).expect("room for the trace");
        let trace = Trace::open(file.path()).expect("a written trace can be read");

        let start = Instant::now();
        black_box(trace.events().map(|event| u64::from(event.count)).sum::<u64>());
        let reading = start.elapsed().as_secs_f64();

        let start = Instant::now();
        let mut report = None;
        let memory = allocation_counter::measure(|| report = Some(blame(&trace, None)));
        let seconds = start.elapsed().as_secs_f64();
        let report = report.expect("it ran");
        let mistakes: Vec<_> = report.findings.iter().filter(|f| f.level != Level::Note).collect();
        assert_eq!(mistakes.len(), 1, "only the planted release is found");
        println!(
            "{:>8} events  {:>7} objects  {seconds:5.2} s  {:4.0} ns an event  {:4.1} x reading  {:3} MB",
            report.events,
            report.objects,
            seconds * 1e9 / report.events as f64,
            seconds / reading,
            memory.bytes_max >> 20,
        );
    }
}

/// A game in which sprites come and go. Each is made and removed at lines chosen at random, so there
/// are up to 250,000 shapes of account, and no address is used twice.
struct Game {
    writer: Writer,
    class: ClassId,
    events: u64,
}

impl Game {
    fn new() -> Game {
        let mut writer = Writer::new();
        let class = writer.class("cocos2d::Sprite");
        Game { writer, class, events: 0 }
    }

    fn stack(&mut self, engine: &[&str], game: &str, line: usize) -> StackId {
        let frame =
            |function: String, file: &str, line| Frame { function, file: file.to_owned(), line };
        let mut frames: Vec<_> = engine
            .iter()
            .map(|name| frame(format!("cocos2d::{name}()"), "engine.cpp", 1))
            .collect();
        frames.push(frame(format!("{game}()"), "game.cpp", line as u32 + 1));
        frames
            .extend((1..12).map(|depth| frame(format!("Game::level{depth}()"), "game.cpp", depth)));
        self.writer.stack(&frames)
    }

    fn event(&mut self, kind: Kind, stack: StackId, address: u64, count: u32) {
        self.events += 1;
        self.writer.event(Event { kind, stack, address, count, class: self.class, thread: 1 });
    }

    fn play(mut self, events: u64) -> Vec<u8> {
        let mut stacks = |engine: &[&str], game| -> Vec<StackId> {
            (0..SITES).map(|line| self.stack(engine, game, line)).collect()
        };
        let create = stacks(&["Sprite::create"], "Level::spawn");
        let add = stacks(&["Vector<Node*>::pushBack", "Node::addChild"], "Level::spawn");
        let remove = stacks(&["Vector<Node*>::erase", "Node::removeChild"], "Level::sweep");
        let own = stacks(&[], "Level::touch");
        let drain = self.stack(&["AutoreleasePool::clear"], "Game::loop", 0);
        let destroy = self.stack(&["Sprite::~Sprite", "Ref::release"], "Level::sweep", 0);

        let mut random = fastrand::Rng::with_seed(1);
        let mut scene = VecDeque::new();
        let mut next = 0;
        while self.events < events {
            let fresh: Vec<u64> =
                (0..random.u64(1..200)).map(|serial| next + 16 * (serial + 1)).collect();
            for &sprite in &fresh {
                let site = random.usize(..SITES);
                self.event(Kind::Made, create[site], sprite, 0);
                self.event(Kind::Autorelease, create[site], sprite, 1);
                self.event(Kind::Retain, add[site], sprite, 1);
                self.event(Kind::Retain, own[site], sprite, 2);
                self.event(Kind::Release, own[site], sprite, 3);
                next = sprite;
            }
            self.event(Kind::DrainBegan, drain, 0, 0);
            for sprite in fresh {
                self.event(Kind::Release, drain, sprite, 2);
                scene.push_back(sprite);
            }
            self.event(Kind::DrainEnded, drain, 0, 0);
            for sprite in scene.drain(..scene.len().saturating_sub(ALIVE)) {
                self.event(Kind::Release, remove[random.usize(..SITES)], sprite, 1);
                self.event(Kind::Destroyed, destroy, sprite, 0);
            }
        }
        let mistake = self.stack(&[], "Level::quit", 0);
        self.event(Kind::Release, mistake, next, 1);
        self.event(Kind::Destroyed, destroy, next, 0);
        self.writer.into_bytes()
    }
}
