#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace hloscope {

enum class Op : uint8_t {
#define HLO_OP(id, ...) id,
#include "core/ir/ops.def"
#undef HLO_OP
};

enum class OpKind : uint8_t {
  Source,       // no operands: a parameter, a constant or an iota
  Elementwise,  // each result element depends on the operands' elements at its own index
  Broadcast,
  Reindex,  // moves elements without computing
  Reduction,
  Contraction,  // matrix products and convolutions
  Tuple,
  Fusion,
  Control,  // runs other computations
  Collective,
  Transfer,  // to or from the host or a channel
  Other,
};

// The element types that an op's operands may have.
enum class TypeClass : uint8_t {
  Any,
  Numeric,  // all but pred
  Inexact,  // floating point or complex
  Float,
  Integer,
  Logical,  // integer or pred
};

inline constexpr int kAnyOperandCount = -1;

struct OpFacts {
  Op op;
  std::string_view spelling;
  int operands;
  OpKind kind;
  TypeClass types;
  int flops;  // for the cost model: a transcendental counts as the instructions it expands to
};

const OpFacts& facts(Op op);
std::span<const OpFacts> allOps();
std::optional<Op> opFromSpelling(std::string_view spelling);

}  // namespace hloscope
