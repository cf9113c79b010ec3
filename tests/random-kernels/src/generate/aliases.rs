//! Two pointers that are distinct in some launches and alias in others, and the ways by which the second one arrives.

use super::Generator;
use crate::tree::Scalar::{UInt, ULong};
use crate::tree::*;

/// A sub-buffer may start at a multiple of this many words on any device that we know of.
const SUB_BUFFER_ALIGNMENT: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Buffer,
    SvmPointer,
    Integer,
    Union,
    Struct,
    Table,
    Literal,
    /// The first launch keeps an argument in a program-scope variable.
    Kept,
    /// The first pointer is the address of a program-scope array, and the first launch keeps that in a table.
    ProgramVariable,
}

fn pointer_type() -> Type {
    Type::from(UInt).pointer(Space::Global)
}

impl Generator {
    /// Each allocation has two planes, and a work-item owns its word of each. So the pointers may be equal
    /// or a plane apart, and still no two work-items touch the same word.
    pub(super) fn start_with_aliases(&mut self, id: &Expr) {
        use Way::*;
        let ways = [Buffer, Buffer, SvmPointer, Integer, Union, Struct, Table, Literal, Literal, Kept, ProgramVariable];
        let (way, plane) = (self.pick(&ways), self.capacity().next_multiple_of(SUB_BUFFER_ALIGNMENT));
        let [first, second] = match way {
            ProgramVariable => self.program_variable(plane, id),
            _ => self.arguments(way, plane, id),
        };
        let second = self.define("q", second);
        let index = if self.chance(50) { id + plane } else { id.clone() };
        self.scope.owned.extend([first.at(id), second.at(&index)]);
        self.scope.aliases = Some([first.at(id), second.at(id), second.at(index)]);
        let block = self.aliased_stores();
        self.function.body.extend(block);
    }

    /// Stores to one place and to one that may be the same, and reads the first again.
    pub(super) fn aliased_stores(&mut self) -> Block {
        let [first, seconds @ ..] = self.scope.aliases.clone().expect("the pattern is open only with aliases");
        let mut places = [first, self.pick(&seconds)];
        self.random.shuffle(&mut places);
        vec![self.update(&places[0]), self.update(&places[1]), self.mix(&places[0])]
    }

    fn memory_parameter(&mut self, name: &str, ty: Type, location: impl Fn(usize) -> Location) -> Expr {
        let parameter = self.variable(name, ty);
        self.kernel_parameter(parameter, |launch| Argument::Memory(location(launch)))
    }

    /// A parameter that is passed by value, and ends in an address.
    fn address_parameter(&mut self, name: &str, ty: impl Into<Type>, location: Location) -> Expr {
        let parameter = self.variable(name, ty);
        let data = Data::address_after(parameter.ty.size() - 8, location);
        self.kernel_parameter(parameter, |_| Argument::Value(data.clone()))
    }

    /// The entry of a table in SVM, which starts with this address.
    fn table(&mut self, location: Location) -> Expr {
        let table = self.allocate("table", Storage::Svm, Data::address_after(0, location));
        self.memory_parameter("table", Type::from(ULong).pointer(Space::Global), |_| table).at(0)
    }

    /// The first launch uses `value` and keeps it in `place`, from which the later ones take it.
    fn keep(&mut self, place: &Expr, value: Expr, id: &Expr) -> Expr {
        let is_first = self.word_parameter("is_first", |launch| usize::from(launch == 0));
        self.function.body.push(is_first.clone().and(id.equals(0)).then([place.set(&value)]));
        is_first.choose(value, place.clone())
    }

    fn arguments(&mut self, way: Way, plane: usize, id: &Expr) -> [Expr; 2] {
        let (own_storage, other_storage) = match way {
            Way::Buffer => (Storage::Buffer, Storage::Buffer),
            Way::SvmPointer => (Storage::Svm, Storage::Svm),
            _ => (Storage::Svm, Storage::IndirectSvm),
        };
        let [own, other] = [(); 2].map(|()| self.random_words(2 * plane));
        let (own, other) = (self.allocate("own", own_storage, own), self.allocate("other", other_storage, other));
        let overlapping = Location { offset: self.pick(&[0, 0, 4 * plane]), ..other };
        let aliased_launch = self.random.usize(1..self.schedule.launches.len());
        let first = self
            .memory_parameter("p", pointer_type(), |launch| if launch == aliased_launch { overlapping } else { own });
        let second = match way {
            Way::Buffer | Way::SvmPointer => self.memory_parameter("given", pointer_type(), |_| other),
            Way::Integer => self.address_parameter("bits", ULong, other),
            Way::Union => {
                let (bits, pun) = (self.address_parameter("bits", ULong, other), self.fresh("pun", Record::Pun));
                self.function.body.push(pun.field("bits").set(bits));
                pun.field("pointer")
            }
            Way::Struct => self.address_parameter("holder", Record::Holder, other).field("pointer"),
            Way::Table if self.chance(50) => self.table(other),
            Way::Table => self.table(other).address_as(pointer_type()).at(0),
            Way::Literal => Expr::new(ULong, Operator::AddressLiteral(other.allocation), []),
            Way::Kept => {
                let spare = self.allocate("spare", Storage::Svm, Data::words([0]));
                let given =
                    self.memory_parameter("given", pointer_type(), |launch| if launch == 0 { other } else { spare });
                let kept = self.variable("kept", pointer_type());
                let kept = self.declare(Variable { space: Space::Global, ..kept });
                self.keep(&kept, given, id)
            }
            Way::ProgramVariable => unreachable!("the first pointer is then no argument"),
        };
        [first, second.to(pointer_type())]
    }

    fn program_variable(&mut self, plane: usize, id: &Expr) -> [Expr; 2] {
        let array = self.variable("store", Type::from(UInt).array(2 * plane));
        let array = self.declare(Variable { space: Space::Global, initial: Some(vec![1, 2, 3]), ..array });
        let spare = self.allocate("spare", Storage::Svm, Data::words([0]));
        let entry = self.table(spare);
        let address = self.keep(&entry, array.at(0).address().to(ULong), id);
        [array, address.to(pointer_type())]
    }
}
