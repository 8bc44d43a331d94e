//! The pieces that the code itself names. Each is looked up while compiling, so a typo does not compile.

use super::Kind::{self, Bitcode, Include, Shared, Static, Stub, Tool};
use super::{Piece, addons, toolkit};

pub const CCCL: Piece = piece("cccl", Include);
pub const CICC: Piece = piece("cicc", Tool);
pub const CRT_HEADERS: Piece = piece("crt", Include);
pub const CUBLAS: Piece = piece("cublas", Shared);
pub const CUDADEVRT: Piece = piece("cudadevrt", Static);
pub const CUDAFE: Piece = piece("cudafe++", Tool);
pub const CUDART: Piece = piece("cudart", Shared);
pub const CUDART_HEADERS: Piece = piece("cudart", Include);
pub const CUDART_STATIC: Piece = piece("cudart", Static);
pub const CUDNN: Piece = piece("cudnn", Shared);
pub const CUFFT: Piece = piece("cufft", Shared);
pub const CULIBOS: Piece = piece("culibos", Static);
pub const CUPTI: Piece = piece("cupti", Shared);
pub const CURAND: Piece = piece("curand", Shared);
pub const CUSOLVER: Piece = piece("cusolver", Shared);
pub const CUSPARSE: Piece = piece("cusparse", Shared);
pub const DRIVER: Piece = piece("cuda", Shared);
pub const DRIVER_HEADERS: Piece = piece("cuda", Include);
pub const DRIVER_STUB: Piece = piece("cuda", Stub);
pub const FATBINARY: Piece = piece("fatbinary", Tool);
pub const LIBDEVICE: Piece = piece("libdevice", Bitcode);
pub const NCCL: Piece = piece("nccl", Shared);
pub const NVCC: Piece = piece("nvcc", Tool);
pub const NVJITLINK: Piece = piece("nvJitLink", Shared);
pub const NVLINK: Piece = piece("nvlink", Tool);
pub const NVML: Piece = piece("nvml", Shared);
pub const NVML_HEADERS: Piece = piece("nvml", Include);
pub const NVML_STUB: Piece = piece("nvml", Stub);
pub const DEVICE_QUERY: Piece = piece("__nvcc_device_query", Tool);
pub const NVRTC: Piece = piece("nvrtc", Shared);
pub const NVSHMEM: Piece = piece("nvshmem_host", Shared);
pub const NVVM: Piece = piece("nvvm", Shared);
pub const NVVM_HEADERS: Piece = piece("nvvm", Include);
pub const PROFILER_HEADERS: Piece = piece("profiler", Include);
pub const PTXAS: Piece = piece("ptxas", Tool);

const fn piece(name: &str, kind: Kind) -> Piece {
    // Iterators and `==` on text cannot run while compiling.
    let mut tables: &[&[super::Family]] = &[toolkit::FAMILIES, addons::FAMILIES];
    while let [table, later_tables @ ..] = tables {
        let mut families = *table;
        while let [family, later_families @ ..] = families {
            let mut members = family.members;
            while let [component, later_members @ ..] = members {
                if component.name.as_bytes().eq_ignore_ascii_case(name.as_bytes())
                    && has(component.kinds, kind)
                {
                    return Piece { family, component, kind };
                }
                members = later_members;
            }
            families = later_families;
        }
        tables = later_tables;
    }
    panic!("the catalog has no such piece");
}

const fn has(kinds: &[Kind], kind: Kind) -> bool {
    matches!(kinds, [first, rest @ ..] if *first as u8 == kind as u8 || has(rest, kind))
}
