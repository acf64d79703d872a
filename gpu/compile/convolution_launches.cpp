// HLO has one convolution with many settings. The libraries have three passes of a plainer one.

#include <algorithm>
#include <array>

#include "gpu/compile/launches.h"
#include "gpu/compile/matrix_form.h"

namespace hloscope::gpu {
namespace {

using Pass = TensorConvolution::Pass;

constexpr size_t kInput = 0, kFilter = 1, kOutput = 2;
constexpr size_t kMostSpatial = 3;

// The forward convolution that the work is a pass of.
struct Forward {
  Pass pass = Pass::Forward;
  Convolution form;
  std::array<ValueRef, 3> arrays;  // by kInput, kFilter and kOutput

  size_t written() const {
    return pass == Pass::Forward ? kOutput : pass == Pass::BackwardInput ? kInput : kFilter;
  }
  const ConvolutionSide& side(size_t array) const {
    return array == kInput ? form.input : array == kFilter ? form.kernel : form.output;
  }
};

ConvolutionSide swapped(ConvolutionSide side) {
  std::swap(side.batch, side.feature);
  return side;
}

int64_t extent(const WindowDim& dim) { return (dim.size - 1) * dim.windowDilation + 1; }

// Dilating the input is what the gradient of a strided convolution's input does.
std::optional<Forward> asBackwardInput(const Convolution& given, const Shape& kernel,
                                       const std::array<ValueRef, 3>& values) {
  const bool depthwise = kernel.dims[given.kernel.feature] == 1 &&
                         kernel.dims[given.kernel.batch] == given.featureGroups;
  if (given.featureGroups > 1 && !depthwise) return std::nullopt;
  Forward forward{Pass::BackwardInput,
                  {.input = given.output,
                   .kernel = depthwise ? given.kernel : swapped(given.kernel),
                   .output = given.input,
                   .featureGroups = given.featureGroups},
                  {values[2], values[1], values[0]}};
  for (const WindowDim& dim : given.window) {
    if (dim.stride != 1) return std::nullopt;
    forward.form.window.push_back({.size = dim.size,
                                   .stride = dim.baseDilation,
                                   .padLow = extent(dim) - 1 - dim.padLow,
                                   .windowDilation = dim.windowDilation,
                                   .reversed = !dim.reversed});
  }
  return forward;
}

// A window larger than the result is what the gradient of a filter has, and batch groups what that
// of a grouped filter has.
Forward asBackwardFilter(const Convolution& given, const Shape& result,
                         const std::array<ValueRef, 3>& values) {
  Forward forward{Pass::BackwardFilter,
                  {.input = swapped(given.input),
                   .kernel = swapped(given.output),
                   .output = swapped(given.kernel),
                   .featureGroups = given.batchGroups},
                  {values[0], values[2], values[1]}};
  for (size_t i = 0; i < given.window.size(); ++i)
    forward.form.window.push_back({.size = result.dims[given.output.spatial[i]],
                                   .stride = given.window[i].windowDilation,
                                   .padLow = given.window[i].padLow,
                                   .windowDilation = given.window[i].stride});
  return forward;
}

std::optional<Forward> findForward(const LibraryJob& job) {
  const Module& module = job.writer.module();
  const Convolution& given = job.work.convolution.value();
  const std::array<ValueRef, 3> values{
      {{job.call.operands[0]}, {job.call.operands[1]}, {job.call.id}}};
  const Shape &kernel = leafOf(module, values[1]), &result = leafOf(module, values[2]);
  const auto any = [&](const auto& test) { return std::ranges::any_of(given.window, test); };
  const bool dilated = any([](const WindowDim& dim) { return dim.baseDilation > 1; });
  if (given.window.size() > kMostSpatial) return std::nullopt;
  const bool plain = job.work.pass == ConvolutionCall::Kind::Forward && !dilated &&
                     given.featureGroups == 1 && !job.work.hasEpilogue() &&
                     !any(&WindowDim::reversed);
  if (given.batchGroups > 1)
    return plain ? std::optional(asBackwardFilter(given, result, values)) : std::nullopt;
  if (job.work.pass != ConvolutionCall::Kind::Forward) {
    if (dilated) return std::nullopt;
    if (job.work.pass == ConvolutionCall::Kind::BackwardInput)
      return Forward{Pass::BackwardInput, given, {values[2], values[1], values[0]}};
    return Forward{Pass::BackwardFilter, given, {values[0], values[2], values[1]}};
  }
  if (dilated) return asBackwardInput(given, kernel, values);
  if (plain && sizeOf(kernel, given.kernel.spatial) > sizeOf(result, given.output.spatial) &&
      sizeOf(result, given.output.spatial) > 1)
    return asBackwardFilter(given, result, values);
  return Forward{Pass::Forward, given, values};
}

class ConvolutionPlanner {
 public:
  ConvolutionPlanner(const LibraryJob& job, Forward forward, ElementType type)
      : job_(job),
        module_(job.writer.module()),
        forward_(std::move(forward)),
        type_(type),
        onGpu_(job.writer.flavor() == Flavor::Gpu) {}

