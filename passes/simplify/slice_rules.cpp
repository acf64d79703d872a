// Rules that move a slice in front of the work that it discards. Slice sinking goes the other way,
// but only for several slices that cover their source, and these rules want a single one.

#include <algorithm>
#include <numeric>

#include "core/analysis/cost.h"
#include "core/analysis/kernel_shape.h"
#include "core/ir/other_dims.h"
#include "passes/fusion/fusible.h"
#include "passes/rewriting.h"
#include "passes/simplify/algebra.h"

namespace hloscope::algebra {
namespace {

const Rule kHoisted{"simplify.slice-hoisted", Rule::Yes,
                    "A slice moves in front of an operation that nothing else reads.",
                    "Only {0} reads the {opcode} {1}, which now computes the {after} elements "
                    "that are kept in place of all {before}."};
const Rule kSourceShared{"simplify.slice-source-shared", Rule::Profit,
                         "The product or reduction under a slice has other readers.",
                         "{0} stays behind the {opcode} {1}, which {evidence} reads too."};
const Rule kNotWorthACopy{"simplify.slice-not-worth-a-copy", Rule::Profit,
                          "Cutting a product's operands would take longer than the work it saves.",
                          "{0} stays behind the product {1}: with its operands cut first that "
                          "would take {after}, against {before} now."};
const Rule kOnePiece{"simplify.slice-of-one-piece", Rule::Yes,
                     "A slice that lies within one operand of a concatenation reads that operand.",
                     "All that {0} takes from the concatenation {1} comes from one operand."};

// For each dimension of an operand, the dimension of the result that it becomes, or -1.
using DimMap = Dims;

Dims identity(int64_t rank) {
  Dims dims(rank);
  std::iota(dims.begin(), dims.end(), 0);
  return dims;
}

DimMap placed(const Dims& dims, int64_t firstResultDim, DimMap map) {
  for (const int64_t dim : dims) map[dim] = firstResultDim++;
  return map;
}

// The dimensions that a reshape neither splits nor merges.
DimMap mapReshape(const Dims& from, const Dims& to) {
  DimMap map(from.size(), -1);
  int64_t fromMajor = 1, toMajor = 1;
  for (size_t i = 0, j = 0; i < from.size() && j < to.size();) {
    if (fromMajor == toMajor && from[i] == to[j]) map[i] = static_cast<int64_t>(j);
    const bool stepsFrom = fromMajor * from[i] <= toMajor * to[j];
    if (fromMajor * from[i] >= toMajor * to[j]) toMajor *= to[j++];
    if (stepsFrom) fromMajor *= from[i++];
  }
  return map;
}

// One for each operand. Empty if no slice can pass the instruction.
std::vector<DimMap> mapOperands(const Module& module, const Instruction& inner) {
  if (inner.operands.empty() || inner.op == Op::Fusion) return {};
  const Attributes& attrs = inner.attrs;
  const Shape& first = module.operand(inner, 0).shape;
  const DimMap none(first.rank(), -1);
  switch (inner.op) {
    case Op::Broadcast: return {attrs.dimensions};
    case Op::Reshape: return {mapReshape(first.dims, inner.shape.dims)};
    case Op::Transpose: return {placed(attrs.dimensions, 0, none)};
    case Op::Reduce: return {placed(otherDims(first.rank(), attrs.dimensions), 0, none), {}};
    case Op::Dot: {
      const int64_t rank = module.operand(inner, 1).shape.rank();
      const Dims rows = attrs.lhs.free(first.rank()), columns = attrs.rhs.free(rank);
      return {placed(rows, std::ssize(attrs.lhs.batch), placed(attrs.lhs.batch, 0, none)),
              placed(columns, inner.shape.rank() - std::ssize(columns),
                     placed(attrs.rhs.batch, 0, DimMap(rank, -1)))};
    }
    default: break;
  }
  std::vector<DimMap> maps;
  if (isElementwise(module, inner))
    for (const InstrId operand : inner.operands)
      maps.push_back(identity(module[operand].shape.rank()));
  return maps;
}

// A slice or a dynamic slice, of which the dimensions in `moved_` go in front of its operand.
class Hoist {
 public:
  Hoist(const Site& site, std::vector<DimMap> maps) : site_(site), maps_(std::move(maps)) {
    moved_ = cutDims();
    if (inner().op == Op::Reshape)
      std::erase_if(moved_, [&](int64_t dim) { return !isIn(0, dim); });
  }

