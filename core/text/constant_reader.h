#pragma once

#include "core/ir/instruction.h"
#include "core/text/scanner.h"

namespace hloscope {

// Reads what stands between a constant's parentheses into its literal or, if it is elided or of a
// type that is not computable, its verbatim text.
Status readConstant(Scanner& in, Instruction& constant);

}  // namespace hloscope
