#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/support/result.h"

// The few functions of the CUDA driver and NVIDIA's libraries that we call. They are declared here
// and found with dlopen, so that hloscope builds and starts without them. Where the toolkit is
// installed, a test compares these declarations and numbers with its headers.

namespace hloscope::gpu::cuda {

using Handle = void*;  // a context, module, function, stream, event, graph or descriptor
using DevicePointer = uint64_t;

inline constexpr int kAttributeL2Bytes = 38;
inline constexpr int kAttributeCapabilityMajor = 75;
inline constexpr int kAttributeCapabilityMinor = 76;
inline constexpr int kJitErrorLog = 5;
inline constexpr int kJitErrorLogBytes = 6;
inline constexpr int kCaptureRelaxed = 2;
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
  X(cuStreamCreate, Handle*, unsigned)                                                            \
  X(cuStreamBeginCapture_v2, Handle, int)                                                         \
  X(cuStreamEndCapture, Handle, Handle*)                                                          \
  X(cuGraphInstantiateWithFlags, Handle*, Handle, unsigned long long)                             \
  X(cuGraphLaunch, Handle, Handle)                                                                \
  X(cuStreamSynchronize, Handle)                                                                  \
  X(cuEventCreate, Handle*, unsigned)                                                             \
  X(cuEventRecord, Handle, Handle)                                                                \
  X(cuEventElapsedTime, float*, Handle, Handle)

inline constexpr int kBlasPlain = 0, kBlasTransposed = 1;
inline constexpr int kTypeF32 = 0, kTypeF64 = 1, kTypeF16 = 2, kTypeBF16 = 14;
inline constexpr int kTypeS8 = 3, kTypeS32 = 10, kComputeS32 = 72;
inline constexpr int kComputeF32 = 68, kComputeF64 = 70;  // the former is true f32, not TF32
inline constexpr int kGemmDefault = -1;
inline constexpr int kMathFullPrecisionSums = 16;

#define HLOSCOPE_BLAS_FUNCTIONS(X)                                                              \
  X(cublasCreate_v2, Handle*)                                                                   \
  X(cublasSetStream_v2, Handle, Handle)                                                         \
  X(cublasSetWorkspace_v2, Handle, void*, size_t)                                               \
  X(cublasSetMathMode, Handle, int)                                                             \
  X(cublasGemmStridedBatchedEx, Handle, int, int, int, int, int, const void*, const void*, int, \
    int, long long, const void*, int, int, long long, const void*, void*, int, int, long long,  \
    int, int, int)

inline constexpr int kLtTransposeA = 3, kLtTransposeB = 4, kLtEpilogue = 7, kLtBias = 8;
inline constexpr int kLtBatchCount = 5, kLtBatchStride = 6;
inline constexpr uint32_t kLtPlain = 1, kLtRelu = 2, kLtAddsBias = 4, kLtGelu = 32;

#define HLOSCOPE_BLAS_LT_FUNCTIONS(X)                                                      \
  X(cublasLtCreate, Handle*)                                                               \
  X(cublasLtMatmulDescCreate, Handle*, int, int)                                           \
  X(cublasLtMatmulDescSetAttribute, Handle, int, const void*, size_t)                      \
  X(cublasLtMatrixLayoutCreate, Handle*, int, uint64_t, uint64_t, int64_t)                 \
  X(cublasLtMatrixLayoutSetAttribute, Handle, int, const void*, size_t)                    \
  X(cublasLtMatmul, Handle, Handle, const void*, const void*, Handle, const void*, Handle, \
    const void*, const void*, Handle, void*, Handle, const void*, void*, size_t, Handle)

inline constexpr int kDnnF32 = 0, kDnnF16 = 2, kDnnBF16 = 9;
inline constexpr int kDnnChannelsFirst = 0, kDnnChannelsLast = 1;
inline constexpr int kDnnFlipped = 0, kDnnUnflipped = 1;
inline constexpr int kDnnTensorCores = 1, kDnnTrueF32 = 3;
inline constexpr int kDnnRelu = 1, kDnnIdentity = 5, kDnnKeepNan = 1;
inline constexpr int kDnnPrecomputedGemm =
    1;  // the only algorithm for a bias without an activation

// What cuDNN's heuristics say of one algorithm, for any of the three passes.
struct DnnAlgorithm {
  int algorithm, status;
  float time;
  size_t memory;
  int determinism, mathType;
  std::array<int, 3> reserved;
};

// The passes take the same kinds of arguments, in the same order.
#define HLOSCOPE_DNN_PASS(X, choose, size, run)                                             \
  X(choose, Handle, Handle, Handle, Handle, Handle, int, int*, DnnAlgorithm*)               \
  X(size, Handle, Handle, Handle, Handle, Handle, int, size_t*)                             \
  X(run, Handle, const void*, Handle, const void*, Handle, const void*, Handle, int, void*, \
    size_t, const void*, Handle, void*)

#define HLOSCOPE_DNN_FUNCTIONS(X)                                                               \
  X(cudnnCreate, Handle*)                                                                       \
  X(cudnnSetStream, Handle, Handle)                                                             \
  X(cudnnCreateTensorDescriptor, Handle*)                                                       \
  X(cudnnSetTensorNdDescriptorEx, Handle, int, int, int, const int*)                            \
  X(cudnnCreateFilterDescriptor, Handle*)                                                       \
  X(cudnnSetFilterNdDescriptor, Handle, int, int, int, const int*)                              \
  X(cudnnCreateConvolutionDescriptor, Handle*)                                                  \
  X(cudnnSetConvolutionNdDescriptor, Handle, int, const int*, const int*, const int*, int, int) \
  X(cudnnSetConvolutionGroupCount, Handle, int)                                                 \
  X(cudnnSetConvolutionMathType, Handle, int)                                                   \
  X(cudnnCreateActivationDescriptor, Handle*)                                                   \
  X(cudnnSetActivationDescriptor, Handle, int, int, double)                                     \
  HLOSCOPE_DNN_PASS(X, cudnnGetConvolutionForwardAlgorithm_v7,                                  \
                    cudnnGetConvolutionForwardWorkspaceSize, cudnnConvolutionForward)           \
  HLOSCOPE_DNN_PASS(X, cudnnGetConvolutionBackwardDataAlgorithm_v7,                             \
                    cudnnGetConvolutionBackwardDataWorkspaceSize, cudnnConvolutionBackwardData) \
  HLOSCOPE_DNN_PASS(X, cudnnGetConvolutionBackwardFilterAlgorithm_v7,                           \
                    cudnnGetConvolutionBackwardFilterWorkspaceSize,                             \
                    cudnnConvolutionBackwardFilter)                                             \
  X(cudnnConvolutionBiasActivationForward, Handle, const void*, Handle, const void*, Handle,    \
    const void*, Handle, int, void*, size_t, const void*, Handle, const void*, Handle,          \
    const void*, Handle, Handle, void*)

inline constexpr int kFftR2C = 0x2a, kFftC2R = 0x2c, kFftC2C = 0x29;
inline constexpr int kFftD2Z = 0x6a, kFftZ2D = 0x6c, kFftZ2Z = 0x69;
inline constexpr int kFftForward = -1, kFftInverse = 1;

#define HLOSCOPE_FFT_FUNCTIONS(X)                                                            \
  X(cufftCreate, int*)                                                                       \
  X(cufftSetStream, int, Handle)                                                             \
  X(cufftMakePlanMany64, int, int, long long*, long long*, long long, long long, long long*, \
    long long, long long, int, long long, size_t*)                                           \
  X(cufftXtExec, int, void*, void*, int)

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

struct BlasLt {
  HLOSCOPE_BLAS_LT_FUNCTIONS(HLOSCOPE_DECLARE_FUNCTION)
};

struct Dnn {
  HLOSCOPE_DNN_FUNCTIONS(HLOSCOPE_DECLARE_FUNCTION)
};

struct Fft {
  HLOSCOPE_FFT_FUNCTIONS(HLOSCOPE_DECLARE_FUNCTION)
};

// The errors say what is missing and how to get it.
Result<Driver> loadDriver();
Result<Blas> loadBlas(int driverMajorVersion);
Result<BlasLt> loadBlasLt(int driverMajorVersion);
Result<Dnn> loadDnn();
Result<Fft> loadFft(int driverMajorVersion);

// The driver passes numbers and device addresses in pointer-typed slots.
inline void* asPointer(uint64_t value) {
  return reinterpret_cast<void*>(value);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace hloscope::gpu::cuda
