use cudafind::Linkage;

fn main() -> Result<(), cudafind::Error> {
    let linkage = if cfg!(feature = "static") { Linkage::Static } else { Linkage::Shared };
    let cuda = cudafind::link(&["cudart"], linkage)?;
    cc::Build::new().cuda(true).cudart("none").compiler(cuda.nvcc()?).file("src/kernel.cu").compile("kernel");
    println!("cargo::rerun-if-changed=src/kernel.cu");
    Ok(())
}
