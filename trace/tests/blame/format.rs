//! Reading and writing traces. tests/engines/record.rs at the root does the same with recorded ones.

use poolproof_trace::{CommandEnd, Event, Frame, Kind, StackId, Trace, Writer};
use std::fs;
use std::path::Path;

const HEADER: usize = 64;

/// A trace as a recorder leaves it, and its events.
fn raw(count: u32) -> (Vec<u8>, Vec<Event>) {
    let mut writer = Writer::new();
    writer.header.has_symbols = false;
    let class = writer.class("Coin");
    let stack = writer.stack(&[Frame::default()]);
    let retain = |count| Event { kind: Kind::Retain, stack, address: 8, count, class, thread: 1 };
    let events: Vec<_> = (1..=count).map(retain).collect();
    events.iter().for_each(|&event| writer.event(event));
    (writer.into_bytes(), events)
}

/// A trace whose only record has this kind and these fields.
fn with_record(kind: u8, fields: &[u8]) -> Trace {
    let length = (4 + fields.len()).next_multiple_of(8);
    let head = (length as u32) << 8 | u32::from(kind);
    let mut bytes = [&raw(0).0[..HEADER], &head.to_le_bytes(), fields].concat();
    bytes.resize(HEADER + length + 8, 0);
    Trace::from_bytes(bytes).unwrap()
}

fn class_named(name: &str) -> String {
    let fields = [&1u32.to_le_bytes(), &(name.len() as u32).to_le_bytes(), name.as_bytes()];
    with_record(3, &fields.concat()).class(poolproof_trace::ClassId(1)).unwrap().to_owned()
}

#[test]
fn a_file_longer_than_the_buffer_reads_alike_each_time_until_it_changes() {
    let (bytes, events) = raw(30_000);
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("long.trace");
    fs::write(&path, &bytes).unwrap();
    let trace = Trace::open(&path).unwrap();
    assert_eq!(trace.damage, None);
    assert!(trace.events().eq(events.iter().copied()));
    assert!(trace.events().eq(trace.events()));
    assert!(!trace.changed_while_read());

    fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    assert!(trace.events().count() < events.len());
    assert!(trace.changed_while_read());
}

#[test]
fn what_is_not_a_trace_is_told_apart() {
    let whole = raw(1).0;
    let with_byte = |at: usize, byte| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    for (bytes, message) in [
        (Vec::new(), "it is empty"),
        (b"create a\n".to_vec(), "it is not a trace"),
        (whole[..40].to_vec(), "its header is cut short"),
        (with_byte(19, 9), "its header is cut short or damaged"),
        (with_byte(8, 2), "it has version 2"),
    ] {
        let error = Trace::from_bytes(bytes).err().unwrap().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    assert_eq!(Trace::open(".").err().unwrap().to_string(), "it is not an ordinary file");
}

#[test]
fn a_blank_block_is_not_taken_for_the_end() {
    let mut bytes = raw(1000).0;
    let event = bytes.len() - 8 - 900 * 24;
    bytes[event..event + 4096].fill(0);
    let trace = Trace::from_bytes(bytes).unwrap();
    assert_eq!(trace.event_count(), 100);
    assert_eq!(trace.damage.as_ref().unwrap().offset, event as u64);
    assert!(trace.write_with_symbols(&mut Vec::new()).is_err());
}

#[test]
fn an_unknown_kind_is_skipped_and_a_false_length_is_not_believed() {
    assert_eq!(with_record(99, &[7; 20]).damage, None);
    let endless_stack = [1, u32::MAX, 0].map(u32::to_le_bytes).concat();
    let trace = with_record(2, &endless_stack);
    assert_eq!(trace.damage.as_ref().unwrap().to_string(), "a stack is damaged at byte 64");
    assert_eq!(trace.frames(StackId(1)), []);
}

#[test]
fn classes_are_demangled_unless_the_name_would_explode() {
    assert_eq!(class_named("N7cocos2d6SpriteE"), "cocos2d::Sprite");
    assert_eq!(class_named("*N12_GLOBAL__N_13BatE"), "(anonymous namespace)::Bat");
    assert_eq!(class_named("struct Bat"), "Bat");
    // Each argument is a pair of the one before it.
    let pairs = |digits: &str| {
        let doublings = digits.chars().map(|n| format!("S_IS{n}_S{n}_E"));
        format!("1PI1A{}E", doublings.collect::<String>())
    };
    assert_eq!(class_named(&pairs("01")), "P<A, P<A, A>, P<P<A, A>, P<A, A> > >");
    let bomb = pairs("0123456789ABCDEFGHIJKLMNOPQRSTUVWXY");
    assert_eq!(class_named(&bomb), bomb);
}

#[test]
fn how_the_game_ended_is_stored_in_place_with_the_symbols() {
    let (bytes, events) = raw(10);
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ended.trace");
    for end in [CommandEnd::Exited(3), CommandEnd::Stopped(15), CommandEnd::Crashed(11)] {
        fs::write(&path, [&bytes[..], &[0; 5000]].concat()).unwrap();
        let mut trace = Trace::open(&path).unwrap();
        assert_eq!(trace.header.command_end, None);
        trace.header.note_end(end);
        trace.store_symbols(&mut fs::File::options().write(true).open(&path).unwrap()).unwrap();

        let stored = Trace::open(&path).unwrap();
        assert_eq!((&stored.damage, stored.header.has_symbols), (&None, true));
        assert_eq!(stored.header.command_end, Some(end));
        assert_eq!(stored.header.ended_badly(), end == CommandEnd::Crashed(11));
        assert!(stored.events().eq(events.iter().copied()));
    }
}
