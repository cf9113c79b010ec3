//! Program binaries, bare code objects and PTX.
#![no_main]

use ferricl::compiler::Binary;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // With the right size and checksum, a container gets past the first checks.
    let mut sealed = bytes.to_vec();
    if let Some(size) = sealed.get_mut(56..64) {
        size.copy_from_slice(&(bytes.len() + blake3::OUT_LEN).to_le_bytes());
    }
    sealed.extend(*blake3::hash(&sealed).as_bytes());
    for binary in [bytes, &sealed].into_iter().flat_map(Binary::decode) {
        assert_eq!(Binary::decode(&binary.encode().unwrap()).map(|again| again.bitcode), Ok(binary.bitcode));
    }
});
