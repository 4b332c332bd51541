//! The fields of one record, taken apart and put together.

/// The bytes of a record that have yet to be read. Each method gives `None` if too few are left.
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*first)
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.u32()? as usize;
        self.0.split_off(..length)
    }

    pub fn text(&mut self) -> Option<String> {
        self.bytes().map(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }
}

/// The kinds of record that are not events.
pub mod kind {
    pub const MODULE: u8 = 1;
    pub const STACK: u8 = 2;
    pub const CLASS: u8 = 3;
    pub const SYMBOL: u8 = 4;
    pub const NAME: u8 = 5;
    pub const SYMBOL_NOTE: u8 = 6;
    pub const SNAPSHOT: u8 = 7;
    pub const BLOCKS: u8 = 8;
    pub const POINTERS: u8 = 9;
    pub const STATIC: u8 = 10;
    pub const SOURCE: u8 = 12;
    pub const FIELD: u8 = 13;
}

/// Longer text is cut when it is written.
pub const LONGEST_TEXT: usize = 1 << 14;

/// Appends one record, with its head and padding, whose fields `fill` writes.
pub fn put_record(out: &mut Vec<u8>, kind: u8, fill: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.extend([0; 4]);
    fill(out);
    let length = (out.len() - start).next_multiple_of(8);
    assert!(length < 1 << 24, "a record of {length} bytes does not fit its head");
    out.resize(start + length, 0);
    let head = (length as u32) << 8 | u32::from(kind);
    out[start..start + 4].copy_from_slice(&head.to_le_bytes());
}

pub fn put_text(out: &mut Vec<u8>, text: &str) {
    let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    out.extend((text.len() as u32).to_le_bytes());
    out.extend(text.as_bytes());
}
