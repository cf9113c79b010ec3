//! Reading, writing and asking about images.

use super::library::Argument;
use super::{Body, Value};
use crate::compiler::front::spirv::Result;
use crate::compiler::front::spirv::types::{self, Shape, Ty, Type};
use crate::compiler::front::spirv::words::Instruction;
use rspirv::spirv::{ImageOperands, Op::*};
use std::string::String;

/// `CL_R` and `CL_SNORM_INT8`, from which SPIR-V counts.
const FIRST_ORDER: u32 = 0x10B0;
const FIRST_TYPE: u32 = 0x10D0;

fn kind_of(image: &Value) -> Result<types::Image> {
    let Shape::Image(kind) = image.ty.shape else { refuse!("an image is needed, not {}", image.ty) };
    Ok(kind)
}

/// The function that reads or writes colours of this type, with whether it takes them as signed.
fn function_for(verb: &str, colour: &Ty, operands: &[u32]) -> Result<(String, bool)> {
    let has = |flag| ImageOperands::from_bits_truncate(operands.first().copied().unwrap_or(0)).contains(flag);
    let (letters, is_signed) = match colour.scalar().shape {
        Shape::Float(32) => ("f", true),
        Shape::Float(16) => ("h", true),
        Shape::Int(32) if has(ImageOperands::SIGN_EXTEND) => ("i", true),
        Shape::Int(32) if has(ImageOperands::ZERO_EXTEND) => ("ui", false),
        Shape::Int(32) => return Ok((format!("__spirv_{verb}_integers"), true)),
        _ => refuse!("a colour cannot be {colour}"),
    };
    Ok((format!("{verb}_image{letters}"), is_signed))
}

impl Body<'_> {
    pub(super) fn image(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Option<Value>> {
        Ok(Some(match instruction.op {
            SampledImage => {
                let [image, sampler] = self.operands(instruction)?;
                let half = emit!(self, ty, "insertvalue {ty} undef, {image}, 0");
                emit!(self, ty, "insertvalue {half}, {sampler}, 1")
            }
            Image => {
                let [both] = self.operands(instruction)?;
                self.split(&both)?.0
            }
            ImageSampleExplicitLod => {
                let [both, place] = self.operands(instruction)?;
                let (image, sampler) = self.split(&both)?;
                self.read((image, Some(sampler)), place, ty, instruction.after(2))?
            }
            ImageRead => {
                let [image, place] = self.operands(instruction)?;
                self.read((image, None), place, ty, instruction.after(2))?
            }
            ImageWrite => {
                let [image, place, colour] = self.operands(instruction)?;
                let ((name, is_signed), kind) =
                    (function_for("write", &colour.ty, instruction.after(3))?, kind_of(&image)?);
                let colour = self.with_lanes(colour, if kind.is_depth { 1 } else { 4 })?.with_sign(is_signed)?;
                let place = self.place(kind, place)?;
                self.call(&name, ty, [image.signed()?, place, colour])?
            }
            ImageQuerySize | ImageQuerySizeLod => {
                let [image] = self.operands(instruction)?;
                let (kind, mut sizes) = (kind_of(&image)?, Vec::new());
                let sides = [("width", 32), ("height", 32), ("depth", 32)].into_iter().take(kind.sides as usize);
                for (name, bits) in sides.chain(kind.is_array.then_some(("array_size", 64))) {
                    let size = self.call(&format!("get_image_{name}"), &Type::int(bits), [image.clone().signed()?])?;
                    sizes.push(self.resize(size, ty.bits()?, false)?);
                }
                self.gather(ty, sizes)?
            }
            ImageQueryOrder | ImageQueryFormat => {
                let [image] = self.operands(instruction)?;
                let (name, first) =
                    if instruction.op == ImageQueryOrder { ("order", FIRST_ORDER) } else { ("data_type", FIRST_TYPE) };
                let token = self.call(&format!("get_image_channel_{name}"), &Type::int(32), [image.signed()?])?;
                let number = emit!(self, token.ty, "sub {token}, {first}");
                self.resize(number, ty.bits()?, false)?
            }
            _ => return Ok(None),
        }))
    }

    fn split(&mut self, both: &Value) -> Result<(Value, Value)> {
        let Shape::SampledImage(image) = &both.ty.shape else { refuse!("a sampled image is needed, not {}", both.ty) };
        Ok((emit!(self, image, "extractvalue {both}, 0"), emit!(self, Type::sampler(), "extractvalue {both}, 1")))
    }

    /// Coordinates as OpenCL C has them: one, two or four.
    fn place(&mut self, kind: types::Image, place: Value) -> Result<Argument> {
        let place = self.with_lanes(place, (kind.sides + u32::from(kind.is_array)).next_power_of_two())?;
        if place.ty.is_float() { place.signed() } else { self.resize(place, 32, true)?.signed() }
    }

    fn read(
        &mut self,
        (image, sampler): (Value, Option<Value>),
        place: Value,
        ty: &Ty,
        operands: &[u32],
    ) -> Result<Value> {
        let ((name, _), kind) = (function_for("read", ty, operands)?, kind_of(&image)?);
        let mut arguments = [image].into_iter().chain(sampler).map(Value::signed).collect::<Result<Vec<_>>>()?;
        arguments.push(self.place(kind, place)?);
        let colour = self.call(&name, &ty.scalar().times(if kind.is_depth { 1 } else { 4 }), arguments)?;
        self.with_lanes(colour, ty.lanes())
    }
}
