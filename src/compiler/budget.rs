//! How much code the passes that cannot run in linear time take on. `llvm/budgets.rs` has the same for LLVM's own.

#[derive(Clone, Copy)]
pub struct Budget {
    /// The weight up to which `outline` leaves a function whole.
    pub function: usize,
    /// The same for the weight of each of its blocks.
    pub block: usize,
    /// A block may have more accesses of memory than these,
    pub accesses: usize,
    /// or more values live at once than these, but not both.
    pub live_values: usize,
    /// The edges that may lead to one block.
    pub predecessors: usize,
    /// The weight of each piece of a function that is cut.
    pub piece: usize,
    /// The blocks up to which a function's variables are left to `sroa`, and a CPU kernel is offered a team.
    pub blocks: usize,
    /// The levels of calls that are inlined into one function.
    pub call_levels: usize,
    /// The selections that a function may spend on keeping its arrays in registers.
    pub selections: usize,
    /// The loops up to which a CPU kernel is simplified in full, if it is within `blocks` too.
    pub loops: usize,
    /// The barriers and pauses up to which a CPU kernel's regions are inlined.
    pub stops: usize,
}

impl Budget {
    pub const USUAL: Self = Self {
        function: 32_000,
        block: 8000,
        accesses: 1024,
        live_values: 128,
        predecessors: 512,
        piece: 2000,
        blocks: 3000,
        call_levels: 32,
        selections: 2048,
        loops: 512,
        stops: 64,
    };

    /// What a file test can exceed.
    #[cfg(test)]
    pub const TINY: Self = Self {
        function: 100,
        block: 40,
        accesses: 4,
        live_values: 3,
        predecessors: 4,
        piece: 40,
        blocks: 3,
        call_levels: 3,
        selections: 4,
        loops: 1,
        stops: 0,
    };
}
