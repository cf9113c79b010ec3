//! Images: memory objects in linear memory, with a format and a shape.

use super::external::External;
use super::properties::Properties;
use super::storage::Storage;
use super::{Format, HostPointer, Location, Memory, flags};
use crate::backend::{self, Address, Pitched, Placement};
use crate::compiler::abi::{ImageDescriptor, ImageShape};
use crate::runtime::cl::*;
use crate::runtime::commands::Rectangle;
use crate::runtime::transfer::End;
use crate::runtime::{Context, Device, Error, Result};
use parking_lot::Mutex;
use std::sync::Arc;

/// What a `cl_image_desc` says, less its memory object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Geometry {
    pub kind: cl_mem_object_type,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub layers: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

pub struct Image {
    pub format: Format,
    /// With the true pitches, and 0 for whatever the kind of image lacks.
    pub geometry: Geometry,
    pub(in crate::runtime) shape: ImageShape,
    /// The pixels in a row, the rows and the slices. The layers of a 1D array are its rows.
    size: [usize; 3],
    /// The bytes from row to row, and from slice to slice.
    steps: [usize; 2],
    /// For each place where the pixels have been.
    descriptors: Mutex<Vec<(Place, Box<dyn backend::Memory>)>>,
}

type Place = (Location, Address);

impl Image {
    pub const MOST_IN_PLANE: usize = 16384;
    /// Also the most layers of an array.
    pub const MOST_IN_VOLUME: usize = 2048;
    pub const MOST_IN_BUFFER: usize = 1 << 27;

    pub fn formats(context: &Context, flags: cl_mem_flags, kind: cl_mem_object_type) -> Result<Vec<Format>> {
        flags::for_image(flags)?;
        ensure!(Self::shape_of(kind).is_some(), CL_INVALID_VALUE, "{kind:#x} is not a kind of image");
        Ok(Format::all_for(kind).filter(|format| !format.has_stencil() || context.gl().is_ok()).collect())
    }

    fn shape_of(kind: cl_mem_object_type) -> Option<ImageShape> {
        Some(match kind {
            CL_MEM_OBJECT_IMAGE1D => ImageShape::Line,
            CL_MEM_OBJECT_IMAGE1D_BUFFER => ImageShape::Buffer,
            CL_MEM_OBJECT_IMAGE1D_ARRAY => ImageShape::Lines,
            CL_MEM_OBJECT_IMAGE2D => ImageShape::Plane,
            CL_MEM_OBJECT_IMAGE2D_ARRAY => ImageShape::Planes,
            CL_MEM_OBJECT_IMAGE3D => ImageShape::Volume,
            _ => return None,
        })
    }

    pub(super) fn new(format: Format, given: Geometry) -> Result<Self> {
        use ImageShape::*;
        let (Geometry { kind, width, height, depth, layers, .. }, invalid) = (given, CL_INVALID_IMAGE_DESCRIPTOR);
        let shape = Self::shape_of(kind).ok_or_else(|| error!(invalid, "{kind:#x} is not a kind of image"))?;
        format.check(kind)?;
        let (plane, volume) = (Self::MOST_IN_PLANE, Self::MOST_IN_VOLUME);
        let (size, most) = match shape {
            Line => ([width, 1, 1], [plane, 1, 1]),
            Buffer => ([width, 1, 1], [Self::MOST_IN_BUFFER, 1, 1]),
            Lines => ([width, layers, 1], [plane, volume, 1]),
            Plane => ([width, height, 1], [plane, plane, 1]),
            Planes => ([width, height, layers], [plane, plane, volume]),
            Volume => ([width, height, depth], [volume; 3]),
        };
        ensure!(!size.contains(&0), invalid, "the image's size {size:?} is empty");
        ensure!(
            (0..3).all(|d| size[d] <= most[d]),
            CL_INVALID_IMAGE_SIZE,
            "the image's size {size:?} exceeds {most:?}"
        );

        let (pixel, rows) = (format.pixel_bytes(), if shape == Lines { 1 } else { size[1] });
        let pitch = |given: usize, least: usize, unit: usize| {
            let is_valid = given == 0 || (least..1 << 48).contains(&given) && given.is_multiple_of(unit);
            ensure!(is_valid, invalid, "a pitch of {given} is not a multiple of {unit} from {least} on");
            Ok(if given == 0 { least } else { given })
        };
        let has_slices = matches!(shape, Lines | Planes | Volume);
        let row_pitch = pitch(given.row_pitch, width * pixel, pixel)?;
        let slice_pitch = pitch(if has_slices { given.slice_pitch } else { 0 }, row_pitch * rows, row_pitch)?;
        let only_if = |has: bool, value| if has { value } else { 0 };
        let geometry = Geometry {
            height: only_if(matches!(shape, Plane | Planes | Volume), height),
            depth: only_if(shape == Volume, depth),
            layers: only_if(matches!(shape, Lines | Planes), layers),
            row_pitch,
            slice_pitch: only_if(has_slices, slice_pitch),
            ..given
        };
        let steps = if shape == Lines { [slice_pitch, slice_pitch * layers] } else { [row_pitch, slice_pitch] };
        Ok(Self { format, geometry, shape, size, steps, descriptors: Mutex::default() })
    }

