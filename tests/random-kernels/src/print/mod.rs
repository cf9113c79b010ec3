//! Spells a program in OpenCL C.

mod expression;

use crate::tree::*;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::rc::Rc;

pub struct Source {
    pub text: String,
    /// The extensions and optional features of the language that the text uses.
    pub needs: BTreeSet<&'static str>,
    /// The allocation whose address the build must define as `ADDRESS`.
    pub address_literal: Option<usize>,
    /// Whether a `convert_` function gets an unsigned operand or a `char`, or saturates to a signed type.
    pub has_doubtful_sign: bool,
}

/// Variables and records that no statement mentions are left out.
pub fn source(program: &Program) -> Source {
    let mut printer = Printer { has_explicit_atomics: program.has_explicit_atomics, ..Printer::default() };
    let mut functions: String = program.helpers.iter().map(|helper| printer.function(helper, "uint")).collect();
    functions += &printer.function(&program.kernel, "kernel void");
    let variables = printer.declarations(&program.variables, "");
    let records: String = printer.records.clone().into_iter().map(|record| printer.record(record)).collect();
    let text = format!("#pragma OPENCL FP_CONTRACT OFF\n{records}{variables}{functions}");
    let Printer { needs, address_literal, has_doubtful_sign, .. } = printer;
    Source { text, needs, address_literal, has_doubtful_sign }
}

#[derive(Default)]
struct Printer {
    has_explicit_atomics: bool,
    mentioned: BTreeSet<usize>,
    records: BTreeSet<Record>,
    needs: BTreeSet<&'static str>,
    address_literal: Option<usize>,
    has_doubtful_sign: bool,
}

