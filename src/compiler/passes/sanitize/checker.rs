//! What all checks of one kernel share: its sites, the launch's state, and the way to report.

use super::routines;
use crate::compiler::Target;
use crate::compiler::abi::Kernel;
use crate::compiler::llvm::{Block, Builder, Editor, File, Function, Location, Opcode, Type, Value};
use crate::compiler::sites::{Check, Frame, Object, Site, Sites, State};
use crate::compiler::target::space;
use crate::settings::Checks;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::mem::offset_of;

/// Of a line's text, so many characters are kept. Generated sources may be one line.
const MOST_TEXT: usize = 160;

pub struct Checker<'a, 'c> {
    pub module: &'a Editor<'c>,
    pub target: &'a Target,
    pub kernel: &'a Kernel,
    pub function: Function<'c>,
    pub checks: Checks,
    pub sites: RefCell<Sites>,
    /// Ends a block of our own at the start, which holds the private variables and what all checks use.
    prologue_end: Value<'c>,
    state: Value<'c>,
    findings: Value<'c>,
    item: Value<'c>,
    frames: RefCell<FxHashMap<Location<'c>, u32>>,
    lines: RefCell<FxHashMap<File<'c>, Vec<String>>>,
}

/// What a report says besides its site. See [`Finding`](crate::compiler::sites::Finding).
#[derive(Clone, Copy)]
pub struct Evidence<'c> {
    pub object: Value<'c>,
    pub offset: Value<'c>,
    pub detail: Value<'c>,
}

impl<'a, 'c> Checker<'a, 'c> {
    pub fn new(module: &'a Editor<'c>, target: &'a Target, kernel: &'a Kernel, sites: Sites) -> Result<Self, String> {
        let (context, function) = (module.context, module.kernel(&kernel.name)?);
        let first = function.instructions().next().ok_or("error: a kernel has no body\n")?;
        let builder = Builder::before(context, first);
        let state = routines::STATE.call(module, &builder, context.pointer(space::GLOBAL), &[]);
        state.block().split_after(state, context);
        let builder = Builder::before(context, state);
        function.instructions().filter(|each| each.is(Opcode::LLVMAlloca)).for_each(|each| builder.take(each));
        let (frames, lines) = Default::default();
        let mut this = Self {
            module,
            target,
            kernel,
            function,
            checks: target.settings.checks.unwrap_or_default(),
            sites: sites.into(),
            prologue_end: state.block().terminator(),
            state,
            findings: state,
            item: state,
            frames,
            lines,
        };
        this.findings = this.state_word(offset_of!(State, findings));
        this.item = this.call(&this.prologue(), "_Z20get_global_linear_idv", context.int(64), &[]);
        Ok(this)
    }

    pub fn into_sites(self) -> Sites {
        self.sites.into_inner()
    }

