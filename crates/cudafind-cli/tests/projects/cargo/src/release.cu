__global__ void nothing() {}

extern "C" int compiled_release() { return __CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10; }
