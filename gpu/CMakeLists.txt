# The plan, its executor and the CUDA runtime. It links nothing of core, LLVM or Qt, so that the
# runner starts on a machine that has only the C library and the NVIDIA driver.
add_library(hloscope_plan STATIC
            plan/bundle.cpp plan/executor.cpp plan/plan_json.cpp plan/random_data.cpp
            runtime/cuda/api.cpp runtime/cuda/convolutions.cpp runtime/cuda/cuda_backend.cpp
            runtime/cuda/libraries.cpp runtime/cuda/products.cpp runtime/cuda/toolkit.cpp)
target_link_libraries(hloscope_plan PUBLIC tl::expected ${CMAKE_DL_LIBS}
                      PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_precompile_headers(hloscope_plan PRIVATE ${HLOSCOPE_COMMON_HEADERS})

add_executable(hloscope-runner runner/main.cpp)
target_link_libraries(hloscope-runner PRIVATE hloscope_plan fmt::fmt-header-only)
target_link_options(hloscope-runner PRIVATE -static-libstdc++ -static-libgcc)

find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
add_library(hloscope_codegen STATIC
            codegen/arithmetic.cpp codegen/complex_arithmetic.cpp codegen/cpu_program.cpp
            codegen/element_emitter.cpp codegen/element_loops.cpp codegen/epilogues.cpp
            codegen/generable.cpp codegen/host_cpu.cpp codegen/index.cpp codegen/indexed_windows.cpp
            codegen/kernel.cpp codegen/kernel_builder.cpp codegen/library_work.cpp
            codegen/math_library.cpp codegen/optimizer.cpp codegen/ptx.cpp codegen/reducer.cpp
            codegen/reducer_group.cpp codegen/small_floats.cpp codegen/value_ref.cpp codegen/shapes/gpu_reduction.cpp
            codegen/shapes/grid.cpp codegen/shapes/host_reduction.cpp codegen/shapes/loop.cpp
            codegen/shapes/reduction_emitter.cpp codegen/shapes/row_fusion.cpp
            codegen/shapes/scan.cpp codegen/shapes/scatter.cpp codegen/shapes/sort.cpp
            codegen/shapes/teamwork.cpp codegen/shapes/transpose.cpp)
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
            runtime/host/convolutions.cpp runtime/host/cpu_backend.cpp runtime/host/fourier.cpp
            runtime/host/matrix_products.cpp runtime/host/onednn.cpp runtime/host/threads.cpp
            runtime/simt/simt.cpp runtime/simt/watcher.cpp)
target_link_libraries(hloscope_cpu PUBLIC fmt::fmt tl::expected
                      PRIVATE Boost::context ${HLOSCOPE_DNNL} -l:libgomp.so.1)
# Otherwise every product of complex numbers is checked for infinities, in KissFFT's inner loops.
set_source_files_properties(runtime/host/fourier.cpp PROPERTIES COMPILE_OPTIONS -fcx-limited-range)

add_library(hloscope_gpu STATIC
            compile/compiler.cpp compile/convolution_launches.cpp compile/frame.cpp
            compile/kernel_launches.cpp compile/library_launches.cpp compile/matrix_form.cpp
            compile/memory_map.cpp compile/plan_writer.cpp compile/planner.cpp
            compile/trip_count.cpp compile/unfolded_convolution.cpp run.cpp runner/client.cpp)
target_link_libraries(hloscope_gpu PUBLIC hloscope_core hloscope_plan
                      PRIVATE hloscope_codegen hloscope_cpu)
target_precompile_headers(hloscope_gpu PRIVATE ${HLOSCOPE_COMMON_HEADERS})
add_dependencies(hloscope_gpu hloscope-runner)