    pub fn prologue(&self) -> Builder<'c> {
        Builder::before(self.module.context, self.prologue_end)
    }

    /// Has the prologue lead to this block. Returns the one that it has led to.
    pub fn start_at(&self, block: Block<'c>) -> Block<'c> {
        let old = self.prologue_end.block().successors().next().unwrap_or(block);
        self.prologue_end.set_operand(0, block.label());
        old
    }

    /// A new private variable.
    pub fn variable(&self, of: Type<'c>) -> Value<'c> {
        Builder::before(self.module.context, self.state).alloca(of)
    }

    /// Calls a function of the built-in library.
    pub fn call(&self, builder: &Builder<'c>, symbol: &str, result: Type<'c>, arguments: &[Value<'c>]) -> Value<'c> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        builder.call(self.module.declare(symbol, result, &types), arguments)
    }

    pub fn state_address(&self, builder: &Builder<'c>, offset: Value<'c>) -> Value<'c> {
        builder.offset(self.state, offset)
    }

    pub fn load_state(&self, builder: &Builder<'c>, offset: Value<'c>) -> Value<'c> {
        let load = builder.load_aligned(self.module.context.int(64), self.state_address(builder, offset), 8);
        load.mark("invariant.load");
        load
    }

    pub fn state_word(&self, offset: usize) -> Value<'c> {
        self.load_state(&self.prologue(), self.module.context.u64(offset as u64))
    }

    /// Returns its number.
    pub fn add_object(&self, object: Object) -> Value<'c> {
        let objects = &mut self.sites.borrow_mut().objects;
        objects.push(object);
        self.module.context.u32(objects.len() as u32 - 1)
    }

    pub fn add_site(&self, check: Check, at: Value<'c>) -> u32 {
        let frame = at.location().map(|location| self.frame(location));
        let sites = &mut self.sites.borrow_mut().sites;
        sites.push(Site { check, frame });
        sites.len() as u32 - 1
    }

    fn frame(&self, location: Location<'c>) -> u32 {
        if let Some(&known) = self.frames.borrow().get(&location) {
            return known;
        }
        let (function, file, line) = (location.function(), location.file(), location.line());
        let caller = location.caller().map(|caller| self.frame(caller));
        let text = file.and_then(|file| self.text_of(file, line)).unwrap_or_default();
        let file = file.map(File::name).unwrap_or_default();
        let frames = &mut self.sites.borrow_mut().frames;
        frames.push(Frame { function, file, line, column: location.column(), text, caller });
        *self.frames.borrow_mut().entry(location).or_insert(frames.len() as u32 - 1)
    }

    fn text_of(&self, file: File<'c>, line: u32) -> Option<String> {
        let shortened = |line: &str| line.trim().chars().take(MOST_TEXT).collect();
        // Clang takes each of the three conventions for the end of a line.
        let read = || file.source().replace("\r\n", "\n").split(['\n', '\r']).map(shortened).collect();
        self.lines.borrow_mut().entry(file).or_insert_with(read).get(line.checked_sub(1)? as usize).cloned()
    }

    pub fn no_evidence(&self) -> Evidence<'c> {
        let context = self.module.context;
        Evidence { object: context.u32(0), offset: context.u64(0), detail: context.u64(0) }
    }

    fn report(&self, builder: &Builder<'c>, site: u32, Evidence { object, offset, detail }: Evidence<'c>) {
        let context = self.module.context;
        let arguments = [self.findings, context.u32(site), object, offset, detail, self.item];
        routines::REPORT.call(self.module, builder, context.void(), &arguments);
    }

    /// Reports just after the instruction `is_wrong`, if it is true.
    pub fn report_if(&self, is_wrong: Value<'c>, site: u32, evidence: Evidence<'c>) {
        let context = self.module.context;
        let (rest, builder) =
            (is_wrong.block().cut_after(is_wrong, context), Builder::at_end(context, is_wrong.block()));
        builder.if_else(is_wrong, || self.report(&builder, site, evidence), || ());
        builder.jump(rest);
    }

    /// Runs `instruction` only if `is_right`, and otherwise reports. Its result is then zero.
    pub fn guard(&self, instruction: Value<'c>, is_right: Value<'c>, site: u32, evidence: Evidence<'c>) {
        let (context, ty, users) = (self.module.context, instruction.ty(), instruction.users());
        let rest = instruction.block().cut_after(instruction, context);
        let builder = Builder::at_end(context, instruction.block());
        let results = |value| if ty == context.void() { Vec::new() } else { vec![value] };
        let run = || {
            builder.take(instruction);
            results(instruction)
        };
        let skip = || {
            self.report(&builder, site, evidence);
            match instruction.opcode() {
                _ if ty == context.void() => Vec::new(),
                // A loop would retry an exchange that fails.
                Some(Opcode::LLVMAtomicCmpXchg) => {
                    let expected = builder.set_field(ty.zero(), 0, instruction.operand(1));
                    results(builder.set_field(expected, 1, context.int(1).all_ones()))
                }
                _ => results(ty.zero()),
            }
        };
        if let [result] = builder.either(is_right, run, skip)[..] {
            users.for_each(|user| user.replace_operand(instruction, result));
        }
        builder.jump(rest);
    }
}
