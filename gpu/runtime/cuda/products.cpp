// cuBLAS reads matrices by columns, so it sees ours transposed. Asking it for rhs' * lhs' gives
// result', which by rows is the result.

#include <algorithm>
#include <climits>
#include <cstring>

#include "gpu/runtime/cuda/libraries.h"

namespace hloscope::gpu::cuda {
namespace {

constexpr int64_t kWorkspaceBytes = 32 << 20;  // what NVIDIA recommends for Hopper

int blasType(MatrixType type) {
  constexpr std::array kTypes{kTypeF16, kTypeBF16, kTypeF32, kTypeF64, kTypeS8, kTypeS32};
  return kTypes[static_cast<size_t>(type)];
}

int computeType(const MatrixProduct& product) {
  if (product.operandType == MatrixType::S8) return kComputeS32;
  return product.operandType == MatrixType::F64 ? kComputeF64 : kComputeF32;
}

int operation(const Matrix& matrix) { return matrix.transposed ? kBlasTransposed : kBlasPlain; }

// Alpha or beta, in the type that the product is computed in.
struct Scale {
  alignas(double) std::array<std::byte, sizeof(double)> bytes{};

  Scale(const MatrixProduct& product, double value) {
    const auto set = [&](auto typed) { std::memcpy(bytes.data(), &typed, sizeof typed); };
    if (computeType(product) == kComputeS32) set(static_cast<int32_t>(value));
    if (computeType(product) == kComputeF32) set(static_cast<float>(value));
    if (computeType(product) == kComputeF64) set(value);
  }
};

Status checkSizes(const MatrixProduct& product) {
  if (std::max({product.batch, product.m, product.n, product.k, product.lhs.leading,
                product.rhs.leading, product.result.leading}) <= INT_MAX)
    return {};
  return fail("a dimension of the product is above cuBLAS's limit of {}", INT_MAX);
}

Status check(int status, std::string_view doing) { return checkLibrary("cuBLAS", status, doing); }

// For our matrix of these rows and columns.
Result<Handle> describe(const BlasLt& lt, const Matrix& matrix, MatrixType type, int64_t batch,
                        int64_t rows, int64_t columns) {
  if (matrix.transposed) std::swap(rows, columns);
  Handle layout = nullptr;
  const auto count = static_cast<int32_t>(batch);
  HLO_CHECK(
      check(lt.cublasLtMatrixLayoutCreate(&layout, blasType(type), columns, rows, matrix.leading),
            "describe a matrix"));
  HLO_CHECK(check(lt.cublasLtMatrixLayoutSetAttribute(layout, kLtBatchCount, &count, sizeof count),
                  "describe a batch"));
  HLO_CHECK(check(lt.cublasLtMatrixLayoutSetAttribute(layout, kLtBatchStride, &matrix.batchStride,
                                                      sizeof(int64_t)),
                  "describe a batch"));
  return layout;
}

uint32_t epilogueCode(const Epilogue& epilogue) {
  const uint32_t code = (epilogue.bias ? kLtAddsBias : 0) |
                        (epilogue.activation == Epilogue::Activation::Relu ? kLtRelu : 0) |
                        (epilogue.activation == Epilogue::Activation::Gelu ? kLtGelu : 0);
  return code == 0 ? kLtPlain : code;
}

}  // namespace

Result<Call> Libraries::prepareProduct(const MatrixProduct& product) {
  HLO_CHECK(checkSizes(product));
  if (!blas_) {
    blas_ = HLO_TRY(loadBlas(site_.driverMajorVersion));
    HLO_CHECK(check(blas_->cublasCreate_v2(&blasHandle_), "start"));
    HLO_CHECK(check(blas_->cublasSetStream_v2(blasHandle_, site_.stream), "start"));
    // Without one, cuBLAS allocates as it goes, and a graph would record that too.
    void* room = HLO_TRY(workspace(kWorkspaceBytes));
    HLO_CHECK(check(blas_->cublasSetWorkspace_v2(blasHandle_, room, kWorkspaceBytes), "start"));
    HLO_CHECK(check(blas_->cublasSetMathMode(blasHandle_, kMathFullPrecisionSums), "start"));
  }
  return [this, &product, multiply = blas_->cublasGemmStridedBatchedEx] {
    const Matrix &lhs = product.lhs, &rhs = product.rhs, &result = product.result;
    const auto narrow = [](int64_t value) { return static_cast<int>(value); };
    const Scale alpha(product, product.epilogue.alpha), beta(product, 0);
    const int type = blasType(product.operandType);
    return check(
        multiply(blasHandle_, operation(rhs), operation(lhs), narrow(product.n), narrow(product.m),
                 narrow(product.k), &alpha, site_.address(rhs.region), type, narrow(rhs.leading),
                 rhs.batchStride, site_.address(lhs.region), type, narrow(lhs.leading),
                 lhs.batchStride, &beta, site_.address(result.region), blasType(product.resultType),
                 narrow(result.leading), result.batchStride, narrow(product.batch),
                 computeType(product), kGemmDefault),
        "multiply");
  };
}

Result<Call> Libraries::prepareFusedProduct(const MatrixProduct& product) {
  HLO_CHECK(checkSizes(product));
  if (!blasLt_) {
    blasLt_ = HLO_TRY(loadBlasLt(site_.driverMajorVersion));
    HLO_CHECK(check(blasLt_->cublasLtCreate(&blasLtHandle_), "start"));
  }
  const BlasLt& lt = *blasLt_;
  const Epilogue& epilogue = product.epilogue;
  Handle settings = nullptr;
  HLO_CHECK(check(
      lt.cublasLtMatmulDescCreate(&settings, computeType(product),
                                  product.operandType == MatrixType::F64 ? kTypeF64 : kTypeF32),
      "describe the product"));
  const auto set = [&](int attribute, auto value) {
    return check(lt.cublasLtMatmulDescSetAttribute(settings, attribute,
                                                   static_cast<const void*>(&value), sizeof value),
                 "describe the product");
  };
  HLO_CHECK(set(kLtTransposeA, operation(product.rhs)));
  HLO_CHECK(set(kLtTransposeB, operation(product.lhs)));
  HLO_CHECK(set(kLtEpilogue, epilogueCode(epilogue)));
  if (epilogue.bias) HLO_CHECK(set(kLtBias, site_.address(*epilogue.bias)));
  Handle a =
      HLO_TRY(describe(lt, product.rhs, product.operandType, product.batch, product.k, product.n));
  Handle b =
      HLO_TRY(describe(lt, product.lhs, product.operandType, product.batch, product.m, product.k));
  Handle d = HLO_TRY(
      describe(lt, product.result, product.resultType, product.batch, product.m, product.n));
  void* room = HLO_TRY(workspace(kWorkspaceBytes));
  return [=, this, &product, &epilogue, multiply = lt.cublasLtMatmul] {
    const Scale alpha(product, epilogue.alpha), beta(product, epilogue.addend ? epilogue.beta : 0);
    // Given no algorithm, it asks its own heuristics.
    return check(multiply(blasLtHandle_, settings, &alpha, site_.address(product.rhs.region), a,
                          site_.address(product.lhs.region), b, &beta,
                          site_.address(epilogue.addend.value_or(product.result.region)), d,
                          site_.address(product.result.region), d, nullptr, room, kWorkspaceBytes,
                          site_.stream),
                 "multiply");
  };
}

}  // namespace hloscope::gpu::cuda
