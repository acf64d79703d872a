#pragma once

#include "core/ir/module.h"

namespace hloscope::views {

// The kind that an instruction is coloured as. A product stays one when a library takes it over.
inline OpKind shownKindOf(const Instruction& instruction) {
  if (instruction.op == Op::Copy) return OpKind::Reindex;
  if (instruction.op == Op::CustomCall) {
    const std::string_view target = instruction.attrs.find("custom_call_target").value_or("");
    for (const std::string_view library : {"__cublas$gemm", "__cublas$lt$matmul", "__cudnn$conv"})
      if (target.find(library) != std::string_view::npos) return OpKind::Contraction;
  }
  return facts(instruction.op).kind;
}

}  // namespace hloscope::views
