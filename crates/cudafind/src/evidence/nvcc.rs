//! The GPU architectures that an nvcc can compile for.

use crate::Arch;
use crate::evidence::binary::Object;
use crate::host::{Bytes, Defect, Probe};

pub struct Architectures;

impl Probe for Architectures {
    type Fact = Vec<Arch>;

    fn key(&self) -> String {
        "architectures".to_owned()
    }

    fn read(&self, file: Bytes) -> Result<Vec<Arch>, Defect> {
        let (_, object) = Object::open(file)?.ok_or(Defect::Malformed)?;
        let constants = object.section(".rodata").or_else(|| object.section(".rdata"));
        let constants = constants.map(|constants| constants.read(0, 160 << 10)).unwrap_or_default();
        // Not `sm_`: several releases hold an `sm_20` that they cannot compile for.
        let name = |at: usize| {
            std::ffi::CStr::from_bytes_until_nul(constants.get(at..at + 13)?)
                .ok()?
                .to_str()
                .ok()?
                .parse()
                .ok()
        };
        let mut archs: Vec<Arch> =
            memchr::memmem::find_iter(&constants, "compute_").filter_map(name).collect::<Vec<_>>();
        archs.sort_unstable();
        archs.dedup();
        Ok(archs)
    }
}
