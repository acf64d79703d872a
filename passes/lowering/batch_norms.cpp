#include <charconv>

#include "core/ir/number_attribute.h"
#include "core/ir/other_dims.h"
#include "passes/lowering/lowering.h"
#include "passes/rewriting.h"

namespace hloscope {
namespace {

// Writes arithmetic, in at least f32, on whole arrays and on vectors with one element a feature.
class Expansion {
 public:
  Expansion(Editor& editor, const Instruction& norm)
      : editor_(editor),
        norm_(norm),
        whole_(editor[norm.operands[0]].shape),
        feature_(numberAttribute(norm.attrs, "feature_index").value_or(0)) {
    if (bitWidth(whole_.type) < 32) whole_.type = ElementType::F32;
    features_ = Shape::array(whole_.type, {whole_.dims[feature_]});
  }

  std::vector<InstrId> training() {
    const InstrId x = operand(0), mean = average(x), centred = apply(Op::Subtract, x, mean);
    const InstrId variance = average(apply(Op::Multiply, centred, centred));
    return {normalise(centred, variance), mean, variance};
  }

  std::vector<InstrId> inference() {
    return {normalise(apply(Op::Subtract, operand(0), operand(3)), operand(4))};
  }

  // The operands are x, the scale, the mean, the variance and the gradient of the output.
  std::vector<InstrId> gradient() {
    const InstrId inverse = inverseDeviation(operand(3)), incoming = operand(4);
    const InstrId normal =
        apply(Op::Multiply, apply(Op::Subtract, operand(0), operand(2)), inverse);
    const InstrId ofOffset = sum(incoming), ofScale = sum(apply(Op::Multiply, incoming, normal));
    const InstrId shared =
        apply(Op::Add, apply(Op::Multiply, normal, perElement(ofScale)), perElement(ofOffset));
    return {apply(Op::Multiply, apply(Op::Subtract, incoming, shared),
                  apply(Op::Multiply, operand(1), inverse)),
            ofScale, ofOffset};
  }

  InstrId add(Instruction instruction) {
    return editor_.add(norm_.parent, std::move(instruction), norm_.id);
  }

 private:
  InstrId operand(size_t number) {
    const InstrId given = norm_.operands[number];
    return add(makeOp(Op::Convert, editor_[given].shape.withType(whole_.type), {given}));
  }

  InstrId scalar(double value) {
    Literal literal(Shape::scalar(whole_.type));
    literal.setNumber(0, value);
    return add(makeConstant(std::move(literal)));
  }

  // `b` is spread to the shape of `a`.
  InstrId apply(Op op, InstrId a, InstrId b) {
    const Shape shape = editor_[a].shape;
    if (const int64_t rank = editor_[b].shape.rank(); rank < shape.rank())
      b = add(makeOp(Op::Broadcast, shape, {b}, {.dimensions = Dims(rank, feature_)}));
    return add(makeOp(op, shape, {a, b}));
  }

  InstrId sum(InstrId values) {
    const Shape single = Shape::scalar(whole_.type);
    const CompId plus = editor_.addComputation("plus");
    const InstrId a = editor_.add(plus, makeOp(Op::Parameter, single, {}, {.number = 0}));
    const InstrId b = editor_.add(plus, makeOp(Op::Parameter, single, {}, {.number = 1}));
    editor_.setRoot(plus, editor_.add(plus, makeOp(Op::Add, single, {a, b})));
    Instruction reduce = makeOp(Op::Reduce, features_, {values, scalar(0)},
                                {.dimensions = otherDims(whole_.rank(), {feature_})});
    reduce.callees = {plus};
    return add(std::move(reduce));
  }

  InstrId perElement(InstrId sums) {
    const int64_t terms = whole_.elementCount() / std::max<int64_t>(features_.dims[0], 1);
    return apply(Op::Divide, sums, scalar(static_cast<double>(terms)));
  }
  InstrId average(InstrId values) { return perElement(sum(values)); }

  InstrId inverseDeviation(InstrId variance) {
    const std::string_view text = norm_.attrs.find("epsilon").value_or("0");
    double epsilon = 0;
    std::from_chars(text.data(), text.data() + text.size(), epsilon);
    return add(makeOp(Op::Rsqrt, features_, {apply(Op::Add, variance, scalar(epsilon))}));
  }

  InstrId normalise(InstrId centred, InstrId variance) {
    const InstrId factor = apply(Op::Multiply, operand(1), inverseDeviation(variance));
    return apply(Op::Add, apply(Op::Multiply, centred, factor), operand(2));
  }

  Editor& editor_;
  const Instruction& norm_;
  Shape whole_, features_;
  int64_t feature_;
};

}  // namespace

void expandBatchNorm(Editor& editor, const Instruction& norm) {
  Expansion expansion(editor, norm);
  std::vector<InstrId> results = norm.op == Op::BatchNormTraining ? expansion.training()
                                 : norm.op == Op::BatchNormGrad   ? expansion.gradient()
                                                                  : expansion.inference();
  for (size_t i = 0; i < norm.shape.elements.size(); ++i)
    results[i] = expansion.add(makeOp(Op::Convert, norm.shape.elements[i], {results[i]}));
  editor.update(norm.id, [&](Instruction& next) {
    next.op = norm.shape.isTuple() ? Op::Tuple : Op::Convert;
    next.operands = results;
    next.attrs = {};
  });
}

}  // namespace hloscope
