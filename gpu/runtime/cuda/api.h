#pragma once

#include <cstddef>
#include <cstdint>

#include "core/support/result.h"

// The few functions of the CUDA driver and of cuBLAS that we call. They are declared here and
// found with dlopen, so that hloscope builds and starts without either. Where the toolkit is
// installed, a test compares these declarations and numbers with its headers.

namespace hloscope::gpu::cuda {

using Handle = void*;  // a context, module, function, stream, event or cuBLAS handle
using DevicePointer = uint64_t;

inline constexpr int kAttributeL2Bytes = 38;
inline constexpr int kAttributeCapabilityMajor = 75;
inline constexpr int kAttributeCapabilityMinor = 76;
inline constexpr int kJitErrorLog = 5;
inline constexpr int kJitErrorLogBytes = 6;
inline constexpr int kErrorUnsupportedPtx = 222;

// X(exported name, parameter types...). Each returns a status, which is 0 for success.
#define HLOSCOPE_DRIVER_FUNCTIONS(X)                                                              \
  X(cuInit, unsigned)                                                                             \
  X(cuGetErrorString, int, const char**)                                                          \
  X(cuDriverGetVersion, int*)                                                                     \
  X(cuDeviceGet, int*, int)                                                                       \
  X(cuDeviceGetName, char*, int, int)                                                             \
  X(cuDeviceGetAttribute, int*, int, int)                                                         \
  X(cuDevicePrimaryCtxRetain, Handle*, int)                                                       \
  X(cuDevicePrimaryCtxRelease_v2, int)                                                            \
  X(cuCtxSetCurrent, Handle)                                                                      \
  X(cuMemGetInfo_v2, size_t*, size_t*)                                                            \
  X(cuMemAlloc_v2, DevicePointer*, size_t)                                                        \
  X(cuMemcpyHtoD_v2, DevicePointer, const void*, size_t)                                          \
  X(cuMemcpyDtoH_v2, void*, DevicePointer, size_t)                                                \
  X(cuMemcpyDtoDAsync_v2, DevicePointer, DevicePointer, size_t, Handle)                           \
  X(cuMemsetD8Async, DevicePointer, unsigned char, size_t, Handle)                                \
  X(cuModuleLoadDataEx, Handle*, const void*, unsigned, int*, void**)                             \
  X(cuModuleGetFunction, Handle*, Handle, const char*)                                            \
  X(cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    Handle, void**, void**)                                                                       \
  X(cuStreamSynchronize, Handle)                                                                  \
  X(cuEventCreate, Handle*, unsigned)                                                             \
  X(cuEventRecord, Handle, Handle)                                                                \
  X(cuEventElapsedTime, float*, Handle, Handle)

inline constexpr int kBlasPlain = 0, kBlasTransposed = 1;
inline constexpr int kTypeF32 = 0, kTypeF64 = 1, kTypeF16 = 2, kTypeBF16 = 14;
inline constexpr int kComputeF32 = 68, kComputeF64 = 70;  // the former is true f32, not TF32
inline constexpr int kGemmDefault = -1;
inline constexpr int kMathFullPrecisionSums = 16;

#define HLOSCOPE_BLAS_FUNCTIONS(X)                                                              \
  X(cublasCreate_v2, Handle*)                                                                   \
  X(cublasDestroy_v2, Handle)                                                                   \
  X(cublasSetMathMode, Handle, int)                                                             \
  X(cublasGemmStridedBatchedEx, Handle, int, int, int, int, int, const void*, const void*, int, \
    int, long long, const void*, int, int, long long, const void*, void*, int, int, long long,  \
    int, int, int)

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define HLOSCOPE_DECLARE_FUNCTION(name, ...) int (*name)(__VA_ARGS__) = nullptr;

struct Driver {
  HLOSCOPE_DRIVER_FUNCTIONS(HLOSCOPE_DECLARE_FUNCTION)

  // Turns a status into an error that says what was being done.
  Status check(int status, std::string_view doing) const;
};

struct Blas {
  HLOSCOPE_BLAS_FUNCTIONS(HLOSCOPE_DECLARE_FUNCTION)
};

// The errors say what is missing and how to get it.
Result<Driver> loadDriver();
Result<Blas> loadBlas(int driverMajorVersion);

}  // namespace hloscope::gpu::cuda