    fn bytes(&self) -> usize {
        self.steps[1].saturating_mul(self.size[2])
    }

    /// The bytes of a region of pixels.
    pub fn rectangle(&self, [x, y, z]: [usize; 3], region: [usize; 3]) -> Result<Rectangle> {
        let is_inside = (0..3).all(|d| [x, y, z][d].checked_add(region[d]).is_some_and(|end| end <= self.size[d]));
        ensure!(
            is_inside,
            CL_INVALID_VALUE,
            "the region {region:?} at {:?} leaves the image's {:?}",
            [x, y, z],
            self.size
        );
        let pixel = self.format.pixel_bytes();
        Rectangle::pitched([x * pixel, y, z], [region[0] * pixel, region[1], region[2]], self.steps[0], self.steps[1])
    }

    /// The same region in other memory, from `offset` on. A pitch of 0 means tightly packed.
    pub fn outside(
        &self,
        offset: usize,
        [width, rows, slices]: [usize; 3],
        row_pitch: usize,
        slice_pitch: usize,
    ) -> Result<Rectangle> {
        let extent = [width * self.format.pixel_bytes(), rows, slices];
        ensure!(
            row_pitch == 0 || row_pitch >= extent[0],
            CL_INVALID_VALUE,
            "the row pitch {row_pitch} is less than a row"
        );
        match self.shape {
            ImageShape::Lines => {
                Rectangle::pitched([offset, 0, 0], extent, if slice_pitch == 0 { row_pitch } else { slice_pitch }, 0)
            }
            ImageShape::Planes | ImageShape::Volume => {
                Rectangle::pitched([offset, 0, 0], extent, row_pitch, slice_pitch)
            }
            _ => Rectangle::pitched([offset, 0, 0], extent, row_pitch, 0),
        }
    }

    /// As [`ImageDescriptor::format`].
    pub(in crate::runtime) fn format_bits(&self) -> u32 {
        self.format.order << 16 | self.format.channel
    }

    /// The address of what a kernel on `device` is given, which is made on first use.
    pub(in crate::runtime) fn descriptor(&self, device: &Device, pixels: Address) -> Result<Address> {
        let mut descriptors = self.descriptors.lock();
        if let Some((_, memory)) = descriptors.iter().find(|(place, _)| *place == (device.location, pixels)) {
            return Ok(memory.address());
        }
        let (format, size, [row_pitch, slice_pitch]) =
            (self.format_bits(), self.size.map(|side| side as u32), self.steps.map(|step| step as u64));
        let descriptor = ImageDescriptor { format, size, pixels, row_pitch, slice_pitch };
        let memory = device.backend.allocate(size_of_val(&descriptor), Placement::Device)?;
        let (to, from) =
            (Pitched::linear(memory.address(), false), Pitched::linear(&raw const descriptor as Address, true));
        // SAFETY: both have the descriptor's size.
        unsafe { device.backend.copy_now(to, from, size_of_val(&descriptor)) }?;
        Ok(descriptors.push_mut(((device.location, pixels), memory)).1.address())
    }
}

