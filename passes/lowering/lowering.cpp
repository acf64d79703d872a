#include "passes/lowering/lowering.h"

#include <algorithm>

#include "core/eval/custom_calls.h"
#include "passes/rewriting.h"

namespace hloscope {
namespace {

using eval::CallKind;

void change(Editor& editor, InstrId id, const Instruction& to) {
  editor.update(id, [&](Instruction& next) {
    next.op = to.op;
    next.shape = to.shape;
    next.attrs = to.attrs;
    next.callees = to.callees;
  });
}

// A radix sort orders floats by their bits, except that it takes the two zeros for equal.
CompId addRadixOrder(Editor& editor, const Instruction& call) {
  const CompId order = editor.addComputation("radix_order");
  std::vector<InstrId> parameters;
  for (size_t number = 0; number < 2 * call.operands.size(); ++number) {
    const Shape scalar = Shape::scalar(editor[call.operands[number / 2]].shape.type);
    parameters.push_back(editor.add(
        order, makeOp(Op::Parameter, scalar, {}, {.number = static_cast<int64_t>(number)})));
  }
  const Shape truth = Shape::scalar(ElementType::Pred);
  const auto compare = [&](Attributes attrs) {
    return editor.add(order,
                      makeOp(Op::Compare, truth, {parameters[0], parameters[1]}, std::move(attrs)));
  };
  const InstrId precedes =
      compare({.direction = eval::sortsDescending(call) ? Direction::Gt : Direction::Lt,
               .totalOrder = isFloat(editor[call.operands[0]].shape.type)});
  const InstrId differs = compare({.direction = Direction::Ne});
  editor.setRoot(order, editor.add(order, makeOp(Op::And, truth, {precedes, differs})));
  return order;
}

// The call's last result is scratch space, which a sort lacks.
void lowerRadixSort(Editor& editor, const Instruction& call) {
  const std::vector<InstrId> users(editor.users(call.id).begin(), editor.users(call.id).end());
  const int64_t arrays = std::ssize(call.operands);
  const auto takesAnArray = [&](InstrId id) {
    return editor[id].op == Op::GetTupleElement && editor[id].attrs.number < arrays;
  };
  if (editor.isRoot(call.id) || !call.shape.isTuple() || !std::ranges::all_of(users, takesAnArray))
    return;
  Shape shape = call.shape;
  shape.elements.resize(arrays);
  const Shape keys = shape.elements.front();
  Instruction sort = makeOp(Op::Sort, arrays == 1 ? keys : shape, {},
                            {.dimensions = {keys.rank() - 1}, .other = {{"is_stable", "true"}}});
  sort.callees = {addRadixOrder(editor, call)};
  change(editor, call.id, sort);
  if (arrays == 1)
    for (const InstrId user : users) change(editor, user, makeOp(Op::Bitcast, keys, {}));
}

void lowerCall(Editor& editor, const Instruction& call) {
  const CallKind kind = eval::callKindOf(call).value();
  if (kind == CallKind::RadixSort) return lowerRadixSort(editor, call);
  if (kind == CallKind::TopK) {
    const std::string k = std::to_string(call.shape.elements.front().dims.back());
    return change(editor, call.id,
                  makeOp(Op::Topk, call.shape, {}, {.other = {{"k", k}, {"largest", "true"}}}));
  }
  if (call.operands.size() != 1 || !compatible(call.shape, editor[call.operands[0]].shape)) return;
  if (call.shape == editor[call.operands[0]].shape && !editor.hasControlEdges(call.id)) {
    editor.replaceUses(call.id, call.operands[0]);
    editor.remove(call.id);
  } else {
    change(editor, call.id, makeOp(Op::Copy, call.shape, {}));
  }
}

// Newer versions of XLA have this op. A product and a sum round twice where it rounds once.
void lowerFma(Editor& editor, const Instruction& fma) {
  const InstrId product = editor.add(
      fma.parent, makeOp(Op::Multiply, fma.shape, {fma.operands[0], fma.operands[1]}), fma.id);
  editor.update(fma.id, [&](Instruction& next) {
    next.op = Op::Add;
    next.operands = {product, fma.operands[2]};
    next.attrs = {};
  });
}

using Lowering = void (*)(Editor&, const Instruction&);

Lowering loweringOf(const Module& module, const Instruction& instruction) {
  const auto isLikeResult = [&](InstrId id) {
    return compatible(module[id].shape, instruction.shape);
  };
  switch (instruction.op) {
    case Op::BatchNormTraining:
    case Op::BatchNormInference:
    case Op::BatchNormGrad: return expandBatchNorm;
    case Op::Opaque: {
      const bool isFma =
          (instruction.opcode() == "fma" || instruction.opcode() == "stablehlo.fma") &&
          isFloat(instruction.shape.type) && instruction.operands.size() == 3 &&
          std::ranges::all_of(instruction.operands, isLikeResult);
      return isFma ? lowerFma : nullptr;
    }
    case Op::CustomCall: {
      const auto kind = eval::callKindOf(instruction);
      const bool restates =
          kind == CallKind::Annotation || kind == CallKind::TopK || kind == CallKind::RadixSort;
      return restates && eval::fitsKind(*kind, module, instruction) ? lowerCall : nullptr;
    }
    default: return nullptr;
  }
}

}  // namespace

ModulePtr lowerForRunning(const ModulePtr& module) {
  std::optional<Editor> editor;
  for (const CompId computation : module->computations()) {
    for (const InstrId id : (*module)[computation].instructions) {
      const Lowering lower = loweringOf(*module, (*module)[id]);
      if (lower == nullptr) continue;
      if (!editor) editor.emplace(*module);
      lower(*editor, (*editor)[id]);
    }
  }
  return editor ? std::make_shared<const Module>(editor->snapshot()) : module;
}

}  // namespace hloscope
