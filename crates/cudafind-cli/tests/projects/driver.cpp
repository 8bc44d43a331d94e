#include <cuda.h>
#include <cstdio>

int main() {
    int version = 0;
    std::printf("headers %d, status %d\n", CUDA_VERSION, cuDriverGetVersion(&version));
}
