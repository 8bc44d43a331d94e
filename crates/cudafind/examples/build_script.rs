//! The whole of a `build.rs`. The benchmark runs it as Cargo would.

fn main() -> Result<(), cudafind::Error> {
    cudafind::link(&["cudart"], cudafind::Linkage::Shared).map(drop)
}
