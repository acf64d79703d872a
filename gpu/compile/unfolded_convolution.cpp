// A convolution that no library has, such as one of bytes, as a product of matrices: a row for
// each window of the input, and a column for each filter.

#include "gpu/compile/launches.h"
#include "gpu/compile/matrix_form.h"

namespace hloscope::gpu {

bool planUnfoldedConvolution(const LibraryJob& job) {
  // With fewer filters in a group, a loop is done by the time that the windows are written out.
  constexpr int64_t kFewestFilters = 8;
  constexpr int64_t kMostWindowBytes = int64_t{1} << 31;
  PlanWriter& writer = job.writer;
  const auto types = productTypes(writer.module(), job.call, writer.flavor());
  if (!types || job.work.pass != ConvolutionCall::Kind::Forward) return false;
  const Convolution& form = job.work.convolution.value();
  const Shape& filter = writer.module().operand(job.call, 1).shape;
  const Stored& result = job.results.front();
  if (result.shape.elementCount() == 0) return false;

  const int64_t groups = form.featureGroups * form.batchGroups;
  const int64_t allFilters = filter.dims[form.kernel.batch], filters = allFilters / groups;
  const int64_t m = types->padded(result.shape.elementCount() / allFilters);
  const int64_t n = types->padded(filters), k = types->padded(filter.elementCount() / allFilters);
  const Shape windows = Shape::array(types->operands, {groups, m, k});
  if (filters < kFewestFilters || (groups > 1 && n != filters) ||
      windows.byteSize() > kMostWindowBytes)
    return false;

  const auto write = [&](std::string_view suffix, int64_t leaf, const Shape& shape) {
    return writer.stage(job.label, suffix, job.inputs, {job.call.id, leaf}, shape).region;
  };
  MatrixProduct product{
      .operandType = matrixType(types->operands),
      .resultType = matrixType(computeType(types->sums)),
      .batch = groups,
      .m = m,
      .n = n,
      .k = k,
      .lhs = {write("input", kWindows, windows), false, k, m * k},
      .rhs = {write("filter", kFilters, Shape::array(types->operands, {groups, n, k})), true, k,
              n * k}};

  MatrixDims dims{.rows = form.output.spatial, .columns = {form.output.feature}};
  dims.rows.insert(dims.rows.begin(), form.output.batch);
  Stored sums{{}, Shape::array(computeType(types->sums), result.shape.dims, dims.plainLayout())};
  sums.shape.dims[form.output.feature] = groups * n;
  const int64_t bytes = m * groups * n * byteWidth(sums.shape.type);
  const bool direct =
      !job.work.hasEpilogue() && bytes == result.shape.byteSize() && liesAs(result, sums.shape);
  sums.region = direct ? result.region : writer.memory().scratch(bytes);
  product.result = {sums.region, false, groups * n, n};
  writer.addLibraryCall(job.label, product);
  if (!direct) job.finish(sums);
  return true;
}

}  // namespace hloscope::gpu
