//! A source as people save it, made fit for clang.

const MOST_BYTES: usize = 256 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A failure is a build log.
pub fn check(source: &[u8]) -> Result<(), String> {
    if source.len() > MOST_BYTES {
        return Err(format!("error: the source is larger than {} MiB\n", MOST_BYTES >> 20));
    } else if is_utf16(source) {
        return Err("error: the source is in UTF-16; save it as UTF-8\n".into());
    }
    Ok(())
}

/// The source without its byte-order marks, if it has any. Programs put their own lines before a file's, so its mark
/// need not be at the start.
pub fn without_marks(source: &[u8]) -> Option<Vec<u8>> {
    let lines = source.split_inclusive(|&byte| byte == b'\n');
    let has_marks = lines.clone().any(|line| line.starts_with(BYTE_ORDER_MARK));
    has_marks.then(|| lines.flat_map(|line| line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line)).copied().collect())
}

fn is_utf16(source: &[u8]) -> bool {
    let is_ascii_in_pairs =
        |start: &[u8; 6]| [[0, 1], [1, 0]].iter().any(|pair| start.map(|byte| byte.min(1)) == *pair.repeat(3));
    matches!(source, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) || source.first_chunk().is_some_and(is_ascii_in_pairs)
}
