//! Feeds the parser that `PARSER` names.
#![no_main]

use std::sync::LazyLock;

static PARSE: LazyLock<cudafind::fuzzing::Parser> = LazyLock::new(|| {
    let name = std::env::var("PARSER").expect("PARSER names a parser");
    cudafind::fuzzing::PARSERS.iter().find(|(known, _)| *known == name).expect("a known parser").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    PARSE(bytes);
});
