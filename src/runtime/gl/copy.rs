//! Copies an object's bytes to and from OpenCL's memory, by way of a GL buffer of ours.
//!
//! GL can copy any object to a buffer, whatever its tiling and however the application has mapped it. On GL's own GPU the
//! device then reads that buffer in place, so the bytes stay there. Otherwise the host maps it.

use super::describe::{Description, Store, Texture};
use super::formats::Pixels;
use super::link::Link;
use super::tokens::*;
use super::worker::Session;
use crate::runtime::cl::*;
use crate::runtime::transfer::{self, End};
use crate::runtime::{Device, Result};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    FromGl,
    ToGl,
}

/// It grows to the largest object that has passed through it.
pub struct Staging {
    number: u32,
    bytes: usize,
    link: Option<Link>,
}

impl Staging {
    fn new(session: &Session, bytes: usize, gpu: Option<&Arc<Device>>) -> Result<Self> {
        let (gl, mut number, _) = (&session.gl, 0, session.take_error());
        gl!(gl, GenBuffers(1, &mut number));
        gl!(gl, BindBuffer(COPY_WRITE_BUFFER, number));
        gl!(gl, BufferData(COPY_WRITE_BUFFER, bytes, 0, if gpu.is_some() { STREAM_COPY } else { STREAM_READ }));
        gl!(gl, BindBuffer(COPY_WRITE_BUFFER, 0));
        if session.take_error().is_some() {
            gl!(gl, DeleteBuffers(1, &number));
            return Err(error!(CL_OUT_OF_RESOURCES, "GL has no room for a buffer of {bytes} bytes"));
        }
        let link = gpu.map(|gpu| Link::open(session, gpu, number, bytes));
        let link =
            link.and_then(|link| link.inspect_err(|error| log::info!("GL's bytes will cross the bus: {error}")).ok());
        Ok(Self { number, bytes, link })
    }

    pub fn delete(self, session: &Session) {
        self.link.iter().for_each(Link::close);
        gl!(session.gl, DeleteBuffers(1, &self.number));
    }

    /// # Safety
    /// `end` has that many bytes.
    unsafe fn exchange(&self, session: &Session, direction: Direction, end: &End, bytes: usize) -> Result<()> {
        let copy = |own: End| {
            let [to, from] = if direction == Direction::FromGl { [end, &own] } else { [&own, end] };
            // SAFETY: the buffer is at least as large.
            unsafe { transfer::copy(to, from, bytes) }
        };
        if let Some(link) = &self.link {
            return link.borrow(session, |address| copy(End { address, gpu: end.gpu.clone() }));
        }
        let access =
            if direction == Direction::FromGl { MAP_READ_BIT } else { MAP_WRITE_BIT | MAP_INVALIDATE_RANGE_BIT };
        session.with_buffer(COPY_WRITE_BUFFER, self.number, || {
            let address = gl!(session.gl, MapBufferRange(COPY_WRITE_BUFFER, 0, bytes, access));
            ensure!(address != 0, CL_OUT_OF_RESOURCES, "GL cannot map {bytes} bytes");
            let outcome = copy(End::host(address));
            ensure!(
                gl!(session.gl, UnmapBuffer(COPY_WRITE_BUFFER)) != 0,
                CL_OUT_OF_RESOURCES,
                "GL has lost a buffer's bytes"
            );
            outcome
        })
    }
}

impl Session {
    /// `gpu` is GL's own.
    ///
    /// # Safety
    /// `end` has the object's bytes.
    pub unsafe fn copy(
        &mut self,
        direction: Direction,
        object: &Description,
        end: &End,
        gpu: Option<&Arc<Device>>,
    ) -> Result<()> {
        self.check_unchanged(object)?;
        let gpu = gpu.filter(|&gpu| end.gpu.as_ref() == Some(gpu));
        let staging = match self.staging[usize::from(gpu.is_some())].take() {
            Some(staging) if staging.bytes >= object.bytes => staging,
            smaller => {
                smaller.into_iter().for_each(|staging| staging.delete(self));
                Staging::new(self, object.bytes, gpu)?
            }
        };
        // SAFETY: the caller vouches for the end.
        let exchange = || unsafe { staging.exchange(self, direction, end, object.bytes) };
        let outcome = match direction {
            Direction::FromGl => self.copy_within_gl(direction, object, staging.number).and_then(|()| exchange()),
            Direction::ToGl => exchange().and_then(|()| self.copy_within_gl(direction, object, staging.number)),
        };
        self.staging[usize::from(gpu.is_some())] = Some(staging);
        outcome
    }

    /// OpenGL ES reads only what it can draw to, so we try with one pixel.
    pub fn check_readable(&self, object: &Description) -> Result<()> {
        let store = match object.store {
            Store::Texture(texture, pixels, _) if self.is_es => Store::Texture(texture, pixels, [1; 3]),
            Store::Renderbuffer(number, pixels, _) => Store::Renderbuffer(number, pixels, [1; 3]),
            _ => return Ok(()),
        };
        let staging = Staging::new(self, 16, None)?;
        let outcome = self.copy_within_gl(Direction::FromGl, &Description { store, ..*object }, staging.number);
        staging.delete(self);
        outcome.map_err(|error| error.with_code(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR))
    }

    pub fn with_buffer<T>(&self, target: u32, number: u32, work: impl FnOnce() -> T) -> T {
        gl!(self.gl, BindBuffer(target, number));
        let result = work();
        gl!(self.gl, BindBuffer(target, 0));
        result
    }

