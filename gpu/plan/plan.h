#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

// What to run: one block of memory, and launches that work on parts of it. A plan knows nothing of
// HLO, so that the runner needs no more than this folder and the CUDA runtime.

namespace hloscope::gpu {

struct Region {
  int64_t offset = 0, bytes = 0;
  bool operator==(const Region&) const = default;
};

// An argument or a result.
struct Array {
  std::string type;  // as HLO spells it
  std::vector<int64_t> dims;
  std::vector<int64_t> layout;  // minor to major
  Region region;
};

struct Constant {
  int64_t offset = 0;
  std::string data;
};

struct KernelCall {
  std::string symbol;
  std::vector<Region> arguments;
  int64_t blocks = 1;   // on the host: independent tasks
  int64_t threads = 1;  // in a block
};

// Element (b, i, j) lies b * batchStride + i * leading + j elements into the region, or with i and
// j exchanged if it is transposed.
struct Matrix {
  Region region;
  bool transposed = false;
  int64_t leading = 1, batchStride = 0;
};

enum class MatrixType { F16, BF16, F32, F64 };

// For each batch, result[m, n] = lhs[m, k] * rhs[k, n], summed in at least f32. The result is
// never transposed.
struct MatrixProduct {
  MatrixType operandType = MatrixType::F32, resultType = MatrixType::F32;
  int64_t batch = 1, m = 1, n = 1, k = 1;
  Matrix lhs, rhs, result;
};

struct Launch {
  std::string name;
  std::string instruction;  // that it computes, or helps to
  std::string kind;
  int64_t bytes = 0, flops = 0;  // these and the estimate are the cost model's
  double estimateUs = 0;
  std::variant<KernelCall, MatrixProduct> work;
};

// No launch writes to an argument or a constant, so a plan can run again and again.
struct Plan {
  std::string module;
  std::string estimateDevice;
  int64_t memoryBytes = 0;
  std::vector<Array> arguments, results;  // tuples are flattened, depth first
  std::vector<Constant> constants;
  std::vector<Launch> launches;
};

}  // namespace hloscope::gpu
