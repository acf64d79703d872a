#include "gpu/runtime/host/matrix_products.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <oneapi/dnnl/dnnl.hpp>
#include <optional>

#include "gpu/runtime/host/threads.h"

namespace hloscope::gpu {
namespace {

// One matrix of a batch, or a part of it.
struct View {
  std::byte* data;
  MatrixType type;
  bool transposed;
  int64_t leading;

  int64_t elementBytes() const {
    return type == MatrixType::F64 ? 8 : type == MatrixType::F32 ? 4 : 2;
  }
  View from(int64_t row, int64_t column) const {
    const int64_t distance = transposed ? column * leading + row : row * leading + column;
    return {data + distance * elementBytes(), type, transposed, leading};
  }
  template <typename T>
  T* as() const {
    return reinterpret_cast<T*>(data);
  }
};

View viewOf(const Matrix& matrix, MatrixType type, int64_t batch, std::byte* memory) {
  View view{memory + matrix.region.offset, type, matrix.transposed, matrix.leading};
  view.data += batch * matrix.batchStride * view.elementBytes();
  return view;
}

void widenLine(const uint16_t* from, MatrixType type, int64_t count, float* to) {
  if (type == MatrixType::F16) {
    for (int64_t i = 0; i < count; ++i) to[i] = std::bit_cast<_Float16>(from[i]);
    return;
  }
  for (int64_t i = 0; i < count; ++i) to[i] = std::bit_cast<float>(uint32_t{from[i]} << 16);
}

void narrowLine(const float* from, MatrixType type, int64_t count, uint16_t* to) {
  if (type == MatrixType::F16) {
    for (int64_t i = 0; i < count; ++i)
      to[i] = std::bit_cast<uint16_t>(static_cast<_Float16>(from[i]));
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    const auto bits = std::bit_cast<uint32_t>(from[i]);
    to[i] = std::isnan(from[i]) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
}

// The block as f32: itself, or a copy in `room`.
View asFloats(const View& block, int64_t rows, int64_t columns, std::vector<float>& room) {
  if (block.type == MatrixType::F32) return block;
  const int64_t lines = block.transposed ? columns : rows;
  const int64_t length = block.transposed ? rows : columns;
  room.resize(std::max<size_t>(room.size(), lines * length));
  parallelFor(lines, [&](int64_t begin, int64_t end) {
    for (int64_t line = begin; line < end; ++line)
      widenLine(block.as<uint16_t>() + line * block.leading, block.type, length,
                &room[line * length]);
  });
  return {reinterpret_cast<std::byte*>(room.data()), MatrixType::F32, block.transposed, length};
}

// oneDNN has no f64. Only simt gets here, standing in for cuBLAS.
void multiplyDoubles(const MatrixProduct& product, const View& lhs, const View& rhs,
                     const View& result) {
  for (int64_t i = 0; i < product.m; ++i) {
    for (int64_t j = 0; j < product.n; ++j) {
      double sum = 0;
      for (int64_t k = 0; k < product.k; ++k)
        sum += *lhs.from(i, k).as<double>() * *rhs.from(k, j).as<double>();
      *result.from(i, j).as<double>() = sum;
    }
  }
}

dnnl::memory::desc describe(const Matrix& matrix, MatrixType type, int64_t batch, int64_t rows,
                            int64_t columns) {
  using Type = dnnl::memory::data_type;
  const Type own = type == MatrixType::F32   ? Type::f32
                   : type == MatrixType::F16 ? Type::f16
                                             : Type::bf16;
  const int64_t batchStride =
      batch > 1 ? matrix.batchStride : matrix.leading * (matrix.transposed ? columns : rows);
  return {{batch, rows, columns},
          own,
          dnnl::memory::dims{batchStride, matrix.transposed ? 1 : matrix.leading,
                             matrix.transposed ? matrix.leading : 1}};
}

}  // namespace

struct MatrixProducts::State {
  struct Prepared {
    dnnl::matmul primitive;
    std::unordered_map<int, dnnl::memory> arguments;
  };

  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream{engine};
  std::map<const MatrixProduct*, std::optional<Prepared>> prepared;
  std::array<std::vector<float>, 3> rooms;

