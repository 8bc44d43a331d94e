//! Link-only copies of the driver's libraries, for toolkits that have none. They are written directly, so they
//! need no compiler.

use crate::Cpu;
use crate::host::files;
use object::{LittleEndian as LE, U16, U32, U64, bytes_of, bytes_of_slice, elf};
use std::path::Path;

/// The interface of one of the driver's libraries.
pub(super) struct Api {
    pub soname: &'static str,
    /// The first is the one that every toolkit with this interface has.
    headers: &'static [&'static str],
    /// What the names of its functions start with, before a capital.
    prefix: &'static str,
    /// The word that marks a declaration.
    marker: &'static str,
    /// Functions whose header may be missing.
    undeclared: &'static [&'static str],
    /// What every function returns.
    status: u8,
}

pub(super) const CUDA: Api = Api {
    soname: "libcuda.so.1",
    headers: &["cuda.h", "cudaEGL.h", "cudaGL.h", "cudaProfiler.h", "cudaVDPAU.h"],
    prefix: "cu",
    marker: "CUDAAPI",
    undeclared: &["cuProfilerInitialize", "cuProfilerStart", "cuProfilerStop"],
    status: CUDA_ERROR_STUB_LIBRARY,
};

pub(super) const NVML: Api = Api {
    soname: "libnvidia-ml.so.1",
    headers: &["nvml.h"],
    prefix: "nvml",
    marker: "DECLDIR",
    undeclared: &[],
    status: NVML_ERROR_DRIVER_NOT_LOADED,
};

const CUDA_ERROR_STUB_LIBRARY: u8 = 34;
const NVML_ERROR_DRIVER_NOT_LOADED: u8 = 9;

/// The stub for the functions that `header`, and the headers that go with it, declare.
pub(super) fn generate(header: &Path, cpu: Cpu) -> Vec<u8> {
    let api = if header.ends_with(NVML.headers[0]) { NVML } else { CUDA };
    let mut names: Vec<_> = api.undeclared.iter().map(|name| (*name).to_owned()).collect();
    for text in api.headers.iter().filter_map(|name| files::read(&header.with_file_name(name)).ok()) {
        names.extend(String::from_utf8_lossy(&text).lines().flat_map(|line| api.functions_in(line)));
    }
    names.sort_unstable();
    names.dedup();
    api.library(&names, cpu)
}

/// The sections, in the order of their headers.
#[derive(Clone, Copy)]
enum Section {
    Null,
    Hash,
    Symbols,
    Strings,
    Text,
    Dynamic,
}

const SECTION_COUNT: usize = Section::Dynamic as usize + 1;
const SEGMENT_COUNT: usize = 3;
const SECTION_ALIGNMENT: usize = 16;

/// The largest that any of the processors uses.
const PAGE_SIZE: usize = 64 << 10;

/// `e_flags` for the ABI of little-endian POWER.
const PPC64_ELF_V2: u32 = 2;

fn half(value: usize) -> U16<LE> {
    U16::new(LE, value as u16)
}

fn word(value: usize) -> U32<LE> {
    U32::new(LE, value as u32)
}

fn long(value: usize) -> U64<LE> {
    U64::new(LE, value as u64)
}

/// A file in the making. It is one segment at address 0, so an offset is also an address.
struct Image {
    bytes: Vec<u8>,
    sections: Vec<elf::SectionHeader64<LE>>,
}

impl Image {
    fn align(&mut self) -> usize {
        self.bytes.resize(self.bytes.len().next_multiple_of(SECTION_ALIGNMENT), 0);
        self.bytes.len()
    }

    /// Appends the contents of a section, and returns where they are.
    fn append(&mut self, section: Section, contents: &[u8]) -> usize {
        let offset = self.align();
        self.bytes.extend(contents);
        let header = &mut self.sections[section as usize];
        (header.sh_addr, header.sh_offset, header.sh_size) =
            (long(offset), long(offset), long(contents.len()));
        offset
    }
}

/// A table of names, each ended by a zero.
struct Strings(Vec<u8>);

impl Strings {
    fn add(&mut self, name: &str) -> usize {
        let offset = self.0.len();
        self.0.extend(name.bytes().chain([0]));
        offset
    }
}

