// A CCCL header and a device-side launch are what expose a mixed toolkit.
#include <cuda.h>
#ifndef __clang__
#include <cuda/std/type_traits>
#endif
#include <cstdio>

__global__ void child(int *out) { *out = 1; }

__global__ void parent(int *out) {
#ifdef CDP
    child<<<1, 1>>>(out);
#endif
}

int main(int argc, char **) {
    if (argc > 100) {
        cuInit(0);
        parent<<<1, 1>>>(nullptr);
    }
#ifdef __NVCC__
    static_assert(__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10 == CUDART_VERSION, "mixed");
#endif
    std::printf("headers %d\n", CUDART_VERSION);
}
