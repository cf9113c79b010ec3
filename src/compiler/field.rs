//! Numbers that are packed into a word.

/// Some bits of a word.
#[derive(Clone, Copy)]
pub struct Field {
    pub shift: u32,
    pub bits: u32,
}

impl Field {
    pub const fn most(self) -> u64 {
        (1 << self.bits) - 1
    }

    pub const fn of(self, word: u64) -> u64 {
        word >> self.shift & self.most()
    }

    /// A value that does not fit becomes [`Self::most`].
    pub fn with(self, value: u64) -> u64 {
        value.min(self.most()) << self.shift
    }
}