impl Memory {
    /// `parent` is the buffer or the image whose bytes the new image shares.
    pub fn new_image(
        context: Arc<Context>,
        properties: Vec<u64>,
        flags: cl_mem_flags,
        (format, geometry): (Format, Geometry),
        parent: Option<Arc<Self>>,
        host: Option<HostPointer>,
    ) -> Result<Arc<Self>> {
        let Properties { wants_addresses, external } = Properties::parse(&context, &properties)?;
        ensure!(!wants_addresses, CL_INVALID_PROPERTY, "an image has no device address");
        let image = Image::new(format, geometry)?;
        ensure!(!format.has_stencil(), CL_IMAGE_FORMAT_NOT_SUPPORTED, "only OpenGL's images have a stencil");
        let memory = match (parent, &external) {
            (Some(_), Some(_)) => {
                return Err(error!(CL_INVALID_IMAGE_DESCRIPTOR, "there is both a buffer and an external handle"));
            }
            (None, Some(external)) => {
                let memory = external.open(context, flags::for_image(flags)?, image.bytes(), host);
                let as_for_images = |error: Error| match error.code {
                    CL_INVALID_BUFFER_SIZE => error.with_code(CL_INVALID_IMAGE_SIZE),
                    _ => error,
                };
                memory.map_err(as_for_images)?.showing(image)
            }
            (Some(parent), None) => {
                ensure!(
                    Arc::ptr_eq(&parent.context, &context),
                    CL_INVALID_IMAGE_DESCRIPTOR,
                    "the buffer is another context's"
                );
                let view = parent.image_over(flags, image, geometry)?;
                ensure!(host.is_none(), CL_INVALID_HOST_PTR, "an image of another memory object takes no host_ptr");
                view
            }
            (None, None) => Self::own_image(context, flags::for_image(flags)?, image, geometry, host)?,
        };
        external.into_iter().for_each(External::conclude);
        Ok(Arc::new(Self { properties, ..memory }))
    }

    fn own_image(
        context: Arc<Context>,
        flags: cl_mem_flags,
        image: Image,
        given: Geometry,
        host: Option<HostPointer>,
    ) -> Result<Self> {
        let invalid = CL_INVALID_IMAGE_DESCRIPTOR;
        ensure!(image.shape != ImageShape::Buffer, invalid, "the image has no buffer");
        let needs_host = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0;
        ensure!(host.is_some() == needs_host, CL_INVALID_HOST_PTR, "host_ptr does not go with the flags {flags:#x}");
        ensure!(
            needs_host || given.row_pitch == 0 && given.slice_pitch == 0,
            invalid,
            "there is a pitch but no host_ptr"
        );
        let packed = Image::new(image.format, Geometry { row_pitch: 0, slice_pitch: 0, ..given })?;
        let fits = context.devices.iter().any(|device| packed.bytes() as u64 <= device.max_allocation());
        ensure!(fits, CL_INVALID_IMAGE_SIZE, "no device takes an image of {} bytes", packed.bytes());

        let Some(host) = host.map(HostPointer::address).filter(|_| flags & CL_MEM_COPY_HOST_PTR != 0) else {
            let storage = match host {
                Some(host) => Storage::over_host(host.address(), image.bytes()),
                None => Storage::new(&context, image.bytes(), flags & CL_MEM_ALLOC_HOST_PTR != 0),
            };
            return Ok(Self::over(storage.into(), context, flags, image.bytes()).showing(image));
        };
        let (storage, whole) = (
            Storage::new(&context, packed.bytes(), flags & CL_MEM_ALLOC_HOST_PTR != 0),
            image.rectangle([0; 3], image.size)?,
        );
        // SAFETY: the application passes an image with these pitches, and the packed rows have the storage's size.
        unsafe {
            let rows = (!whole.is_solid()).then(|| whole.gather(host));
            let from = End::host(rows.as_ref().map_or(host, |rows| rows.as_ptr() as Address));
            storage.initialise(context.only_device(), &from, packed.bytes())?;
        }
        Ok(Self::over(storage.into(), context, flags, packed.bytes()).showing(packed))
    }

