#include <algorithm>
#include <climits>
#include <span>

#include "gpu/runtime/cuda/libraries.h"

namespace hloscope::gpu::cuda {
namespace {

using Pass = TensorConvolution::Pass;

constexpr size_t kMostWorkspaceBytes = size_t{1} << 30;

Status check(int status, std::string_view doing) { return checkLibrary("cuDNN", status, doing); }

Result<std::vector<int>> narrow(const std::vector<int64_t>& values) {
  if (std::ranges::any_of(values, [](int64_t value) { return value > INT_MAX; }))
    return fail("a dimension of the convolution is above cuDNN's limit of {}", INT_MAX);
  return std::vector<int>(values.begin(), values.end());
}

// An array as cuDNN takes it.
struct Operand {
  Handle descriptor;
  void* data;
};

class Describer {
 public:
  Describer(const Dnn& dnn, const Site& site, const TensorConvolution& call)
      : dnn_(dnn),
        site_(site),
        call_(call),
        format_(call.channelsLast ? kDnnChannelsLast : kDnnChannelsFirst),
        type_(call.type == MatrixType::F32   ? kDnnF32
              : call.type == MatrixType::F16 ? kDnnF16
                                             : kDnnBF16) {}

  // The sizes are in one order whatever the format.
  Result<Operand> array(const Tensor& tensor) const {
    const std::vector<int> sizes = HLO_TRY(narrow(tensor.sizes));
    const int rank = static_cast<int>(sizes.size());
    const bool isFilter = &tensor == &call_.filter;
    Handle own = nullptr;
    HLO_CHECK(check(
        (isFilter ? dnn_.cudnnCreateFilterDescriptor : dnn_.cudnnCreateTensorDescriptor)(&own),
        "describe an array"));
    HLO_CHECK(
        check(isFilter ? dnn_.cudnnSetFilterNdDescriptor(own, type_, format_, rank, sizes.data())
                       : dnn_.cudnnSetTensorNdDescriptorEx(own, format_, type_, rank, sizes.data()),
              "describe an array"));
    return Operand{own, site_.address(tensor.region)};
  }

  Result<Handle> window() const {
    const std::vector<int> padding = HLO_TRY(narrow(call_.padLow));
    const std::vector<int> strides = HLO_TRY(narrow(call_.strides));
    const std::vector<int> dilations = HLO_TRY(narrow(call_.dilations));
    Handle own = nullptr;
    constexpr std::string_view kDoing = "describe the convolution";
    HLO_CHECK(check(dnn_.cudnnCreateConvolutionDescriptor(&own), kDoing));
    HLO_CHECK(check(dnn_.cudnnSetConvolutionNdDescriptor(
                        own, static_cast<int>(padding.size()), padding.data(), strides.data(),
                        dilations.data(), call_.flipped ? kDnnFlipped : kDnnUnflipped, kDnnF32),
                    kDoing));
    HLO_CHECK(
        check(dnn_.cudnnSetConvolutionGroupCount(own, static_cast<int>(call_.groups)), kDoing));
    HLO_CHECK(check(
        dnn_.cudnnSetConvolutionMathType(own, type_ == kDnnF32 ? kDnnTrueF32 : kDnnTensorCores),
        kDoing));
    return own;
  }

  Result<Operand> bias(Region region) const {
    Tensor channels{region, std::vector<int64_t>(call_.output.sizes.size(), 1)};
    channels.sizes[1] = call_.output.sizes[1];
    return array(channels);
  }

  Result<Handle> activation() const {
    const bool rectifies = call_.epilogue.activation == Epilogue::Activation::Relu;
    Handle own = nullptr;
    HLO_CHECK(check(dnn_.cudnnCreateActivationDescriptor(&own), "describe the activation"));
    HLO_CHECK(check(
        dnn_.cudnnSetActivationDescriptor(own, rectifies ? kDnnRelu : kDnnIdentity, kDnnKeepNan, 0),
        "describe the activation"));
    return own;
  }

