//! A quick hash for numbers that no outsider chooses: slots, and hashes.

use std::hash::{BuildHasherDefault, Hasher};

pub(crate) type Spread = BuildHasherDefault<Product>;

#[derive(Default)]
pub(crate) struct Product(u64);

impl Hasher for Product {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    #[inline]
    fn write_u64(&mut self, number: u64) {
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
        self.0 = (self.0 ^ number).wrapping_mul(GOLDEN_RATIO);
    }

    /// A table takes the low bits, and the high ones of a product are the well mixed.
    #[inline]
    fn finish(&self) -> u64 {
        self.0.rotate_left(26)
    }
}
