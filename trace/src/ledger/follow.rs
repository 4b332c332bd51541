//! One pass over the events, which keeps an account for each live object.

use super::account::{Account, DeadUse, End, Moment, Origin, Population, Shape, Survivor};
use super::census::Census;
use super::counts::{Counts, Departure};
use super::pools::{Object, PoolLog, Pools};
use super::scenes::{SceneChange, stacks_that_change_scenes};
use super::threads::Race;
use crate::format::{ClassId, Ending, Event, Kind, StackId, Trace};
use crate::report::Call;
use indexmap::IndexMap;
use poolproof_model::Rules;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// All that the events show.
pub struct Ledger {
    pub rules: Rules,
    pub shapes: IndexMap<Shape, Population, FxBuildHasher>,
    /// Oldest first.
    pub survivors: Vec<Survivor>,
    pub census: Census,
    pub scene_changes: Vec<SceneChange>,
    /// The number of the last event of each frame.
    pub frame_ends: Vec<u64>,
    pub pools: PoolLog,
    pub departures: Vec<Departure>,
    /// How many objects each race was seen on.
    pub races: IndexMap<Race, u64, FxBuildHasher>,
    /// Calls that came between another thread's calls in one frame, by thread and stack.
    pub loans: IndexMap<(u16, StackId), (ClassId, u64), FxBuildHasher>,
    /// The crash, or a use of something dead that is no known object.
    pub stop: Option<Event>,
    /// The stack of the first destruction that a release caused.
    pub first_destruction: Option<StackId>,
    /// The objects that were released to 0 and whose destruction was not seen, by class.
    pub undestroyed: IndexMap<ClassId, u64, FxBuildHasher>,
    pub objects: u64,
    /// The objects whose counts show unrecorded calls.
    pub gaps: u64,
    /// The objects that another was made over while they lived, as in an arena that is used again.
    pub overwritten: u64,
    pub now: Moment,
}

impl Ledger {
    pub fn of(trace: &Trace, rules: Rules) -> Ledger {
        Follower::new(trace, rules, true).run(u64::MAX)
    }

    /// The ledger as it stood after so many events, but without the dead.
    pub fn at(trace: &Trace, rules: Rules, events: u64) -> Ledger {
        Follower::new(trace, rules, false).run(events)
    }

    /// Shows `look` the shapes of the live objects after each number of events, which are in order.
    pub fn replay(
        trace: &Trace,
        rules: Rules,
        moments: &[u64],
        mut look: impl FnMut(&mut dyn Iterator<Item = &Shape>),
    ) {
        let mut follower = Follower::new(trace, rules, false);
        let mut events = trace.events();
        for &moment in moments {
            follower.follow(&mut events, moment);
            let shapes = follower.accounts.iter().flatten().map(|account| &account.shape);
            look(&mut shapes.filter(|shape| shape.end == End::Alive));
        }
    }

    /// Marks the shapes for which `is_flawed` holds.
    pub fn mark_flawed_stacks(&mut self, is_flawed: impl Fn(&Shape) -> bool) {
        let mark = |(shape, population): (Shape, Population)| {
            (Shape { has_flawed_stack: is_flawed(&shape), ..shape }, population)
        };
        self.shapes = std::mem::take(&mut self.shapes).into_iter().map(mark).collect();
    }

    pub fn shape(&self, index: usize) -> &Shape {
        self.shapes.get_index(index).expect("the ledger numbered this shape").0
    }
}

/// What is at an address.
#[derive(Clone, Copy)]
enum Slot {
    /// An index into the accounts.
    Open(u32),
    /// `shape` is an index, `made` the event of its making, and `died` a frame.
    Dead { shape: u32, made: u64, died: u32 },
}

struct Follower<'a> {
    trace: &'a Trace,
    keeps_dead: bool,
    ledger: Ledger,
    slots: FxHashMap<u64, Slot>,
    accounts: Vec<Option<Account>>,
    vacant: Vec<u32>,
    /// For each thread, the objects whose destruction is running, outermost first.
    dying: FxHashMap<u16, Vec<u64>>,
    pools: Pools,
    counts: Counts,
    scene_stacks: FxHashSet<StackId>,
    /// If the game exited, the event of the last snapshot before it began to.
    end_of_play: Option<u64>,
}

