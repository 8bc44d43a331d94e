fn main() {
    cc::Build::new().cuda(true).cudart("none").file("src/release.cu").compile("release");
}
