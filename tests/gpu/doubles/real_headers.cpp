// Compiles only if what the runner declares for itself agrees with the toolkit's headers.

#include <cublas_v2.h>
#include <cuda.h>
#include <type_traits>

#include "gpu/runtime/cuda/api.h"

namespace hloscope::gpu::cuda {
namespace {

// Handles and enumerations are declared as void* and int, which are passed in the same way.
template <typename Ours, typename Theirs>
constexpr bool passedAlike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using Target = std::remove_pointer_t<Ours>;
    if constexpr (std::is_void_v<Target>)
      return true;
    else
      return passedAlike<Target, std::remove_pointer_t<Theirs>>();
  } else {
    return sizeof(Ours) == sizeof(Theirs) && std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
  }
}

template <typename Status, typename... Ours, typename... Theirs>
constexpr bool agrees(int (* /*ours*/)(Ours...), Status (* /*theirs*/)(Theirs...)) {
  return sizeof(Status) == sizeof(int) && (passedAlike<Ours, Theirs>() && ...);
}

// The header overloads the product for an older argument type.
constexpr cublasStatus_t (*cublasGemmStridedBatchedEx)(
    cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*, const void*,
    cudaDataType, int, long long, const void*, cudaDataType, int, long long, const void*, void*,
    cudaDataType, int, long long, int, cublasComputeType_t,
    cublasGemmAlgo_t) = &::cublasGemmStridedBatchedEx;

#define HLOSCOPE_COMPARE(name, ...) \
  static_assert(agrees(static_cast<int (*)(__VA_ARGS__)>(nullptr), name));
HLOSCOPE_DRIVER_FUNCTIONS(HLOSCOPE_COMPARE)
HLOSCOPE_BLAS_FUNCTIONS(HLOSCOPE_COMPARE)

static_assert(kAttributeL2Bytes == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
static_assert(kAttributeCapabilityMajor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(kAttributeCapabilityMinor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
static_assert(kJitErrorLog == CU_JIT_ERROR_LOG_BUFFER);
static_assert(kJitErrorLogBytes == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
static_assert(kErrorUnsupportedPtx == CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
static_assert(kBlasPlain == CUBLAS_OP_N && kBlasTransposed == CUBLAS_OP_T);
static_assert(kTypeF16 == CUDA_R_16F && kTypeBF16 == CUDA_R_16BF);
static_assert(kTypeF32 == CUDA_R_32F && kTypeF64 == CUDA_R_64F);
static_assert(kComputeF32 == CUBLAS_COMPUTE_32F && kComputeF64 == CUBLAS_COMPUTE_64F);
static_assert(kGemmDefault == CUBLAS_GEMM_DEFAULT);
static_assert(kMathFullPrecisionSums == CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);

}  // namespace
}  // namespace hloscope::gpu::cuda
