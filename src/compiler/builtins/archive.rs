//! Reads the archives that `build/pack.cpp` writes.

pub struct Archive(pub &'static [u8]);

impl Archive {
    /// The bitcode that defines every overload of `name`.
    pub fn member(&self, name: &str) -> Option<&'static [u8]> {
        let (count, rest) = self.0.split_first_chunk()?;
        let index = &rest.as_chunks::<16>().0[..u32::from_ne_bytes(*count) as usize];
        let part = |entry: &[u8; 16], which: usize| {
            let [offset, size] = bytemuck::cast::<_, [[u32; 2]; 2]>(*entry)[which];
            &self.0[offset as usize..][..size as usize]
        };
        let found = index.binary_search_by(|entry| part(entry, 0).cmp(name.as_bytes())).ok()?;
        Some(part(&index[found], 1))
    }
}
