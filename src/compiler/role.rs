//! The names by which our own machine code says what each of its parameters is, so that it works as bare code too.
//!
//! Users store such code, so a name keeps its meaning for good. `docs/binaries.md` lists them.

use crate::compiler::abi::{Argument, ArgumentKind, Header, Kernel, LOCAL_ALIGNMENT};

/// Starts a line of PTX that gives a kernel's name, then its parameters'. PTX itself only numbers them.
pub const PTX_COMMENT: &str = "// ferricl parameters:";

/// The metadata of a lowered kernel that has each parameter's role. AMD's code generator copies it into the code
/// object.
pub const ROLES: &str = "kernel_arg_name";

const WORD: &str = "ferricl.launch.";

const IMAGE_TYPES: [&str; 6] =
    ["image1d_t", "image1d_buffer_t", "image1d_array_t", "image2d_t", "image2d_array_t", "image3d_t"];

pub fn of_argument(argument: &Argument) -> String {
    match argument.kind {
        ArgumentKind::Local { alignment } => format!("ferricl.local.{alignment}.{}", argument.name),
        ArgumentKind::Sampler => format!("ferricl.sampler.{}", argument.name),
        ArgumentKind::Image { reads, writes, .. } => {
            let access = if reads && writes {
                "read_write"
            } else if reads {
                "read_only"
            } else {
                "write_only"
            };
            let is_spelling = |name: &&str| ArgumentKind::opaque(name, access) == Some(argument.kind);
            let spelling = IMAGE_TYPES.into_iter().find(is_spelling).unwrap_or_default();
            format!("ferricl.{spelling}.{access}.{}", argument.name)
        }
        _ => format!("ferricl.argument.{}", argument.name),
    }
}

/// For a word of the launch header, by the name that [`Header::word`] knows.
pub fn of_word(word: &str) -> String {
    format!("{WORD}{word}")
}

/// The reverse of [`of_word`].
pub fn word_of(role: &str) -> Option<&str> {
    role.strip_prefix(WORD)
}

/// Adds the next parameter of the machine code to `kernel`. `kind` is what the code's own metadata suggests.
pub fn add_parameter(kernel: &mut Kernel, name: &str, kind: ArgumentKind, size: u32) -> Result<(), String> {
    let mut argument = |name: &str, kind| kernel.add_argument(name.to_owned(), kind, size).map(|added| added.offset);
    let offset = match name.splitn(4, '.').collect::<Vec<_>>()[..] {
        ["ferricl", "argument", name] if kind == ArgumentKind::GlobalOrValue => argument(name, ArgumentKind::Value)?,
        ["ferricl", "argument", name] => argument(name, kind)?,
        ["ferricl", "local", alignment, name] if size == 4 => {
            let alignment = alignment.parse().unwrap_or(LOCAL_ALIGNMENT).clamp(1, LOCAL_ALIGNMENT);
            argument(name, ArgumentKind::Local { alignment })?
        }
        ["ferricl", "sampler", name] if size == 8 => argument(name, ArgumentKind::Sampler)?,
        ["ferricl", image, access, name]
            if size == 8
                && let Some(kind) = ArgumentKind::opaque(image, access) =>
        {
            argument(name, kind)?
        }
        ["ferricl", "launch", "checks"] => return Err("it was compiled for the sanitizer".into()),
        ["ferricl", "launch", word] if size == 4 || size == 8 => {
            kernel.prints |= word == "printf_buffer";
            Header::word(word).ok_or_else(|| format!("this release does not know the parameter {name}"))?
        }
        _ => argument(name, kind)?,
    };
    kernel.is_native &= !name.starts_with("ferricl.");
    kernel.parameters.push(offset);
    Ok(())
}
