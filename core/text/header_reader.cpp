#include "core/text/header_reader.h"

#include "core/text/shape_reader.h"

namespace hloscope {
namespace {

// {(f32[2]{0}, f32[])->f32[2]{0}}
Result<Signature> readEntryLayout(Scanner& in) {
  Signature signature;
  HLO_CHECK(in.expect('{', "to open the entry computation's layout"));
  HLO_CHECK(in.expect('(', "to open the parameters' shapes"));
  HLO_CHECK(in.listUntil(')', [&]() -> Status {
    signature.parameters.push_back(HLO_TRY(readShape(in)));
    return {};
  }));
  if (!in.accept("->")) return in.expected("'->' and the result's shape");
  signature.result = HLO_TRY(readShape(in));
  HLO_CHECK(in.expect('}', "to close the entry computation's layout"));
  return signature;
}

Status readModuleAttribute(Scanner& in, ModuleHeader& header) {
  const std::string_view key = HLO_TRY(readAttributeKey(in));
  if (key == "entry_computation_layout") {
    header.entryLayout = HLO_TRY(readEntryLayout(in));
  } else if (key == "is_scheduled") {
    header.scheduled = in.acceptWord("true");
    if (!header.scheduled && !in.acceptWord("false")) return in.expected("true or false");
  } else {
    header.other.push_back(HLO_TRY(readRawAttribute(in, key)));
  }
  return {};
}

Result<std::string> readStackFrames(Scanner& in) {
  std::string tables;
  for (const std::string_view title :
       {"FileNames", "FunctionNames", "FileLocations", "StackFrames"}) {
    if (!in.acceptWord(title)) continue;
    tables += fmt::format("{}{}\n", tables.empty() ? "" : "\n", title);
    while (in.peek() >= '0' && in.peek() <= '9') {
      const int64_t row = HLO_TRY(in.integer("a row number"));
      if (in.peek() != '"' && in.peek() != '{') return in.expected("a string or '{' in the table");
      const std::string value = HLO_TRY(in.rawValue());
      tables += fmt::format("{} {}\n", row, value);
    }
  }
  return tables;
}

}  // namespace

Result<std::string_view> readAttributeKey(Scanner& in) {
  const std::string_view key = in.takeWord();
  if (key.empty()) return in.expected("an attribute after the comma");
  HLO_CHECK(in.expect('=', "after the attribute's name"));
  return key;
}

Result<RawAttribute> readRawAttribute(Scanner& in, std::string_view key) {
  RawAttribute attribute{std::string(key), HLO_TRY(in.rawValue())};
  // Two kinds of value hold a space: `literal=s32[] 1`, and a mesh followed by its axes.
  const bool endsMesh = attribute.text.starts_with("mesh[") || key == "device_ids";
  if (key == "literal" || (endsMesh && in.peek() == '{'))
    attribute.text += " " + HLO_TRY(in.rawValue());
  return attribute;
}

Result<ModuleHeader> readHeader(Scanner& in) {
  ModuleHeader header;
  if (in.acceptWord("HloModule")) {
    if (in.peek() != ',') header.name = HLO_TRY(in.name("the module's name"));
    in.accept(':');  // as TensorFlow 1 printed it
    while (in.accept(',')) HLO_CHECK(readModuleAttribute(in, header));
  }
  if (std::string tables = HLO_TRY(readStackFrames(in)); !tables.empty())
    header.stackFrames = std::make_shared<const std::string>(std::move(tables));
  return header;
}

}  // namespace hloscope
