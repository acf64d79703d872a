// A stand-in for cuFFT: its transforms of packed arrays by their definition, and not divided by the
// length. It checks how the runner maps its arguments.

#include <complex>
#include <numbers>
#include <vector>

#include "tests/gpu/doubles/elements.h"
#include "tests/gpu/doubles/stream.h"

namespace {

using namespace doubles;
using Complex = std::complex<double>;

constexpr int kR2C = 0x2a, kC2R = 0x2c, kDoubleBit = 0x40, kInvalidValue = 4;

struct Plan {
  std::vector<long long> lengths;
  int kind = 0, type = kF32;
  long long batch = 0;
  Stream* stream = nullptr;
};

std::vector<Plan>& plans() {
  static std::vector<Plan> all;
  return all;
}

// In turns, between two places of a whole array.
double angleBetween(const Plan& plan, int64_t a, int64_t b) {
  double turns = 0;
  for (size_t dim = plan.lengths.size(); dim-- > 0;) {
    const int64_t length = plan.lengths[dim];
    turns += static_cast<double>(a % length * (b % length)) / static_cast<double>(length);
    a /= length;
    b /= length;
  }
  return turns;
}

int transform(const Plan& plan, const void* input, void* output, int direction) {
  const int64_t length = plan.lengths.back(), half = length / 2 + 1;
  int64_t lines = 1;
  for (size_t dim = 0; dim + 1 < plan.lengths.size(); ++dim) lines *= plan.lengths[dim];
  const int64_t from = plan.kind == kC2R ? half : length, to = plan.kind == kR2C ? half : length;
  const int sign = plan.kind == kR2C ? -1 : plan.kind == kC2R ? 1 : direction;
  for (int64_t out = 0; out < plan.batch * lines * to; ++out) {
    Complex sum;
    for (int64_t own = 0; own < lines * from; ++own) {
      const int64_t in = out / (lines * to) * lines * from + own;
      Complex term = plan.kind == kR2C ? Complex(load(input, plan.type, in))
                                       : Complex(load(input, plan.type, 2 * in),
                                                 load(input, plan.type, 2 * in + 1));
      // Each stored frequency stands for its mirror image too.
      if (plan.kind == kC2R && 2 * (own % from) % length != 0) term *= 2;
      const double turns = angleBetween(plan, own / from * length + own % from,
                                        out / to % lines * length + out % to);
      sum += term * std::polar(1.0, 2 * std::numbers::pi * sign * turns);
    }
    store(output, plan.type, plan.kind == kC2R ? out : 2 * out, sum.real());
    if (plan.kind != kC2R) store(output, plan.type, 2 * out + 1, sum.imag());
  }
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
extern "C" {

int cufftCreate(int* handle) {
  *handle = static_cast<int>(plans().size());
  plans().emplace_back();
  return 0;
}

int cufftSetStream(int handle, Stream* stream) {
  plans()[handle].stream = stream;
  return 0;
}

int cufftMakePlanMany64(int handle, int rank, long long* lengths, const long long* embedding,
                        long long, long long, long long*, long long, long long, int kind,
                        long long batch, size_t*) {
  plans()[handle] = {{lengths, lengths + rank},
                     kind & ~kDoubleBit,
                     (kind & kDoubleBit) != 0 ? kF64 : kF32,
                     batch,
                     plans()[handle].stream};
  return embedding == nullptr && rank <= 3 ? 0 : kInvalidValue;
}

int cufftXtExec(int handle, const void* input, void* output, int direction) {
  const Plan& plan = plans()[handle];
  if (plan.stream == nullptr) return kInvalidValue;
  return plan.stream->submit([=] { return transform(plan, input, output, direction); });
}
}
// NOLINTEND(readability-identifier-naming)
