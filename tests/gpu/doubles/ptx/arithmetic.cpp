#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

#include "tests/gpu/doubles/ptx/program.h"

namespace doubles::ptx {
namespace {

using Compute = Statement::Compute;
using Inputs = Statement::Inputs;
using Wide = __int128;  // holds every signed and unsigned integer of 64 bits

[[noreturn]] void unknown(const Statement& statement) {
  throw Fault("unknown instruction " + statement.text);
}

uint64_t lowBits(int64_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

Wide integerOf(uint64_t bits, Type type) {
  bits = extend(bits, type);
  return type.kind == Type::Kind::Signed ? Wide{static_cast<int64_t>(bits)} : Wide{bits};
}

template <typename T>
uint64_t saturate(T value, Type type) {
  const int digits = type.bits - (type.kind == Type::Kind::Signed ? 1 : 0);
  const Wide most = lowBits(digits), least = digits == type.bits ? 0 : -most - 1;
  if (value >= static_cast<T>(most)) return static_cast<uint64_t>(most);
  return static_cast<uint64_t>(value <= static_cast<T>(least) ? least : static_cast<Wide>(value));
}

// How an instruction reads and rounds floats of one type.
class Floats {
 public:
  Floats(const Statement& statement, Type type)
      : type_(type),
        flushes_(statement.has("ftz") && type.bits == 32),
        saturates_(statement.has("sat")),
        mode_(statement.has("rz") || statement.has("rzi")   ? FE_TOWARDZERO
              : statement.has("rm") || statement.has("rmi") ? FE_DOWNWARD
              : statement.has("rp") || statement.has("rpi") ? FE_UPWARD
                                                            : FE_TONEAREST) {}

  double read(uint64_t bits) const {
    if (type_.bits == 64) return std::bit_cast<double>(bits);
    if (type_.bits == 32) return flushed(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    if (type_.kind == Type::Kind::Brain)
      return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));
    return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
  }

  // `work` runs in the instruction's rounding mode, and so does the rounding of its result.
  template <typename Work>
  uint64_t write(const Work& work) const {
    if (mode_ != FE_TONEAREST) std::fesetround(mode_);
    const volatile uint64_t bits = round(work());
    if (mode_ != FE_TONEAREST) std::fesetround(FE_TONEAREST);
    return bits;
  }

  double wholeNumber(double value) const {
    if (mode_ == FE_TONEAREST) return std::nearbyint(value);
    return mode_ == FE_TOWARDZERO ? std::trunc(value)
           : mode_ == FE_UPWARD   ? std::ceil(value)
                                  : std::floor(value);
  }

 private:
  float flushed(float value) const {
    return flushes_ && std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
  }

  uint64_t round(long double value) const {
    if (saturates_) value = value > 0 ? std::min(value, 1.0L) : 0;
    if (type_.bits == 64) return std::bit_cast<uint64_t>(static_cast<double>(value));
    if (std::isnan(value)) return lowBits(type_.bits - 1);  // a GPU's one NaN has no sign
    if (type_.bits == 32) return std::bit_cast<uint32_t>(flushed(static_cast<float>(value)));
    const bool isBrain = type_.kind == Type::Kind::Brain;
    if (std::isfinite(value) && value != 0) {
      const int last = std::max(std::ilogb(value), isBrain ? -126 : -14) - (isBrain ? 7 : 10);
      value = std::ldexp(std::nearbyint(std::ldexp(value, -last)), last);
    }
    const auto single = static_cast<float>(value);
    return isBrain ? std::bit_cast<uint32_t>(single) >> 16
                   : std::bit_cast<uint16_t>(static_cast<_Float16>(single));
  }

  Type type_;
  bool flushes_, saturates_;
  int mode_;
};

double extreme(double a, double b, bool greater, bool keepsNan) {
  if (std::isnan(a) || std::isnan(b)) return keepsNan ? NAN : std::isnan(a) ? b : a;
  const bool less = a < b || (a == b && std::signbit(a));
  return less == greater ? b : a;
}

Compute floatArithmetic(const Statement& statement, const std::string& op) {
  using Function = double (*)(double, double, double);
  static const std::map<std::string, Function> kFunctions{
      {"add", [](double a, double b, double) { return a + b; }},
      {"sub", [](double a, double b, double) { return a - b; }},
      {"mul", [](double a, double b, double) { return a * b; }},
      {"div", [](double a, double b, double) { return a / b; }},
      {"fma", [](double a, double b, double c) { return std::fma(a, b, c); }},
      {"min", [](double a, double b, double) { return extreme(a, b, false, false); }},
      {"max", [](double a, double b, double) { return extreme(a, b, true, false); }},
      {"minNaN", [](double a, double b, double) { return extreme(a, b, false, true); }},
      {"maxNaN", [](double a, double b, double) { return extreme(a, b, true, true); }},
      {"rcp", [](double a, double, double) { return 1 / a; }},
      {"sqrt", [](double a, double, double) { return std::sqrt(a); }},
      {"rsqrt", [](double a, double, double) { return 1 / std::sqrt(a); }},
      {"ex2", [](double a, double, double) { return std::exp2(a); }},
      {"lg2", [](double a, double, double) { return std::log2(a); }},
      {"sin", [](double a, double, double) { return std::sin(a); }},
      {"cos", [](double a, double, double) { return std::cos(a); }},
      {"tanh", [](double a, double, double) { return std::tanh(a); }}};
  const Type type = statement.types.back();
  const uint64_t sign = type.paired ? 0x80008000 : uint64_t{1} << (type.bits - 1);
  if (op == "neg") return [=](const Inputs& in, bool&) { return in[0] ^ sign; };
  if (op == "abs") return [=](const Inputs& in, bool&) { return in[0] & ~sign; };
  if (op == "copysign")
    return [=](const Inputs& in, bool&) { return (in[0] & sign) | (in[1] & ~sign); };
  const auto found = kFunctions.find(statement.has("NaN") ? op + "NaN" : op);
  if (found == kFunctions.end()) unknown(statement);
  return
      [type, floats = Floats(statement, type), function = found->second](const Inputs& in, bool&) {
        const auto half = [&](int shift) {
          return floats.write([&] {
            return function(floats.read(in[0] >> shift), floats.read(in[1] >> shift),
                            floats.read(in[2] >> shift));
          }) << shift;
        };
        return half(0) | (type.paired ? half(16) : 0);
      };
}

Compute comparison(const Statement& statement) {
  // Bits for less, equal, greater and unordered.
  static const std::map<std::string, int> kTruths{
      {"lt", 1},   {"eq", 2},   {"le", 3},  {"gt", 4},   {"ne", 5},   {"ge", 6},
      {"num", 7},  {"nan", 8},  {"ltu", 9}, {"equ", 10}, {"leu", 11}, {"gtu", 12},
      {"neu", 13}, {"geu", 14}, {"lo", 1},  {"ls", 3},   {"hi", 4},   {"hs", 6}};
  const Type type = statement.types.back();
  if (type.paired || statement.operands.size() != 3) unknown(statement);
  return [type, floats = Floats(statement, type), truth = kTruths.at(statement.words[1])](
             const Inputs& in, bool&) -> uint64_t {
    const auto order = [](auto a, auto b) { return a < b ? 1 : a == b ? 2 : a > b ? 4 : 8; };
    return (truth & (type.isFloat() ? order(floats.read(in[0]), floats.read(in[1]))
                                    : order(integerOf(in[0], type), integerOf(in[1], type)))) != 0;
  };
}

Compute conversion(const Statement& statement) {
  if (statement.types.size() != 2) unknown(statement);
  const Type to = statement.types[0], from = statement.types[1];
  const bool toWhole = statement.words[1].ends_with('i'), saturates = statement.has("sat");
  const auto one = [=, reader = Floats(statement, from),
                    writer = Floats(statement, to)](uint64_t bits) {
    if (!from.isFloat()) {
      const Wide value = integerOf(bits, from);
      if (to.isFloat()) return writer.write([&] { return static_cast<long double>(value); });
      return extend(saturates ? saturate(value, to) : static_cast<uint64_t>(value), to);
    }
    const double value = toWhole ? reader.wholeNumber(reader.read(bits)) : reader.read(bits);
    if (to.isFloat()) return writer.write([&] { return value; });
    if (!std::isnan(value)) return saturate(value, to);
    return from.bits == 64 || to.bits == 64 ? extend(uint64_t{1} << (to.bits - 1), to) : 0;
  };
  return [=](const Inputs& in, bool&) {
    return to.paired ? one(in[0]) << 16 | one(in[1]) : one(in[0]);
  };
}

// add, sub, mul and mad, with the carry flag where the instruction has it.
Compute sumOrProduct(const Statement& statement, const std::string& op) {
  const Type type = statement.types.back();
  const bool takesCarry = op.ends_with('c'), givesCarry = statement.has("cc");
  const bool high = statement.has("hi"), multiplies = op[0] == 'm', adds = op != "mul",
             subtracts = op[0] == 's';
  const uint64_t mask = lowBits(statement.has("wide") ? 2 * type.bits : type.bits);
  return [=](const Inputs& in, bool& carry) {
    using Bits = unsigned __int128;
    const Bits product =
        static_cast<Bits>(integerOf(in[0], type)) * static_cast<Bits>(integerOf(in[1], type));
    const Bits first = (multiplies ? product >> (high ? type.bits : 0) : in[0]) & mask;
    const Bits second =
        Bits{adds ? in[multiplies ? 2 : 1] & mask : 0} + (takesCarry && carry ? 1 : 0);
    const Bits result = subtracts ? first - second : first + second;
    if (givesCarry) carry = result > mask;
    return static_cast<uint64_t>(result);
  };
}

uint64_t extractBits(const Inputs& in, Type type) {
  const int64_t start = std::min<uint8_t>(in[1], type.bits), count = static_cast<uint8_t>(in[2]);
  if (count == 0) return 0;
  return extend(static_cast<uint64_t>(integerOf(in[0], type) >> start),
                {type.kind, static_cast<int>(std::min<int64_t>(count, 64))});
}

uint64_t insertBits(const Inputs& in, Type type) {
  const auto start = static_cast<uint8_t>(in[2]);
  if (start >= type.bits) return in[1];
  const uint64_t mask = lowBits(static_cast<uint8_t>(in[3])) << start;
  return (in[1] & ~mask) | (in[0] << start & mask);
}

uint64_t permuteBytes(const Inputs& in, Type /*type*/) {
  const uint64_t bytes = in[1] << 32 | static_cast<uint32_t>(in[0]);
  uint64_t result = 0;
  for (int i = 0; i < 4; ++i) {
    const uint64_t choice = in[2] >> 4 * i, byte = bytes >> 8 * (choice & 7) & 0xff;
    result |= ((choice & 8) != 0 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

// A GPU does not trap on a division by zero; its result is unspecified.
uint64_t divide(const Inputs& in, Type type, bool remainder) {
  const Wide a = integerOf(in[0], type), b = integerOf(in[1], type);
  return static_cast<uint64_t>(b == 0 ? 0x5555 : remainder ? a % b : a / b);
}

uint64_t funnel(const Inputs& in, bool left) {
  const uint64_t both = in[1] << 32 | static_cast<uint32_t>(in[0]);
  return left ? both << (in[2] & 31) >> 32 : both >> (in[2] & 31);
}

Compute integerArithmetic(const Statement& statement, const std::string& op) {
  using Function = uint64_t (*)(const Inputs&, Type);
  static const std::map<std::string, Function> kFunctions{
      {"and", [](const Inputs& in, Type) { return in[0] & in[1]; }},
      {"or", [](const Inputs& in, Type) { return in[0] | in[1]; }},
      {"xor", [](const Inputs& in, Type) { return in[0] ^ in[1]; }},
      {"not", [](const Inputs& in, Type) { return ~in[0]; }},
      {"neg", [](const Inputs& in, Type) { return -in[0]; }},
      {"abs", [](const Inputs& in, Type t) { return integerOf(in[0], t) < 0 ? -in[0] : in[0]; }},
      {"min", [](const Inputs& in,
                 Type t) { return in[integerOf(in[0], t) < integerOf(in[1], t) ? 0 : 1]; }},
      {"max", [](const Inputs& in,
                 Type t) { return in[integerOf(in[0], t) < integerOf(in[1], t) ? 1 : 0]; }},
      {"div", [](const Inputs& in, Type t) { return divide(in, t, false); }},
      {"rem", [](const Inputs& in, Type t) { return divide(in, t, true); }},
      {"shl", [](const Inputs& in,
                 Type) { return static_cast<uint32_t>(in[1]) < 64 ? in[0] << (in[1] & 63) : 0; }},
      {"shr",
       [](const Inputs& in, Type t) {
         return static_cast<uint64_t>(integerOf(in[0], t) >> std::min<uint32_t>(in[1], 64));
       }},
      {"shflwrap", [](const Inputs& in, Type) { return funnel(in, true); }},
      {"shfrwrap", [](const Inputs& in, Type) { return funnel(in, false); }},
      {"popc",
       [](const Inputs& in, Type t) -> uint64_t { return std::popcount(extend(in[0], t)); }},
      {"clz",
       [](const Inputs& in, Type t) -> uint64_t {
         return t.bits - std::bit_width(extend(in[0], t));
       }},
      {"bfe", extractBits},
      {"bfi", insertBits},
      {"prmt", permuteBytes}};
  for (const char* name : {"add", "addc", "sub", "subc", "mul", "mad", "madc"})
    if (op == name) return sumOrProduct(statement, op);
  const auto found =
      kFunctions.find(op == "shf" ? op + statement.words[1] + statement.words[2] : op);
  if (found == kFunctions.end()) unknown(statement);
  return [type = statement.types.back(), function = found->second](const Inputs& in, bool&) {
    return function(in, type);
  };
}

Compute arithmetic(const Statement& statement, const std::string& op) {
  if (statement.types.empty()) unknown(statement);
  return (statement.types.back().isFloat() ? floatArithmetic : integerArithmetic)(statement, op);
}

}  // namespace

uint64_t extend(uint64_t value, Type type) {
  const uint64_t mask = lowBits(type.paired ? 2 * type.bits : type.bits);
  const bool negative = type.kind == Type::Kind::Signed && (value >> (type.bits - 1) & 1) != 0;
  return negative ? value | ~mask : value & mask;
}

Compute arithmeticOf(const Statement& statement) {
  const std::string& op = statement.words[0];
  if (op == "selp") return [](const Inputs& in, bool&) { return in[(in[2] & 1) != 0 ? 0 : 1]; };
  if (op == "setp") return comparison(statement);
  return op == "cvt" ? conversion(statement) : arithmetic(statement, op);
}

Compute atomicOf(const Statement& statement) {
  if (statement.has("cas"))
    return [type = statement.types.back()](const Inputs& in, bool&) {
      return extend(in[0], type) == extend(in[1], type) ? in[2] : in[0];
    };
  if (statement.has("exch")) return [](const Inputs& in, bool&) { return in[1]; };
  for (const char* op : {"add", "min", "max", "and", "or", "xor"})
    if (statement.has(op)) return arithmetic(statement, op);
  unknown(statement);
}

}  // namespace doubles::ptx
