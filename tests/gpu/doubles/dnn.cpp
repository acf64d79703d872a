// A stand-in for cuDNN: the three passes of a convolution as NVIDIA documents them, for packed
// arrays. It checks how the runner maps its arguments.

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "tests/gpu/doubles/elements.h"
#include "tests/gpu/doubles/stream.h"

namespace {

using namespace doubles;
using Numbers = std::vector<int>;

constexpr int kBadParameter = 2000, kNotSupported = 3000;
constexpr int kRelu = 1, kPrecomputedGemm = 1;

// A tensor or a filter.
struct Array {
  int type = 0;
  bool channelsLast = false;
  Numbers sizes;

  int64_t places() const {
    int64_t count = 1;
    for (size_t dim = 2; dim < sizes.size(); ++dim) count *= sizes[dim];
    return count;
  }
  int64_t count() const { return places() * sizes[0] * sizes[1]; }
  int64_t at(int64_t first, int64_t channel, int64_t place) const {
    return channelsLast ? (first * places() + place) * sizes[1] + channel
                        : (first * sizes[1] + channel) * places() + place;
  }
};

struct Window {
  Numbers padding, strides, dilations;
  bool flipped = false;
  int groups = 1;
};

struct Algorithm {
  int algorithm, status;
  float time;
  size_t memory;
  std::array<int, 5> rest;
};

template <typename T>
int create(T** made) {
  static std::deque<T> all;
  *made = &all.emplace_back();
  return 0;
}

bool fits(const Array& x, const Array& w, const Window& window, const Array& y) {
  for (size_t i = 0; i < window.padding.size(); ++i)
    if (y.sizes[i + 2] != 1 + (x.sizes[i + 2] + 2 * window.padding[i] -
                               ((w.sizes[i + 2] - 1) * window.dilations[i] + 1)) /
                                  window.strides[i])
      return false;
  return x.sizes[0] == y.sizes[0] && x.sizes[1] == w.sizes[1] * window.groups &&
         y.sizes[1] == w.sizes[0] && x.type == w.type && x.type == y.type &&
         x.channelsLast == w.channelsLast && x.channelsLast == y.channelsLast;
}

// The input's place under one tap of the filter at one place of the output, or -1 in the padding.
int64_t placeUnder(const Array& x, const Array& w, const Window& window, const Array& y,
                   int64_t place, int64_t tap) {
  int64_t under = 0, unit = 1;
  for (size_t i = window.padding.size(); i-- > 0;) {
    const int taps = w.sizes[i + 2];
    const int64_t own = window.flipped ? taps - 1 - tap % taps : tap % taps;
    const int64_t at =
        place % y.sizes[i + 2] * window.strides[i] + own * window.dilations[i] - window.padding[i];
    if (at < 0 || at >= x.sizes[i + 2]) return -1;
    under += at * unit;
    unit *= x.sizes[i + 2];
    place /= y.sizes[i + 2];
    tap /= taps;
  }
  return under;
}

// Each pass adds up the same products of x, w and y, leaving out the array that it writes.
int convolve(const std::array<const Array*, 3>& arrays, const std::array<const void*, 3>& data,
             const Window& window, size_t written, float alpha, std::vector<double>& sums) {
  const auto& [x, w, y] = arrays;
  if (!fits(*x, *w, window, *y)) return kBadParameter;
  sums.assign(arrays[written]->count(), 0);
  const int channels = w->sizes[1], filters = w->sizes[0];
  for (int64_t place = 0; place < y->places(); ++place) {
    for (int64_t tap = 0; tap < w->places(); ++tap) {
      const int64_t under = placeUnder(*x, *w, window, *y, place, tap);
      for (int64_t term = 0; under >= 0 && term < int64_t{x->sizes[0]} * filters * channels;
           ++term) {
        const int64_t c = term % channels, k = term / channels % filters,
                      n = term / channels / filters;
        const std::array at{x->at(n, k / (filters / window.groups) * channels + c, under),
                            w->at(k, c, tap), y->at(n, k, place)};
        double product = alpha;
        for (size_t i = 0; i < 3; ++i) product *= i == written ? 1 : load(data[i], x->type, at[i]);
        sums[at[written]] += product;
      }
    }
  }
  return 0;
}

int runPass(Stream* stream, const std::array<const Array*, 3>& arrays,
            const std::array<const void*, 3>& data, const Window& window, size_t written,
            int algorithm, size_t roomBytes, float alpha, float beta, void* result) {
  if (algorithm != 3 || roomBytes < 1024 || beta != 0 || stream == nullptr) return kNotSupported;
  return stream->submit([=] {
    std::vector<double> sums;
    const int status = convolve(arrays, data, window, written, alpha, sums);
    for (int64_t at = 0; at < std::ssize(sums); ++at) store(result, arrays[0]->type, at, sums[at]);
    return status;
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
extern "C" {

// A handle is the place of its stream.
int cudnnCreate(Stream*** handle) { return create(handle); }
int cudnnSetStream(Stream** handle, Stream* stream) {
  *handle = stream;
  return 0;
}
int cudnnCreateTensorDescriptor(Array** made) { return create(made); }
int cudnnCreateFilterDescriptor(Array** made) { return create(made); }
int cudnnCreateConvolutionDescriptor(Window** made) { return create(made); }
int cudnnCreateActivationDescriptor(int** made) { return create(made); }
int cudnnSetConvolutionMathType(Window*, int) { return 0; }

int cudnnSetTensorNdDescriptorEx(Array* array, int format, int type, int rank, const int* sizes) {
  *array = {type == 9 ? kBF16 : type, format == 1, {sizes, sizes + rank}};
  return rank == 4 || rank == 5 ? 0 : kNotSupported;
}

int cudnnSetFilterNdDescriptor(Array* array, int type, int format, int rank, const int* sizes) {
  return cudnnSetTensorNdDescriptorEx(array, format, type, rank, sizes);
}

int cudnnSetConvolutionNdDescriptor(Window* window, int rank, const int* padding,
                                    const int* strides, const int* dilations, int mode, int) {
  *window = {{padding, padding + rank},
             {strides, strides + rank},
             {dilations, dilations + rank},
             mode == 0};
  return std::ranges::min(window->padding) >= 0 ? 0 : kBadParameter;
}

int cudnnSetConvolutionGroupCount(Window* window, int groups) {
  window->groups = groups;
  return 0;
}

int cudnnSetActivationDescriptor(int* activation, int mode, int, double) {
  *activation = mode;
  return 0;
}

// Algorithm 2 is too greedy, and 4 does not work with the descriptor's math type.
int cudnnGetConvolutionForwardWorkspaceSize(void*, void*, void*, void*, void*, int algorithm,
                                            size_t* bytes) {
  *bytes = algorithm == 2 ? size_t{3} << 30 : 1024;
  return algorithm == 4 ? kNotSupported : 0;
}

int cudnnGetConvolutionBackwardDataWorkspaceSize(void*, void*, void*, void*, void*, int algorithm,
                                                 size_t* bytes) {
  return cudnnGetConvolutionForwardWorkspaceSize(nullptr, nullptr, nullptr, nullptr, nullptr,
                                                 algorithm, bytes);
}

int cudnnGetConvolutionBackwardFilterWorkspaceSize(void*, void*, void*, void*, void*, int algorithm,
                                                   size_t* bytes) {
  return cudnnGetConvolutionForwardWorkspaceSize(nullptr, nullptr, nullptr, nullptr, nullptr,
                                                 algorithm, bytes);
}

int cudnnGetConvolutionForwardAlgorithm_v7(void*, void*, void*, void*, void*, int, int* count,
                                           Algorithm* ranked) {
  ranked[0] = {1, kNotSupported};
  ranked[1] = {2};
  ranked[2] = {4};
  ranked[3] = {3};
  *count = 4;
  return 0;
}

int cudnnGetConvolutionBackwardDataAlgorithm_v7(void*, void*, void*, void*, void*, int most,
                                                int* count, Algorithm* ranked) {
  return cudnnGetConvolutionForwardAlgorithm_v7(nullptr, nullptr, nullptr, nullptr, nullptr, most,
                                                count, ranked);
}

int cudnnGetConvolutionBackwardFilterAlgorithm_v7(void*, void*, void*, void*, void*, int most,
                                                  int* count, Algorithm* ranked) {
  return cudnnGetConvolutionForwardAlgorithm_v7(nullptr, nullptr, nullptr, nullptr, nullptr, most,
                                                count, ranked);
}

int cudnnConvolutionForward(Stream** handle, const float* alpha, const Array* ofX, const void* x,
                            const Array* ofW, const void* w, const Window* window, int algorithm,
                            void*, size_t bytes, const float* beta, const Array* ofY, void* y) {
  return runPass(*handle, {ofX, ofW, ofY}, {x, w, y}, *window, 2, algorithm, bytes, *alpha, *beta,
                 y);
}

int cudnnConvolutionBackwardData(Stream** handle, const float* alpha, const Array* ofW,
                                 const void* w, const Array* ofY, const void* y,
                                 const Window* window, int algorithm, void*, size_t bytes,
                                 const float* beta, const Array* ofX, void* x) {
  return runPass(*handle, {ofX, ofW, ofY}, {x, w, y}, *window, 0, algorithm, bytes, *alpha, *beta,
                 x);
}

int cudnnConvolutionBackwardFilter(Stream** handle, const float* alpha, const Array* ofX,
                                   const void* x, const Array* ofY, const void* y,
                                   const Window* window, int algorithm, void*, size_t bytes,
                                   const float* beta, const Array* ofW, void* w) {
  return runPass(*handle, {ofX, ofW, ofY}, {x, w, y}, *window, 1, algorithm, bytes, *alpha, *beta,
                 w);
}

int cudnnConvolutionBiasActivationForward(Stream** handle, const float* alpha, const Array* ofX,
                                          const void* x, const Array* ofW, const void* w,
                                          const Window* window, int algorithm, void*, size_t,
                                          const float* beta, const Array*, const void* z,
                                          const Array* ofBias, const void* bias,
                                          const int* activation, const Array* ofY, void* y) {
  if (*activation != kRelu && algorithm != kPrecomputedGemm) return kNotSupported;
  if (ofBias->count() != ofY->sizes[1] || ofBias->sizes[1] != ofY->sizes[1]) return kBadParameter;
  return (*handle)->submit([=, scale = *alpha, kept = *beta] {
    std::vector<double> sums;
    const int status = convolve({ofX, ofW, ofY}, {x, w, y}, *window, 2, scale, sums);
    for (int64_t at = 0; at < std::ssize(sums); ++at) {
      const int64_t channel = (ofY->channelsLast ? at : at / ofY->places()) % ofY->sizes[1];
      const double sum = sums[at] + load(bias, ofY->type, channel) +
                         (kept != 0 ? kept * load(z, ofY->type, at) : 0);
      store(y, ofY->type, at, *activation == kRelu ? std::max(sum, 0.0) : sum);
    }
    return status;
  });
}
}
// NOLINTEND(readability-identifier-naming)
