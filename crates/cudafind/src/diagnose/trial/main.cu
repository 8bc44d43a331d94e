// CCCL's headers and a call into another file both fail when a toolkit mixes releases. A plain kernel does not.
#include <cstdio>
#include <cuda/std/type_traits>

extern __device__ int twice(int value);

__global__ void kernel(int *result) {
    static_assert(cuda::std::is_same<decltype(twice(0)), int>::value, "CCCL works");
    *result = twice(21);
}

int main() {
    int *on_device = nullptr, result = 0;
    cudaError_t status = cudaMalloc(&on_device, sizeof result);
    if (status == cudaSuccess) {
        kernel<<<1, 1>>>(on_device);
        status = cudaGetLastError();
    }
    if (status == cudaSuccess) {
        status = cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost);
    }
    if (status != cudaSuccess) {
        std::printf("%s (%d): %s\n", cudaGetErrorName(status), int(status), cudaGetErrorString(status));
        return 1;
    }
    std::printf("the kernel computed %d\n", result);
    return result != 42;
}
