//! Refuses the faulty programs that would otherwise crash the application, and says why.

use super::symbols::name_in_source;
use crate::compiler::Target;
use crate::compiler::llvm::{Editor, Function, Module, Opcode, Value};
use crate::compiler::pipeline::Job;
use crate::compiler::target::space;
use rustc_hash::FxHashMap;

/// For all of a program's variables together, and for the private variables of one function.
const MOST_BYTES_TOGETHER: u64 = 1 << 30;

pub fn has_recursion(module: &Editor<'_>, _: &Job) -> bool {
    find_recursive(module).is_some()
}

/// A kernel's stack has a fixed size, so only recursion that an earlier pass has made a loop is accepted.
pub fn recursion(module: &Editor<'_>, _: &mut Job) -> Result<(), String> {
    find_recursive(module).map_or(Ok(()), |function| {
        Err(format!("error: '{}' is recursive, which OpenCL does not allow\n", name_in_source(*function)))
    })
}

fn find_recursive<'c>(module: &Editor<'c>) -> Option<Function<'c>> {
    let callees = |function: Function<'c>| function.instructions().filter_map(Value::callee).collect::<Vec<_>>();
    let (mut is_on_path, mut path) = (FxHashMap::default(), vec![(None, module.functions().collect::<Vec<_>>())]);
    while let Some((caller, unvisited)) = path.last_mut() {
        match unvisited.pop() {
            Some(callee) if is_on_path.get(&callee) == Some(&true) => return Some(callee),
            Some(callee) if is_on_path.contains_key(&callee) => {}
            Some(callee) => {
                is_on_path.insert(callee, true);
                path.push((Some(callee), callees(callee)));
            }
            None => {
                is_on_path.extend(caller.map(|caller| (caller, false)));
                path.pop();
            }
        }
    }
    None
}

pub fn sizes(module: &Editor<'_>, _: &mut Job) -> Result<(), String> {
    let mut total = 0;
    let is_stored = |variable: &Value<'_>| variable.ty().address_space() != Some(space::LOCAL);
    for variable in module.variables().filter(is_stored).filter(|variable| !variable.is_declaration()) {
        let (bytes, most) = (module.size_of(variable.contents()), Target::MOST_VARIABLE_BYTES);
        if bytes > most {
            let name = name_in_source(variable);
            return Err(format!("error: variable '{name}' has {bytes} bytes, and the device allows {most}\n"));
        }
        total += bytes;
    }
    if total > MOST_BYTES_TOGETHER {
        return Err(format!("error: the program's variables take more than {} GiB\n", MOST_BYTES_TOGETHER >> 30));
    }
    module.functions().try_for_each(|function| {
        let (name, mut bytes) = (|| name_in_source(*function), 0u64);
        for variable in function.instructions().filter(|instruction| instruction.is(Opcode::LLVMAlloca)) {
            if variable.operand(0).as_integer() != Some(1) {
                return Err(format!("error: '{}' allocates stack as it runs, which OpenCL does not allow\n", name()));
            }
            bytes = bytes.saturating_add(module.size_of(variable.allocated_type()));
        }
        let too_large =
            || format!("error: '{}' has more than {} GiB of private variables\n", name(), MOST_BYTES_TOGETHER >> 30);
        if bytes > MOST_BYTES_TOGETHER { Err(too_large()) } else { Ok(()) }
    })
}

/// A unit may have declared a function otherwise than another defines it, and LLVM links them all the same.
pub fn calls(module: &Editor<'_>, _: &mut Job) -> Result<(), String> {
    for call in module.instructions() {
        let Some(callee) = call.callee().filter(|callee| !callee.is_declaration()) else { continue };
        // A struct in memory is a pointer of any type.
        let structs_agree = |index| {
            ["byval", "byref", "sret"].into_iter().all(|name| {
                let sizes = [call.call_pointee(index, name), callee.pointee(index, name)];
                sizes[0].map(|ty| module.size_of(ty)) == sizes[1].map(|ty| module.size_of(ty))
            })
        };
        let name = || name_in_source(*callee);
        if callee.is_kernel() {
            return Err(format!("error: '{}' is a kernel in one unit and a plain function in another\n", name()));
        } else if call.called_type() != callee.contents() || !(0..callee.parameters().len()).all(structs_agree) {
            return Err(format!("error: '{}' is called with other types than it has\n", name()));
        }
    }
    Ok(())
}

/// What a unit says of a symbol that others can see.
struct Symbol {
    name: String,
    name_in_source: String,
    is_declaration: bool,
    /// The address space and the size of a variable.
    variable: Option<(Option<u32>, u64)>,
}

fn visible_symbols(unit: &Editor<'_>) -> Vec<Symbol> {
    let describe = |symbol: Value<'_>| Symbol {
        name: symbol.name(),
        name_in_source: name_in_source(symbol),
        is_declaration: symbol.is_declaration(),
        variable: symbol.is_variable().then(|| (symbol.ty().address_space(), unit.size_of(symbol.contents()))),
    };
    unit.symbols().filter(|symbol| !symbol.is_internal()).map(describe).collect()
}

/// As [`calls`], for variables. Comes before the units are linked, which leaves no trace of the declarations.
pub fn check_declarations(units: &mut [Module<'_>]) -> Result<(), String> {
    let symbols = units.iter_mut().flat_map(|unit| unit.edit(visible_symbols));
    let (declared, defined): (Vec<_>, Vec<_>) = symbols.partition(|symbol| symbol.is_declaration);
    let defined: FxHashMap<_, _> = defined.into_iter().map(|symbol| (symbol.name, symbol.variable)).collect();
    for symbol in declared {
        let agrees = match (symbol.variable, defined.get(&symbol.name)) {
            // An array may be declared without its length.
            (Some((space, bytes)), Some(&Some((own_space, own_bytes)))) => space == own_space && bytes <= own_bytes,
            (declared, definition) => definition.is_none_or(|definition| *definition == declared),
        };
        if !agrees {
            return Err(format!("error: '{}' is declared with another type than it has\n", symbol.name_in_source));
        }
    }
    Ok(())
}