  void run(bool flipped) {
    call_ = {.pass = forward_.pass,
             .type = matrixType(type_),
             .groups = forward_.form.featureGroups,
             .flipped = flipped};
    const size_t first = forward_.written() == kInput ? kOutput : kInput;
    const auto input = given(first);
    call_.channelsLast = !input || !sameMemoryOrder(input->shape, packed(first, false));
    describeWindow();
    const std::array tensors{&call_.input, &call_.filter, &call_.output};
    std::array<Stored, 3> places;
    for (size_t array = 0; array < 3; ++array) {
      places[array] = placeFor(array);
      *tensors[array] = tensorOf(places[array], forward_.side(array));
    }
    const Stored& sums = places[forward_.written()];
    const bool direct = sums.region == job_.results.front().region;
    if (direct) call_.epilogue = job_.nativeEpilogue().value();
    job_.writer.addLibraryCall(job_.label, call_);
    if (!direct) job_.finish(sums);
  }

 private:
  const Shape& shapeOf(size_t array) const { return leafOf(module_, forward_.arrays[array]); }

  std::optional<Stored> given(size_t array) const {
    return array == forward_.written() ? job_.results.front()
                                       : job_.writer.view(job_.inputs, forward_.arrays[array]);
  }

  Shape packed(size_t array, bool channelsLast) const {
    const ConvolutionSide& side = forward_.side(array);
    Layout layout(side.spatial.rbegin(), side.spatial.rend());
    layout.insert(channelsLast ? layout.begin() : layout.end(), side.feature);
    layout.push_back(side.batch);
    return Shape::array(type_, shapeOf(array).dims, layout);
  }

  // Padding that the library cannot express is written out in a copy of the input.
  void describeWindow() {
    const Window& window = forward_.form.window;
    Dims sizes = shapeOf(kInput).dims, origin(sizes.size());
    bool expressible = true;
    Window taken = window;
    for (size_t i = 0; i < window.size(); ++i) {
      WindowDim& dim = taken[i];
      const int64_t at = forward_.form.input.spatial[i], size = sizes[at];
      const int64_t positions = shapeOf(kOutput).dims[forward_.form.output.spatial[i]];
      sizes[at] = (positions - 1) * dim.stride + extent(dim);
      origin[at] = dim.padLow;
      dim.padHigh = onGpu_ ? dim.padLow : std::max<int64_t>(sizes[at] - dim.padLow - size, 0);
      expressible = expressible && dim.padLow >= 0 && dim.positions(size) == positions &&
                    std::max(dim.padLow, dim.padHigh) < extent(dim);
    }
    if (!expressible)
      paddedInput_ = {
          {}, Shape::array(type_, sizes, packed(kInput, call_.channelsLast).layout), origin};
    taken.insert(taken.begin(), missingDimensions(), WindowDim());
    for (const WindowDim& dim : taken) {
      call_.strides.push_back(dim.stride);
      call_.dilations.push_back(dim.windowDilation);
      call_.padLow.push_back(expressible ? dim.padLow : 0);
      call_.padHigh.push_back(expressible ? dim.padHigh : 0);
    }
  }