    fn image_over(self: &Arc<Self>, flags: cl_mem_flags, mut image: Image, given: Geometry) -> Result<Self> {
        let (flags, invalid) = (flags::inherit(self.flags, flags)?, CL_INVALID_IMAGE_DESCRIPTOR);
        if let Some(old) = &self.image {
            let is_same_plane = [old.shape, image.shape] == [ImageShape::Plane; 2] && old.size == image.size;
            ensure!(
                is_same_plane && [0, old.steps[0]].contains(&given.row_pitch),
                invalid,
                "the two images differ in shape"
            );
            ensure!(
                image.format.can_view(old.format),
                CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                "the two formats differ too much"
            );
            image = Image::new(image.format, old.geometry)?;
        }
        ensure!(
            matches!(image.shape, ImageShape::Buffer | ImageShape::Plane),
            invalid,
            "such an image cannot be made of a buffer"
        );
        ensure!(
            image.bytes() <= self.size,
            CL_INVALID_IMAGE_SIZE,
            "the image takes {} bytes of {}",
            image.bytes(),
            self.size
        );
        let is_aligned = self.host_pointer().is_none_or(|host| host.is_multiple_of(image.format.pixel_bytes() as u64));
        ensure!(is_aligned, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the buffer's host_ptr is not aligned for its pixels");
        Ok(self.view(flags, 0, image.bytes()).showing(image))
    }

    /// cl_amd_planar_yuv: plane 0 is the upper two thirds, and plane 1 the rest as pairs of channels.
    pub fn plane(self: &Arc<Self>, plane: cl_uint) -> Result<Arc<Self>> {
        let Image { format, geometry, shape, .. } = *self.image()?;
        let is_narrow = [CL_UNORM_INT8, CL_UNORM_INT16, CL_UNSIGNED_INT8, CL_UNSIGNED_INT16].contains(&format.channel);
        let Geometry { width, height, row_pitch, .. } = geometry;
        let is_planar =
            shape == ImageShape::Plane && format.order == CL_R && is_narrow && height % 3 == 0 && width % 2 == 0;
        let is_paired = row_pitch.is_multiple_of(2 * format.pixel_bytes());
        ensure!(is_planar && is_paired, CL_INVALID_MEM_OBJECT, "the image is not laid out as NV12 or P010");
        let (order, width, height, first_row) = match plane {
            CL_YUV_IMAGE_Y_PLANE_AMD => (CL_R, width, height / 3 * 2, 0),
            CL_YUV_IMAGE_UV_PLANE_AMD => (CL_RG, width / 2, height / 3, height / 3 * 2),
            _ => return Err(error!(CL_INVALID_VALUE, "there is no plane {plane}")),
        };
        let image = Image::new(Format { order, ..format }, Geometry { width, height, ..geometry })?;
        Ok(Arc::new(self.view(self.flags, first_row * row_pitch, image.bytes()).showing(image)))
    }

    fn showing(self, image: Image) -> Self {
        Self { image: Some(image.into()), ..self }
    }

    pub fn image(&self) -> Result<&Image> {
        self.image.as_deref().ok_or_else(|| error!(CL_INVALID_MEM_OBJECT, "the memory object is not an image"))
    }

    pub(in crate::runtime) fn check_buffer(&self) -> Result<()> {
        ensure!(self.image.is_none(), CL_INVALID_MEM_OBJECT, "the memory object is an image, not a buffer");
        Ok(())
    }
}
