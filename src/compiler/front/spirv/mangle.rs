//! The symbols that clang gives overloaded functions, which are those of the built-in library.

use super::Result;
use super::types::{Shape, Space, Ty};
use crate::compiler::Family;
use rspirv::spirv::AccessQualifier;

/// The type of a parameter in OpenCL C.
pub enum Parameter {
    Basic(&'static str),
    Named(String),
    Vector(u32, Box<Self>),
    Atomic(Box<Self>),
    /// With its address space, and `K` for `const` or `V` for `volatile`.
    Qualified(u32, &'static str, Box<Self>),
    Pointer(Box<Self>),
}

impl Parameter {
    pub fn of(ty: &Ty, is_signed: bool) -> Result<Self> {
        let integer = |signed, unsigned| Self::Basic(if is_signed { signed } else { unsigned });
        Ok(match &ty.shape {
            Shape::Int(8) => integer("c", "h"),
            Shape::Int(16) => integer("s", "t"),
            Shape::Int(32) => integer("i", "j"),
            Shape::Int(_) => integer("l", "m"),
            Shape::Float(16) => Self::Basic("Dh"),
            Shape::Float(32) => Self::Basic("f"),
            Shape::Float(_) => Self::Basic("d"),
            Shape::Vector(element, lanes) => Self::Vector(*lanes, Self::of(element, is_signed)?.into()),
            Shape::Image(image) => {
                let access = match image.access {
                    AccessQualifier::ReadOnly => "ro",
                    AccessQualifier::WriteOnly => "wo",
                    AccessQualifier::ReadWrite => "rw",
                };
                Self::Named(format!("ocl_{}_{access}", image.name))
            }
            Shape::Sampler => Self::Named("ocl_sampler".into()),
            Shape::Event => Self::Named("ocl_event".into()),
            _ => refuse!("an operand cannot be {ty}"),
        })
    }

    pub fn pointer(self, space: u32, qualifier: &'static str) -> Self {
        Self::Pointer(Self::Qualified(space, qualifier, self.into()).into())
    }

    /// What comes first, and the type that follows it.
    fn split(&self) -> (String, Option<&Self>) {
        match self {
            Self::Basic(letter) => (letter.to_string(), None),
            Self::Named(name) => (format!("{}{name}", name.len()), None),
            Self::Vector(lanes, of) => (format!("Dv{lanes}_"), Some(of)),
            Self::Atomic(of) => ("U7_Atomic".into(), Some(of)),
            Self::Qualified(space, qualifier, of) => (space_qualifier(*space) + qualifier, Some(of)),
            Self::Pointer(to) => ("P".into(), Some(to)),
        }
    }

    /// Tells types apart. An address space that is not spelled still counts.
    fn identity(&self) -> String {
        let (head, rest) = self.split();
        format!("{head} {}", rest.map(Self::identity).unwrap_or_default())
    }

    /// A type that has come before is named by its number.
    fn write(&self, symbol: &mut String, earlier: &mut Vec<String>) {
        match earlier.iter().position(|known| *known == self.identity()) {
            Some(0) => symbol.push_str("S_"),
            Some(index) => {
                symbol.extend(['S', char::from_digit(index as u32 - 1, 36).unwrap_or('z').to_ascii_uppercase(), '_'])
            }
            None => {
                let (head, rest) = self.split();
                symbol.push_str(&head);
                rest.inspect(|rest| rest.write(symbol, earlier));
                earlier.extend((!matches!(self, Self::Basic(_))).then(|| self.identity()));
            }
        }
    }
}

fn space_qualifier(space: u32) -> String {
    if space == 0 { String::new() } else { format!("U3AS{space}") }
}

pub fn symbol<'a>(name: &str, parameters: impl IntoIterator<Item = &'a Parameter>) -> String {
    let (mut types, mut earlier) = (String::new(), Vec::new());
    parameters.into_iter().for_each(|parameter| parameter.write(&mut types, &mut earlier));
    format!("_Z{}{name}{}", name.len(), if types.is_empty() { "v" } else { &types })
}

/// Renumbers the address spaces in a symbol that clang made for SPIR-V, so that it is the one that it makes for the
/// target. Clang leaves some built-ins as calls, and a module may share overloaded functions with source.
pub fn for_target(symbol: &str, family: Family) -> String {
    const SPACES: [Space; 5] = [Space::Private, Space::Global, Space::Constant, Space::Local, Space::Generic];
    let is_plain = |rest: &&str| rest.starts_with(|first: char| first.is_ascii_digit()) && rest.is_ascii();
    let Some(mut rest) = symbol.strip_prefix("_Z").filter(is_plain) else { return symbol.into() };
    let mut renumbered = String::from("_Z");
    while !rest.is_empty() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let (copied, space, skipped) = match rest.as_bytes() {
            [b'P', b'U', b'3', b'A', b'S', space @ b'0'..=b'4', ..] => (1, Some(space - b'0'), 5),
            [b'P', ..] => (1, Some(0), 0),
            [b'D', b'v', ..] | [b'S', ..] => (rest.find('_').map_or(1, |end| end + 1), None, 0),
            _ => (rest[..digits].parse().map_or(1, |length: usize| length.saturating_add(digits)), None, 0),
        };
        let (head, tail) = rest.split_at(copied.min(rest.len()));
        renumbered += head;
        renumbered.extend(space.map(|space| space_qualifier(SPACES[usize::from(space)].number(family))));
        rest = &tail[skipped..];
    }
    renumbered
}

#[cfg(test)]
mod tests {
    use super::Parameter::*;
    use super::*;
    use crate::compiler::Target;

    #[test]
    fn symbols_are_clangs() {
        let (int, order) = (|| Basic("i"), || Named("memory_order".into()));
        let exchange = [Atomic(int().into()).pointer(0, "V"), int().pointer(0, ""), int(), order(), order()];
        assert_eq!(symbol("f", &exchange), "_Z1fPVU7_AtomiciPii12memory_orderS4_");
        let float4 = || Vector(4, Basic("f").into());
        assert_eq!(symbol("fract", &[float4(), float4().pointer(3, "")]), "_Z5fractDv4_fPU3AS3S_");
        assert_eq!(symbol("get_work_dim", []), "_Z12get_work_dimv");
    }

    #[test]
    fn address_spaces_are_renumbered_and_names_left_alone() {
        let spir = "_Z3PopPU3AS2KDv16_fPU3AS4S_Pi5PointPU3AS1c";
        let [amd, nvidia] = [Target::amd("gfx1100"), Target::nvidia(90)].map(|target| target.unwrap().family);
        assert_eq!(for_target(spir, nvidia), "_Z3PopPU3AS4KDv16_fPS_Pi5PointPU3AS1c");
        assert_eq!(for_target(spir, amd), "_Z3PopPU3AS4KDv16_fPS_PU3AS5i5PointPU3AS1c");
        assert_eq!(for_target("Pop", amd), "Pop");
    }
}
