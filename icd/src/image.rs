//! Creating and asking about images.

use crate::prelude::*;
use driver::runtime::{Format, Geometry, Image};

/// `cl_image_desc`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Description {
    kind: cl_mem_object_type,
    /// The width, the height, the depth and the layers.
    size: [usize; 4],
    pitches: [usize; 2],
    levels_and_samples: [cl_uint; 2],
    parent: Raw<Memory>,
}

impl Description {
    fn plain(kind: cl_mem_object_type, [width, height, depth]: [usize; 3], pitches: [usize; 2]) -> Self {
        Self { kind, size: [width, height, depth, 0], pitches, levels_and_samples: [0; 2], parent: Raw::NULL }
    }

    fn create(
        self,
        context: Arc<Context>,
        properties: Vec<u64>,
        flags: cl_mem_flags,
        format: In<Format>,
        host: In<u8>,
    ) -> Result<Arc<Memory>> {
        let Self { kind, size: [width, height, depth, layers], pitches: [row_pitch, slice_pitch], .. } = self;
        let (geometry, invalid) =
            (Geometry { kind, width, height, depth, layers, row_pitch, slice_pitch }, CL_INVALID_IMAGE_DESCRIPTOR);
        let format =
            format.required("image_format").map_err(|error| error.with_code(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR))?;
        ensure!(self.levels_and_samples == [0; 2], invalid, "images have no mip levels and no samples");
        let parent = self.parent.optional().map_err(|error| error.with_code(invalid))?;
        Memory::new_image(context, properties, flags, (format, geometry), parent, host.host_pointer())
    }

    /// OpenCL 1.1 has one error for all that is wrong with a size or a pitch.
    fn create_as_of_old(
        self,
        context: Raw<Context>,
        flags: cl_mem_flags,
        format: In<Format>,
        host: In<u8>,
    ) -> Result<Arc<Memory>> {
        self.create(context.get()?, Vec::new(), flags, format, host).map_err(|error| match error.code {
            CL_INVALID_IMAGE_DESCRIPTOR => error.with_code(CL_INVALID_IMAGE_SIZE),
            _ => error,
        })
    }
}

fn described(description: In<Description>) -> Result<Description> {
    description.required("image_desc").map_err(|error| error.with_code(CL_INVALID_IMAGE_DESCRIPTOR))
}

pub extern "C" fn clCreateImage(
    context: Raw<Context>,
    flags: cl_mem_flags,
    format: In<Format>,
    description: In<Description>,
    host: In<u8>,
    status: Out<cl_int>,
) -> Raw<Memory> {
    create(status, || {
        context.get().and_then(|context| described(description)?.create(context, Vec::new(), flags, format, host))
    })
}

pub extern "C" fn clCreateImageWithProperties(
    context: Raw<Context>,
    properties: In<u64>,
    flags: cl_mem_flags,
    format: In<Format>,
    description: In<Description>,
    host: In<u8>,
    status: Out<cl_int>,
) -> Raw<Memory> {
    create(status, || {
        let (context, properties) = (context.get()?, properties.properties_of(&Memory::PROPERTY_NAMES)?);
        described(description)?.create(context, properties, flags, format, host)
    })
}

pub extern "C" fn clCreateImage2D(
    context: Raw<Context>,
    flags: cl_mem_flags,
    format: In<Format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: In<u8>,
    status: Out<cl_int>,
) -> Raw<Memory> {
    let description = Description::plain(CL_MEM_OBJECT_IMAGE2D, [width, height, 0], [row_pitch, 0]);
    create(status, || description.create_as_of_old(context, flags, format, host))
}

pub extern "C" fn clCreateImage3D(
    context: Raw<Context>,
    flags: cl_mem_flags,
    format: In<Format>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: In<u8>,
    status: Out<cl_int>,
) -> Raw<Memory> {
    let description = Description::plain(CL_MEM_OBJECT_IMAGE3D, [width, height, depth], [row_pitch, slice_pitch]);
    create(status, || {
        ensure!(depth > 1, CL_INVALID_IMAGE_SIZE, "the depth is {depth}");
        description.create_as_of_old(context, flags, format, host)
    })
}

pub extern "C" fn clGetPlaneFromImageAMD(
    context: Raw<Context>,
    image: Raw<Memory>,
    plane: cl_uint,
    status: Out<cl_int>,
) -> Raw<Memory> {
    create(status, || {
        let (context, image) =
            (context.get()?, image.optional()?.ok_or_else(|| error!(CL_INVALID_VALUE, "the image is null"))?);
        context.check_same(&image.context, "image")?;
        image.plane(plane)
    })
}

pub extern "C" fn clGetSupportedImageFormats(
    context: Raw<Context>,
    flags: cl_mem_flags,
    kind: cl_mem_object_type,
    room: cl_uint,
    formats: Out<Format>,
    count: Out<cl_uint>,
) -> cl_int {
    guard(|| {
        let all = Image::formats(&*context.get()?, flags, kind)?;
        ensure!(formats.is_null() || room > 0, CL_INVALID_VALUE, "num_entries is 0");
        formats.set_all(&all[..all.len().min(room as usize)]);
        count.set(all.len() as cl_uint);
        Ok(())
    })
}

pub extern "C" fn clGetImageInfo(
    memory: Raw<Memory>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (memory, out) = (memory.get()?, Reply::new(room, value, size));
        let Image { format, geometry, .. } = *memory.image()?;
        match name {
            CL_IMAGE_FORMAT => out.put::<Format>(format),
            CL_IMAGE_ELEMENT_SIZE => out.put::<usize>(format.pixel_bytes()),
            CL_IMAGE_ROW_PITCH | CL_IMAGE_BYTE_PITCH_AMD => out.put::<usize>(geometry.row_pitch),
            CL_IMAGE_SLICE_PITCH => out.put::<usize>(geometry.slice_pitch),
            CL_IMAGE_WIDTH => out.put::<usize>(geometry.width),
            CL_IMAGE_HEIGHT => out.put::<usize>(geometry.height),
            CL_IMAGE_DEPTH => out.put::<usize>(geometry.depth),
            CL_IMAGE_ARRAY_SIZE => out.put::<usize>(geometry.layers),
            CL_IMAGE_BUFFER => out.handle(memory.parent.as_ref().filter(|parent| parent.image.is_none())),
            CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => out.put::<cl_uint>(0),
            _ => out.unknown(name),
        }
    })
}
