__global__ void nothing() {}

extern "C" int compiled_release() { return CUDART_VERSION; }

extern "C" int launch() {
    nothing<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