/// Spells a variant such as `ScanInclusive(Add)` as OpenCL does: `scan_inclusive_add`.
fn snake_case(variant: impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars().filter(char::is_ascii_alphabetic) {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

impl Printer {
    fn type_name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => {
                self.needs.extend((*scalar == Scalar::Double).then_some("__opencl_c_fp64"));
                format!("{scalar:?}").to_lowercase()
            }
            Type::Vector(scalar, lanes) => format!("{}{lanes}", self.type_name(&Type::Scalar(*scalar))),
            Type::Record(record) => {
                self.records.insert(*record);
                format!("{record:?}")
            }
            Type::Pointer(Space::Generic, target) => {
                self.needs.insert("__opencl_c_generic_address_space");
                format!("{} *", self.type_name(target))
            }
            Type::Pointer(space, target) => format!("{} {} *", snake_case(space), self.type_name(target)),
            Type::Array(..) => unreachable!("an array's type is spelled only around a name"),
        }
    }

    fn declarator(&mut self, ty: &Type, name: &str) -> String {
        match ty {
            Type::Array(element, length) => format!("{} {name}[{length}]", self.type_name(element)),
            Type::Pointer(..) => self.type_name(ty) + name,
            _ => format!("{} {name}", self.type_name(ty)),
        }
    }

    fn record(&mut self, record: Record) -> String {
        let fields: String = record.fields().iter().map(|(name, ty)| self.declarator(ty, name) + "; ").collect();
        format!("typedef {} {{ {fields}}} {record:?};\n", if record.is_union() { "union" } else { "struct" })
    }

    fn declaration(&mut self, variable: &Variable) -> String {
        self.needs.extend((variable.space == Space::Global).then_some("__opencl_c_program_scope_global_variables"));
        let space = if variable.space == Space::Private { String::new() } else { snake_case(variable.space) + " " };
        let restrict = if variable.is_restrict { "restrict " } else { "" };
        let constness = if variable.points_to_const { "const " } else { "" };
        let (ty, name) = (&variable.ty, &variable.name);
        let mut text = match ty {
            Type::Pointer(..) => format!("{constness}{}", self.declarator(ty, &format!("{space}{restrict}{name}"))),
            // The alignment lets pointers to wider types point into the array.
            Type::Array(..) => format!("{space}{} __attribute__((aligned(16)))", self.declarator(ty, name)),
            _ => format!("{space}{}", self.declarator(ty, name)),
        };
        if let Some(words) = &variable.initial {
            text += &format!(" = {{{}}}", words.iter().map(|word| format!("{word}u")).collect::<Vec<_>>().join(", "));
        }
        text
    }

    fn declarations(&mut self, variables: &[Rc<Variable>], indent: &str) -> String {
        let mentioned: Vec<_> = variables.iter().filter(|variable| self.mentioned.contains(&variable.id)).collect();
        mentioned.into_iter().map(|variable| format!("{indent}{};\n", self.declaration(variable))).collect()
    }

    fn function(&mut self, function: &Function, result: &str) -> String {
        let parameters: Vec<_> = function.parameters.iter().map(|parameter| self.declaration(parameter)).collect();
        let body = self.statements(&function.body);
        let variables = self.declarations(&function.variables, "    ");
        let attribute = if function.is_noinline { "__attribute__((noinline)) " } else { "" };
        format!("\n{attribute}{result} {}({}) {{\n{variables}{body}}}\n", function.name, parameters.join(", "))
    }

    /// The statements of a block, indented by one step.
    fn statements(&mut self, block: &Block) -> String {
        let text: String = block.iter().map(|statement| self.statement(statement) + "\n").collect();
        text.lines().map(|line| format!("    {line}\n")).collect()
    }

    fn block(&mut self, block: &Block) -> String {
        format!("{{\n{}}}", self.statements(block))
    }

    fn assignment(&mut self, place: &Expr, value: &str) -> String {
        match (&place.operator, &place.ty) {
            (Operator::Unaligned, Type::Vector(_, lanes)) => {
                format!("vstore{lanes}({value}, 0, {})", self.expression(&place.operands[0]))
            }
            _ => format!("{} = {value}", self.expression(place)),
        }
    }

    fn atomic(&mut self, operation: Atomic, place: &Expr, operand: &Expr) -> String {
        let (address, name) = (self.expression(&place.address()), snake_case(operation));
        let (name, operand) = match (self.has_explicit_atomics, operation) {
            (false, Atomic::Inc) => return format!("atomic_inc({address})"),
            (false, _) => return format!("atomic_{name}({address}, {})", self.expression(operand)),
            (true, Atomic::Inc) => ("fetch_add".into(), "1u".into()),
            (true, Atomic::Xchg) => ("exchange".into(), self.expression(operand)),
            (true, _) => (format!("fetch_{name}"), self.expression(operand)),
        };
        self.needs.insert("__opencl_c_atomic_scope_device");
        let (space, scope) = if place.space() == Space::Local { ("local", "work_group") } else { ("global", "device") };
        let object = format!("({space} atomic_uint *){address}");
        format!("atomic_{name}_explicit({object}, {operand}, memory_order_relaxed, memory_scope_{scope})")
    }

    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Assign { place, value } => {
                let value = self.expression(value);
                self.assignment(place, &value) + ";"
            }
            Statement::Atomic { operation, place, operand, result } => {
                let call = self.atomic(*operation, place, operand) + ";";
                result.as_ref().map(|result| self.assignment(result, &call)).unwrap_or(call)
            }
            Statement::Call { helper, arguments, result } => {
                let call = format!("{helper}({});", self.list(arguments));
                self.assignment(result, &call)
            }
            Statement::Barrier { level, fences } => {
                self.needs.extend((*level == Level::SubGroup).then_some("__opencl_c_subgroups"));
                let flags: Vec<_> =
                    fences.iter().map(|space| format!("CLK_{space:?}_MEM_FENCE").to_uppercase()).collect();
                format!("{}barrier({});", if *level == Level::SubGroup { "sub_group_" } else { "" }, flags.join(" | "))
            }
            Statement::Collective { level, operation, value, source, result } => {
                self.needs.insert(match (level, operation) {
                    (Level::WorkGroup, _) => "__opencl_c_work_group_collective_functions",
                    (Level::SubGroup, Collective::Shuffle) => "cl_khr_subgroup_shuffle",
                    (Level::SubGroup, _) => "__opencl_c_subgroups",
                });
                let arguments = self.list([value].into_iter().chain(source));
                // A vote may return any value but zero for true.
                let truth = if matches!(operation, Collective::Any | Collective::All) { " != 0" } else { "" };
                self.assignment(
                    result,
                    &format!("{}_{}({arguments}){truth};", snake_case(level), snake_case(operation)),
                )
            }
            Statement::If { condition, then, otherwise } => {
                let text = format!("if ({}) {}", self.expression(condition), self.block(then));
                if otherwise.is_empty() { text } else { format!("{text} else {}", self.block(otherwise)) }
            }
            Statement::For { counter, start, condition, next, body } => {
                let [counter, start, condition, next] = [counter, start, condition, next].map(|e| self.expression(e));
                format!("for ({counter} = {start}; {condition}; {counter} = {next}) {}", self.block(body))
            }
            Statement::DoWhile { body, condition } => {
                format!("do {} while ({});", self.block(body), self.expression(condition))
            }
            Statement::Switch { selector, cases } => {
                let mut text = format!("switch ({}) {{\n", self.expression(selector));
                for (number, case) in cases.iter().enumerate() {
                    let label = if number + 1 == cases.len() { "default".into() } else { format!("case {number}") };
                    text += &format!("{label}: {}\n", self.block(case));
                }
                text + "}"
            }
            Statement::Break => "break;".into(),
            Statement::Continue => "continue;".into(),
            Statement::Return(None) => "return;".into(),
            Statement::Return(Some(value)) => format!("return {};", self.expression(value)),
            Statement::Label(label) => format!("label{label}:;"),
            Statement::Goto(label) => format!("goto label{label};"),
        }
    }
}
