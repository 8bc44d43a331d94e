//! The containers in which nvcc embeds GPU code.

use crate::host::Bytes;
use crate::{Arch, Release, Version, catalog::releases};
use memchr::memmem;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

pub const MAGIC: [u8; 4] = [0x50, 0xed, 0x55, 0xba];
const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;
const ARCH_SPECIFIC: u64 = 0x10_0000;
const FAMILY_SPECIFIC: u64 = 0x20_0000;

/// The sections that hold fatbins, in linked and in relocatable code.
pub const SECTIONS: [&str; 3] = [".nv_fatbin", "__nv_relfatbin", ".nv_fatb"];

/// cuBLASLt has some thousands.
const MAX_ENTRIES: usize = 1_000_000;

named_enum! {
    /// The form of embedded GPU code.
    #[non_exhaustive]
    pub enum CodeKind {
        /// Machine code.
        Cubin = "cubin",
        /// Code that the driver compiles.
        Ptx = "ptx",
    }
}

pub struct Entry<'a> {
    pub kind: CodeKind,
    pub arch: Arch,
    /// For PTX, the first release that writes its version.
    pub ptx_release: Option<Release>,
    /// Where its fatbin ends, which tells the entries of one source file from the next's.
    pub fatbin: u64,
    flags: u64,
    payload: Bytes<'a>,
}

fn number(bytes: &[u8], offset: usize, size: usize) -> Option<u64> {
    Some(bytes.get(offset..offset + size)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

/// Every cubin and PTX in a section, which is a run of fatbins with padding between them.
pub fn entries(section: Bytes) -> impl Iterator<Item = Entry> {
    let (mut offset, mut end) = (0, 0);
    let step = move || {
        if offset >= end {
            let ahead = section.read(end, 1024);
            let padding = ahead.iter().position(|&byte| byte != 0)?;
            let header = section.read(end + padding as u64, 16);
            offset =
                end + padding as u64 + number(&header, 6, 2).filter(|_| header.starts_with(&MAGIC))?.max(16);
            end = offset.checked_add(number(&header, 8, 8)?)?;
            return Some(None);
        }
        let header = section.read(offset, 64);
        let field = |offset, size| number(&header, offset, size);
        let payload = section.part(offset + field(4, 4)?.max(48), field(8, 8)?)?;
        offset += field(4, 4)?.max(48) + payload.len();
        let kind = match field(0, 2)? {
            1 => CodeKind::Ptx,
            2 => CodeKind::Cubin,
            _ => return Some(None),
        };
        let flags = field(40, 8)?;
        let suffix =
            [(ARCH_SPECIFIC, 'a'), (FAMILY_SPECIFIC, 'f')].into_iter().find(|(flag, _)| flags & flag != 0);
        let arch = Arch { number: field(28, 4)? as u32, suffix: suffix.map(|(_, suffix)| suffix) };
        let ptx_release = releases::release_of_ptx(field(26, 2)? as u32, field(24, 2)? as u32);
        Some(Some(Entry {
            kind,
            arch,
            ptx_release: Some(ptx_release).filter(|_| kind == CodeKind::Ptx),
            fatbin: end,
            flags,
            payload,
        }))
    };
    std::iter::from_fn(step).take(MAX_ENTRIES).flatten()
}

/// The version of the toolkit that compiled the first cubin in a section.
pub fn compiled_by(section: Bytes) -> Option<Version> {
    let cubin = entries(section).take(64).find(|entry| entry.kind == CodeKind::Cubin)?;
    // The note that names the toolkit is about 127 KB in, so one block nearly always holds it.
    [1, 2, 16].into_iter().find_map(|blocks| toolkit_of(&cubin.start(blocks)?))
}

/// The version of the toolkit that compiled a cubin, from its start.
pub fn toolkit_of(cubin: &[u8]) -> Option<Version> {
    // Before CUDA 13, the ELF header's version field is the release.
    match number(cubin, 20, 4).filter(|_| cubin.starts_with(crate::evidence::elf::MAGIC))? as u32 {
        release @ 70..300 => Some(Release::new(release / 10, release % 10).into()),
        _ => memmem::rfind_iter(cubin, crate::evidence::stamps::RELEASE_STRING)
            .find_map(|at| crate::evidence::stamps::after_release(&cubin[at..])),
    }
}

impl Entry<'_> {
    /// Linking, and each source file without a kernel, leave an entry that holds nothing to run.
    pub fn has_kernels(&self) -> bool {
        let mark = if self.kind == CodeKind::Cubin { ".text." } else { ".entry" };
        !self.may_be_empty()
            || self.start(5).is_none_or(|code| memmem::find(&code, mark.as_bytes()).is_some())
    }

    pub fn may_be_empty(&self) -> bool {
        const LARGEST_EMPTY: u64 = 4096;
        self.payload.len() <= LARGEST_EMPTY
    }

    /// The first `blocks` times 128 KB or so of the code, decompressed.
    fn start(&self, blocks: usize) -> Option<Vec<u8>> {
        if self.flags & ZSTD != 0 {
            zstd_start(self.payload, blocks)
        } else if self.flags & LZ4 != 0 {
            // Decoding fails where the input was cut, after writing all that came before.
            let mut plain = vec![0; 4096 << blocks.min(8)];
            let _ = lz4_flex::block::decompress_into(&self.payload.read(0, 128 << blocks), &mut plain);
            Some(plain)
        } else {
            Some(self.payload.read(0, (blocks as u64) << 17))
        }
    }
}

/// The decoder gives nothing until a frame ends, so the frame is cut short and marked as ending there.
fn zstd_start(frame: Bytes, blocks: usize) -> Option<Vec<u8>> {
    const CHECKSUM: u8 = 4;
    let mut header = frame.read(0, 18);
    *header.get_mut(4)? &= !CHECKSUM;
    let mut decoder = FrameDecoder::new();
    decoder.init(header.as_slice()).ok()?;
    let mut offset = decoder.bytes_read_from_source();
    for remaining in (0..blocks).rev() {
        let block_header = number(&frame.read(offset, 3), 0, 3)?;
        let is_run = block_header >> 1 & 3 == 1;
        let mut block = frame.read(offset, 3 + if is_run { 1 } else { block_header >> 3 });
        block[0] |= u8::from(remaining == 0);
        offset += block.len() as u64;
        if decoder.decode_blocks(block.as_slice(), BlockDecodingStrategy::UptoBlocks(1)).ok()? {
            break;
        }
    }
    decoder.collect()
}
