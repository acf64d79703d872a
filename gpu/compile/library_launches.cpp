#include <algorithm>
#include <array>
#include <numeric>

#include "gpu/compile/launches.h"
#include "gpu/compile/matrix_form.h"

namespace hloscope::gpu {
namespace {

Outputs outputsOf(const LibraryJob& job) {
  Outputs outputs;
  for (int64_t leaf = 0; leaf < job.work.results; ++leaf)
    outputs.emplace_back(ValueRef{job.call.id, leaf}, job.results[leaf]);
  return outputs;
}

// An array that is not in memory as a matrix is copied to one that is.
Matrix matrixFor(const LibraryJob& job, size_t number, const MatrixDims& dims, ElementType type) {
  const ValueRef value{job.call.operands[number]};
  if (const auto given = job.writer.view(job.inputs, value); given && given->shape.type == type)
    if (const auto matrix = asMatrix(given->shape, dims, given->region)) return *matrix;
  const Shape plain =
      leafOf(job.writer.module(), value).withLayout(dims.plainLayout()).withType(type);
  const Stored staged =
      job.writer.stage(job.label, number == 0 ? "lhs" : "rhs", job.inputs, value, plain);
  return asMatrix(plain, dims, staged.region).value();
}

// For sizes that the library does not take, on copies with zeros at their ends.
bool planPadded(const LibraryJob& job, const DotDims& dims, const LibraryTypes& types) {
  // A product with a vector reads each element once, so the copies would cost more than a loop.
  if (dims.lhs.rows.empty() || dims.lhs.columns.empty() || dims.rhs.columns.empty()) return false;
  const Module& module = job.writer.module();
  const auto padded = [&](const Shape& shape, const MatrixDims& own, ElementType type) {
    Stored copy{{}, Shape::array(type, shape.dims, own.plainLayout()), Dims(shape.rank())};
    for (const int64_t dim : {own.rows.back(), own.columns.back()})
      copy.shape.dims[dim] = types.padded(shape.dims[dim]);
    return copy;
  };
  const auto stage = [&](size_t number, const MatrixDims& own) {
    const Stored copy = padded(module.operand(job.call, number).shape, own, types.operands);
    return job.writer.stage(job.label, number == 0 ? "lhs" : "rhs", job.inputs,
                            {job.call.operands[number]}, copy.shape, copy.origin);
  };
  const auto matrixOf = [](const Stored& stored, const MatrixDims& own) {
    return asMatrix(stored.shape, own, stored.region).value();
  };
  const Stored lhs = stage(0, dims.lhs), rhs = stage(1, dims.rhs);
  Stored sums = padded(job.results.front().shape, dims.result, types.sums);
  sums.region = job.writer.memory().scratch(sums.shape.byteSize());
  job.writer.addLibraryCall(
      job.label,
      MatrixProduct{matrixType(types.operands), matrixType(types.sums),
                    sizeOf(sums.shape, dims.result.batch), sizeOf(sums.shape, dims.result.rows),
                    sizeOf(sums.shape, dims.result.columns), sizeOf(lhs.shape, dims.lhs.columns),
                    matrixOf(lhs, dims.lhs), matrixOf(rhs, dims.rhs), matrixOf(sums, dims.result)});
  job.finish(sums);
  return true;
}

void planFourier(PlanWriter& writer, const Label& label, const Instruction& fft,
                 const Placed& inputs, const Stored& result) {
  using Kind = FourierTransform::Kind;
  constexpr std::array<std::string_view, 4> kKinds{"FFT", "IFFT", "RFFT", "IRFFT"};
  const Shape& given = writer.module().operand(fft, 0).shape;
  if (given.elementCount() == 0 || fft.shape.elementCount() == 0) {
    // Whatever an empty input is transformed into is zero, as is all padding around it.
    Stored nothing{{}, fft.shape, Dims(fft.shape.rank())};
    nothing.shape.dims.back() = 0;
    return writer.addLoops(label, "result", {{{fft.id}, nothing}}, {{{fft.id}, result}});
  }
  FourierTransform transform{
      .kind =
          static_cast<Kind>(std::ranges::find(kKinds, fft.attrs.find("fft_type")) - kKinds.begin()),
      .doubles = componentType(given.type) == ElementType::F64,
      .lengths = listAttribute(fft.attrs, "fft_length").value()};
  transform.batch =
      product(std::span(given.dims).first(given.dims.size() - transform.lengths.size()));

  ValueRef input{fft.operands[0]};
  if (transform.kind == Kind::Inverse || transform.kind == Kind::RealInverse) {
    // cuFFT neither divides nor spares its input, and one copy mends both.
    if (writer.flavor() == Flavor::Gpu)
      input = {fft.id, kScaledInput};
    else
      transform.scale = 1 / static_cast<double>(product(transform.lengths));
  }
  transform.input =
      writer.stage(label, "input", inputs, input, Shape::array(given.type, given.dims)).region;
  const Shape packed = Shape::array(fft.shape.type, fft.shape.dims);
  const Stored written = liesAs(result, packed) ? result : writer.memory().scratchFor(packed);
  transform.output = written.region;
  writer.addLibraryCall(label, std::move(transform));
  if (written.region != result.region)
    writer.addLoops(label, "result", {{{fft.id}, written}}, {{{fft.id}, result}});
}

}  // namespace

std::optional<Epilogue> LibraryJob::nativeEpilogue() const {
  const Stored& result = results.front();
  if (work.results > 1 || work.activation == Activation::Silu ||
      (work.hasEpilogue() && !isFloat(result.shape.type)))
    return std::nullopt;
  Epilogue epilogue{.alpha = work.alpha,
                    .activation = work.activation == Activation::Relu ? Epilogue::Activation::Relu
                                  : work.activation == Activation::Gelu
                                      ? Epilogue::Activation::Gelu
                                      : Epilogue::Activation::None};
  if (work.addend != InstrId::None) {
    epilogue.beta = work.beta;
    epilogue.addend = writer.stage(label, "addend", inputs, {work.addend}, result.shape).region;
  }
  if (work.bias != InstrId::None) {
    const Shape shape = writer.module()[work.bias].shape.withType(result.shape.type);
    epilogue.bias = writer.stage(label, "bias", inputs, {work.bias}, shape).region;
  }
  return epilogue;
}

void LibraryJob::finish(const Stored& sums) const {
  Placed all = inputs;
  all[{call.id, kBeforeEpilogue}] = sums;
  writer.addLoops(label, "result", all, outputsOf(*this));
}

bool planProduct(const LibraryJob& job) {
  const Module& module = job.writer.module();
  const auto types = productTypes(module, job.call, job.writer.flavor());
  if (!types) return false;
  const DotDims dims = dotDims(module, job.call, job.work);
  const Stored& result = job.results.front();
  const int64_t m = sizeOf(result.shape, dims.result.rows);
  const int64_t n = sizeOf(result.shape, dims.result.columns);
  const int64_t k = sizeOf(module.operand(job.call, 0).shape, dims.lhs.columns);
  // A library pays a toll for each matrix, which for many tiny ones is most of the time.
  if (sizeOf(result.shape, dims.result.batch) >= 256 && m * n * k <= 256) return false;
  if (std::gcd(std::gcd(m, n), k) % types->multiple != 0) return planPadded(job, dims, *types);
  const auto productInto = [&, lhs = matrixFor(job, 0, dims.lhs, types->operands),
                            rhs = matrixFor(job, 1, dims.rhs, types->operands)](const Matrix& sums,
                                                                                ElementType type) {
    MatrixProduct product{matrixType(types->operands),
                          matrixType(type),
                          sizeOf(result.shape, dims.result.batch),
                          m,
                          n,
                          k,
                          lhs,
                          rhs,
                          sums};
    untransposeResult(product);
    return product;
  };

  if (const auto direct = asMatrix(result.shape, dims.result, result.region);
      direct && result.shape.type == types->sums) {
    MatrixProduct product = productInto(*direct, types->sums);
    const Dims& columns = direct->transposed ? dims.result.rows : dims.result.columns;
    const bool biasFits =
        job.work.bias == InstrId::None ||
        (std::ranges::count(columns, job.work.biasDimension) > 0 &&
         result.shape.dims[job.work.biasDimension] == product.n && types->operands == types->sums);
    if (const auto epilogue = biasFits ? job.nativeEpilogue() : std::nullopt) {
      product.epilogue = *epilogue;
      job.writer.addLibraryCall(job.label, product);
      return true;
    }
  }
  const ElementType wide = computeType(types->sums);
  const Stored sums = job.writer.memory().scratchFor(
      result.shape.withLayout(dims.result.plainLayout()).withType(wide));
  job.writer.addLibraryCall(
      job.label, productInto(asMatrix(sums.shape, dims.result, sums.region).value(), wide));
  job.finish(sums);
  return true;
}

Status planLibraryCall(PlanWriter& writer, const Label& label, const Instruction& call,
                       const Placed& inputs, const std::vector<Stored>& results) {
  if (call.op == Op::Fft) {
    planFourier(writer, label, call, inputs, results.front());
    return {};
  }
  const LibraryWork work = libraryWorkOf(writer.module(), call).value();
  const LibraryJob job{writer, label, call, work, inputs, results};
  if (work.convolution ? planConvolution(job) || planUnfoldedConvolution(job) : planProduct(job))
    return {};
  if (work.pass != ConvolutionCall::Kind::Forward)
    return failAt(call.span,
                  "{} cannot run: there is no kernel for this gradient of a {} convolution yet",
                  call.name, spelling(results.front().shape.type));
  Draft draft(inputs);
  draft.addLoops(outputsOf(job));
  writer.addKernel(label, std::move(draft));
  return {};
}

}  // namespace hloscope::gpu
