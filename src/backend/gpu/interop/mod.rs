//! Memory and synchronisation that a GPU shares with other APIs and other processes.

pub mod api;
mod external;
mod graphics;
mod handshake;
mod pointers;
mod shareable;
mod vulkan;

pub use api::Pointee;
pub use external::{ExternalSemaphore, Imported};
pub use graphics::GlBuffer;
pub use handshake::Handshake;
pub use shareable::Mapped;
pub use vulkan::SemaphoreMaker;
