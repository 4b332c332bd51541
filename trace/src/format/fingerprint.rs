//! What a trace keeps of a source file, to tell later whether its line numbers still hold.

use fnv::FnvHasher;
use std::hash::Hasher;

/// What is known of a source file's text at the time of the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fingerprint {
    Hash(u64),
    /// The file was written after the build, so the text that was compiled could not be had.
    Missed,
}

/// A decoded source file, in which every line ends in `\n` alone.
pub struct SourceText(String);

impl SourceText {
    /// Decodes UTF-8, or UTF-16 with its byte-order mark. Other bytes become U+FFFD.
    pub fn decode(bytes: &[u8]) -> Self {
        let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
        SourceText(text.replace("\r\n", "\n").replace('\r', "\n"))
    }

    pub fn lines(&self) -> std::str::Lines<'_> {
        self.0.lines()
    }

    /// FNV-1a of the text without the white space at its end.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut hasher = FnvHasher::default();
        hasher.write(self.0.trim_ascii_end().as_bytes());
        Fingerprint::Hash(hasher.finish())
    }
}