impl Api {
    /// The symbols that a line declares, or that it renames a function to.
    fn functions_in(&self, line: &str) -> Vec<String> {
        let line = line.trim_start();
        // A few declarations have their name on a line of its own.
        if !line.starts_with('#') && !line.starts_with(self.prefix) && !line.contains(self.marker) {
            return Vec::new();
        }
        let words = line.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
        let is_function = |word: &&str| {
            let rest = word.strip_prefix(self.prefix).unwrap_or_default();
            rest.starts_with(|first: char| first.is_ascii_uppercase()) && !rest.ends_with("_t")
        };
        let per_thread = [("__CUDA_API_PTDS", "_ptds"), ("__CUDA_API_PTSZ", "_ptsz")]
            .into_iter()
            .filter(|(wrapper, _)| line.contains(wrapper));
        let suffixes: Vec<_> = per_thread.map(|(_, suffix)| suffix).chain([""]).collect();
        words
            .filter(is_function)
            .flat_map(|name| suffixes.iter().map(move |suffix| format!("{name}{suffix}")))
            .collect()
    }

    /// The machine code of `return status;`.
    fn code(&self, cpu: Cpu) -> Vec<u8> {
        const MOV_W0: u32 = 0x5280_0000;
        const RET_ARM: u32 = 0xd65f_03c0;
        const LI_R3: u32 = 0x3860_0000;
        const BLR: u32 = 0x4e80_0020;
        const MOV_EAX: u8 = 0xb8;
        const RET_X86: u8 = 0xc3;
        let status = u32::from(self.status);
        match cpu {
            Cpu::Aarch64 => [MOV_W0 | status << 5, RET_ARM].map(u32::to_le_bytes).concat(),
            Cpu::Ppc64le => [LI_R3 | status, BLR].map(u32::to_le_bytes).concat(),
            _ => [&[MOV_EAX][..], &status.to_le_bytes(), &[RET_X86]].concat(),
        }
    }

    /// An ELF library in which every function of `names` reports that there is no driver, as NVIDIA's stubs do.
    pub fn library(&self, names: &[String], cpu: Cpu) -> Vec<u8> {
        let mut strings = Strings(vec![0]);
        let headers_size =
            size_of::<elf::FileHeader64<LE>>() + SEGMENT_COUNT * size_of::<elf::ProgramHeader64<LE>>();
        let mut image =
            Image { bytes: vec![0; headers_size], sections: section_headers(&mut strings).into() };

        let code = self.code(cpu);
        let code_at = image.append(Section::Text, &code);
        let function = |name: &String| elf::Sym64 {
            st_name: word(strings.add(name)),
            st_info: elf::STB_GLOBAL << 4 | elf::STT_FUNC,
            st_other: elf::STV_DEFAULT,
            st_shndx: half(Section::Text as usize),
            st_value: long(code_at),
            st_size: long(code.len()),
        };
        let symbols: Vec<_> = [elf::Sym64::default()].into_iter().chain(names.iter().map(function)).collect();
        let symbols_at = image.append(Section::Symbols, bytes_of_slice(&symbols));
        let hash_at = image.append(Section::Hash, bytes_of_slice(&hash_table(symbols.len())));
        let soname = strings.add(self.soname);
        let strings_at = image.append(Section::Strings, &strings.0);
        let dynamic = [
            (elf::DT_SONAME, soname),
            (elf::DT_HASH, hash_at),
            (elf::DT_STRTAB, strings_at),
            (elf::DT_SYMTAB, symbols_at),
            (elf::DT_STRSZ, strings.0.len()),
            (elf::DT_SYMENT, size_of::<elf::Sym64<LE>>()),
            (elf::DT_NULL, 0),
        ]
        .map(|(tag, value)| elf::Dyn64 { d_tag: object::I64::new(LE, tag), d_val: long(value) });
        let dynamic_at = image.append(Section::Dynamic, bytes_of_slice(&dynamic));

        let sections_at = image.align();
        let segments: [_; SEGMENT_COUNT] = [
            segment(elf::PT_LOAD, elf::PF_R | elf::PF_X, 0, sections_at, PAGE_SIZE),
            segment(elf::PT_DYNAMIC, elf::PF_R, dynamic_at, size_of_val(&dynamic), align_of::<u64>()),
            segment(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W, 0, 0, SECTION_ALIGNMENT),
        ];
        let header = file_header(cpu, sections_at);
        let rest = &image.bytes[headers_size..];
        [bytes_of(&header), bytes_of_slice(&segments), rest, bytes_of_slice(&image.sections)].concat()
    }
}

