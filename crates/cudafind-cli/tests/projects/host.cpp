#include <cuda_runtime_api.h>
#include <cstdio>

int main() {
    int runtime = 0;
    cudaRuntimeGetVersion(&runtime);
    std::printf("headers %d\n", CUDART_VERSION);
}
