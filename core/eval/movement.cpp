#include <algorithm>
#include <cassert>
#include <cstring>

#include "core/eval/arrays.h"

namespace hloscope::eval {
namespace {

// Where the elements of a box lie in an array: at `offset` plus index times `strides`.
struct Window {
  int64_t offset = 0;
  Dims strides;
};

Window whole(const Dims& dims) { return {0, Shape::array(ElementType::Pred, dims).strides()}; }

void copyBox(const Dims& box, Literal& to, Window target, const Literal& from, Window source) {
  const int64_t count = product(box);
  int64_t rank = std::ssize(box);
  int64_t run = 1;  // the trailing dimensions that are contiguous on both sides go in one piece
  while (rank > 0 && target.strides[rank - 1] == run && source.strides[rank - 1] == run)
    run *= box[--rank];
  const int64_t width = byteWidth(from.shape().type);
  Dims index(rank);
  for (int64_t done = 0; done < count; done += run) {
    std::memcpy(&to.bytes()[target.offset * width], &from.bytes()[source.offset * width],
                run * width);
    for (int64_t dim = rank - 1; dim >= 0; --dim) {
      const int64_t steps = index[dim] + 1 < box[dim] ? 1 : -index[dim];
      index[dim] += steps;
      target.offset += steps * target.strides[dim];
      source.offset += steps * source.strides[dim];
      if (steps == 1) break;
    }
  }
}

Literal extract(const Literal& from, Window source, const Dims& dims) {
  Literal result(Shape::array(from.shape().type, dims));
  copyBox(dims, result, whole(dims), from, std::move(source));
  return result;
}

Literal iota(const Shape& shape, int64_t dim) {
  if (shape.elementCount() == 0) return Literal(shape);
  Literal counts(Shape::array(shape.type, {shape.dims[dim]}));
  for (int64_t i = 0; i < shape.dims[dim]; ++i) {
    if (isFloat(shape.type))
      counts.setNumber(i, static_cast<double>(i));
    else
      counts.setInteger(i, i);
  }
  return broadcast(counts, shape.dims, {dim});
}

Literal bitcast(const Literal& array, const Shape& from, const Shape& to) {
  if (from.isRowMajor()) return Literal::fromMemory(to, array.bytes());
  const Dims majorFirst(from.layout.rbegin(), from.layout.rend());
  return Literal::fromMemory(to, transpose(array, majorFirst).bytes());
}

Literal slice(const Literal& array, const std::vector<SliceDim>& ranges, const Dims& dims) {
  Window source = whole(array.shape().dims);
  for (size_t dim = 0; dim < dims.size(); ++dim) {
    if (dims[dim] > 0) source.offset += ranges[dim].start * source.strides[dim];
    if (dims[dim] > 1) source.strides[dim] *= ranges[dim].stride;
  }
  return extract(array, std::move(source), dims);
}

Literal reverse(const Literal& array, const Dims& reversed) {
  const Dims& dims = array.shape().dims;
  Window source = whole(dims);
  for (const int64_t dim : reversed) {
    source.offset += (dims[dim] - 1) * source.strides[dim];
    source.strides[dim] *= -1;
  }
  return extract(array, std::move(source), dims);
}

Literal pad(const Literal& array, const Literal& filler, const std::vector<PadDim>& padding,
            const Dims& dims) {
  Literal result = broadcast(filler, dims, {});
  Dims box = array.shape().dims;
  Window target = whole(dims), source = whole(box);
  for (size_t dim = 0; dim < dims.size(); ++dim) {
    const int64_t step = padding[dim].interior + 1;
    const auto cutBy = [&](int64_t edge) { return edge < 0 ? (step - 1 - edge) / step : 0; };
    const int64_t first = cutBy(padding[dim].low);
    box[dim] -= first + cutBy(padding[dim].high);
    if (box[dim] <= 0) return result;
    source.offset += first * source.strides[dim];
    target.offset += (padding[dim].low + first * step) * target.strides[dim];
    if (box[dim] > 1) target.strides[dim] *= step;
  }
  copyBox(box, result, std::move(target), array, std::move(source));
  return result;
}

Literal concatenate(Operands operands, int64_t dim, const Shape& shape) {
  Literal result(shape);
  Window target = whole(shape.dims);
  for (const Literal* part : operands) {
    const Dims& box = part->shape().dims;
    copyBox(box, result, target, *part, whole(box));
    target.offset += box[dim] * target.strides[dim];
  }
  return result;
}

// The starts are clamped so that the box lies inside the array.
Window windowAt(const Dims& dims, const Dims& box, Operands starts) {
  Window window = whole(dims);
  for (size_t dim = 0; dim < dims.size(); ++dim) {
    const int64_t start = starts[dim]->integer(0), last = dims[dim] - box[dim];
    const bool isHuge = start < 0 && !isSigned(starts[dim]->shape().type);
    window.offset += (isHuge ? last : std::clamp<int64_t>(start, 0, last)) * window.strides[dim];
  }
  return window;
}

Literal dynamicUpdateSlice(Literal array, const Literal& update, Operands starts) {
  const Dims& box = update.shape().dims;
  copyBox(box, array, windowAt(array.shape().dims, box, starts), update, whole(box));
  return array;
}

}  // namespace

void copyElements(Literal& to, int64_t toIndex, const Literal& from, int64_t fromIndex,
                  int64_t count) {
  const int64_t width = byteWidth(from.shape().type);
  std::copy_n(from.bytes().begin() + fromIndex * width, count * width,
              to.bytes().begin() + toIndex * width);
}

Literal broadcast(const Literal& array, const Dims& dims, const Dims& mapped) {
  const Dims strides = whole(array.shape().dims).strides;
  Window source{0, Dims(dims.size())};
  for (size_t dim = 0; dim < mapped.size(); ++dim) source.strides[mapped[dim]] = strides[dim];
  return extract(array, std::move(source), dims);
}

Literal transpose(const Literal& array, const Dims& permutation) {
  const Dims strides = whole(array.shape().dims).strides;
  Window source;
  Dims dims;
  for (const int64_t dim : permutation) {
    source.strides.push_back(strides[dim]);
    dims.push_back(array.shape().dims[dim]);
  }
  return extract(array, std::move(source), dims);
}

Literal moveElements(const Module& module, const Instruction& instruction, Operands operands) {
  const Shape& shape = instruction.shape;
  const Attributes& attrs = instruction.attrs;
  if (instruction.op == Op::Iota) return iota(shape, attrs.number);
  const Literal& array = *operands[0];
  switch (instruction.op) {
    case Op::Broadcast: return broadcast(array, shape.dims, attrs.dimensions);
    case Op::Bitcast: return bitcast(array, module.operand(instruction, 0).shape, shape);
    case Op::Reshape:
      return Literal::fromMemory(Shape::array(shape.type, shape.dims), array.bytes());
    case Op::Reverse: return reverse(array, attrs.dimensions);
    case Op::Slice: return slice(array, attrs.slice, shape.dims);
    case Op::Transpose: return transpose(array, attrs.dimensions);
    case Op::Pad: return pad(array, *operands[1], attrs.padding, shape.dims);
    case Op::Concatenate: return concatenate(operands, attrs.dimensions[0], shape);
    case Op::DynamicSlice:
      return extract(array, windowAt(array.shape().dims, shape.dims, operands.subspan(1)),
                     shape.dims);
    default:
      assert(instruction.op == Op::DynamicUpdateSlice);
      return dynamicUpdateSlice(array, *operands[1], operands.subspan(2));
  }
}

}  // namespace hloscope::eval