/// One bucket, whose chain runs from the last symbol to the first.
fn hash_table(symbols: usize) -> Vec<U32<LE>> {
    let (buckets, first) = (1, symbols - 1);
    let chain = (0..symbols).map(|index| index.saturating_sub(1));
    [buckets, symbols, first].into_iter().chain(chain).map(word).collect()
}

fn section_headers(strings: &mut Strings) -> [elf::SectionHeader64<LE>; SECTION_COUNT] {
    let header =
        |(name, kind, flags, link, entry_size): (&str, u32, u32, Section, usize)| elf::SectionHeader64 {
            sh_name: word(if name.is_empty() { 0 } else { strings.add(name) }),
            sh_type: U32::new(LE, kind),
            sh_flags: U64::new(LE, flags.into()),
            sh_addr: long(0),
            sh_offset: long(0),
            sh_size: long(0),
            sh_link: word(link as usize),
            // For symbols, the index of the first that is not local.
            sh_info: word((kind == elf::SHT_DYNSYM).into()),
            sh_addralign: long(if kind == elf::SHT_NULL { 0 } else { align_of::<u64>() }),
            sh_entsize: long(entry_size),
        };
    [
        ("", elf::SHT_NULL, 0, Section::Null, 0),
        (".hash", elf::SHT_HASH, elf::SHF_ALLOC, Section::Symbols, size_of::<u32>()),
        (".dynsym", elf::SHT_DYNSYM, elf::SHF_ALLOC, Section::Strings, size_of::<elf::Sym64<LE>>()),
        (".dynstr", elf::SHT_STRTAB, elf::SHF_ALLOC, Section::Null, 0),
        (".text", elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR, Section::Null, 0),
        (".dynamic", elf::SHT_DYNAMIC, elf::SHF_ALLOC, Section::Strings, size_of::<elf::Dyn64<LE>>()),
    ]
    .map(header)
}

fn segment(kind: u32, flags: u32, offset: usize, size: usize, alignment: usize) -> elf::ProgramHeader64<LE> {
    elf::ProgramHeader64 {
        p_type: U32::new(LE, kind),
        p_flags: U32::new(LE, flags),
        p_offset: long(offset),
        p_vaddr: long(offset),
        p_paddr: long(offset),
        p_filesz: long(size),
        p_memsz: long(size),
        p_align: long(alignment),
    }
}

fn file_header(cpu: Cpu, sections_at: usize) -> elf::FileHeader64<LE> {
    let (machine, flags) = match cpu {
        Cpu::Aarch64 => (elf::EM_AARCH64, 0),
        Cpu::Ppc64le => (elf::EM_PPC64, PPC64_ELF_V2),
        _ => (elf::EM_X86_64, 0),
    };
    let size = half(size_of::<elf::FileHeader64<LE>>());
    elf::FileHeader64 {
        e_ident: elf::Ident {
            magic: elf::ELFMAG,
            class: elf::ELFCLASS64,
            data: elf::ELFDATA2LSB,
            version: elf::EV_CURRENT,
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            padding: Default::default(),
        },
        e_type: U16::new(LE, elf::ET_DYN),
        e_machine: U16::new(LE, machine),
        e_version: U32::new(LE, elf::EV_CURRENT.into()),
        e_entry: long(0),
        e_phoff: U64::new(LE, size.get(LE).into()),
        e_shoff: long(sections_at),
        e_flags: U32::new(LE, flags),
        e_ehsize: size,
        e_phentsize: half(size_of::<elf::ProgramHeader64<LE>>()),
        e_phnum: half(SEGMENT_COUNT),
        e_shentsize: half(size_of::<elf::SectionHeader64<LE>>()),
        e_shnum: half(SECTION_COUNT),
        e_shstrndx: half(Section::Strings as usize),
    }
}
