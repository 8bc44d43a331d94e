unsafe extern "C" {
    safe fn compiled_release() -> i32;
}

fn main() {
    let mut version = 0;
    // SAFETY: the pointer is to a live integer.
    unsafe { cudarc::runtime::sys::cudaRuntimeGetVersion(&mut version) };
    println!("headers {}", compiled_release());
}
