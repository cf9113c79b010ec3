//! A launch's memory on the device that replays it.

use crate::client::{Context, Handle, NONE, Object, Queue, call, make};
use anyhow::{Context as _, Result, ensure};
use cl_sys::*;
use ferricl_capture::{Block, Image, Launch, Reader};
use std::borrow::Cow;
use std::ptr::null_mut;

pub fn read_blobs(capture: &Reader<'_>, launch: &Launch) -> Result<Vec<Vec<u8>>> {
    Ok(launch.memory.iter().map(|block| capture.blob(&block.contents)).collect::<Result<_, _>>()?)
}

pub enum Place {
    Buffer(Object),
    Image(Object, Image),
    /// For a block that the kernel reaches by a pointer.
    Svm(Svm),
}

/// Freed on drop.
pub struct Svm {
    context: Handle,
    pub address: u64,
}

impl Drop for Svm {
    fn drop(&mut self) {
        let free = || -> Result<()> {
            call!(clSVMFree(self.context, self.address) -> ());
            Ok(())
        };
        _ = free();
    }
}

pub struct Memory<'a> {
    queue: &'a Queue,
    pub places: Vec<Place>,
    /// The blocks that are pointed at, from where they were captured to where they are.
    pub moves: Moves,
    moves_back: Moves,
}

/// Each old address with its size and its new address, sorted.
pub struct Moves(Vec<(u64, u64, u64)>);

impl Moves {
    fn new(moves: impl Iterator<Item = (u64, u64, u64)>) -> Self {
        let mut moves: Vec<_> = moves.collect();
        moves.sort_unstable();
        Self(moves)
    }

    /// Moves each aligned word that points into a block, or just past it.
    pub fn apply<'b>(&self, bytes: impl Into<Cow<'b, [u8]>>) -> Cow<'b, [u8]> {
        let mut bytes = bytes.into();
        if !self.0.is_empty() {
            for word in bytes.to_mut().as_chunks_mut().0 {
                let address = u64::from_ne_bytes(*word);
                let below = self.0[..self.0.partition_point(|&(from, ..)| from <= address)].last();
                if let Some((from, _, to)) = below.filter(|&&(from, size, _)| address - from <= size) {
                    *word = (address - from + to).to_ne_bytes();
                }
            }
        }
        bytes
    }
}

impl<'a> Memory<'a> {
    /// The contents are not yet written.
    pub fn allocate(context: &Context, queue: &'a Queue, blocks: &[Block]) -> Result<Self> {
        let places = blocks.iter().map(|block| Place::new(context.object.raw, block)).collect::<Result<Vec<_>>>()?;
        let moves = blocks.iter().zip(&places).filter_map(|(block, place)| match place {
            Place::Svm(svm) => Some((block.address?, block.contents.bytes as u64, svm.address)),
            _ => None,
        });
        let moves_back = Moves::new(moves.clone().map(|(from, size, to)| (to, size, from)));
        Ok(Self { queue, moves: Moves::new(moves), moves_back, places })
    }

    pub fn write(&self, index: usize, contents: &[u8]) -> Result<()> {
        let contents = self.moves.apply(contents);
        let (queue, size, from) = (self.queue.0.raw, contents.len(), contents.as_ptr());
        match &self.places[index] {
            Place::Buffer(buffer) => {
                call!(clEnqueueWriteBuffer(queue, buffer.raw, CL_TRUE, 0usize, size, from, 0u32, NONE, NONE))
            }
            Place::Image(image, shape) => {
                let (region, row, slice) = (region_of(shape), shape.row_pitch, shape.slice_pitch);
                call!(clEnqueueWriteImage(
                    queue,
                    image.raw,
                    CL_TRUE,
                    &[0usize; 3],
                    &region,
                    row,
                    slice,
                    from,
                    0u32,
                    NONE,
                    NONE
                ))
            }
            Place::Svm(svm) => call!(clEnqueueSVMMemcpy(queue, CL_TRUE, svm.address, from, size, 0u32, NONE, NONE)),
        }
    }

    /// With pointers as they would be in the capture, and with `before` between an image's rows.
    pub fn read(&self, index: usize, before: &[u8]) -> Result<Vec<u8>> {
        let mut contents = before.to_vec();
        let (queue, size, to) = (self.queue.0.raw, contents.len(), contents.as_mut_ptr());
        match &self.places[index] {
            Place::Buffer(buffer) => {
                call!(clEnqueueReadBuffer(queue, buffer.raw, CL_TRUE, 0usize, size, to, 0u32, NONE, NONE))
            }
            Place::Image(image, shape) => {
                let (region, row, slice) = (region_of(shape), shape.row_pitch, shape.slice_pitch);
                call!(clEnqueueReadImage(
                    queue,
                    image.raw,
                    CL_TRUE,
                    &[0usize; 3],
                    &region,
                    row,
                    slice,
                    to,
                    0u32,
                    NONE,
                    NONE
                ))
            }
            Place::Svm(svm) => call!(clEnqueueSVMMemcpy(queue, CL_TRUE, to, svm.address, size, 0u32, NONE, NONE)),
        }?;
        Ok(self.moves_back.apply(contents).into_owned())
    }
}

impl Place {
    fn new(context: Handle, block: &Block) -> Result<Self> {
        let size = block.contents.bytes;
        let buffer = || make!(clCreateBuffer(context, CL_MEM_READ_WRITE, size, NONE), "clReleaseMemObject");
        let Some(shape) = block.image else {
            let Some(captured) = block.address else { return buffer().map(Self::Buffer) };
            // A kernel may count on more than the default alignment, if the allocation had it.
            let allocate =
                |alignment: u32| anyhow::Ok(call!(clSVMAlloc(context, CL_MEM_READ_WRITE, size, alignment) -> u64));
            let address = Some(allocate(1 << captured.trailing_zeros().min(12))?).filter(|&address| address != 0);
            let address = address.map_or_else(|| allocate(0), Ok)?;
            ensure!(address != 0, "it gives no SVM, which the kernel's pointers need");
            return Ok(Self::Svm(Svm { context, address }));
        };
        let pixels = (shape.kind == CL_MEM_OBJECT_IMAGE1D_BUFFER).then(buffer).transpose()?;
        let format = cl_image_format { image_channel_order: shape.order, image_channel_data_type: shape.channel };
        let description = cl_image_desc {
            image_type: shape.kind,
            image_width: shape.width,
            image_height: shape.height,
            image_depth: shape.depth,
            image_array_size: shape.layers,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: pixels.as_ref().map_or(null_mut(), |pixels| pixels.raw),
        };
        let image = make!(clCreateImage(context, CL_MEM_READ_WRITE, &format, &description, NONE), "clReleaseMemObject");
        Ok(Self::Image(image.context("it has no such image")?, shape))
    }
}

fn region_of(image: &Image) -> [usize; 3] {
    match image.kind {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => [image.width, image.layers, 1],
        _ => [image.width, image.height.max(1), image.depth.max(image.layers).max(1)],
    }
}
