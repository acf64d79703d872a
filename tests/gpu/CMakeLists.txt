# Stand-ins for the driver and cuBLAS. A test puts their folder on the runner's LD_LIBRARY_PATH.
add_library(hloscope_driver_double SHARED doubles/driver.cpp)
add_library(hloscope_blas_double SHARED doubles/blas.cpp)
set_target_properties(hloscope_driver_double PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
set_target_properties(hloscope_blas_double PROPERTIES OUTPUT_NAME cublas SUFFIX .so.12)
set_target_properties(hloscope_driver_double hloscope_blas_double PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/doubles)

find_path(HLOSCOPE_CUDA_HEADERS cublas_v2.h PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(HLOSCOPE_CUDA_HEADERS)
  add_library(hloscope_cuda_headers_check OBJECT doubles/real_headers.cpp)
  target_include_directories(hloscope_cuda_headers_check SYSTEM PRIVATE ${HLOSCOPE_CUDA_HEADERS})
endif()

hloscope_add_tests(gpu_tests
                   SOURCES agreement.cpp arithmetic_test.cpp gpu_check_test.cpp index_test.cpp
                           kernels_test.cpp products_test.cpp random_modules_test.cpp
                           runner_test.cpp simt_test.cpp workloads_test.cpp
                   LIBRARIES hloscope_gpu hloscope_codegen hloscope_cpu hloscope_passes)
add_dependencies(gpu_tests hloscope hloscope_driver_double hloscope_blas_double)
