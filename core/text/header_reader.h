#pragma once

#include <string>

#include "core/ir/module.h"
#include "core/text/scanner.h"

namespace hloscope {

// The HloModule line and the stack-frame tables, each of which may be absent.
Result<ModuleHeader> readHeader(Scanner& in);

// The `key=` that follows a comma.
Result<std::string_view> readAttributeKey(Scanner& in);

// The value of an attribute that is kept as text.
Result<RawAttribute> readRawAttribute(Scanner& in, std::string_view key);

}  // namespace hloscope
