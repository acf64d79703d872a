// A stand-in for cuBLAS and cuBLASLt: their products as NVIDIA documents them, with column-major
// matrices and their limits on types and leading dimensions. It checks how the runner maps its
// arguments.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <numbers>

#include "tests/gpu/doubles/elements.h"
#include "tests/gpu/doubles/stream.h"

namespace {

using namespace doubles;

constexpr int kInvalidValue = 7, kNotSupported = 15;
constexpr int kComputeF32 = 68, kComputeF64 = 70, kComputeS32 = 72;
constexpr uint32_t kRelu = 2, kBias = 4, kGelu = 32;

struct Layout {
  int type;
  int64_t rows, columns, leading;
  int32_t batches = 1;
  int64_t batchStride = 0;

  int64_t at(int64_t batch, int64_t row, int64_t column, int32_t turned = 0) const {
    return batch * batchStride + (turned != 0 ? column + row * leading : row + column * leading);
  }
};

struct Settings {
  int compute, scaleType;
  int32_t turnA = 0, turnB = 0;
  uint32_t epilogue = 1;
  const void* bias = nullptr;
};

int checkArguments(const Settings& how, const Layout& a, const Layout& b, const Layout& d) {
  const int wide = a.type == kF64 ? kF64 : a.type == kS8 ? kS32 : kF32;
  const int compute = wide == kF64 ? kComputeF64 : wide == kS32 ? kComputeS32 : kComputeF32;
  if (a.type != b.type || (d.type != a.type && d.type != wide) || how.compute != compute ||
      how.scaleType != wide || (a.type == kS8 && (a.leading % 4 != 0 || b.leading % 4 != 0)))
    return kNotSupported;
  const bool fits =
      (how.turnA != 0 ? a.columns : a.rows) == d.rows &&
      (how.turnB != 0 ? b.rows : b.columns) == d.columns &&
      (how.turnA != 0 ? a.rows : a.columns) == (how.turnB != 0 ? b.columns : b.rows) &&
      a.batches == d.batches && b.batches == d.batches;
  return fits && a.leading >= a.rows && b.leading >= b.rows && d.leading >= d.rows ? 0
                                                                                   : kInvalidValue;
}

double activate(uint32_t epilogue, double x) {
  if ((epilogue & kGelu) != 0)
    return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
  return (epilogue & kRelu) != 0 ? std::max(x, 0.0) : x;
}

struct Product {
  Settings how;
  Layout ofA, ofB, ofC, ofD;
  double scale, kept;

  void run(const void* a, const void* b, const void* c, void* d) const {
    for (int64_t batch = 0; batch < ofD.batches; ++batch) {
      for (int64_t i = 0; i < ofD.rows; ++i) {
        for (int64_t j = 0; j < ofD.columns; ++j) {
          double sum = 0;
          for (int64_t p = 0; p < (how.turnA != 0 ? ofA.rows : ofA.columns); ++p)
            sum += load(a, ofA.type, ofA.at(batch, i, p, how.turnA)) *
                   load(b, ofB.type, ofB.at(batch, p, j, how.turnB));
          sum *= scale;
          if (kept != 0) sum += kept * load(c, ofC.type, ofC.at(batch, i, j));
          if ((how.epilogue & kBias) != 0) sum += load(how.bias, ofD.type, i);
          store(d, ofD.type, ofD.at(batch, i, j), activate(how.epilogue, sum));
        }
      }
    }
  }
};

template <typename T>
int set(T& member, const void* value, size_t bytes) {
  if (bytes != sizeof(T)) return kInvalidValue;
  std::memcpy(static_cast<void*>(&member), value, bytes);
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
extern "C" {

// A handle is the place of its stream.
int cublasCreate_v2(Stream*** handle) {
  static std::deque<Stream*> all;
  *handle = &all.emplace_back();
  return 0;
}
int cublasLtCreate(Stream*** handle) { return cublasCreate_v2(handle); }
int cublasSetStream_v2(Stream** handle, Stream* stream) {
  *handle = stream;
  return 0;
}
int cublasSetWorkspace_v2(void*, void*, size_t) { return 0; }
int cublasSetMathMode(void*, int) { return 0; }

int cublasLtMatmulDescCreate(Settings** made, int compute, int scaleType) {
  static std::deque<Settings> all;
  *made = &all.emplace_back(Settings{compute, scaleType});
  return 0;
}

int cublasLtMatmulDescSetAttribute(Settings* how, int which, const void* value, size_t bytes) {
  if (which == 3 || which == 4) return set(which == 3 ? how->turnA : how->turnB, value, bytes);
  if (which == 7) return set(how->epilogue, value, bytes);
  return which == 8 ? set(how->bias, value, bytes) : kInvalidValue;
}

int cublasLtMatrixLayoutCreate(Layout** made, int type, int64_t rows, int64_t columns,
                               int64_t leading) {
  static std::deque<Layout> all;
  *made = &all.emplace_back(Layout{type, rows, columns, leading});
  return 0;
}

int cublasLtMatrixLayoutSetAttribute(Layout* layout, int which, const void* value, size_t bytes) {
  if (which == 5) return set(layout->batches, value, bytes);
  return which == 6 ? set(layout->batchStride, value, bytes) : kInvalidValue;
}

int cublasLtMatmul(void*, const Settings* how, const void* alpha, const void* a, const Layout* ofA,
                   const void* b, const Layout* ofB, const void* beta, const void* c,
                   const Layout* ofC, void* d, const Layout* ofD, const void*, void*, size_t,
                   Stream* stream) {
  if (const int problem = checkArguments(*how, *ofA, *ofB, *ofD)) return problem;
  if (stream == nullptr) return kInvalidValue;
  return stream->submit(
      [=, product = Product{*how, *ofA, *ofB, *ofC, *ofD, load(alpha, how->scaleType, 0),
                            load(beta, how->scaleType, 0)}] {
        product.run(a, b, c, d);
        return 0;
      });
}

int cublasGemmStridedBatchedEx(Stream** handle, int turnA, int turnB, int m, int n, int k,
                               const void* alpha, const void* a, int typeA, int leadA,
                               long long strideA, const void* b, int typeB, int leadB,
                               long long strideB, const void* beta, void* c, int typeC, int leadC,
                               long long strideC, int batches, int compute, int) {
  const Settings how{compute,
                     compute == kComputeF64   ? kF64
                     : compute == kComputeS32 ? kS32
                                              : kF32,
                     turnA, turnB};
  const Layout ofA{typeA, turnA != 0 ? k : m, turnA != 0 ? m : k, leadA, batches, strideA};
  const Layout ofB{typeB, turnB != 0 ? n : k, turnB != 0 ? k : n, leadB, batches, strideB};
  const Layout ofC{typeC, m, n, leadC, batches, strideC};
  return cublasLtMatmul(nullptr, &how, alpha, a, &ofA, b, &ofB, beta, c, &ofC, c, &ofC, nullptr,
                        nullptr, 0, *handle);
}
}
// NOLINTEND(readability-identifier-naming)
