unsafe extern "C" {
    safe fn compiled_release() -> i32;
    safe fn launch() -> i32;
    safe fn cudaRuntimeGetVersion(version: &mut i32) -> i32;
}

fn main() {
    let mut linked = 0;
    cudaRuntimeGetVersion(&mut linked);
    println!("compiled with {}, linked with {linked}", compiled_release());
    match launch() {
        0 => println!("the kernel ran"),
        error => println!("the kernel did not run: CUDA error {error}"),
    }
}