impl<'a> Follower<'a> {
    fn new(trace: &'a Trace, rules: Rules, keeps_dead: bool) -> Self {
        let ledger = Ledger {
            rules,
            shapes: IndexMap::default(),
            survivors: Vec::new(),
            census: Census::new(),
            scene_changes: Vec::new(),
            frame_ends: Vec::new(),
            pools: PoolLog::default(),
            departures: Vec::new(),
            races: IndexMap::default(),
            loans: IndexMap::default(),
            stop: None,
            first_destruction: None,
            undestroyed: IndexMap::default(),
            objects: 0,
            gaps: 0,
            overwritten: 0,
            now: Moment::default(),
        };
        let in_play = trace.tables.last_snapshot_in_play();
        Follower {
            end_of_play: in_play.filter(|_| trace.header.ending == Ending::Exit).map(|it| it.event),
            trace,
            keeps_dead,
            ledger,
            slots: FxHashMap::default(),
            accounts: Vec::new(),
            vacant: Vec::new(),
            dying: FxHashMap::default(),
            pools: Pools::new(rules),
            counts: Counts::default(),
            scene_stacks: stacks_that_change_scenes(trace),
        }
    }

    fn follow(&mut self, events: &mut impl Iterator<Item = Event>, until: u64) {
        for (number, event) in (self.ledger.now.event + 1..=until).zip(events) {
            self.ledger.now.event = number;
            self.take(&event);
        }
    }

    fn run(mut self, events: u64) -> Ledger {
        self.follow(&mut self.trace.events(), events);
        self.slots = FxHashMap::default();
        for mut account in std::mem::take(&mut self.accounts).into_iter().flatten() {
            let (address, made) = (account.address, account.made);
            let spans = std::mem::take(&mut account.spans);
            let is_alive = account.shape.end == End::Alive;
            let shape = self.file(account);
            if is_alive {
                self.ledger.survivors.push(Survivor { shape, address, made, spans });
            }
        }
        self.ledger.survivors.sort_unstable_by_key(|survivor| survivor.made);
        self.ledger.departures = self.counts.departures();
        self.ledger.departures.extend(self.pools.log.departure.take());
        Ledger { pools: self.pools.log, ..self.ledger }
    }

    fn take(&mut self, event: &Event) {
        match event.kind {
            Kind::Made => self.make(event),
            Kind::Retain => self.call(Call::Retain, event),
            Kind::Release => {
                let call = self.kind_of_release(event);
                self.call(call, event);
            }
            Kind::Autorelease => self.call(Call::Autorelease, event),
            Kind::Destroyed => self.destroy(event),
            Kind::Named => {
                if let Some(account) = self.account(event.address) {
                    account.shape.class = event.class;
                }
            }
            Kind::PoolPushed => self.pools.push(event),
            Kind::PoolClosed => self.pools.close(),
            Kind::DrainBegan => {
                let dying = self.dying.entry(event.thread).or_default().len();
                self.pools.begin_drain(event, dying);
            }
            Kind::DrainEnded => self.end_drain(),
            Kind::DeadUsed => {
                let call = match event.dead_call() {
                    Call::Release => self.kind_of_release(event),
                    call => call,
                };
                self.use_dead(call, event);
            }
            Kind::Crash => _ = self.ledger.stop.get_or_insert(*event),
            Kind::Shutdown => self.pools.shut_down(),
        }
    }

    fn account(&mut self, address: u64) -> Option<&mut Account> {
        match *self.slots.get(&address)? {
            Slot::Open(index) => self.accounts[index as usize].as_mut(),
            Slot::Dead { .. } => None,
        }
    }

    fn make(&mut self, event: &Event) {
        // Whatever was here has gone without a `destroyed`.
        if let Some(account) = self.account(event.address) {
            let class = account.shape.class;
            if account.shape.end == End::Alive {
                account.shape.end = End::Deleted { stack: StackId(0) };
                // An arena runs no destructors, but a pool would have released its entry.
                account.shape.has_gap |= account.shape.pending > 0;
                account.shape.is_overwritten = true;
                self.ledger.overwritten += 1;
            } else {
                *self.ledger.undestroyed.entry(class).or_default() += 1;
            }
            self.close_account(event.address);
        }
        let origin = if event.is_on_stack() { Origin::Stack } else { Origin::Heap };
        let mut account = Account::new(origin, 1, self.ledger.now, event);
        account.post(Call::New, event.stack, self.ledger.now);
        self.ledger.census.made(event.stack);
        self.open(event.address, account);
    }

