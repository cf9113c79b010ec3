//! Spells expressions.

use super::{Printer, snake_case};
use crate::tree::*;

fn binary_symbol(binary: Binary) -> &'static str {
    match binary {
        Binary::Add => "+",
        Binary::Sub => "-",
        Binary::Mul => "*",
        Binary::Div => "/",
        Binary::Rem => "%",
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::Shl => "<<",
        Binary::Shr => ">>",
    }
}

fn comparison_symbol(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
    }
}

impl Printer {
    pub(super) fn list<'a>(&mut self, expressions: impl IntoIterator<Item = &'a Expr>) -> String {
        expressions.into_iter().map(|expression| self.expression(expression)).collect::<Vec<_>>().join(", ")
    }

    /// Spells the operand of a prefix or infix operator.
    fn operand(&mut self, operand: &Expr) -> String {
        use Operator::*;
        let is_infix = matches!(operand.operator, Binary(_) | Compare(_) | LogicalAnd | LogicalOr | Conditional);
        let text = self.expression(operand);
        if is_infix { format!("({text})") } else { text }
    }

    /// Spells what stands before `[` or `.`, which bind more tightly than a cast.
    fn base(&mut self, base: &Expr) -> String {
        let is_postfix = matches!(base.operator, Operator::Variable(_) | Operator::Index | Operator::Field { .. });
        let text = self.expression(base);
        if is_postfix { text } else { format!("({text})") }
    }

    fn infix(&mut self, symbol: &str, operands: &[Expr]) -> String {
        format!("{} {symbol} {}", self.operand(&operands[0]), self.operand(&operands[1]))
    }

    fn literal(&mut self, ty: &Type, bits: u64) -> String {
        let digits = if bits < 10_000 { bits.to_string() } else { format!("{bits:#x}") };
        match ty.scalar() {
            Scalar::Float => format!("{:?}f", f32::from_bits(bits as u32)),
            Scalar::Double => format!("({}){:?}", self.type_name(ty), f64::from_bits(bits)),
            Scalar::UInt => digits + "u",
            Scalar::ULong => digits + "ul",
            Scalar::Int if bits >> 31 == 0 => digits,
            _ => format!("({}){digits}", self.type_name(ty)),
        }
    }

    fn conversion(&mut self, ty: &Type, suffix: &str, operand: &Expr) -> String {
        let is_unsigned = |ty: &Type| ty.scalar() == ty.scalar().unsigned();
        let is_char = operand.ty.scalar() == Scalar::Char;
        self.has_doubtful_sign |= is_unsigned(&operand.ty) || is_char || suffix.starts_with("_sat") && !is_unsigned(ty);
        format!("convert_{}{suffix}({})", self.type_name(ty), self.expression(operand))
    }

    pub(super) fn expression(&mut self, Expr { ty, operator, operands }: &Expr) -> String {
        match operator {
            Operator::Literal(bits) => self.literal(ty, *bits),
            Operator::AddressLiteral(allocation) => {
                self.address_literal = Some(*allocation);
                "ADDRESS".into()
            }
            Operator::Variable(variable) => {
                self.mentioned.insert(variable.id);
                variable.name.clone()
            }
            Operator::Query(query, dimension) => {
                self.needs.extend(query.is_about_sub_groups().then_some("__opencl_c_subgroups"));
                format!("get_{}({})", snake_case(query), dimension.map(|d| d.to_string()).unwrap_or_default())
            }
            Operator::Index => format!("{}[{}]", self.base(&operands[0]), self.expression(&operands[1])),
            Operator::Field { name, .. } => format!("{}.{name}", self.base(&operands[0])),
            Operator::Unaligned => format!("vload{}(0, {})", ty.size() / ty.scalar().size(), self.list(operands)),
            Operator::Lookup => {
                let mask = operands[0].ty.size() / ty.size() - 1;
                format!("{}[{} & {mask}]", self.base(&operands[0]), self.operand(&operands[1]))
            }
            Operator::AddressOf => format!("&{}", self.operand(&operands[0])),
            Operator::Volatile => format!("(volatile {}){}", self.type_name(ty), self.operand(&operands[0])),
            Operator::Convert if matches!(ty, Type::Vector(..)) => self.conversion(ty, "", &operands[0]),
            Operator::Convert => format!("({}){}", self.type_name(ty), self.operand(&operands[0])),
            Operator::ConvertSaturated => self.conversion(ty, "_sat", &operands[0]),
            Operator::Reinterpret => format!("as_{}({})", self.type_name(ty), self.list(operands)),
            Operator::Compose => format!("(({})({}))", self.type_name(ty), self.list(operands)),
            Operator::Swizzle(lanes) => {
                format!("{}.s{}", self.base(&operands[0]), lanes.iter().map(usize::to_string).collect::<String>())
            }
            Operator::Binary(binary) => self.infix(binary_symbol(*binary), operands),
            Operator::Compare(comparison) => self.infix(comparison_symbol(*comparison), operands),
            Operator::LogicalAnd => self.infix("&&", operands),
            Operator::LogicalOr => self.infix("||", operands),
            Operator::Conditional => {
                let text = format!("{} ? {}", self.operand(&operands[0]), self.infix(":", &operands[1..]));
                // C promotes narrow arms, which would choose another overload of a built-in function.
                if ty.size() < 4 { format!("({})({text})", self.type_name(ty)) } else { text }
            }
            Operator::Builtin(builtin) => format!("{}({})", snake_case(builtin), self.list(operands)),
        }
    }
}
