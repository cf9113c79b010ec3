//! Acquires and releases OpenGL's objects.
//!
//! If the calling thread has a GL context, an acquire follows that context's earlier commands, and its later ones follow a
//! release. Only CUDA has the GPU see to that. Otherwise the calls wait.

use crate::backend::gpu::GlBuffer;
use crate::runtime::cl::*;
use crate::runtime::gl::{Direction, Link, Object, ShareGroup};
use crate::runtime::memory::Access;
use crate::runtime::queue::Use;
use crate::runtime::{Command, Event, Memory, Queue, Result, Submission};
use std::sync::Arc;

type Enqueued = Result<Option<Arc<Event>>>;

/// The objects that change hands, by how they are shared.
struct Handover<'a> {
    group: &'a Arc<ShareGroup>,
    all: Vec<(&'a Arc<Memory>, &'a Object)>,
    /// Those that have to be copied.
    copied: Vec<(&'a Arc<Memory>, &'a Object)>,
    /// Those that CUDA lends.
    registered: Vec<Arc<GlBuffer>>,
}

/// Unmaps the buffers on drop, so also if its command never runs.
struct Mapped(Arc<ShareGroup>, Vec<Arc<GlBuffer>>);

impl Drop for Mapped {
    fn drop(&mut self) {
        let buffers = std::mem::take(&mut self.1);
        if !buffers.is_empty()
            && let Err(error) = self.0.in_any_context(move || Ok(GlBuffer::unmap(&buffers, None)?))
        {
            log::warn!("a GL buffer was not handed back: {error}");
        }
    }
}

impl<'a> Handover<'a> {
    fn of(queue: &'a Queue, objects: &'a [Arc<Memory>], direction: Direction) -> Result<Self> {
        let group = queue.context.gl()?;
        for memory in objects {
            memory.gl_object()?;
            queue.context.check_same(&memory.context, "memory object")?;
        }
        let mut this = Self { group, all: Vec::new(), copied: Vec::new(), registered: Vec::new() };
        for (memory, loan) in Memory::changing_hands(objects, direction == Direction::FromGl)? {
            let object = memory.gl_object()?;
            this.all.push((memory, object));
            match object.in_place.as_ref().map(|in_place| &in_place.link) {
                Some(Link::Registered(buffer)) => this.registered.push(buffer.clone()),
                None if direction == Direction::FromGl || loan.is_changed() => this.copied.push((memory, object)),
                _ => {}
            }
        }
        Ok(this)
    }

    /// Whether no call has to wait.
    fn is_left_to_gpu(&self) -> bool {
        self.registered.len() == self.all.len() && self.group.is_current()
    }

    /// `afterwards` is dropped once the copies are made.
    fn command(&self, queue: &Queue, direction: Direction, afterwards: Option<Mapped>) -> Result<Command> {
        let (kind, access) = match direction {
            Direction::FromGl => (CL_COMMAND_ACQUIRE_GL_OBJECTS, Access::Overwrite),
            Direction::ToGl => (CL_COMMAND_RELEASE_GL_OBJECTS, Access::Read),
        };
        let pair =
            |(memory, object): &(&Arc<Memory>, &Object)| Ok((object.description, memory.end(Some(&queue.device))?));
        let (group, pairs) = (self.group.clone(), self.copied.iter().map(pair).collect::<Result<Vec<_>>>()?);
        let mut command = if pairs.is_empty() && afterwards.is_none() {
            Command::empty(kind)
        } else {
            let bytes = self.copied.iter().map(|(memory, _)| memory.size).sum();
            let copy = move || {
                let _afterwards = afterwards;
                // SAFETY: the command keeps the memory objects.
                if pairs.is_empty() { Ok(()) } else { unsafe { group.copy(direction, pairs) } }
            };
            Command::on_host(kind, copy).transferring(bytes)
        };
        (command.order.before_all, command.order.after_all) =
            (direction == Direction::FromGl, direction == Direction::ToGl);
        let uses = self.copied.iter().map(|&(memory, _)| Use::whole(memory.clone(), access));
        Ok(command.using(uses).keeping_all(self.all.iter().map(|&(memory, _)| memory.clone())))
    }

    fn set_acquired(&self, is_acquired: bool) {
        self.all.iter().filter_map(|(memory, _)| memory.loan.as_ref()).for_each(|loan| loan.set_acquired(is_acquired));
    }

    /// The buffers are mapped at once, since the commands that follow need their addresses.
    fn map(&self, queue: &Queue) -> Result<()> {
        let (group, buffers) = (self.group, self.registered.clone());
        if self.is_left_to_gpu() {
            self.all.iter().try_for_each(|(_, object)| group.check_exists(&object.description))?;
            if !GlBuffer::map(&buffers, queue.gpu_stream())? {
                group.finish_current();
            }
        } else {
            group.finish_current();
            group.check_unchanged(self.all.iter().map(|(_, object)| object.description).collect())?;
            if !buffers.is_empty() {
                group.in_any_context(move || Ok(GlBuffer::map(&buffers, None)?))?;
            }
        }
        self.all.iter().filter(|(_, object)| object.in_place.is_some()).for_each(|(memory, _)| memory.follow_move());
        Ok(())
    }

    fn mapped(&self) -> Option<Mapped> {
        (!self.registered.is_empty()).then(|| Mapped(self.group.clone(), self.registered.clone()))
    }
}

impl Queue {
    pub fn acquire_gl(self: &Arc<Self>, objects: &[Arc<Memory>], how: Submission) -> Enqueued {
        let handover = Handover::of(self, objects, Direction::FromGl)?;
        let command = handover.command(self, Direction::FromGl, None)?;
        handover.map(self)?;
        self.enqueue(command, how).inspect(|_| handover.set_acquired(true)).inspect_err(|_| drop(handover.mapped()))
    }

    pub fn release_gl(self: &Arc<Self>, objects: &[Arc<Memory>], how: Submission) -> Enqueued {
        let handover = Handover::of(self, objects, Direction::ToGl)?;
        self.check_waits(CL_COMMAND_RELEASE_GL_OBJECTS, &how)?;
        if handover.is_left_to_gpu() {
            let command = handover.command(self, Direction::ToGl, None)?;
            handover.set_acquired(false);
            let submitted = self.submit_now(command, how);
            GlBuffer::unmap(&handover.registered, self.gpu_stream())?;
            return submitted.map(|(event, _)| event);
        }
        handover.set_acquired(false);
        let command = handover.command(self, Direction::ToGl, handover.mapped())?;
        self.enqueue(command, Submission { blocking: handover.group.has_current() && !handover.all.is_empty(), ..how })
    }
}
