#include <cublas_v2.h>
#include <cstdio>

int main() {
    int major = 0;
    cublasGetProperty(MAJOR_VERSION, &major);
    std::printf("cublas %d, headers %d\n", major, CUBLAS_VER_MAJOR);
}
