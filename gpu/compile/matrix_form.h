#pragma once

#include <optional>

#include "core/ir/module.h"
#include "gpu/codegen/kernel.h"
#include "gpu/codegen/library_work.h"
#include "gpu/plan/plan.h"

// How a dot's arrays look to a matrix library.

namespace hloscope::gpu {

// The dimensions of one array that act as batch, rows and columns, each from major to minor.
struct MatrixDims {
  Dims batch, rows, columns;

  Layout plainLayout() const;  // one in which the array is always a matrix
};

struct DotDims {
  MatrixDims lhs, rhs, result;
};

DotDims dotDims(const Module& module, const Instruction& dot, const LibraryWork& work);

// The types in which a library takes a product's operands, and gives its sums.
struct LibraryTypes {
  ElementType operands, sums;
  int64_t multiple = 1;  // of which each size must be: cuBLAS takes bytes only in fours

  int64_t padded(int64_t size) const { return (size + multiple - 1) / multiple * multiple; }
};

// Empty if no library takes the product.
std::optional<LibraryTypes> productTypes(const Module& module, const Instruction& dot,
                                         Flavor flavor);
MatrixType matrixType(ElementType type);  // one of those
int64_t sizeOf(const Shape& shape, const Dims& group);

// Empty if two strides and a batch stride cannot describe the array.
std::optional<Matrix> asMatrix(const Shape& shape, const MatrixDims& dims, Region region);

// Restates a product with a transposed result as rhs' * lhs', whose result is not.
void untransposeResult(MatrixProduct& product);

}  // namespace hloscope::gpu
