use cudafind::Linkage;

fn main() -> Result<(), cudafind::Error> {
    let linkage = if cfg!(feature = "static") { Linkage::Static } else { Linkage::Shared };
    cudafind::link(&["cudart"], linkage)?;
    cc::Build::new().cuda(true).cudart("none").file("src/kernel.cu").compile("kernel");
    println!("cargo::rerun-if-changed=src/kernel.cu");
    Ok(())
}
