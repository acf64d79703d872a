// A stand-in for cuBLAS: its strided, batched product as NVIDIA documents it, with column-major
// matrices and its limits on the leading dimensions. It checks how the runner maps its arguments.

#include <bit>
#include <cstdint>

namespace {

constexpr int kInvalidValue = 7, kNotSupported = 15;
constexpr int kF32 = 0, kF64 = 1, kF16 = 2, kBF16 = 14;
constexpr int kComputeF32 = 68, kComputeF64 = 70;

double load(const void* data, int type, int64_t at) {
  if (type == kF32) return static_cast<const float*>(data)[at];
  if (type == kF64) return static_cast<const double*>(data)[at];
  if (type == kF16) return static_cast<const _Float16*>(data)[at];
  return std::bit_cast<float>(uint32_t{static_cast<const uint16_t*>(data)[at]} << 16);
}

void store(void* data, int type, int64_t at, double value) {
  const auto bits = std::bit_cast<uint32_t>(static_cast<float>(value));
  if (type == kF32) static_cast<float*>(data)[at] = static_cast<float>(value);
  if (type == kF64) static_cast<double*>(data)[at] = value;
  if (type == kF16) static_cast<_Float16*>(data)[at] = static_cast<_Float16>(value);
  if (type == kBF16) static_cast<uint16_t*>(data)[at] = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
extern "C" {

int cublasCreate_v2(void** handle) {
  *handle = static_cast<void*>(handle);
  return 0;
}
int cublasDestroy_v2(void*) { return 0; }
int cublasSetMathMode(void*, int) { return 0; }

int cublasGemmStridedBatchedEx(void*, int turnA, int turnB, int m, int n, int k, const void* alpha,
                               const void* a, int typeA, int leadA, long long strideA,
                               const void* b, int typeB, int leadB, long long strideB,
                               const void* beta, void* c, int typeC, int leadC, long long strideC,
                               int batches, int compute, int) {
  if (leadA < (turnA != 0 ? k : m) || leadB < (turnB != 0 ? n : k) || leadC < m)
    return kInvalidValue;
  const int scalar = typeA == kF64 ? kF64 : kF32;
  if (typeA != typeB || (typeC != typeA && typeC != scalar) ||
      compute != (typeA == kF64 ? kComputeF64 : kComputeF32) || load(beta, scalar, 0) != 0)
    return kNotSupported;
  for (int64_t batch = 0; batch < batches; ++batch) {
    for (int64_t i = 0; i < m; ++i) {
      for (int64_t j = 0; j < n; ++j) {
        double sum = 0;
        for (int64_t p = 0; p < k; ++p)
          sum += load(a, typeA, batch * strideA + (turnA != 0 ? p + i * leadA : i + p * leadA)) *
                 load(b, typeB, batch * strideB + (turnB != 0 ? j + p * leadB : p + j * leadB));
        store(c, typeC, batch * strideC + i + j * leadC, load(alpha, scalar, 0) * sum);
      }
    }
  }
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