  size_t missingDimensions() const { return 2 - std::min<size_t>(forward_.form.window.size(), 2); }

  // cuDNN has an epilogue only for a forward pass with a bias.
  bool takesEpilogue() const {
    const LibraryWork& work = job_.work;
    if (!work.hasEpilogue()) return true;
    return forward_.pass == Pass::Forward && work.bias != InstrId::None &&
           type_ != ElementType::BF16;
  }

  Stored placeFor(size_t array) {
    constexpr std::array kNames{"input", "filter", "output"};
    const bool isPadded = array == kInput && paddedInput_;
    Stored wanted = isPadded ? *paddedInput_ : Stored{{}, packed(array, call_.channelsLast)};
    const bool writes = array == forward_.written();
    // oneDNN takes any order.
    if (const auto own = given(array);
        own && !isPadded && (!writes || takesEpilogue()) &&
        (onGpu_ ? liesAs(*own, wanted.shape) : own->shape.type == type_))
      return *own;
    if (!writes)
      return job_.writer.stage(job_.label, kNames[array], job_.inputs, forward_.arrays[array],
                               wanted.shape, wanted.origin);
    wanted.region = job_.writer.memory().scratch(wanted.shape.byteSize());
    return wanted;
  }

  Tensor tensorOf(const Stored& stored, const ConvolutionSide& side) const {
    Tensor tensor{stored.region};
    const Dims strides = stored.shape.strides();
    Dims order{side.batch, side.feature};
    order.insert(order.end(), side.spatial.begin(), side.spatial.end());
    for (const int64_t dim : order) {
      tensor.sizes.push_back(stored.shape.dims[dim]);
      tensor.strides.push_back(strides[dim]);
    }
    tensor.sizes.insert(tensor.sizes.begin() + 2, missingDimensions(), 1);
    tensor.strides.insert(tensor.strides.begin() + 2, missingDimensions(),
                          stored.shape.elementCount());
    return tensor;
  }

  const LibraryJob& job_;
  const Module& module_;
  Forward forward_;
  ElementType type_;
  bool onGpu_;
  TensorConvolution call_;
  std::optional<Stored> paddedInput_;
};

}  // namespace

bool planConvolution(const LibraryJob& job) {
  const Module& module = job.writer.module();
  std::optional<Forward> forward = findForward(job);
  if (!forward) return false;
  ElementType type = job.results.front().shape.type;
  if (!isFloat(type) || type == ElementType::F64) return false;
  for (const ValueRef array : forward->arrays) {
    if (leafOf(module, array).elementCount() == 0) return false;
    if (leafOf(module, array).type != type || bitWidth(type) <= 8) type = ElementType::F32;
  }
  if (job.writer.flavor() == Flavor::Host) {
    // oneDNN works in f32, and our kernels convert far faster than it does.
    type = ElementType::F32;
    // Its vectors run along the channels, and those of a loop along the signal.
    const Shape& filter = leafOf(module, forward->arrays[kFilter]);
    if (job.work.pass == ConvolutionCall::Kind::Forward && forward->pass == Pass::Forward &&
        sizeOf(filter, {forward->form.kernel.batch, forward->form.kernel.feature}) == 1)
      return false;
  }
  bool flipped = false, plain = false;
  for (const WindowDim& dim : forward->form.window)
    if (dim.size > 1) (dim.reversed ? flipped : plain) = true;
  if (flipped && plain) return false;
  ConvolutionPlanner(job, std::move(*forward), type).run(flipped);
  return true;
}

}  // namespace hloscope::gpu