    /// Opens the account of an object whose first event is `call`.
    fn open_copy(&mut self, call: Call, event: &Event) -> u32 {
        let is_clone = call == Call::Autorelease && event.count == 1;
        let origin = if is_clone { Origin::Clone } else { Origin::Unseen };
        let mut account = Account::new(origin, event.count, self.ledger.now, event);
        if is_clone {
            account.post(Call::New, event.stack, self.ledger.now);
            self.ledger.census.made(event.stack);
        }
        self.open(event.address, account)
    }

    fn open(&mut self, address: u64, account: Account) -> u32 {
        self.ledger.objects += 1;
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.accounts.push(None);
            self.accounts.len() as u32 - 1
        });
        self.accounts[index as usize] = Some(account);
        self.slots.insert(address, Slot::Open(index));
        index
    }

    /// `Drain` for a drain's own release, and else `Release`.
    fn kind_of_release(&mut self, event: &Event) -> Call {
        let dying = self.dying.entry(event.thread).or_default();
        match self.pools.claim(event, dying.len(), self.trace) {
            Some(running) => {
                dying.truncate(running);
                Call::Drain
            }
            None => Call::Release,
        }
    }

    fn call(&mut self, call: Call, event: &Event) {
        let now = self.ledger.now;
        let index = match self.slots.get(&event.address) {
            Some(_) if event.count == 0 => return self.use_dead(call, event),
            Some(&Slot::Open(index)) => index,
            Some(Slot::Dead { .. }) | None => self.open_copy(call, event),
        };
        let is_last = event.count == 1 && matches!(call, Call::Release | Call::Drain);
        let with = if is_last { self.unkept_holder(event.thread) } else { None };
        let Some(account) = &mut self.accounts[index as usize] else { return };

        if account.shape.dead_use.is_some() {
            return;
        }

        let is_count_wrong = account.count != event.count;
        if let Some(race) = account.visits.note(event, now.frame, is_count_wrong) {
            *self.ledger.races.entry(race).or_default() += 1;
        }
        if let Some(loan) = account.visits.take_loan() {
            self.ledger.loans.entry(loan).or_insert((event.class, 0)).1 += 1;
        }
        if !account.visits.has_raced() && !account.shape.lines.is_empty() {
            self.counts.check(account.last_call, account.count, event);
        }
        account.shape.has_gap |= is_count_wrong;
        account.shape.class = event.class;
        account.shape.end = End::Alive;
        account.post(call, event.stack, now);

        let object = Object { address: event.address, made: account.made.event };
        if call == Call::Retain {
            account.count = event.count.saturating_add(1);
            if self.scene_stacks.contains(&event.stack) {
                let (class, making) = (event.class, account.shape.making());
                self.ledger.scene_changes.push(SceneChange {
                    moment: now,
                    scene: account.made.event,
                    class,
                    making,
                });
            }
        } else if call == Call::Autorelease {
            account.count = event.count;
            account.shape.pending = account.shape.pending.saturating_add(1);
            self.pools.autorelease(object, event);
        } else {
            account.count = event.count.saturating_sub(1);
        }
        if call == Call::Drain {
            self.pools.released(object);
            let was_autoreleased =
                || account.shape.lines.iter().any(|l| l.call == Call::Autorelease);
            if account.shape.pending == 0 && !was_autoreleased() {
                account.shape.has_gap = true;
                self.pools.spoil();
            }
            account.shape.pending = account.shape.pending.saturating_sub(1);
        }
        if is_last {
            account.shape.end =
                End::Released { stack: event.stack, by_drain: call == Call::Drain, with };
            self.dying.entry(event.thread).or_default().push(event.address);
        }
    }

    /// The making of the outermost dying object, if a drain killed it before anything retained it.
    fn unkept_holder(&mut self, thread: u16) -> Option<StackId> {
        let outermost = *self.dying.get(&thread)?.first()?;
        let shape = &self.account(outermost)?.shape;
        let calls = shape.lines.iter().map(|line| line.call);
        shape.making().filter(|_| calls.eq([Call::New, Call::Autorelease, Call::Drain]))
    }

    fn destroy(&mut self, event: &Event) {
        let Some(account) = self.account(event.address) else { return };
        let (last_call, expected) = (account.last_call, account.count);
        let was_released = account.shape.end != End::Alive;
        let has_raced = account.visits.has_raced();
        account.shape.has_gap |= expected != event.count;
        if account.shape.class == ClassId(0) {
            account.shape.class = event.class;
        }
        if was_released {
            self.ledger.first_destruction.get_or_insert(event.stack);
            let dying = self.dying.entry(event.thread).or_default();
            let depth = dying.iter().rev().take(64).position(|&dying| dying == event.address);
            dying.truncate(dying.len() - depth.map_or(0, |depth| depth + 1));
        } else {
            account.shape.end = End::Deleted { stack: event.stack };
        }
        if !has_raced {
            self.counts.check(last_call, expected, event);
        }
        self.close_account(event.address);
    }

    fn close_account(&mut self, address: u64) {
        let Some(Slot::Open(index)) = self.slots.remove(&address) else { return };
        let Some(account) = self.accounts[index as usize].take() else { return };
        self.vacant.push(index);
        if account.shape.pending > 0 {
            self.pools.spoil();
        }
        if let Some(making) = account.shape.making() {
            self.ledger.census.died(making);
        }
        if self.keeps_dead {
            let made = account.made.event;
            let shape = self.file(account);
            self.slots.insert(
                address,
                Slot::Dead { shape: shape as u32, made, died: self.ledger.now.frame },
            );
        }
    }

    /// Counts an account under its shape, and gives that shape's index.
    fn file(&mut self, account: Account) -> usize {
        let Account { mut shape, made, visits, .. } = account;
        if let Some(making) = shape.making() {
            self.ledger.census.name(making, shape.class);
        }
        self.ledger.gaps += u64::from(shape.has_gap && !visits.has_raced());
        let entry = self.ledger.shapes.get_full_mut(&shape);
        // What only the exit frees shows nothing of how long such objects are meant to live.
        let is_in_play = self.end_of_play.is_none_or(|end| self.ledger.now.event <= end);
        let life = if is_in_play { self.ledger.now.frame - made.frame } else { 0 };
        if let Some((index, _, population)) = entry {
            population.objects += 1;
            population.first_made = population.first_made.min(made.event);
            population.last_made = population.last_made.max(made.event);
            population.longest = population.longest.max(life);
            return index;
        }
        shape.lines.shrink_to_fit();
        let population =
            Population { objects: 1, first_made: made.event, last_made: made.event, longest: life };
        self.ledger.shapes.insert_full(shape, population).0
    }

    fn use_dead(&mut self, call: Call, event: &Event) {
        let is_write = event.kind == Kind::DeadUsed && event.is_write();
        let used = DeadUse {
            call,
            stack: event.stack,
            address: event.address,
            is_write,
            is_in_frame_of_death: true,
        };
        self.pools.spoil();
        match self.slots.get(&event.address).copied() {
            Some(Slot::Dead { shape: index, made, died }) => {
                let used = DeadUse { is_in_frame_of_death: died == self.ledger.now.frame, ..used };
                let Some((shape, population)) = self.ledger.shapes.get_index_mut(index as usize)
                else {
                    return;
                };
                let one = Population { objects: 0, first_made: made, ..*population };
                let mut misused = shape.clone();
                population.objects -= 1;
                misused.use_dead(used);
                let entry = self.ledger.shapes.entry(misused);
                self.slots
                    .insert(event.address, Slot::Dead { shape: entry.index() as u32, made, died });
                entry.or_insert(one).objects += 1;
            }
            Some(Slot::Open(_)) | None => match self.account(event.address) {
                Some(account) if account.shape.end != End::Alive => account.shape.use_dead(used),
                Some(_) | None => {
                    self.ledger.stop.get_or_insert(Event { kind: Kind::DeadUsed, ..*event });
                }
            },
        }
    }

    fn end_drain(&mut self) {
        for object in self.pools.end_drain() {
            let account = self.account(object.address);
            if let Some(account) = account.filter(|account| account.made.event == object.made) {
                account.shape.pending = account.shape.pending.saturating_sub(1);
                account.shape.lost += 1;
            }
        }
        if self.ledger.now.frame != self.pools.log.frames {
            self.ledger.now.frame = self.pools.log.frames;
            self.ledger.frame_ends.push(self.ledger.now.event);
            self.ledger.census.end_frame(self.ledger.now);
        }
    }
}
