//! Commands on images.

use crate::prelude::*;
use crate::transfer::Triple;
use driver::runtime::commands::{Side, Span};

/// A region of an image.
struct Pixels {
    memory: Arc<Memory>,
    region: [usize; 3],
    span: Span,
}

impl Pixels {
    fn new(queue: &Queue, image: Raw<Memory>, origin: Triple, region: Triple) -> Result<Self> {
        let memory = image.get()?;
        let (origin, region) = (origin.required("an origin")?, region.required("region")?);
        Ok(Self { span: Span::of_image(queue, &memory, origin, region)?, memory, region })
    }

    fn on_host(&self, host: In<u8>, row_pitch: usize, slice_pitch: usize) -> Result<Side> {
        Ok(Side(host.host_pointer(), self.memory.image()?.outside(0, self.region, row_pitch, slice_pitch)?))
    }

    fn in_buffer(&self, queue: &Queue, buffer: Raw<Memory>, offset: usize) -> Result<Span> {
        let buffer = buffer.get()?;
        let is_own = self.memory.parent.as_ref().is_some_and(|parent| Arc::ptr_eq(parent, &buffer));
        ensure!(!is_own, CL_INVALID_MEM_OBJECT, "the image is made of that buffer");
        Span::new(queue, buffer, self.memory.image()?.outside(offset, self.region, 0, 0)?)
    }
}

pub extern "C" fn clEnqueueReadImage(
    queue: Raw<Queue>,
    image: Raw<Memory>,
    blocking: cl_bool,
    origin: Triple,
    region: Triple,
    row_pitch: usize,
    slice_pitch: usize,
    host: In<u8>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, blocking, |queue| {
            let from = Pixels::new(queue, image, origin, region)?;
            let to = from.on_host(host, row_pitch, slice_pitch)?;
            Command::read(CL_COMMAND_READ_IMAGE, queue, from.span, to)
        })
    })
}

pub extern "C" fn clEnqueueWriteImage(
    queue: Raw<Queue>,
    image: Raw<Memory>,
    blocking: cl_bool,
    origin: Triple,
    region: Triple,
    row_pitch: usize,
    slice_pitch: usize,
    host: In<u8>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, blocking, |queue| {
            let to = Pixels::new(queue, image, origin, region)?;
            let from = to.on_host(host, row_pitch, slice_pitch)?;
            Command::write(CL_COMMAND_WRITE_IMAGE, queue, to.span, from)
        })
    })
}

pub fn copy_image(
    queue: &Queue,
    from: Raw<Memory>,
    to: Raw<Memory>,
    from_origin: Triple,
    to_origin: Triple,
    region: Triple,
) -> Result<Command> {
    let is_same = from.get()?.image()?.format == to.get()?.image()?.format;
    ensure!(is_same, CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
    let (from, to) = (Pixels::new(queue, from, from_origin, region)?, Pixels::new(queue, to, to_origin, region)?);
    Command::copy(CL_COMMAND_COPY_IMAGE, queue, from.span, to.span)
}

pub extern "C" fn clEnqueueCopyImage(
    queue: Raw<Queue>,
    from: Raw<Memory>,
    to: Raw<Memory>,
    from_origin: Triple,
    to_origin: Triple,
    region: Triple,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event)
            .enqueue(queue, CL_FALSE, |queue| copy_image(queue, from, to, from_origin, to_origin, region))
    })
}

pub fn copy_image_to_buffer(
    queue: &Queue,
    image: Raw<Memory>,
    buffer: Raw<Memory>,
    origin: Triple,
    region: Triple,
    offset: usize,
) -> Result<Command> {
    let from = Pixels::new(queue, image, origin, region)?;
    let to = from.in_buffer(queue, buffer, offset)?;
    Command::copy(CL_COMMAND_COPY_IMAGE_TO_BUFFER, queue, from.span, to)
}

pub extern "C" fn clEnqueueCopyImageToBuffer(
    queue: Raw<Queue>,
    image: Raw<Memory>,
    buffer: Raw<Memory>,
    origin: Triple,
    region: Triple,
    offset: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event)
            .enqueue(queue, CL_FALSE, |queue| copy_image_to_buffer(queue, image, buffer, origin, region, offset))
    })
}

pub fn copy_buffer_to_image(
    queue: &Queue,
    buffer: Raw<Memory>,
    image: Raw<Memory>,
    offset: usize,
    origin: Triple,
    region: Triple,
) -> Result<Command> {
    let to = Pixels::new(queue, image, origin, region)?;
    Command::copy(CL_COMMAND_COPY_BUFFER_TO_IMAGE, queue, to.in_buffer(queue, buffer, offset)?, to.span)
}

pub extern "C" fn clEnqueueCopyBufferToImage(
    queue: Raw<Queue>,
    buffer: Raw<Memory>,
    image: Raw<Memory>,
    offset: usize,
    origin: Triple,
    region: Triple,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event)
            .enqueue(queue, CL_FALSE, |queue| copy_buffer_to_image(queue, buffer, image, offset, origin, region))
    })
}

pub fn fill_image(
    queue: &Queue,
    image: Raw<Memory>,
    colour: In<u8>,
    origin: Triple,
    region: Triple,
) -> Result<Command> {
    let to = Pixels::new(queue, image, origin, region)?;
    ensure!(!colour.is_null(), CL_INVALID_VALUE, "fill_color is null");
    Command::fill_image(
        queue,
        to.span,
        &bytemuck::pod_collect_to_vec(colour.slice(4 * to.memory.image()?.format.colour_words())),
    )
}

pub extern "C" fn clEnqueueFillImage(
    queue: Raw<Queue>,
    image: Raw<Memory>,
    colour: In<u8>,
    origin: Triple,
    region: Triple,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| fill_image(queue, image, colour, origin, region)))
}

pub extern "C" fn clEnqueueMapImage(
    queue: Raw<Queue>,
    image: Raw<Memory>,
    blocking: cl_bool,
    flags: cl_map_flags,
    origin: Triple,
    region: Triple,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
    status: Out<cl_int>,
) -> usize {
    guard_value(status, || {
        Waits(n, waits, event).map(queue, blocking, |queue, how| {
            let pixels = Pixels::new(queue, image, origin, region)?;
            let geometry = pixels.memory.image()?.geometry;
            let has_room = !row_pitch.is_null() && (geometry.slice_pitch == 0 || !slice_pitch.is_null());
            ensure!(has_room, CL_INVALID_VALUE, "there is nowhere to put a pitch");
            let mapped = queue.map(pixels.span, flags, how)?;
            row_pitch.set(geometry.row_pitch);
            slice_pitch.set(geometry.slice_pitch);
            Ok(mapped)
        })
    })
}