  bool movesAnything() const { return !moved_.empty(); }
  Shape innerShape() const { return cutShape(inner().shape, identity(inner().shape.rank())); }

  // Keeps to those of a product's batch, rows and columns that give the lowest estimate.
  double chooseForProduct() {
    const Dims all = moved_;
    Dims best;
    double bestUs = 0;
    for (unsigned groups = 1; groups < 8; ++groups) {
      moved_ = all;
      std::erase_if(moved_, [&](int64_t dim) {
        return (groups & (isIn(0, dim) && isIn(1, dim) ? 1 : isIn(0, dim) ? 2 : 4)) == 0;
      });
      if (const double us = productUs(); movesAnything() && (best.empty() || us < bestUs))
        std::tie(best, bestUs) = std::pair(moved_, us);
    }
    moved_ = best;
    return bestUs;
  }

  void apply() const {
    Editor& editor = site_.editor;
    Instruction next = inner();
    next.shape = innerShape();
    for (size_t i = 0; i < maps_.size(); ++i) next.operands[i] = cut(next.operands[i], maps_[i]);
    InstrId value = next.id;
    if (editor.users(value).size() == 1 && !editor.isRoot(value))
      editor.update(value, [&](Instruction& changed) { changed = std::move(next); });
    else
      value = editor.add(next.parent, next, value);
    site_.revisit(value);
    DimMap rest = identity(site_.at.shape.rank());
    for (const int64_t dim : moved_) rest[dim] = -1;
    if (moved_ != cutDims()) value = site_.add(makeCut(value, rest, cutDims()));
    replace(editor, site_.at.id, standIn(editor, site_.at.id, value, false));
  }

 private:
  const Instruction& inner() const { return *inner_; }
  bool isIn(size_t operand, int64_t dim) const {
    return std::ranges::count(maps_[operand], dim) > 0;
  }

  Dims cutDims() const {
    Dims dims = identity(site_.at.shape.rank());
    std::erase_if(dims,
                  [&](int64_t dim) { return site_.at.shape.dims[dim] == inner().shape.dims[dim]; });
    return dims;
  }

  Shape cutShape(Shape shape, const DimMap& map) const {
    for (size_t i = 0; i < map.size(); ++i)
      if (std::ranges::count(moved_, map[i]) > 0) shape.dims[i] = site_.at.shape.dims[map[i]];
    return shape;
  }

  // Cuts each dimension of `value` that `map` takes to one of `dims`, as the site cuts that one.
  Instruction makeCut(InstrId value, const DimMap& map, const Dims& dims) const {
    const Instruction& model = site_.at;
    Instruction result = makeOp(model.op, site_.editor[value].shape, {value});
    for (size_t i = 0; i < map.size(); ++i) {
      const bool cuts = std::ranges::count(dims, map[i]) > 0;
      if (cuts) result.shape.dims[i] = model.shape.dims[map[i]];
      if (model.op == Op::Slice) {
        result.attrs.slice.push_back(cuts ? model.attrs.slice[map[i]]
                                          : SliceDim{0, result.shape.dims[i], 1});
      } else {
        // Where nothing is cut off, every start is clamped to 0.
        result.operands.push_back(model.operands[1 + (cuts ? map[i] : dims.front())]);
        result.attrs.sliceSizes.push_back(result.shape.dims[i]);
      }
    }
    return result;
  }

  // Two paths from one value must end in one slice, or that value would seem to be shared.
  InstrId cut(InstrId value, const DimMap& map) const {
    constexpr size_t kMaxReadersSearched = 16;
    const Editor& editor = site_.editor;
    const Instruction wanted = makeCut(value, map, moved_);
    if (wanted.shape == editor[value].shape) return value;
    const std::span<const InstrId> users = editor.users(value);
    for (const InstrId id : users.last(std::min(users.size(), kMaxReadersSearched))) {
      const Instruction& user = editor[id];
      if (user.op == wanted.op && user.operands == wanted.operands && user.attrs == wanted.attrs &&
          user.shape == wanted.shape && isPlain(editor, id)) {
        site_.revisit(id);
        return id;
      }
    }
    return site_.add(wanted);
  }