  // Empty where oneDNN has no fast code for these types and strides on this processor.
  std::optional<Prepared> prepare(const MatrixProduct& product, std::byte* memory) const {
    if (product.operandType == MatrixType::F64) return std::nullopt;
    const auto lhs =
        describe(product.lhs, product.operandType, product.batch, product.m, product.k);
    const auto rhs =
        describe(product.rhs, product.operandType, product.batch, product.k, product.n);
    const auto result =
        describe(product.result, product.resultType, product.batch, product.m, product.n);
    const dnnl::matmul::primitive_desc plan({lhs, rhs, result}, engine, /*allow_empty=*/true);
    if (!plan || std::string_view(plan.impl_info_str()).starts_with("ref")) return std::nullopt;
    return Prepared{dnnl::matmul(plan),
                    {{DNNL_ARG_SRC, {lhs, engine, memory + product.lhs.region.offset}},
                     {DNNL_ARG_WEIGHTS, {rhs, engine, memory + product.rhs.region.offset}},
                     {DNNL_ARG_DST, {result, engine, memory + product.result.region.offset}}}};
  }

  // Through f32, in blocks so that the widened copies stay small.
  void multiplyInBlocks(const MatrixProduct& product, const View& lhs, const View& rhs,
                        const View& result) {
    constexpr int64_t kBlock = 2048;
    for (int64_t i = 0; i < product.m; i += kBlock)
      for (int64_t j = 0; j < product.n; j += kBlock)
        multiplyBlock(lhs.from(i, 0), rhs.from(0, j), result.from(i, j),
                      std::min(kBlock, product.m - i), std::min(kBlock, product.n - j), product.k);
  }

  void multiplyBlock(const View& lhs, const View& rhs, const View& result, int64_t m, int64_t n,
                     int64_t depth) {
    constexpr int64_t kDepth = 1024;
    const bool direct = result.type == MatrixType::F32;
    if (!direct) rooms[2].resize(std::max<size_t>(rooms[2].size(), m * n));
    float* sums = direct ? result.as<float>() : rooms[2].data();
    for (int64_t k = 0; k < depth; k += kDepth) {
      const int64_t part = std::min(kDepth, depth - k);
      const View a = asFloats(lhs.from(0, k), m, part, rooms[0]);
      const View b = asFloats(rhs.from(k, 0), part, n, rooms[1]);
      dnnl::error::wrap_c_api(
          dnnl_sgemm(a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', m, n, part, 1,
                     a.as<float>(), a.leading, b.as<float>(), b.leading, k == 0 ? 0 : 1, sums,
                     direct ? result.leading : n),
          "sgemm refused its arguments");
    }
    if (direct) return;
    parallelFor(m, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row)
        narrowLine(sums + row * n, result.type, n, result.from(row, 0).as<uint16_t>());
    });
  }

  void multiply(const MatrixProduct& product, std::byte* memory) {
    auto found = prepared.find(&product);
    if (found == prepared.end()) found = prepared.emplace(&product, prepare(product, memory)).first;
    if (const std::optional<Prepared>& ready = found->second) {
      ready->primitive.execute(stream, ready->arguments);
      stream.wait();
      return;
    }
    for (int64_t batch = 0; batch < product.batch; ++batch) {
      const View lhs = viewOf(product.lhs, product.operandType, batch, memory);
      const View rhs = viewOf(product.rhs, product.operandType, batch, memory);
      const View result = viewOf(product.result, product.resultType, batch, memory);
      if (product.operandType == MatrixType::F64)
        multiplyDoubles(product, lhs, rhs, result);
      else
        multiplyInBlocks(product, lhs, rhs, result);
    }
  }
};

MatrixProducts::MatrixProducts() = default;

MatrixProducts::~MatrixProducts() = default;

Status MatrixProducts::multiply(const MatrixProduct& product, std::byte* memory) {
  try {
    if (!state_) state_ = std::make_unique<State>();
    state_->multiply(product, memory);
    return {};
  } catch (const dnnl::error& error) {
    return fail("oneDNN could not multiply: {}", error.what());
  }
}

}  // namespace hloscope::gpu
