#pragma once

#include "core/ir/module.h"

namespace hloscope {

// The instruction itself, or what it is a bitcast of, through any number of them.
inline InstrId behindBitcasts(const Module& module, InstrId id) {
  while (module[id].op == Op::Bitcast) id = module[id].operands[0];
  return id;
}

}  // namespace hloscope
