# The plan, its executor and the CUDA runtime. It links nothing of core, LLVM or Qt, so that the
# runner starts on a machine that has only the C library and the NVIDIA driver.
add_library(hloscope_plan STATIC
            plan/bundle.cpp plan/executor.cpp plan/random_data.cpp
            runtime/cuda/api.cpp runtime/cuda/cuda_backend.cpp runtime/cuda/toolkit.cpp)
target_link_libraries(hloscope_plan PUBLIC tl::expected ${CMAKE_DL_LIBS}
                      PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_precompile_headers(hloscope_plan PRIVATE ${HLOSCOPE_COMMON_HEADERS})

add_executable(hloscope-runner runner/main.cpp)
target_link_libraries(hloscope-runner PRIVATE hloscope_plan fmt::fmt-header-only)
target_link_options(hloscope-runner PRIVATE -static-libstdc++ -static-libgcc)

find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
add_library(hloscope_codegen STATIC
            codegen/arithmetic.cpp codegen/cpu_program.cpp codegen/element_emitter.cpp
            codegen/generable.cpp codegen/gpu_kernels.cpp codegen/host_cpu.cpp
            codegen/host_kernels.cpp codegen/index.cpp codegen/kernel.cpp
            codegen/kernel_builder.cpp codegen/math_library.cpp codegen/optimizer.cpp
            codegen/ptx.cpp codegen/reducer.cpp codegen/reduction_emitter.cpp
            codegen/value_ref.cpp)
target_include_directories(hloscope_codegen SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(hloscope_codegen PUBLIC hloscope_core PRIVATE hloscope_plan hloscope_cpu LLVM)
# The time goes into LLVM itself, so optimising the code that feeds it would only slow the build.
target_compile_options(hloscope_codegen PRIVATE -O1)
target_precompile_headers(hloscope_codegen PRIVATE ${HLOSCOPE_COMMON_HEADERS}
                          <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)

find_package(Boost REQUIRED CONFIG COMPONENTS context)
# oneDNN's own CMake package asks for OpenCL, which its CPU code does not need.
find_library(HLOSCOPE_DNNL dnnl REQUIRED)
add_library(hloscope_cpu STATIC
            runtime/host/cpu_backend.cpp runtime/host/matrix_products.cpp runtime/host/threads.cpp
            runtime/simt/simt.cpp)
target_link_libraries(hloscope_cpu PUBLIC fmt::fmt tl::expected
                      PRIVATE Boost::context ${HLOSCOPE_DNNL} -l:libgomp.so.1)

add_library(hloscope_gpu STATIC
            compile/compiler.cpp compile/matrix_form.cpp compile/memory_map.cpp compile/planner.cpp
            run.cpp runner/client.cpp)
target_link_libraries(hloscope_gpu PUBLIC hloscope_core hloscope_plan
                      PRIVATE hloscope_codegen hloscope_cpu)
target_precompile_headers(hloscope_gpu PRIVATE ${HLOSCOPE_COMMON_HEADERS})
add_dependencies(hloscope_gpu hloscope-runner)