 private:
  const Dnn& dnn_;
  const Site& site_;
  const TensorConvolution& call_;
  int format_, type_;
};

// A pass's two operands and its result, in the order of its functions' arguments.
struct Work {
  decltype(Dnn::cudnnGetConvolutionForwardAlgorithm_v7) choose;
  decltype(Dnn::cudnnGetConvolutionForwardWorkspaceSize) size;
  decltype(Dnn::cudnnConvolutionForward) run;
  Operand first, second, result;
};

Result<Work> workOf(const Dnn& dnn, const Describer& describer, const TensorConvolution& call) {
  const Operand input = HLO_TRY(describer.array(call.input));
  const Operand filter = HLO_TRY(describer.array(call.filter));
  const Operand output = HLO_TRY(describer.array(call.output));
  if (call.pass == Pass::Forward)
    return Work{dnn.cudnnGetConvolutionForwardAlgorithm_v7,
                dnn.cudnnGetConvolutionForwardWorkspaceSize,
                dnn.cudnnConvolutionForward,
                input,
                filter,
                output};
  if (call.pass == Pass::BackwardInput)
    return Work{dnn.cudnnGetConvolutionBackwardDataAlgorithm_v7,
                dnn.cudnnGetConvolutionBackwardDataWorkspaceSize,
                dnn.cudnnConvolutionBackwardData,
                filter,
                output,
                input};
  return Work{dnn.cudnnGetConvolutionBackwardFilterAlgorithm_v7,
              dnn.cudnnGetConvolutionBackwardFilterWorkspaceSize,
              dnn.cudnnConvolutionBackwardFilter,
              input,
              output,
              filter};
}

// The best that the heuristics know whose workspace is modest.
Result<DnnAlgorithm> chooseAlgorithm(Handle handle, const Work& work, Handle window) {
  std::array<DnnAlgorithm, 16> ranked{};
  int count = 0;
  HLO_CHECK(check(work.choose(handle, work.first.descriptor, work.second.descriptor, window,
                              work.result.descriptor, ranked.size(), &count, ranked.data()),
                  "choose an algorithm"));
  // They rank each algorithm with every math type, so its needs with ours have to be asked again.
  for (DnnAlgorithm candidate : std::span(ranked).first(count))
    if (candidate.status == 0 &&
        work.size(handle, work.first.descriptor, work.second.descriptor, window,
                  work.result.descriptor, candidate.algorithm, &candidate.memory) == 0 &&
        candidate.memory <= kMostWorkspaceBytes)
      return candidate;
  return fail("cuDNN has no algorithm for this convolution");
}

}  // namespace

Result<Call> Libraries::prepareConvolution(const TensorConvolution& convolution) {
  if (!dnn_) {
    dnn_ = HLO_TRY(loadDnn());
    HLO_CHECK(check(dnn_->cudnnCreate(&dnnHandle_), "start"));
    HLO_CHECK(check(dnn_->cudnnSetStream(dnnHandle_, site_.stream), "start"));
  }
  const Describer describer(*dnn_, site_, convolution);
  const Work work = HLO_TRY(workOf(*dnn_, describer, convolution));
  Handle window = HLO_TRY(describer.window());
  const Epilogue& epilogue = convolution.epilogue;
  DnnAlgorithm chosen{.algorithm = kDnnPrecomputedGemm};
  if (epilogue.bias)
    HLO_CHECK(check(work.size(dnnHandle_, work.first.descriptor, work.second.descriptor, window,
                              work.result.descriptor, chosen.algorithm, &chosen.memory),
                    "size its workspace"));
  else
    chosen = HLO_TRY(chooseAlgorithm(dnnHandle_, work, window));
  void* room = HLO_TRY(workspace(static_cast<int64_t>(chosen.memory)));
  const auto alpha = static_cast<float>(epilogue.alpha);
  const auto beta = static_cast<float>(epilogue.addend ? epilogue.beta : 0);
  if (!epilogue.bias)
    return [=, this] {
      return check(work.run(dnnHandle_, &alpha, work.first.descriptor, work.first.data,
                            work.second.descriptor, work.second.data, window, chosen.algorithm,
                            room, chosen.memory, &beta, work.result.descriptor, work.result.data),
                   "convolve");
    };
  const Operand bias = HLO_TRY(describer.bias(*epilogue.bias));
  Handle activation = HLO_TRY(describer.activation());
  void* addend = site_.address(epilogue.addend.value_or(convolution.output.region));
  return [=, this, run = dnn_->cudnnConvolutionBiasActivationForward] {
    return check(run(dnnHandle_, &alpha, work.first.descriptor, work.first.data,
                     work.second.descriptor, work.second.data, window, chosen.algorithm, room,
                     chosen.memory, &beta, work.result.descriptor, addend, bias.descriptor,
                     bias.data, activation, work.result.descriptor, work.result.data),
                 "convolve");
  };
}

}  // namespace hloscope::gpu::cuda
