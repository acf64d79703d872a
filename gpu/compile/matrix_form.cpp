#include "gpu/compile/matrix_form.h"

#include <numeric>

namespace hloscope::gpu {
namespace {

struct Run {
  int64_t size = 1, stride = 0;
};

// A group of dimensions as a single one, if they follow each other in memory.
std::optional<Run> asRun(const Shape& shape, const Dims& group) {
  const Dims strides = shape.strides();
  Run run;
  for (auto dim = group.rbegin(); dim != group.rend(); ++dim) {
    if (shape.dims[*dim] == 1) continue;
    if (run.size == 1) run.stride = strides[*dim];
    if (strides[*dim] != run.stride * run.size) return std::nullopt;
    run.size *= shape.dims[*dim];
  }
  return run;
}

}  // namespace

Layout MatrixDims::plainLayout() const {
  Layout layout;
  for (const Dims* group : {&columns, &rows, &batch})
    layout.insert(layout.end(), group->rbegin(), group->rend());
  return layout;
}

int64_t sizeOf(const Shape& shape, const Dims& group) {
  int64_t size = 1;
  for (const int64_t dim : group) size *= shape.dims[dim];
  return size;
}

MatrixType matrixType(ElementType type) {
  switch (type) {
    case ElementType::F16: return MatrixType::F16;
    case ElementType::BF16: return MatrixType::BF16;
    case ElementType::F64: return MatrixType::F64;
    case ElementType::S8: return MatrixType::S8;
    case ElementType::S32: return MatrixType::S32;
    default: return MatrixType::F32;
  }
}

DotDims dotDims(const Module& module, const Instruction& dot, const LibraryWork& work) {
  const DotSide &lhs = work.lhs, &rhs = work.rhs;
  const Dims rows = lhs.free(module.operand(dot, 0).shape.rank());
  const Dims columns = rhs.free(module.operand(dot, 1).shape.rank());
  int64_t next = 0;
  const auto take = [&next](const Dims& like) {
    Dims dims(like.size());
    std::iota(dims.begin(), dims.end(), next);
    next += std::ssize(like);
    return dims;
  };
  return {{lhs.batch, rows, lhs.contracting},
          {rhs.batch, rhs.contracting, columns},
          {take(lhs.batch), take(rows), take(columns)}};
}

std::optional<LibraryTypes> productTypes(const Module& module, const Instruction& dot,
                                         Flavor flavor) {
  const Shape &lhs = module.operand(dot, 0).shape, &rhs = module.operand(dot, 1).shape;
  const ElementType result = leafOf(module, {dot.id}).type;
  if (lhs.elementCount() == 0 || rhs.elementCount() == 0) return std::nullopt;
  if (lhs.type == ElementType::S8 && rhs.type == ElementType::S8 && isInteger(result) &&
      bitWidth(result) <= 32)
    return LibraryTypes{ElementType::S8, ElementType::S32, flavor == Flavor::Gpu ? 4 : 1};
  if (!isFloat(result) || (result == ElementType::F64 && flavor == Flavor::Host))
    return std::nullopt;
  const ElementType wide = computeType(result);
  // A bf16 holds every value of the smaller floats.
  const auto fitsBf16 = [](ElementType type) {
    return isFloat(type) && (bitWidth(type) <= 8 || type == ElementType::BF16);
  };
  if (fitsBf16(lhs.type) && fitsBf16(rhs.type) && wide == ElementType::F32)
    return LibraryTypes{ElementType::BF16, result == ElementType::BF16 ? result : wide};
  if (lhs.type != rhs.type || computeType(lhs.type) != wide) return LibraryTypes{wide, wide};
  return LibraryTypes{lhs.type, result == lhs.type ? result : wide};
}

std::optional<Matrix> asMatrix(const Shape& shape, const MatrixDims& dims, Region region) {
  const auto batch = asRun(shape, dims.batch);
  const auto rows = asRun(shape, dims.rows), columns = asRun(shape, dims.columns);
  if (!batch || !rows || !columns) return std::nullopt;
  for (const bool transposed : {false, true}) {
    const Run& line = transposed ? *rows : *columns;
    const Run& across = transposed ? *columns : *rows;
    if (line.size == 1 || line.stride == 1)
      return Matrix{region, transposed, across.size == 1 ? line.size : across.stride,
                    batch->stride};
  }
  return std::nullopt;
}

void untransposeResult(MatrixProduct& product) {
  if (!product.result.transposed) return;
  std::swap(product.lhs, product.rhs);
  std::swap(product.m, product.n);
  for (Matrix* matrix : {&product.lhs, &product.rhs, &product.result})
    matrix->transposed = !matrix->transposed;
}

}  // namespace hloscope::gpu
