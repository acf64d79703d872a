#include <algorithm>

#include "core/ir/op_attributes.h"
#include "core/ir/rules/site.h"

// A gather reads windows of its operand into a stack of them, and a scatter writes such a stack.

namespace hloscope::rules {
namespace {

struct Keys {
  std::string_view window, collapsed, start, operandBatching, indexBatching;
};

constexpr Keys kGatherKeys{"offset_dims", "collapsed_slice_dims", "start_index_map",
                           "operand_batching_dims", "start_indices_batching_dims"};
constexpr Keys kScatterKeys{"update_window_dims", "inserted_window_dims",
                            "scatter_dims_to_operand_dims", "input_batching_dims",
                            "scatter_indices_batching_dims"};

// The dimensions of the stack: one for each of the indices' but the vector's, and the window's.
struct Stack {
  Dims batchSizes;
  Dims windowOrigins;  // the operand's dimension behind each of the window's
  int64_t rank() const { return std::ssize(batchSizes) + std::ssize(windowOrigins); }
};

Status checkAscending(std::string_view key, const Dims& dims) {
  if (std::ranges::adjacent_find(dims, std::greater_equal()) == dims.end()) return {};
  return fail("needs {}= in ascending order and without repeats, but has {}", key, show(dims));
}

Status checkBatching(const Shape& operand, const Shape& indices, const Indexing& indexing,
                     const Keys& keys) {
  HLO_CHECK(checkDimensions(keys.indexBatching, indexing.indexBatching, indices));
  if (std::ranges::count(indexing.indexBatching, indexing.indexVectorDim) > 0)
    return fail("has its index_vector_dim among its {}", keys.indexBatching);
  if (sizesOf(operand, indexing.operandBatching) == sizesOf(indices, indexing.indexBatching))
    return {};
  return fail("pairs {}={} of {} with {}={} of {}, whose sizes differ", keys.operandBatching,
              show(indexing.operandBatching), show(operand), keys.indexBatching,
              show(indexing.indexBatching), show(indices));
}

Result<Stack> checkIndexing(const Site& site, size_t indicesNumber, const Indexing& indexing,
                            const Keys& keys) {
  const Shape &operand = site.operand(0), &indices = site.operand(indicesNumber);
  if (!isInteger(indices.type))
    return fail("needs integer indices, but {}", site.describeOperand(indicesNumber));
  const int64_t vectorDim = indexing.indexVectorDim;
  if (vectorDim < 0 || vectorDim > indices.rank())
    return fail("has index_vector_dim={}, but {}", vectorDim, site.describeOperand(indicesNumber));
  if (const int64_t length = vectorDim < indices.rank() ? indices.dims[vectorDim] : 1;
      length != std::ssize(indexing.startDims))
    return fail("has {}={}, but index vectors of length {}", keys.start, show(indexing.startDims),
                length);
  const Dims dropped = joined(indexing.collapsedDims, indexing.operandBatching);
  HLO_CHECK(checkDimensions(keys.operandBatching, indexing.operandBatching, operand));
  HLO_CHECK(checkDimensions(keys.collapsed, dropped, operand));
  HLO_CHECK(
      checkDimensions(keys.start, joined(indexing.startDims, indexing.operandBatching), operand));
  HLO_CHECK(checkAscending(keys.window, indexing.windowDims));
  HLO_CHECK(checkAscending(keys.collapsed, indexing.collapsedDims));
  HLO_CHECK(checkBatching(operand, indices, indexing, keys));
  Stack stack{sizesOf(indices, otherDims(indices.rank(), {vectorDim})),
              otherDims(operand.rank(), dropped)};
  const Dims& window = indexing.windowDims;
  if (window.size() != stack.windowOrigins.size())
    return fail("has {}={}, but a window with {} of the dimensions of {}", keys.window,
                show(window), stack.windowOrigins.size(), show(operand));
  if (!window.empty() && (window.front() < 0 || window.back() >= stack.rank()))
    return fail("has {}={}, which must be from 0 to {}", keys.window, show(window),
                stack.rank() - 1);
  return stack;
}

Dims stackDims(const Stack& stack, const Indexing& indexing, const Dims& windowSizes) {
  Dims dims = stack.batchSizes;
  for (size_t i = 0; i < windowSizes.size(); ++i)
    dims.insert(dims.begin() + indexing.windowDims[i], windowSizes[i]);
  return dims;
}

}  // namespace

Status checkGather(const Site& site) {
  const Indexing indexing = HLO_TRY(decoded(gatherOf(site.attrs)));
  const Stack stack = HLO_TRY(checkIndexing(site, 1, indexing, kGatherKeys));
  const Dims& sizes = indexing.sliceSizes;
  HLO_CHECK(checkWindowFits(site, sizes));
  for (const int64_t dim : joined(indexing.collapsedDims, indexing.operandBatching))
    if (sizes[dim] > 1)
      return fail("drops dimension {} of its slices, whose size is {} and not 1", dim, sizes[dim]);
  Dims windowSizes;
  for (const int64_t dim : stack.windowOrigins) windowSizes.push_back(sizes[dim]);
  return site.resultIs(site.operand(0).type, stackDims(stack, indexing, windowSizes));
}

Status checkScatterIndexing(const Site& site) {
  const size_t count = site.operandCount() / 2;
  const Indexing indexing = HLO_TRY(decoded(scatterOf(site.attrs)));
  const Stack stack = HLO_TRY(checkIndexing(site, count, indexing, kScatterKeys));
  const Shape& updates = site.operand(count + 1);
  if (updates.rank() != stack.rank())
    return fail("needs updates of rank {}, but {}", stack.rank(), site.describeOperand(count + 1));
  const Dims windowSizes = sizesOf(updates, indexing.windowDims);
  if (!std::ranges::equal(windowSizes, sizesOf(site.operand(0), stack.windowOrigins),
                          std::less_equal()))
    return fail("has updates with a window of the shape {} that does not fit: {}",
                show(windowSizes), site.describeOperand(0));
  const Dims dims = stackDims(stack, indexing, windowSizes);
  for (size_t i = 0; i < count; ++i)
    HLO_CHECK(site.operandIs(count + 1 + i, site.operand(i).type, dims));
  return {};
}

}  // namespace hloscope::rules
