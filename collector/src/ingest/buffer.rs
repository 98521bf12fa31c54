//! A request's bytes. Large ones are mapped from the system, and go back to it as soon as the request
//! ends: the allocator would keep them for a while, and a burst would take twice its budget.

use std::io::{self, Write};
use std::ops::Deref;

use memmap2::MmapMut;

const MOST_ON_HEAP: usize = 256 << 10;

/// Writing to it fails only for want of memory, or past its limit.
pub(super) struct Buffer {
    limit: usize,
    expected: usize,
    heap: Vec<u8>,
    /// It has room for the limit, and only what has been written takes memory.
    mapped: Option<MmapMut>,
    length: usize,
}

impl Buffer {
    /// `expected` is what the sender says will come, or 0.
    pub(super) fn new(limit: usize, expected: usize) -> Self {
        Self { limit, expected, heap: Vec::new(), mapped: None, length: 0 }
    }
}

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.mapped.is_none() && self.expected.max(self.length + bytes.len()) > MOST_ON_HEAP {
            let mut mapped = MmapMut::map_anon(self.limit).map_err(|_| io::ErrorKind::OutOfMemory)?;
            // With huge pages, one byte could take 2 MiB.
            #[cfg(target_os = "linux")]
            let _ = mapped.advise(memmap2::Advice::NoHugePage);
            (&mut mapped[..]).write_all(&std::mem::take(&mut self.heap))?;
            self.mapped = Some(mapped);
        }
        match &mut self.mapped {
            Some(mapped) => (&mut mapped[self.length..]).write_all(bytes)?,
            None => {
                self.heap.try_reserve(bytes.len())?;
                self.heap.extend_from_slice(bytes);
            }
        }
        self.length += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.mapped.as_ref().map_or(&self.heap, |mapped| &mapped[..self.length])
    }
}
