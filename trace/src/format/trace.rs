//! An open trace.

use super::event::{ClassId, Event, Kind, StackId};
use super::header::{HEADER_LENGTH, Header, mark_symbols};
use super::problem::{Damage, Unreadable};
use super::records::{CUT, Records, Source};
use super::snapshot::{Snapshot, SnapshotEntry};
use super::symbol_table::{Frame, FrameId, SymbolReader, SymbolTable};
use super::tables::{Stack, Tables};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

/// A game that is killed may leave this much of a record without its head.
const UNFINISHED_RECORD: u64 = 1 << 13;

/// A recording of a game. Its stacks and names are in memory, and its events stay in the file.
pub struct Trace {
    /// What was recorded, and how.
    pub header: Header,
    /// Where the file stopped making sense, if it did.
    pub damage: Option<Damage>,
    source: Source,
    /// The recorder's records, as far as they are sound.
    records: Range<u64>,
    pub(crate) tables: Tables,
    pub(crate) symbols: SymbolTable,
    /// The frames of each stack.
    expanded: Vec<Box<[FrameId]>>,
    changed: AtomicBool,
}

impl Trace {
    /// Opens a file, and reads it through once. It looks at no other file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Unreadable> {
        // Opening a pipe would wait for a writer.
        if !fs::metadata(&path)?.is_file() {
            return Err(Unreadable::NotAFile);
        }
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        Self::read(Source::File(Mutex::new(file)), length)
    }

    /// Reads a trace that is in memory.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Unreadable> {
        let length = bytes.len() as u64;
        Self::read(Source::Memory(bytes), length)
    }

    fn read(source: Source, length: u64) -> Result<Self, Unreadable> {
        let mut start = vec![0; length.min(HEADER_LENGTH as u64) as usize];
        source.read(0, &mut start)?;
        let (header, symbols) = Header::decode(&start)?;
        let end = symbols.as_ref().map_or(length, |symbols| symbols.start.min(length));
        let mut trace = Self {
            header,
            damage: None,
            source,
            records: HEADER_LENGTH as u64..end,
            tables: Tables::default(),
            symbols: SymbolTable::default(),
            expanded: Vec::new(),
            changed: AtomicBool::new(false),
        };
        trace.damage = trace.read_tables().err();
        trace.tables.snapshots.retain(SnapshotEntry::is_whole);
        let mut table = SymbolTable::default();
        if let Some(symbols) = symbols {
            let mut reader = SymbolReader::new(length.saturating_sub(symbols.start));
            let read = trace.read_symbols(&mut reader, symbols, length);
            trace.header.has_symbols = read.is_ok();
            trace.damage = trace.damage.or(read.err());
            table = reader.table;
        }
        trace.set_symbols(table);
        Ok(trace)
    }

    fn read_tables(&mut self) -> Result<(), Damage> {
        let end = self.records.end;
        let mut records = Records::new(&self.source, self.records.clone());
        loop {
            let offset = records.offset();
            self.records.end = offset;
            let Some((code, fields)) = records.next()? else { break };
            self.tables.take(code, fields, offset).map_err(|what| Damage { offset, what })?;
        }
        // The recorder always leaves room after its records, and `record` never does.
        if !self.header.has_symbols && self.records.end == end {
            return Err(Damage { offset: end, what: CUT });
        }
        let is_whole = match self.header.has_symbols {
            true => self.records.end == end,
            false => records.find_only_zeros_after(UNFINISHED_RECORD)?,
        };
        if !is_whole {
            return Err(Damage { offset: self.records.end, what: "records are missing" });
        }
        Ok(())
    }

    fn read_symbols(
        &self,
        reader: &mut SymbolReader,
        symbols: Range<u64>,
        length: u64,
    ) -> Result<(), Damage> {
        let mut records = Records::new(&self.source, symbols.start..symbols.end.min(length));
        while records.offset() < symbols.end {
            if records.offset() >= length {
                return Err(Damage { offset: length, what: CUT });
            }
            let damage = Damage { offset: records.offset(), what: "a symbol is damaged" };
            records.next()?.and_then(|(code, fields)| reader.take(code, fields)).ok_or(damage)?;
        }
        Ok(())
    }

    pub(crate) fn set_symbols(&mut self, symbols: SymbolTable) {
        let expand = |stack: &Stack| {
            let function =
                |at| Some(&*symbols.frames[symbols.frames_at(at).last()?.0 as usize].function);
            let frames = stack.past_the_hook(function).iter().flat_map(|&at| symbols.frames_at(at));
            frames.skip(stack.starts_in_engine.into()).copied().collect()
        };
        self.expanded = self.tables.stacks.iter().map(expand).collect();
        self.symbols = symbols;
    }

    /// When the recording began, or the nearest to it that the file system knows.
    pub(crate) fn began(&self) -> Option<SystemTime> {
        let Source::File(file) = &self.source else { return None };
        let file = file.lock().ok()?.metadata().ok()?;
        [file.created(), file.modified()].into_iter().flatten().min()
    }

    /// Writes the trace with the symbols that it has now, so that it can be read without the game.
    /// A damaged trace is refused, because the copy would look whole.
    pub fn write_with_symbols(&self, out: &mut impl Write) -> io::Result<()> {
        let (header, symbols) = self.encode_with_symbols()?;
        out.write_all(&header)?;
        self.source.copy(self.records.clone(), out)?;
        out.write_all(&symbols)
    }

    /// Writes the header into `file`, which is the one that was opened and has no symbols yet. That
    /// needs no room on the disk.
    pub fn store_header(&self, file: &mut File) -> io::Result<()> {
        file.rewind()?;
        file.write_all(&self.header.encode())
    }

    /// Adds the symbols to that file, which no game may still be writing. The events are not copied,
    /// and after a failure they can still be read.
    pub fn store_symbols(&self, file: &mut File) -> io::Result<()> {
        let (header, symbols) = self.encode_with_symbols()?;
        let end = self.records.end;
        file.seek(SeekFrom::Start(end))?;
        if let Err(error) = file.write_all(&symbols) {
            file.set_len(end)?;
            file.set_len(end + 8)?;
            return Err(error);
        }
        file.set_len(end + symbols.len() as u64)?;
        file.rewind()?;
        file.write_all(&header)
    }

    fn encode_with_symbols(&self) -> io::Result<(Vec<u8>, Vec<u8>)> {
        if let Some(damage) = &self.damage {
            return Err(io::Error::new(io::ErrorKind::InvalidData, damage.to_string()));
        }
        let mut symbols = Vec::new();
        self.symbols.encode(&mut symbols);
        let mut header = self.header.encode();
        mark_symbols(&mut header, self.records.end..self.records.end + symbols.len() as u64);
        Ok((header, symbols))
    }

    /// The events in order, read from the file each time. Their stacks and classes all exist.
    pub fn events(&self) -> impl Iterator<Item = Event> + '_ {
        let mut records = Records::new(&self.source, self.records.clone());
        (0..self.tables.events).map_while(move |_| {
            let event = next_event(&mut records).filter(|event| self.tables.knows(event));
            if event.is_none() {
                self.changed.store(true, Ordering::Relaxed);
            }
            event
        })
    }

    /// Whether [`Self::events`] has ended early, because the file changed or could not be read again.
    pub fn changed_while_read(&self) -> bool {
        self.changed.load(Ordering::Relaxed)
    }

    /// Reads a snapshot from the file. There is none if its rows make no sense.
    pub(crate) fn snapshot(&self, entry: &SnapshotEntry) -> Option<Snapshot> {
        let mut snapshot = Snapshot::default();
        let mut records = Records::new(&self.source, entry.records.clone());
        while let Some((code, fields)) = records.next().ok()? {
            snapshot.take(code, fields)?;
        }
        snapshot.is_all_of(entry).then_some(snapshot)
    }

    /// How many snapshots of the game's memory there are, and how many bytes they take.
    pub fn snapshot_totals(&self) -> (usize, u64) {
        let sizes = self.tables.snapshots.iter().map(|it| it.records.end - it.records.start);
        (self.tables.snapshots.len(), sizes.sum())
    }

    /// How many events there are.
    pub fn event_count(&self) -> u64 {
        self.tables.events
    }

    /// The highest stack id.
    pub fn stack_count(&self) -> usize {
        self.expanded.len()
    }

    /// One more than the highest frame id.
    pub(crate) fn frame_count(&self) -> usize {
        self.symbols.frames.len()
    }

    /// A stack's frames, innermost first, with inlined calls as frames of their own.
    pub fn frames(&self, stack: StackId) -> &[FrameId] {
        let position = (stack.0 as usize).checked_sub(1);
        position.and_then(|position| self.expanded.get(position)).map_or(&[], |frames| frames)
    }

    /// Whether a stack lacks its outermost frames, because it was deeper than the recorder's limit.
    pub fn is_cut_short(&self, stack: StackId) -> bool {
        let position = (stack.0 as usize).checked_sub(1);
        position.and_then(|at| self.tables.stacks.get(at)).is_some_and(|stack| stack.is_cut_short)
    }

    /// Whether most events' stacks end at the function that called the engine. Inlined frames do
    /// not count, because one address gives them all.
    pub(crate) fn has_mostly_stacks_of_one_call(&self) -> bool {
        let stacks = self.tables.stacks.iter().filter(|stack| stack.is_of_an_event);
        let is_one_call =
            |stack: &&Stack| stack.instructions.len() < 2 + usize::from(stack.starts_in_engine);
        stacks.clone().filter(is_one_call).count() * 2 > stacks.count()
    }

    /// A frame of this trace.
    ///
    /// # Panics
    /// If the id is not one of this trace's.
    pub fn frame(&self, id: FrameId) -> &Frame {
        &self.symbols.frames[id.0 as usize]
    }

    /// A class's demangled name.
    pub fn class(&self, id: ClassId) -> Option<&str> {
        self.tables.classes.get(usize::from(id.0).checked_sub(1)?).map(String::as_str)
    }

    /// A sentence for each of the game's programs whose lines could not be had, with the cure.
    pub fn symbol_notes(&self) -> &[String] {
        &self.symbols.notes
    }
}

#[inline]
fn next_event(records: &mut Records) -> Option<Event> {
    loop {
        let (code, fields) = records.next().ok()??;
        if let Some(kind) = Kind::of(code) {
            return Event::decode(kind, fields);
        }
    }
}
