//! Lists of properties, as the calls that create objects take them.

use super::Result;
use super::cl::cl_int;
use crate::files::Offered;

/// Splits a zero-terminated property list into its pairs. A name that comes twice is an error of code `invalid`.
pub fn property_pairs(list: &[u64], invalid: cl_int) -> Result<&[[u64; 2]]> {
    let pairs = list.as_chunks().0;
    ensure!(pairs.len() <= 64, invalid, "no object has {} properties", pairs.len());
    for (index, [name, _]) in pairs.iter().enumerate() {
        ensure!(
            pairs[..index].iter().all(|[earlier, _]| earlier != name),
            invalid,
            "property {name:#x} is given twice"
        );
    }
    Ok(pairs)
}

/// The names in a list where some values are themselves zero-terminated lists.
pub struct PropertyNames {
    pub single: &'static [u32],
    pub lists: &'static [u32],
}

impl PropertyNames {
    /// How many words such a list has, given a way to read each. What follows a name that is unknown or repeated need
    /// not be a list any more, so the count ends with it.
    pub fn measure(&self, word: impl Fn(usize) -> u64) -> usize {
        let (mut length, mut seen) = (0, Vec::new());
        loop {
            let name = u32::try_from(word(length)).ok().filter(|name| !seen.contains(name));
            length += 1;
            match name {
                Some(name) if self.single.contains(&name) => length += 1,
                Some(name) if self.lists.contains(&name) => {
                    length += 1 + (length..).take_while(|&at| word(at) != 0).count()
                }
                _ => return length,
            }
            seen.extend(name);
        }
    }

    /// Each name with its value or values. An unknown or repeated name is an error of code `invalid`.
    pub(super) fn split<'a>(&self, mut list: &'a [u64], invalid: cl_int) -> Result<Vec<(u32, &'a [u64])>> {
        let mut entries = Vec::<(u32, _)>::new();
        while let [word @ (1..), rest @ ..] = list {
            let name = u32::try_from(*word).ok().filter(|name| entries.iter().all(|(earlier, _)| earlier != name));
            let (name, count, length) = match (name, rest.iter().position(|&value| value == 0)) {
                (Some(name), _) if self.single.contains(&name) && !rest.is_empty() => (name, 1, 1),
                (Some(name), Some(count)) if self.lists.contains(&name) => (name, count, count + 1),
                _ => return Err(error!(invalid, "property {word:#x} is unknown or given twice")),
            };
            entries.push((name, &rest[..count]));
            list = &rest[length..];
        }
        Ok(entries)
    }
}

/// The `int` that a property holds, whether C has extended its sign or not.
pub fn integer(value: u64) -> Option<i32> {
    u32::try_from(value).map(u32::cast_signed).or(i32::try_from(value.cast_signed())).ok()
}

/// The descriptor that a property holds. If it is none that is open, the error has the code `invalid`.
pub fn descriptor(value: u64, invalid: cl_int) -> Result<Offered> {
    Offered::new(integer(value).unwrap_or(-1))
        .map_err(|error| error!(invalid, "descriptor {} cannot be used: {error}", value.cast_signed()))
}
