//! Turns `OpLine` into LLVM's debug information, for `-g` and the sanitizer.

use super::Id;
use super::declarations::{Reader, quoted};
use crate::compiler::Flags;
use crate::compiler::target::DebugInfo;

/// The numbers of the module's own metadata. A function's description has the function's id, and no id is so high.
const UNIT: u32 = u32::MAX - 2;
const VERSION: u32 = u32::MAX - 1;

impl Reader<'_> {
    pub fn wants_lines(&self) -> bool {
        self.options.flags.has(Flags::DEBUG) || self.target.is_sanitized()
    }

    fn file(&self, string: Option<Id>) -> String {
        let name = string.and_then(|id| self.annotations.strings.get(&id)).map_or("<module>", String::as_str);
        format!("!DIFile(filename: {}, directory: \"\")", quoted(name))
    }

    pub fn describe_unit(&self) -> String {
        let kind = match self.target.family.debug_info() {
            DebugInfo::LineDirectives => "DebugDirectivesOnly",
            DebugInfo::LineTables | DebugInfo::Variables => "LineTablesOnly",
        };
        let file = self.file(None);
        format!(
            "!llvm.dbg.cu = !{{!{UNIT}}}\n!llvm.module.flags = !{{!{VERSION}}}\n\
             !{UNIT} = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: {file}, emissionKind: {kind})\n\
             !{VERSION} = !{{i32 2, !\"Debug Info Version\", i32 3}}\n"
        )
    }

    /// Returns what attaches the description to the function. `first` is its first `OpLine`.
    pub fn describe_function(&self, function: Id, first: Option<[u32; 3]>) -> String {
        let kernel = self.annotations.entry_points.iter().find(|&&(id, _)| id == function).map(|(_, name)| &**name);
        let name = quoted(kernel.unwrap_or(self.annotations.name(function)));
        let (file, line) = (self.file(first.map(|[file, ..]| file)), first.map_or(0, |[_, line, _]| line));
        *self.trailer.borrow_mut() += &format!(
            "!{function} = distinct !DISubprogram(name: {name}, file: {file}, line: {line}, \
             type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: !{UNIT})\n"
        );
        format!("!dbg !{function}")
    }

    /// What follows an instruction of `function` that the operands of an `OpLine`, or of none, apply to.
    pub fn locate(&self, function: Id, line: Option<[u32; 3]>) -> String {
        let Some([file, line, column]) = line else {
            return format!(", !dbg !DILocation(line: 0, scope: !{function})");
        };
        let (file, column) = (self.file(Some(file)), column.min(u16::MAX.into()));
        let scope = format!("!DILexicalBlockFile(scope: !{function}, file: {file}, discriminator: 0)");
        format!(", !dbg !DILocation(line: {line}, column: {column}, scope: {scope})")
    }
}
