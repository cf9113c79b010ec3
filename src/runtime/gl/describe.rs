//! Asks GL what an object is.

use super::formats::Pixels;
use super::tokens::*;
use super::worker::Session;
use crate::runtime::cl::*;
use crate::runtime::{Format, Geometry, Result};
use std::ops::RangeInclusive;

const CUBE_FACES: RangeInclusive<u32> = TEXTURE_CUBE_MAP_POSITIVE_X..=TEXTURE_CUBE_MAP_NEGATIVE_Z;

/// An object, as the application names it.
#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    Buffer(u32),
    Texture(Texture),
    Renderbuffer(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Texture {
    pub number: u32,
    /// For a cube map, that of a face.
    pub target: u32,
    pub level: i32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Description {
    pub name: Name,
    /// With no gaps between rows.
    pub bytes: usize,
    pub image: Option<(Format, Geometry)>,
    pub(super) store: Store,
}

/// Where GL keeps the bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Store {
    Buffer { number: u32, offset: usize },
    Texture(Texture, Pixels, [i32; 3]),
    Renderbuffer(u32, Pixels, [i32; 3]),
}

impl Name {
    pub fn texture(number: u32, target: u32, level: i32) -> Result<Self> {
        let texture = Texture { number, target, level };
        ensure!(texture.kinds().is_some(), CL_INVALID_VALUE, "{target:#x} is not a target that can be shared");
        Ok(Self::Texture(texture))
    }

    pub fn number(self) -> u32 {
        let (Self::Buffer(number) | Self::Texture(Texture { number, .. }) | Self::Renderbuffer(number)) = self;
        number
    }

    pub fn object_type(self) -> cl_gl_object_type {
        match self {
            Self::Buffer(_) => CL_GL_OBJECT_BUFFER,
            Self::Texture(texture) => texture.kinds().map_or(0, |(_, object)| object),
            Self::Renderbuffer(_) => CL_GL_OBJECT_RENDERBUFFER,
        }
    }
}

impl Texture {
    /// The kinds of image and of GL object that OpenCL takes it for.
    fn kinds(self) -> Option<(cl_mem_object_type, cl_gl_object_type)> {
        Some(match self.binding() {
            _ if self.target == TEXTURE_CUBE_MAP => return None,
            TEXTURE_1D => (CL_MEM_OBJECT_IMAGE1D, CL_GL_OBJECT_TEXTURE1D),
            TEXTURE_1D_ARRAY => (CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_GL_OBJECT_TEXTURE1D_ARRAY),
            TEXTURE_BUFFER => (CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_GL_OBJECT_TEXTURE_BUFFER),
            TEXTURE_2D | TEXTURE_RECTANGLE | TEXTURE_CUBE_MAP => (CL_MEM_OBJECT_IMAGE2D, CL_GL_OBJECT_TEXTURE2D),
            TEXTURE_2D_ARRAY => (CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_GL_OBJECT_TEXTURE2D_ARRAY),
            TEXTURE_3D => (CL_MEM_OBJECT_IMAGE3D, CL_GL_OBJECT_TEXTURE3D),
            _ => return None,
        })
    }

    pub(super) fn binding(self) -> u32 {
        if CUBE_FACES.contains(&self.target) { TEXTURE_CUBE_MAP } else { self.target }
    }

    /// How many of its sizes halve from level to level.
    fn mipmapped_sides(self) -> usize {
        match self.target {
            TEXTURE_1D | TEXTURE_1D_ARRAY => 1,
            TEXTURE_3D => 3,
            _ => 2,
        }
    }
}

impl Description {
    fn of_image(name: Name, store: Store, format: Format, kind: cl_mem_object_type, size: [i32; 3]) -> Result<Self> {
        ensure!(size.iter().all(|&side| side > 0), CL_INVALID_GL_OBJECT, "GL object {} is empty", name.number());
        let [width, height, depth] = size.map(|side| side as usize);
        let layers = if kind == CL_MEM_OBJECT_IMAGE1D_ARRAY { height } else { depth };
        let geometry = Geometry { kind, width, height, depth, layers, row_pitch: 0, slice_pitch: 0 };
        Ok(Self { name, bytes: width * height * depth * format.pixel_bytes(), image: Some((format, geometry)), store })
    }
}

/// A binding keeps a deleted object alive, so none outlasts its use.
impl Session {
    /// For an object that is new to us.
    pub fn describe_complete(&self, name: Name) -> Result<Description> {
        if let Name::Texture(texture) = name {
            self.with_texture(texture, || self.check_complete(texture))?;
        }
        self.describe(name).and_then(|found| self.check_readable(&found).map(|()| found))
    }

    pub fn check_unchanged(&self, known: &Description) -> Result<()> {
        let is_same = self.describe(known.name).map_err(|error| error.with_code(CL_INVALID_GL_OBJECT))? == *known;
        ensure!(is_same, CL_INVALID_GL_OBJECT, "GL object {} has been defined anew", known.name.number());
        Ok(())
    }

    fn describe(&self, name: Name) -> Result<Description> {
        match name {
            Name::Buffer(number) => Ok(Description {
                name,
                bytes: self.buffer_size(number)?,
                image: None,
                store: Store::Buffer { number, offset: 0 },
            }),
            Name::Texture(texture) => self.with_texture(texture, || self.describe_texture(texture)),
            Name::Renderbuffer(number) => self.describe_renderbuffer(number),
        }
    }

    /// 0 if GL refuses the question.
    fn buffer_parameter(&self, number: u32, name: u32) -> i64 {
        let mut value = 0;
        self.with_buffer(COPY_READ_BUFFER, number, || {
            gl!(self.gl, GetBufferParameteri64v(COPY_READ_BUFFER, name, &mut value))
        });
        value
    }

    fn buffer_size(&self, number: u32) -> Result<usize> {
        ensure!(gl!(self.gl, IsBuffer(number)) != 0, CL_INVALID_GL_OBJECT, "{number} is not a GL buffer");
        let size = self.buffer_parameter(number, BUFFER_SIZE);
        ensure!(size > 0, CL_INVALID_GL_OBJECT, "GL buffer {number} is empty");
        Ok(size as usize)
    }

    /// Whether the application may keep the buffer mapped while we use it.
    pub fn is_persistent(&self, number: u32) -> bool {
        let flags = self.buffer_parameter(number, BUFFER_STORAGE_FLAGS);
        // A GL that has no such buffers refuses the question.
        self.take_error();
        flags as u32 & MAP_PERSISTENT_BIT != 0
    }

    pub fn with_texture<T>(&self, texture: Texture, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (Texture { number, target, .. }, _) = (texture, self.take_error());
        ensure!(gl!(self.gl, IsTexture(number)) != 0, CL_INVALID_GL_OBJECT, "{number} is not a GL texture");
        gl!(self.gl, BindTexture(texture.binding(), number));
        ensure!(self.take_error().is_none(), CL_INVALID_GL_OBJECT, "GL texture {number} is not for target {target:#x}");
        let result = work();
        gl!(self.gl, BindTexture(texture.binding(), 0));
        result
    }

    /// Of the bound texture; 0 if this GL does not know the name.
    fn level_parameter(&self, Texture { target, level, .. }: Texture, name: u32) -> i32 {
        let mut value = 0;
        gl!(self.gl, GetTexLevelParameteriv(target, level, name, &mut value));
        value
    }

    fn level_size(&self, texture: Texture) -> [i32; 3] {
        [TEXTURE_WIDTH, TEXTURE_HEIGHT, TEXTURE_DEPTH].map(|name| self.level_parameter(texture, name))
    }

    fn describe_texture(&self, texture: Texture) -> Result<Description> {
        let (ask, name) = (|name| self.level_parameter(texture, name), Name::Texture(texture));
        let kind = texture.kinds().map_or(0, |(image, _)| image);
        let pixels = || Pixels::of(ask(TEXTURE_INTERNAL_FORMAT) as u32);
        if texture.target == TEXTURE_BUFFER {
            let (number, offset) = (ask(TEXTURE_BUFFER_DATA_STORE_BINDING) as u32, ask(TEXTURE_BUFFER_OFFSET) as usize);
            let (whole, format) = (self.buffer_size(number)?.saturating_sub(offset), pixels()?.format);
            let bytes =
                usize::try_from(ask(TEXTURE_BUFFER_SIZE)).ok().filter(|&size| size > 0).unwrap_or(whole).min(whole);
            let width = i32::try_from(bytes / format.pixel_bytes()).unwrap_or(i32::MAX);
            return Description::of_image(name, Store::Buffer { number, offset }, format, kind, [width, 1, 1]);
        }
        let size = self.level_size(texture);
        ensure!(size[0] > 0, CL_INVALID_GL_OBJECT, "GL texture {} has no level {}", texture.number, texture.level);
        ensure!(ask(TEXTURE_BORDER) == 0, CL_INVALID_OPERATION, "GL texture {} has a border", texture.number);
        pixels().and_then(|pixels| {
            Description::of_image(name, Store::Texture(texture, pixels, size), pixels.format, kind, size)
        })
    }

    /// Checks the level too.
    fn check_complete(&self, texture: Texture) -> Result<()> {
        let Texture { number, target, level } = texture;
        if [TEXTURE_BUFFER, TEXTURE_RECTANGLE].contains(&target) {
            ensure!(level == 0, CL_INVALID_MIP_LEVEL, "such a texture has only level 0");
            return Ok(());
        }
        let ask = |name| {
            let mut value = 0;
            gl!(self.gl, GetTexParameteriv(texture.binding(), name, &mut value));
            value
        };
        let fixed_levels = Some(ask(TEXTURE_IMMUTABLE_LEVELS)).filter(|&levels| levels > 0);
        let top = fixed_levels.map_or(i32::MAX, |levels| levels - 1);
        let first = Texture { level: ask(TEXTURE_BASE_LEVEL).min(top), ..texture };
        let (size, sides) = (self.level_size(first), texture.mipmapped_sides());
        let halvings = size[..sides].iter().max().and_then(|side| side.checked_ilog2());
        let halvings = halvings.ok_or_else(|| error!(CL_INVALID_GL_OBJECT, "GL texture {number} has no base level"))?;
        let last = (first.level + halvings as i32).min(ask(TEXTURE_MAX_LEVEL)).min(top);
        let levels = if self.is_es { 0 } else { first.level }..=last;
        ensure!(
            levels.contains(&level),
            CL_INVALID_MIP_LEVEL,
            "GL texture {number} has the levels {levels:?}, not {level}"
        );

        let uses_mipmaps = ![NEAREST, LINEAR].contains(&(ask(TEXTURE_MIN_FILTER) as u32));
        let faces = if CUBE_FACES.contains(&target) { CUBE_FACES } else { target..=target };
        let internal = self.level_parameter(first, TEXTURE_INTERNAL_FORMAT);
        for level in first.level..=if uses_mipmaps { last } else { first.level } {
            let expected =
                std::array::from_fn(|d| if d < sides { (size[d] >> (level - first.level)).max(1) } else { size[d] });
            let fits = |part| {
                self.level_size(part) == expected && self.level_parameter(part, TEXTURE_INTERNAL_FORMAT) == internal
            };
            ensure!(
                faces.clone().all(|target| fits(Texture { number, target, level })),
                CL_INVALID_GL_OBJECT,
                "GL texture {number} is incomplete at level {level}; without mipmaps, set GL_TEXTURE_MIN_FILTER to GL_NEAREST or GL_LINEAR"
            );
        }
        Ok(())
    }

    fn describe_renderbuffer(&self, number: u32) -> Result<Description> {
        ensure!(gl!(self.gl, IsRenderbuffer(number)) != 0, CL_INVALID_GL_OBJECT, "{number} is not a GL renderbuffer");
        gl!(self.gl, BindRenderbuffer(RENDERBUFFER, number));
        let names = [RENDERBUFFER_WIDTH, RENDERBUFFER_HEIGHT, RENDERBUFFER_INTERNAL_FORMAT, RENDERBUFFER_SAMPLES];
        let [width, height, internal, samples] = names.map(|name| {
            let mut value = 0;
            gl!(self.gl, GetRenderbufferParameteriv(RENDERBUFFER, name, &mut value));
            value
        });
        gl!(self.gl, BindRenderbuffer(RENDERBUFFER, 0));
        ensure!(width > 0, CL_INVALID_GL_OBJECT, "GL renderbuffer {number} is empty");
        ensure!(samples == 0, CL_INVALID_OPERATION, "GL renderbuffer {number} has several samples");
        let (pixels, size) = (Pixels::of(internal as u32)?, [width, height, 1]);
        let store = Store::Renderbuffer(number, pixels, size);
        Description::of_image(Name::Renderbuffer(number), store, pixels.format, CL_MEM_OBJECT_IMAGE2D, size)
    }
}
