//! A source as people save it, made fit for clang.

const MOST_BYTES: usize = 256 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A failure is a build log.
pub fn prepare(source: &[u8]) -> Result<Vec<u8>, String> {
    if source.len() > MOST_BYTES {
        return Err(format!("error: the source is larger than {} MiB\n", MOST_BYTES >> 20));
    } else if is_utf16(source) {
        return Err("error: the source is in UTF-16; save it as UTF-8\n".into());
    }
    // Programs put their own lines before a file's, so its mark need not be at the start.
    let lines = source.split_inclusive(|&byte| byte == b'\n');
    Ok(lines.map(|line| line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line)).collect::<Vec<_>>().concat())
}

fn is_utf16(source: &[u8]) -> bool {
    let is_ascii_in_pairs =
        |start: &[u8; 6]| [[0, 1], [1, 0]].iter().any(|pair| start.map(|byte| byte.min(1)) == *pair.repeat(3));
    matches!(source, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) || source.first_chunk().is_some_and(is_ascii_in_pairs)
}
