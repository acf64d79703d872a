#include "core/text/element_text.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/ir/float_format.h"
#include "core/text/scanner.h"

namespace hloscope {
namespace {

template <typename T, typename... Base>
std::errc parseWhole(std::string_view text, T& value, Base... base) {
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value, base...);
  return parsed.ptr == end ? parsed.ec : std::errc::invalid_argument;
}

uint64_t bitsOf(const Literal& array, int64_t index) {
  const int width = byteWidth(array.shape().type);
  uint64_t bits = 0;
  std::memcpy(&bits, &array.bytes()[index * width], width);
  return bits;
}

uint64_t payloadMask(ElementType type) { return (uint64_t{1} << mantissaBits(type)) - 1; }

// "nan", "-nan" or "nan(0x7f)".
std::errc parseNan(std::string_view text, Literal& array, int64_t index) {
  const ElementType type = array.shape().type;
  uint64_t payload = payloadMask(type) / 2 + 1;
  if (const std::string_view tail = text.substr(text.find("nan") + 3); !tail.empty()) {
    if (!tail.starts_with("(0x") || !tail.ends_with(')')) return std::errc::invalid_argument;
    const std::errc problem = parseWhole(tail.substr(3, tail.size() - 4), payload, 16);
    if (problem != std::errc()) return problem;
    if (payload == 0 || payload > payloadMask(type)) return std::errc::result_out_of_range;
  }
  const double infinity = std::numeric_limits<double>::infinity();
  array.setNumber(index, text.starts_with('-') ? -infinity : infinity);
  const uint64_t bits = bitsOf(array, index) | payload;
  std::memcpy(&array.bytes()[index * byteWidth(type)], &bits, byteWidth(type));
  return {};
}

std::errc parseFloat(std::string_view text, Literal& array, int64_t index) {
  if (text.starts_with("nan") || text.starts_with("-nan")) return parseNan(text, array, index);
  double value = text.starts_with('-') ? -0.0 : 0.0;
  const std::errc problem = parseWhole(text, value);
  const bool underflows = problem == std::errc::result_out_of_range && text.rfind('-') + 1 > 1;
  if (problem != std::errc() && !underflows) return problem;
  array.setNumber(index, value);
  if (std::isinf(array.number(index)) && !std::isinf(value)) return std::errc::result_out_of_range;
  return {};
}

std::errc parseInteger(std::string_view text, Literal& array, int64_t index) {
  const ElementType type = array.shape().type;
  if (type == ElementType::Pred && text == "true") text = "1";
  if (type == ElementType::Pred && text == "false") text = "0";
  const bool negative = text.starts_with('-');
  uint64_t magnitude = 0;
  const std::errc problem = parseWhole(text.substr(negative ? 1 : 0), magnitude);
  if (problem != std::errc()) return problem;
  const auto value = static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
  array.setInteger(index, value);
  const bool signFits = magnitude == 0 || negative == (isSigned(type) && value < 0);
  return signFits && array.integer(index) == value ? std::errc() : std::errc::result_out_of_range;
}

void appendNan(std::string& out, const Literal& array, int64_t index) {
  const uint64_t mask = payloadMask(array.shape().type);
  out += std::signbit(array.number(index)) ? "-nan" : "nan";
  if (const uint64_t payload = bitsOf(array, index) & mask; payload != mask / 2 + 1)
    out += fmt::format("({:#x})", payload);
}

// The double with the fewest digits that rounds to `value` in a narrower type. Readers go through
// a double, so the shortest form of an f32 is tested in that way too.
double fewestDigits(double value, ElementType type) {
  Literal probe(Shape::scalar(type));
  const auto readsBack = [&](const std::string& text, double& read) {
    if (parseWhole(text, read) != std::errc()) return false;
    probe.setNumber(0, read);
    return probe.number(0) == value;
  };
  double read = 0;
  if (type == ElementType::F32)
    return readsBack(fmt::format("{}", static_cast<float>(value)), read) ? read : value;
  // A whole number is clearer as it is: 65504, not 65500.
  if (std::abs(value) < 1e5 && value == std::trunc(value)) return value;
  for (int digits = 1; digits <= 5; ++digits)
    if (readsBack(fmt::format("{:.{}g}", value, digits), read)) return read;
  return value;
}

void appendFloat(std::string& out, const Literal& array, int64_t index) {
  const ElementType type = array.shape().type;
  const double value = array.number(index);
  if (std::isnan(value))
    appendNan(out, array, index);
  else if (value == 0 && std::signbit(value))
    out += "-0.0";  // "-0" could be taken for an integer, which has no negative zero
  else
    out += fmt::format("{}", type == ElementType::F64 ? value : fewestDigits(value, type));
}

}  // namespace

Status parseElement(std::string_view text, Literal& array, int64_t index) {
  const ElementType type = array.shape().type;
  const std::errc problem =
      isFloat(type) ? parseFloat(text, array, index) : parseInteger(text, array, index);
  if (problem == std::errc()) return {};
  if (problem == std::errc::result_out_of_range)
    return fail("{} is out of range for {}", quoted(text), spelling(type));
  return fail("{} is not a value of type {}", quoted(text), spelling(type));
}

void appendElement(std::string& out, const Literal& array, int64_t index) {
  const ElementType type = array.shape().type;
  if (isFloat(type))
    appendFloat(out, array, index);
  else if (type == ElementType::Pred)
    out += array.integer(index) != 0 ? "true" : "false";
  else if (isSigned(type))
    out += fmt::format_int(array.integer(index)).c_str();
  else
    out += fmt::format_int(bitsOf(array, index)).c_str();
}

}  // namespace hloscope
