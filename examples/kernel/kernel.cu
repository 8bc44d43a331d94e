// Adds two vectors on the GPU. Without one, it says which CUDA it was built with.
#include <cstdio>

__global__ void add(const float *a, const float *b, float *sum) {
    sum[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}

int main() {
    std::printf("built with CUDA %d.%d\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__);

    constexpr int count = 4;
    float values[3][count] = {{1, 2, 3, 4}, {10, 20, 30, 40}};
    float *device = nullptr;
    if (cudaError_t error = cudaMalloc(&device, sizeof values)) {
        std::printf("no GPU to run on: %s\n", cudaGetErrorString(error));
        return 0;
    }
    cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice);
    add<<<1, count>>>(device, device + count, device + 2 * count);
    cudaError_t error = cudaGetLastError();
    if (!error) error = cudaMemcpy(values, device, sizeof values, cudaMemcpyDeviceToHost);
    if (error) {
        std::printf("the kernel failed: %s\n", cudaGetErrorString(error));
        return 1;
    }
    std::printf("%g %g %g %g\n", values[2][0], values[2][1], values[2][2], values[2][3]);
}
