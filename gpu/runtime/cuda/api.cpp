#include "gpu/runtime/cuda/api.h"

#include <dlfcn.h>

#include "gpu/runtime/cuda/toolkit.h"

namespace hloscope::gpu::cuda {
namespace {

template <typename Function>
Status bind(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (function == nullptr) return fail("the installed CUDA is too old: it lacks {}", name);
  return {};
}

void* openToolkitLibrary(const std::string& name) {
  if (void* library = dlopen(name.c_str(), RTLD_NOW)) return library;
  const auto path = findToolkitFile(name);
  return path ? dlopen(path->c_str(), RTLD_NOW) : nullptr;
}

}  // namespace

#define HLOSCOPE_BIND_FUNCTION(name, ...) HLO_CHECK(bind(library, #name, functions.name));

Status Driver::check(int status, std::string_view doing) const {
  if (status == 0) return {};
  const char* text = nullptr;
  cuGetErrorString(status, &text);
  return fail("CUDA could not {}: {} (error {})", doing, text != nullptr ? text : "unknown cause",
              status);
}

Result<Driver> loadDriver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) return fail("there is no NVIDIA driver (libcuda.so.1 was not found)");
  Driver functions;
  HLOSCOPE_DRIVER_FUNCTIONS(HLOSCOPE_BIND_FUNCTION)
  return functions;
}

Result<Blas> loadBlas(int driverMajorVersion) {
  // A cuBLAS that is newer than the driver loads, and then fails to start.
  for (int version = driverMajorVersion; version >= 11; --version) {
    // Opened first, so that cuBLAS finds it even where it is not on the loader's path.
    openToolkitLibrary(fmt::format("libcublasLt.so.{}", version));
    void* library = openToolkitLibrary(fmt::format("libcublas.so.{}", version));
    if (library == nullptr) continue;
    Blas functions;
    HLOSCOPE_BLAS_FUNCTIONS(HLOSCOPE_BIND_FUNCTION)
    return functions;
  }
  return fail("matrix products need cuBLAS 11 to {}, which was not found. {}", driverMajorVersion,
              kHowToGetToolkit);
}

}  // namespace hloscope::gpu::cuda
