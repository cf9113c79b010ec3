//! Buffers of OpenGL's that the vendor's runtime lends to us. A GL context has to be current for all that is here.

use super::api::Graphics;
use crate::backend::gpu::api::Handle;
use crate::backend::gpu::call::Call;
use crate::backend::gpu::{Gpu, GpuStream};
use crate::backend::{Address, Fault, Memory};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::ffi::{c_int, c_uint};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

const ALL_DEVICES: c_int = 1;

/// Held while buffers are mapped or unmapped, so that their counts agree with the vendor's state.
static MAPPING: Mutex<()> = Mutex::new(());

impl Gpu {
    /// Whether the GL context is on this GPU, and the runtime lends its buffers.
    pub fn lends_gl_buffers(&self) -> bool {
        let (Some(graphics), Ok(call)) = (self.vendor.graphics(), Call::begin(self.vendor)) else { return false };
        let (mut count, mut ordinals) = (0, [-1; 8]);
        let listed = vendor!(call, graphics.devices(&mut count, ordinals.as_mut_ptr(), 8, ALL_DEVICES));
        listed.is_ok() && count == 1 && ordinals[0] == self.ordinal
    }
}

pub struct GlBuffer {
    gpu: &'static Gpu,
    graphics: &'static Graphics,
    resource: Handle,
    bytes: usize,
    /// Where it was last mapped. The vendor is free to choose another address each time.
    address: AtomicU64,
    /// The maps that no unmap has followed yet. Only the first and the last reach the vendor.
    maps: AtomicU32,
}

impl GlBuffer {
    /// It has to be [unregistered](Self::unregister).
    pub fn register(gpu: &'static Gpu, name: c_uint, bytes: usize) -> Result<Arc<Self>, Fault> {
        let graphics = gpu.vendor.graphics().ok_or_else(|| Fault::Failed("the GPU takes no GL buffers".into()))?;
        let (call, mut resource) = (gpu.enter()?, Handle::default());
        vendor!(call, graphics.register_buffer(&mut resource, name, 0))?;
        let own = [Arc::new(Self { gpu, graphics, resource, bytes, address: 0.into(), maps: 0.into() })];
        // Only a map tells the address.
        Self::map(&own, None).and_then(|_| Self::unmap(&own, None)).inspect_err(|_| own[0].unregister())?;
        Ok(own[0].clone())
    }

    pub fn unregister(&self) {
        let (graphics, resource) = (self.graphics, self.resource);
        let outcome = self.gpu.on_own_stream(|call, stream| {
            if self.maps.load(Relaxed) > 0 {
                _ = vendor!(call, graphics.unmap(1, &resource, stream));
            }
            vendor!(call, graphics.unregister(resource))
        });
        if let Err(fault) = outcome {
            log::debug!("a GL buffer was not unregistered: {fault}");
        }
    }

    /// Takes buffers of one GPU from GL. The stream's later work waits for what the GL context has been given so far;
    /// without a stream, the call does. That does not hold if it returns false, which means that one was mapped already.
    pub fn map(buffers: &[Arc<Self>], stream: Option<&GpuStream>) -> Result<bool, Fault> {
        let _alone = MAPPING.lock();
        let fresh = Self::unmapped(buffers);
        Self::on_stream(&fresh, stream, |call, graphics, stream, resources| {
            let count = resources.len() as c_uint;
            vendor!(call, graphics.map(count, resources.as_ptr(), stream))?;
            let located = fresh.iter().try_for_each(|buffer| buffer.locate(call));
            located.inspect_err(|_| _ = vendor!(call, graphics.unmap(count, resources.as_ptr(), stream)))
        })?;
        buffers.iter().for_each(|buffer| _ = buffer.maps.fetch_add(1, Relaxed));
        Ok(fresh.len() == buffers.len())
    }

    /// Hands them back. The GL context's later work waits for what the stream has so far.
    pub fn unmap(buffers: &[Arc<Self>], stream: Option<&GpuStream>) -> Result<(), Fault> {
        let _alone = MAPPING.lock();
        buffers.iter().for_each(|buffer| _ = buffer.maps.fetch_sub(1, Relaxed));
        Self::on_stream(&Self::unmapped(buffers), stream, |call, graphics, stream, resources| {
            vendor!(call, graphics.unmap(resources.len() as c_uint, resources.as_ptr(), stream))
        })
    }

    fn unmapped(buffers: &[Arc<Self>]) -> SmallVec<[&Self; 8]> {
        buffers.iter().map(Arc::as_ref).filter(|buffer| buffer.maps.load(Relaxed) == 0).collect()
    }

    fn on_stream(
        buffers: &[&Self],
        stream: Option<&GpuStream>,
        work: impl FnOnce(&Call, &Graphics, Handle, &[Handle]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let Some(&&Self { gpu, graphics, .. }) = buffers.first() else { return Ok(()) };
        let resources: SmallVec<[_; 8]> = buffers.iter().map(|buffer| buffer.resource).collect();
        match stream {
            Some(stream) => work(&gpu.enter()?, graphics, stream.handle, &resources),
            None => gpu.on_own_stream(|call, stream| work(call, graphics, stream, &resources)),
        }
    }

    fn locate(&self, call: &Call) -> Result<(), Fault> {
        let (graphics, mut address, mut bytes) = (self.graphics, 0, 0);
        vendor!(call, graphics.mapped_range(&mut address, &mut bytes, self.resource))?;
        if bytes < self.bytes {
            return Err(Fault::Failed(format!("the GL buffer has shrunk from {} to {bytes} bytes", self.bytes)));
        }
        self.address.store(address, Relaxed);
        Ok(())
    }
}

impl Memory for GlBuffer {
    fn address(&self) -> Address {
        self.address.load(Relaxed)
    }
}