  double productUs() const {
    const Editor& editor = site_.editor;
    KernelCost cost = kernelCost(editor.module(), inner());
    const int64_t elements = inner().shape.elementCount();
    for (int64_t* flops : {&cost.flops, &cost.matrixFlops})
      *flops = *flops / elements * innerShape().elementCount();
    cost.bytesWritten = innerShape().byteSize();
    cost.bytesRead = 0;
    double copiesUs = 0;
    for (size_t i = 0; i < 2; ++i) {
      const Instruction& operand = editor[inner().operands[i]];
      const int64_t bytes = cutShape(operand.shape, maps_[i]).byteSize();
      cost.bytesRead += bytes;
      const bool hasKernelToJoin =
          editor.users(operand.id).size() == 1 && isLoopFusible(editor.module(), operand);
      if (bytes < operand.shape.byteSize() && !hasKernelToJoin)
        copiesUs += estimateUs({.bytesRead = bytes, .bytesWritten = bytes}, site_.device);
    }
    return estimateUs(cost, site_.device) + copiesUs;
  }

  Site site_;
  const Instruction* inner_ = &site_.operand(0);  // as it was before the rewrite
  std::vector<DimMap> maps_;
  Dims moved_;
};

Match sliceOnePiece(const Site& site, const Instruction& joined) {
  const int64_t dim = joined.attrs.dimensions[0];
  std::vector<SliceDim> bounds = site.at.attrs.slice;
  for (const InstrId piece : joined.operands) {
    const int64_t size = site.editor[piece].shape.dims[dim];
    if (bounds[dim].start >= 0 && bounds[dim].limit <= size)
      return site.become(kOnePiece, Op::Slice, {piece}, {.slice = std::move(bounds)});
    bounds[dim].start -= size;
    bounds[dim].limit -= size;
  }
  return std::nullopt;
}

bool isCut(const Site& site) {
  if (site.at.op == Op::Slice) return true;
  // Old modules have one vector of start indices.
  return site.at.op == Op::DynamicSlice && site.at.operands.size() > 1 &&
         site.operand(1).shape.isScalar();
}

}  // namespace

Match hoistSlice(const Site& site) {
  if (!isCut(site) || site.layoutsFinal || site.at.shape.elementCount() == 0) return std::nullopt;
  const Editor& editor = site.editor;
  const Instruction& inner = site.operand(0);
  if (!isPlain(editor, inner.id) || editor.hasSideEffect(inner.id)) return std::nullopt;
  if (inner.op == Op::Concatenate && site.at.op == Op::Slice) return sliceOnePiece(site, inner);

  const std::vector<InstrId> pair{site.at.id, inner.id};
  const std::span<const InstrId> users = editor.users(inner.id);
  if (inner.op != Op::Broadcast && (users.size() > 1 || editor.isRoot(inner.id))) {
    if ((inner.op != Op::Dot && inner.op != Op::Reduce) || users.size() == 1) return std::nullopt;
    return Simplification{
        no(kSourceShared, pair, {opcodeFact(inner)}, {users[users[0] == site.at.id ? 1 : 0]})};
  }
  std::vector<DimMap> maps = mapOperands(editor.module(), inner);
  if (maps.empty()) return std::nullopt;
  Hoist hoist(site, std::move(maps));
  if (!hoist.movesAnything()) return std::nullopt;
  if (inner.op == Op::Dot) {
    const double beforeUs = estimateUs(kernelCost(editor.module(), inner), site.device);
    if (const double afterUs = hoist.chooseForProduct(); afterUs >= beforeUs)
      return Simplification{no(kNotWorthACopy, pair, timeFacts(beforeUs, afterUs))};
  }
  return Simplification{yes(kHoisted, pair,
                            {opcodeFact(inner),
                             {"before", inner.shape.elementCount()},
                             {"after", hoist.innerShape().elementCount()}}),
                        [hoist] { hoist.apply(); }};
}

}  // namespace hloscope::algebra
