# Stand-ins for the driver and NVIDIA's libraries. A test puts their folder on the runner's
# LD_LIBRARY_PATH.
add_custom_target(hloscope_doubles)
function(hloscope_add_double name version source)
  add_library(${name}_double SHARED doubles/${source})
  set_target_properties(${name}_double PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${version}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/doubles)
  add_dependencies(hloscope_doubles ${name}_double)
endfunction()
hloscope_add_double(cuda 1 driver.cpp)
target_sources(cuda_double PRIVATE doubles/ptx/arithmetic.cpp doubles/ptx/machine.cpp
                                   doubles/ptx/parser.cpp)
target_compile_options(cuda_double PRIVATE -frounding-math)
hloscope_add_double(cublas 12 blas.cpp)
hloscope_add_double(cublasLt 12 blas.cpp)
hloscope_add_double(cudnn 9 dnn.cpp)
hloscope_add_double(cufft 11 fft.cpp)

find_path(HLOSCOPE_CUDA_HEADERS cublas_v2.h PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(HLOSCOPE_CUDA_HEADERS)
  add_library(hloscope_cuda_headers_check OBJECT doubles/real_headers.cpp)
  target_include_directories(hloscope_cuda_headers_check SYSTEM PRIVATE ${HLOSCOPE_CUDA_HEADERS})
endif()

hloscope_add_tests(gpu_tests
                   SOURCES agreement.cpp arithmetic_test.cpp broken_kernels_test.cpp
                           gpu_check_test.cpp index_test.cpp
                           kernels_test.cpp lowering_test.cpp libraries_test.cpp
                           products_test.cpp random_modules_test.cpp
                           runner_test.cpp shapes_test.cpp simt_test.cpp workloads_test.cpp
                   LIBRARIES hloscope_gpu hloscope_codegen hloscope_cpu hloscope_passes)
add_dependencies(gpu_tests hloscope hloscope_doubles)
get_target_property(HLOSCOPE_LLVM_HEADERS hloscope_codegen INCLUDE_DIRECTORIES)
target_include_directories(gpu_tests SYSTEM PRIVATE ${HLOSCOPE_LLVM_HEADERS})
