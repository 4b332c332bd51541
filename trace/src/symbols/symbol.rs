//! What is asked of a program's symbols, and what they answer.

use super::calls::Calls;
use super::functions::Functions;
use super::program::File;
use crate::format::{Frame, Layouts, demangle_function};
use crate::sources::BuiltCall;
use std::collections::BTreeSet;

/// What is known of one instruction.
pub struct Symbol {
    /// Innermost first.
    pub frames: Vec<Frame>,
    /// For each frame, its column in bytes from 1, or 0.
    pub columns: Vec<u32>,
    /// The function that it calls, unless it calls through a pointer.
    pub callee: Option<String>,
    /// Whether the code could not be decoded, and was built in a way that allows tail calls.
    pub may_hide_a_jump: bool,
}

impl Symbol {
    /// The call that each frame had reached.
    pub fn calls(&self) -> impl Iterator<Item = BuiltCall<'_>> {
        let inlined = self.frames.iter().map(|frame| Some(frame.function.as_str()));
        let callees = std::iter::once(self.callee.as_deref()).chain(inlined);
        let calls = self.frames.iter().zip(&self.columns).zip(callees);
        calls.map(|((frame, &column), callee)| BuiltCall { frame, column, callee })
    }
}

/// What is asked of a program.
pub struct Wanted<'a> {
    /// What the loader added to the addresses.
    pub bias: u64,
    pub instructions: &'a [u64],
    pub statics: &'a [u64],
    /// Without scopes or template arguments.
    pub classes: &'a BTreeSet<String>,
}

impl Wanted<'_> {
    /// Asks `source` about everything. `base` is what its addresses have beyond those that the bias
    /// gives.
    pub fn ask(&self, source: &mut impl Lines, tables: &Tables, base: u64) -> Symbols {
        let in_file = |address: u64| address.wrapping_sub(self.bias).wrapping_add(base);
        let calls = tables.code.and_then(|code| Calls::of(code, &tables.functions));
        let symbol = |&instruction: &u64| {
            let address = in_file(instruction);
            let name = tables.functions.at(address);
            let name_only = || {
                Some(vec![(Frame { function: demangle_function(name?), ..Frame::default() }, 0)])
            };
            let frames = source.frames(address, name).or_else(name_only)?;
            let (frames, columns) = frames.into_iter().unzip();
            let callee = calls.as_ref().and_then(|calls| calls.callee(address.wrapping_add(1)));
            let may_hide_a_jump = calls.is_none() && source.allows_tail_calls(address);
            Some((instruction, Symbol { frames, columns, callee, may_hide_a_jump }))
        };
        let by_instruction = self.instructions.iter().filter_map(symbol).collect();
        let variable = |&at: &u64| Some((at, demangle_function(tables.variables.at(in_file(at))?)));
        let addresses: Vec<u64> = self.instructions.iter().copied().map(in_file).collect();
        let mut layouts = Layouts::default();
        source.add_layouts(&addresses, &mut self.classes.clone(), &mut layouts);
        Symbols {
            by_instruction,
            statics: self.statics.iter().filter_map(variable).collect(),
            layouts,
            jumps_to_a_count: calls.is_some_and(|calls| calls.jumps_to_a_count()),
            lacks_a_part: source.lacks_a_part(),
        }
    }
}

/// Debug information in any format. Addresses are those of the program's file.
pub trait Lines {
    /// Innermost first, each with its column or 0. `outermost` is the symbol table's name for the
    /// function that `address` lies in.
    fn frames(&mut self, address: u64, outermost: Option<&str>) -> Option<Vec<(Frame, u32)>>;

    /// Whether the compiler was free to make tail calls in the source file of `address`.
    fn allows_tail_calls(&mut self, address: u64) -> bool;

    /// Adds the `wanted` classes with their bases. The code at `addresses` is known to use them.
    fn add_layouts(
        &mut self,
        addresses: &[u64],
        wanted: &mut BTreeSet<String>,
        layouts: &mut Layouts,
    );

    /// Whether an address lay in a part that is a file of its own, and was not found.
    fn lacks_a_part(&self) -> bool;
}

/// What a program has besides its lines.
pub struct Tables<'a> {
    pub functions: Functions<'a>,
    pub variables: Functions<'a>,
    /// The file with the machine code, if it is at hand.
    pub code: Option<&'a File<'a>>,
}

/// What a program answers.
#[derive(Default)]
pub struct Symbols {
    pub by_instruction: Vec<(u64, Symbol)>,
    /// The name of the variable at each address.
    pub statics: Vec<(u64, String)>,
    pub layouts: Layouts,
    /// Whether its code reaches `retain`, `release` or `autorelease` by a tail call.
    pub jumps_to_a_count: bool,
    /// Whether some lines are unknown for want of a `.dwo` file, or of a debug map's object file.
    pub lacks_a_part: bool,
}
