cmake_minimum_required(VERSION 3.14)
cmake_policy(SET CMP0146 OLD)
project(legacy C CXX)
find_package(CUDA REQUIRED)

add_library(driver SHARED IMPORTED)
set_target_properties(driver PROPERTIES IMPORTED_LOCATION ${CUDA_CUDA_LIBRARY})
cuda_add_executable(kernel ../kernel.cu OPTIONS -arch=sm_80)
target_link_libraries(kernel driver)
