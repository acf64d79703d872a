// Rules for reductions and scatters whose combiner is a single operation.

#include <algorithm>
#include <limits>

#include "core/analysis/kernel_shape.h"
#include "core/ir/op_attributes.h"
#include "core/ir/other_dims.h"
#include "passes/rewriting.h"
#include "passes/simplify/algebra.h"

namespace hloscope::algebra {
namespace {

const Rule kSingleTerm{"simplify.single-term", Rule::Yes,
                       "A reduction over dimensions of size 1 is an elementwise operation.",
                       "Each result of the reduction {0} has one term, so it is an elementwise "
                       "{opcode} with the initial value."};
const Rule kInStages{"simplify.reduction-in-stages", Rule::Yes,
                     "A long reduction that is neither along rows nor along columns takes its "
                     "largest run of dimensions first, which a warp can share.",
                     "One thread would combine all {terms} terms of each result of {0}, so it "
                     "becomes a parallel reduction of {first} terms and then a small one."};
const Rule kWholeWindow{
    "simplify.window-is-reduction", Rule::Yes,
    "A `reduce-window` whose window covers whole dimensions is a `reduce`, as in global pooling.",
    "The window of {0} never moves, so it becomes a reduction, whose {terms} terms many threads "
    "can share."};
const Rule kOneEach{"simplify.scatter-one-each", Rule::Yes,
                    "A scatter of one element into each row of a broadcast is a select, as in the "
                    "gradient of a cross-entropy.",
                    "The scatter {0} changes one element in each row of the broadcast {1}, so it "
                    "becomes a select, and those {bytes} need not be stored."};
const Rule kOnePatch{"simplify.scatter-one-patch", Rule::Yes,
                     "A scatter at one constant index is a `dynamic-update-slice`.",
                     "The scatter {0} changes one patch of {1}, at a known place, so it becomes a "
                     "dynamic-update-slice."};

// The root of the site's callee, if that is one operation on its two parameters in order.
const Instruction* findCombiner(const Site& site) {
  const Module& module = site.editor.module();
  const Instruction& root = module.root(site.at.callees[0]);
  const auto hasResultType = [&](InstrId id) {
    return module[id].shape.type == site.at.shape.type;
  };
  return facts(root.op).kind == OpKind::Elementwise && root.callees.empty() &&
                 root.operands == module[site.at.callees[0]].parameters &&
                 std::ranges::all_of(root.operands, hasResultType) &&
                 hasResultType(site.at.operands[0]) && hasResultType(site.at.operands.back())
             ? &root
             : nullptr;
}

// Whether the terms may be grouped in any way, with the initial value in every group.
bool canRegroup(const Site& site, Op combiner) {
  const Literal* initial = uniformValue(site.editor.module(), site.operand(1));
  const ElementType type = site.at.shape.type;
  if (combiner == Op::Maximum || combiner == Op::Minimum) return true;
  // Narrow floats would round each partial sum.
  return combiner == Op::Add && initial != nullptr && initial->number(0) == 0 &&
         (isInteger(type) || (isFloat(type) && bitWidth(type) >= 32));
}

// The reduced dimensions that are neighbours in memory and have the most elements.
std::pair<Dims, int64_t> findLargestRun(const Site& site) {
  const Shape& input = site.operand(0).shape;
  std::pair<Dims, int64_t> best{{}, 1}, run = best;
  for (const int64_t dim : input.layout) {
    if (std::ranges::count(site.at.attrs.dimensions, dim) > 0) {
      run.first.push_back(dim);
      run.second *= input.dims[dim];
    } else if (input.dims[dim] != 1) {
      run = {{}, 1};
    }
    if (run.second > best.second) best = run;
  }
  std::ranges::sort(best.first);
  return best;
}

void reduceInStages(const Site& site, const Dims& first) {
  Instruction stage = makeOp(Op::Reduce, {}, site.at.operands, {.dimensions = first});
  stage.callees = site.at.callees;
  const Shape& input = site.operand(0).shape;
  Dims dims, rest;
  for (const int64_t dim : otherDims(input.rank(), first)) {
    if (std::ranges::count(site.at.attrs.dimensions, dim) > 0) rest.push_back(std::ssize(dims));
    dims.push_back(input.dims[dim]);
  }
  stage.shape = Shape::array(input.type, dims);
  const InstrId partial = site.add(std::move(stage));
  site.editor.update(site.at.id, [&](Instruction& next) {
    next.operands[0] = partial;
    next.attrs.dimensions = rest;
  });
}

Match simplifyReduce(const Site& site) {
  constexpr int64_t kLongRun = 256;  // parallel as a row or as a column
  const Instruction* combiner = findCombiner(site);
  if (combiner == nullptr) return std::nullopt;
  const int64_t inputs = site.operand(0).shape.elementCount(),
                results = site.at.shape.elementCount();
  // JAX's gradients sum over dimensions of size 1 to drop them.
  if (inputs == results)
    return Simplification{
        yes(kSingleTerm, {site.at.id}, {opcodeFact(*combiner)}), [site, combiner] {
          const Shape& shape = site.at.shape;
          const InstrId initial = site.addBroadcast(site.at.operands[1], shape);
          const InstrId terms = site.add(makeOp(Op::Reshape, shape, {site.at.operands[0]}));
          site.change(combiner->op, {initial, terms}, combiner->attrs);
        }};
  if (inputs == 0 || reductionForm(site.editor.module(), site.at) ||
      !canRegroup(site, combiner->op))
    return std::nullopt;
  const auto run = findLargestRun(site);
  if (run.second < kLongRun) return std::nullopt;
  return Simplification{
      yes(kInStages, {site.at.id}, {{"terms", inputs / results}, {"first", run.second}}),
      [site, run] { reduceInStages(site, run.first); }};
}

Match simplifyWindow(const Site& site) {
  const Shape& input = site.operand(0).shape;
  const Window window = windowOf(site.at.attrs).value();
  Dims reduced, kept;
  for (int64_t dim = 0; dim < input.rank(); ++dim) {
    if (window[dim] == WindowDim()) {
      kept.push_back(input.dims[dim]);
    } else if (window[dim] == WindowDim{.size = input.dims[dim], .stride = window[dim].stride}) {
      reduced.push_back(dim);
    } else {
      return std::nullopt;
    }
  }
  if (reduced.empty() || site.layoutsFinal || input.elementCount() == 0) return std::nullopt;
  const int64_t terms = input.elementCount() / site.at.shape.elementCount();
  return Simplification{yes(kWholeWindow, {site.at.id}, {{"terms", terms}}), [site, reduced, kept] {
                          Instruction reduce =
                              makeOp(Op::Reduce, Shape::array(site.at.shape.type, kept),
                                     site.at.operands, {.dimensions = reduced});
                          reduce.callees = site.at.callees;
                          site.change(Op::Reshape, {site.add(std::move(reduce))});
                        }};
}

bool overwrites(const Site& site) {
  const Computation& combiner = site.editor.module()[site.at.callees[0]];
  return combiner.root == combiner.parameters[1] &&
         site.editor[combiner.root].shape.type == site.at.shape.type &&
         site.operand(2).shape.type == site.at.shape.type;
}

// What the scatter makes of the elements `old` and `update`, which have one shape.
InstrId combine(const Site& site, InstrId old, InstrId update) {
  const Instruction* combiner = findCombiner(site);
  if (combiner == nullptr) return update;
  return site.add(makeOp(combiner->op, site.editor[update].shape, {old, update}, combiner->attrs));
}

// A row is what lies along the one dimension that is not a batch dimension.
Match scatterOneEach(const Site& site, const Indexing& indexing) {
  const Shape &shape = site.at.shape, &indices = site.operand(1).shape;
  const Dims& batch = indexing.operandBatching;
  const int64_t rows = site.operand(2).shape.elementCount();
  if (site.operand(0).op != Op::Broadcast || indexing.startDims.size() != 1 ||
      std::ssize(batch) + 1 != shape.rank() || !std::ranges::is_sorted(batch) ||
      !std::ranges::is_sorted(indexing.indexBatching) || indices.elementCount() != rows ||
      rows * shape.dims[indexing.startDims[0]] != shape.elementCount() ||
      bitWidth(indices.type) < 32 || shape.elementCount() > std::numeric_limits<int32_t>::max())
    return std::nullopt;
  const auto apply = [site, batch, along = indexing.startDims[0]] {
    const Shape& shape = site.at.shape;
    Dims dims = shape.dims;
    dims.erase(dims.begin() + along);
    const auto spread = [&](const Instruction& value) {
      const ElementType type = value.shape.type;
      const InstrId flat = site.add(makeOp(Op::Reshape, Shape::array(type, dims), {value.id}));
      return site.add(makeOp(Op::Broadcast, shape.withType(type), {flat}, {.dimensions = batch}));
    };
    const InstrId place = site.add(
        makeOp(Op::Iota, shape.withType(site.operand(1).shape.type), {}, {.number = along}));
    const InstrId index = spread(site.operand(1)), old = site.at.operands[0];
    const InstrId hit =
        site.add(makeOp(Op::Compare, shape.withType(ElementType::Pred), {place, index}));
    site.change(Op::Select, {hit, combine(site, old, spread(site.operand(2))), old});
  };
  return Simplification{
      yes(kOneEach, {site.at.id, site.at.operands[0]}, {{"bytes", Bytes{shape.byteSize()}}}),
      apply};
}

// Where the only patch goes, if that is known and within the array.
std::optional<std::vector<SliceDim>> findPatch(const Site& site, const Indexing& indexing) {
  const Instruction& indices = site.operand(1);
  const Literal* uniform = uniformValue(site.editor.module(), indices);
  const Literal* listed = indices.op == Op::Constant ? indices.attrs.literal.get() : nullptr;
  if ((uniform == nullptr && listed == nullptr) || !indexing.operandBatching.empty() ||
      indices.shape.elementCount() != std::ssize(indexing.startDims))
    return std::nullopt;
  const Shape& updates = site.operand(2).shape;
  std::vector<SliceDim> patch;
  int64_t elements = 1;
  for (int64_t dim = 0, next = 0; dim < site.at.shape.rank(); ++dim) {
    const bool collapsed = std::ranges::count(indexing.collapsedDims, dim) > 0;
    const int64_t size = collapsed ? 1 : updates.dims[indexing.windowDims[next++]];
    const int64_t which = std::ranges::find(indexing.startDims, dim) - indexing.startDims.begin();
    int64_t start = 0;
    if (which < std::ssize(indexing.startDims))
      start = uniform != nullptr ? uniform->integer(0) : listed->integer(which);
    if (start < 0 || start > site.at.shape.dims[dim] - size) return std::nullopt;
    patch.push_back({start, start + size, 1});
    elements *= size;
  }
  return elements == updates.elementCount() && !patch.empty() ? std::optional(patch) : std::nullopt;
}

void updatePatch(const Site& site, const std::vector<SliceDim>& patch) {
  Instruction old = makeOp(Op::DynamicSlice, {}, {site.at.operands[0]});
  for (const SliceDim& dim : patch) {
    Literal start(Shape::scalar(ElementType::S64));
    start.setInteger(0, dim.start);
    old.operands.push_back(site.add(makeConstant(std::move(start))));
    old.attrs.sliceSizes.push_back(dim.limit - dim.start);
  }
  old.shape = Shape::array(site.at.shape.type, old.attrs.sliceSizes);
  std::vector<InstrId> operands = old.operands;
  InstrId update = site.add(makeOp(Op::Reshape, old.shape, {site.at.operands[2]}));
  if (!overwrites(site)) update = combine(site, site.add(std::move(old)), update);
  operands.insert(operands.begin() + 1, update);
  site.change(Op::DynamicUpdateSlice, std::move(operands));
}

Match simplifyScatter(const Site& site) {
  if (site.layoutsFinal || site.at.shape.elementCount() == 0 ||
      (!overwrites(site) && findCombiner(site) == nullptr))
    return std::nullopt;
  const Indexing indexing = scatterOf(site.at.attrs).value();
  if (const auto patch = findPatch(site, indexing))
    return Simplification{yes(kOnePatch, {site.at.id, site.at.operands[0]}),
                          [site, patch] { updatePatch(site, *patch); }};
  return scatterOneEach(site, indexing);
}

}  // namespace

Match simplifyReduction(const Site& site) {
  const auto rule = site.at.op == Op::Reduce         ? simplifyReduce
                    : site.at.op == Op::ReduceWindow ? simplifyWindow
                    : site.at.op == Op::Scatter      ? simplifyScatter
                                                     : nullptr;
  if (rule == nullptr || site.editor.hasSideEffect(site.at.id)) return std::nullopt;
  return rule(site);
}

}  // namespace hloscope::algebra
