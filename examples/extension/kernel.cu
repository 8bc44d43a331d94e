__global__ void square(int *values) { values[blockIdx.x] = blockIdx.x * blockIdx.x; }

cudaError_t fill_with_squares(int *values, int count) {
    int *on_device;
    if (cudaError_t error = cudaMalloc(&on_device, count * sizeof(int))) return error;
    square<<<count, 1>>>(on_device);
    cudaError_t error = cudaGetLastError();
    if (!error) error = cudaMemcpy(values, on_device, count * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    return error;
}

int compiler_version() { return __CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10; }
