#pragma once

#include <string>
#include <string_view>

#include "core/ir/literal.h"
#include "core/support/result.h"

// One array in NumPy's .npy format, which is what an .npz archive holds.

namespace hloscope {

// The array must have the given dimensions and type. A fault is worded to follow its name.
Result<Literal> decodeNpy(std::string_view bytes, const Shape& shape);

std::string encodeNpy(const Literal& array);

}  // namespace hloscope