    fn check_copied(&self) -> Result<()> {
        match self.take_error() {
            Some(code) => {
                Err(error!(CL_OUT_OF_RESOURCES, "GL does not copy the object, and gives the error {code:#x}"))
            }
            None => Ok(()),
        }
    }

    fn copy_within_gl(&self, direction: Direction, object: &Description, staging: u32) -> Result<()> {
        self.take_error();
        match object.store {
            Store::Buffer { number, offset } => {
                let mut sides = [(number, offset), (staging, 0)];
                sides.rotate_left(usize::from(direction == Direction::ToGl));
                let [(from, start), (to, place)] = sides;
                let copy =
                    || gl!(self.gl, CopyBufferSubData(COPY_READ_BUFFER, COPY_WRITE_BUFFER, start, place, object.bytes));
                self.with_buffer(COPY_READ_BUFFER, from, || self.with_buffer(COPY_WRITE_BUFFER, to, copy));
                self.check_copied()
            }
            Store::Texture(texture, pixels, size) => self.copy_texture(direction, texture, pixels, size, staging),
            Store::Renderbuffer(number, pixels, size) => {
                self.copy_renderbuffer(direction, number, pixels, size, staging)
            }
        }
    }

    fn copy_texture(
        &self,
        direction: Direction,
        texture: Texture,
        pixels: Pixels,
        size: [i32; 3],
        staging: u32,
    ) -> Result<()> {
        let (Texture { target, level, .. }, Pixels { layout, kind, .. }, [width, height, depth]) =
            (texture, pixels, size);
        let copy = || match (direction, target) {
            (Direction::FromGl, _) if self.is_es => self.read_as_framebuffer(texture, pixels, size),
            (Direction::FromGl, _) => gl!(self.gl, GetTexImage(target, level, layout, kind, 0)),
            (_, TEXTURE_1D) => gl!(self.gl, TexSubImage1D(target, level, 0, width, layout, kind, 0)),
            (_, TEXTURE_3D | TEXTURE_2D_ARRAY) => {
                gl!(self.gl, TexSubImage3D(target, level, 0, 0, 0, width, height, depth, layout, kind, 0))
            }
            _ => gl!(self.gl, TexSubImage2D(target, level, 0, 0, width, height, layout, kind, 0)),
        };
        let binding = if direction == Direction::FromGl { PIXEL_PACK_BUFFER } else { PIXEL_UNPACK_BUFFER };
        self.with_texture(texture, || {
            self.with_buffer(binding, staging, copy);
            self.check_copied()
        })
    }

    fn read_as_framebuffer(&self, texture: Texture, pixels: Pixels, [width, height, depth]: [i32; 3]) {
        let (Texture { number, target, level }, mut framebuffer) = (texture, 0);
        let layer_bytes = width as usize * height as usize * pixels.format.pixel_bytes();
        gl!(self.gl, GenFramebuffers(1, &mut framebuffer));
        gl!(self.gl, BindFramebuffer(READ_FRAMEBUFFER, framebuffer));
        for layer in 0..depth {
            match target {
                TEXTURE_3D | TEXTURE_2D_ARRAY => {
                    gl!(self.gl, FramebufferTextureLayer(READ_FRAMEBUFFER, COLOR_ATTACHMENT0, number, level, layer))
                }
                _ => gl!(self.gl, FramebufferTexture2D(READ_FRAMEBUFFER, COLOR_ATTACHMENT0, target, number, level)),
            }
            let offset = layer as usize * layer_bytes;
            gl!(self.gl, ReadPixels(0, 0, width, height, pixels.layout, pixels.kind, offset));
        }
        gl!(self.gl, DeleteFramebuffers(1, &framebuffer));
    }

    /// Only a texture takes pixels from a buffer, so one stands in between.
    fn copy_renderbuffer(
        &self,
        direction: Direction,
        number: u32,
        pixels: Pixels,
        size: [i32; 3],
        staging: u32,
    ) -> Result<()> {
        let (mut twin, [width, height, _]) = (Texture { number: 0, target: TEXTURE_2D, level: 0 }, size);
        gl!(self.gl, GenTextures(1, &mut twin.number));
        gl!(self.gl, BindTexture(TEXTURE_2D, twin.number));
        for filter in [TEXTURE_MIN_FILTER, TEXTURE_MAG_FILTER] {
            gl!(self.gl, TexParameteri(TEXTURE_2D, filter, NEAREST as i32));
        }
        gl!(self.gl, TexImage2D(TEXTURE_2D, 0, pixels.internal, width, height, 0, pixels.layout, pixels.kind, 0));
        let copy = |(from, from_kind), (to, to_kind)| {
            gl!(self.gl, CopyImageSubData(from, from_kind, 0, 0, 0, 0, to, to_kind, 0, 0, 0, 0, width, height, 1));
            self.check_copied()
        };
        let (own, theirs) = ((twin.number, TEXTURE_2D), (number, RENDERBUFFER));
        let through_buffer = |()| self.copy_texture(direction, twin, pixels, size, staging);
        let outcome = match direction {
            Direction::FromGl => copy(theirs, own).and_then(through_buffer),
            Direction::ToGl => through_buffer(()).and_then(|()| copy(own, theirs)),
        };
        gl!(self.gl, DeleteTextures(1, &twin.number));
        outcome
    }
}
