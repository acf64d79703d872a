#include "core/eval/interpreter.h"

#include <algorithm>
#include <memory>
#include <new>

#include "core/eval/arrays.h"
#include "core/eval/program.h"
#include "core/support/saturating.h"

namespace hloscope {
namespace eval {
namespace {

// Shared, so that tuples, calls and loops pass arrays along without copying them.
struct Value {
  std::shared_ptr<const Literal> array;  // null for a tuple
  std::shared_ptr<const std::vector<Value>> tuple;
};
using Values = std::vector<Value>;

Value tupleOf(Values elements) {
  return {.tuple = std::make_shared<const Values>(std::move(elements))};
}

Value valueOf(Literal literal) {
  if (!literal.shape().isTuple()) return {std::make_shared<const Literal>(std::move(literal))};
  Values elements;
  for (const Literal& element : literal.elements()) elements.push_back(valueOf(element));
  return tupleOf(std::move(elements));
}

Literal literalOf(const Value& value) {
  if (value.array) return *value.array;
  std::vector<Literal> elements;
  for (const Value& element : *value.tuple) elements.push_back(literalOf(element));
  return Literal::tuple(std::move(elements));
}

Values partsOf(const Value& value) { return value.array ? Values{value} : *value.tuple; }

std::vector<const Literal*> arraysOf(const Values& values) {
  std::vector<const Literal*> arrays;
  arrays.reserve(values.size());
  for (const Value& value : values) arrays.push_back(value.array.get());
  return arrays;
}

// The elements of `array` from `first` on, as an array of `dims`.
Value section(const Literal& array, int64_t first, const Dims& dims) {
  Literal part(Shape::array(array.shape().type, dims));
  copyElements(part, 0, array, first, product(dims));
  return valueOf(std::move(part));
}

class Interpreter {
 public:
  Interpreter(const Module& module, const Program& program, const EvalOptions& options)
      : module_(module), program_(program), options_(options) {}

  EvalResult<Value> call(CompId computation, Values arguments) {
    const std::vector<Routine::Step>& steps = program_[computation].steps;
    Values values(steps.size());
    for (size_t position = 0; position < steps.size(); ++position) {
      const Routine::Step& step = steps[position];
      Values operands;
      operands.reserve(step.operands.size());
      for (const size_t operand : step.operands) operands.push_back(values[operand]);
      for (const size_t finished : step.lastUses) values[finished] = {};
      if (step.instruction->op == Op::Parameter)
        values[position] = std::move(arguments[step.instruction->attrs.number]);
      else
        values[position] = HLO_TRY(run(*step.instruction, std::move(operands)));
    }
    return std::move(values.back());
  }

  EvalResult<Value> run(const Instruction& instruction, Values operands) {
    switch (instruction.op) {
      case Op::Constant: return constant(instruction);
      case Op::Tuple: return tupleOf(std::move(operands));
      case Op::GetTupleElement: return (*operands[0].tuple)[instruction.attrs.number];
      case Op::AddDependency:
      case Op::Copy:
      case Op::OptBarrier: return operands[0];
      case Op::AfterAll: return valueOf(Literal(instruction.shape));
      case Op::Call:
      case Op::Fusion: return call(instruction.callees[0], std::move(operands));
      case Op::Conditional: return branch(instruction, operands);
      case Op::While: return loop(instruction, std::move(operands[0]));
      case Op::Reduce: return reduce(instruction, operands);
      case Op::Map:
        return HLO_TRY(callOnElements(instruction.callees[0], operands, instruction.shape.dims))[0];
      case Op::Dot: return valueOf(dot(instruction, *operands[0].array, *operands[1].array));
      default:
        if (facts(instruction.op).kind == OpKind::Elementwise)
          return valueOf(elementwise(instruction, arraysOf(operands)));
        return valueOf(moveElements(module_, instruction, arraysOf(operands)));
    }
  }

 private:
  static Value constant(const Instruction& instruction) {
    const auto& literal = instruction.attrs.literal;
    if (!literal) return valueOf(Literal(instruction.shape));
    return instruction.shape.isTuple() ? valueOf(*literal) : Value{literal};
  }

  // An index out of range picks the last branch.
  EvalResult<Value> branch(const Instruction& instruction, const Values& operands) {
    const Literal& selector = *operands[0].array;
    auto chosen = static_cast<uint64_t>(selector.integer(0));
    if (selector.shape().type == ElementType::Pred) chosen = chosen != 0 ? 0 : 1;
    chosen = std::min<uint64_t>(chosen, instruction.callees.size() - 1);
    return call(instruction.callees[chosen], {operands[chosen + 1]});
  }

  EvalResult<Value> loop(const Instruction& instruction, Value state) {
    for (int64_t done = 0;; ++done) {
      const Value goesOn = HLO_TRY(call(instruction.callees[0], {state}));
      if (goesOn.array->integer(0) == 0) return state;
      if (done == options_.maxLoopIterations) {
        const Error error{
            instruction.span,
            fmt::format("the loop '{}' did not end within {} iterations", instruction.name, done)};
        return tl::unexpected(EvalError{error, true});
      }
      state = HLO_TRY(call(instruction.callees[1], {std::move(state)}));
    }
  }

  // Applies a computation on scalars at each index of arguments that have the dimensions `dims`.
  EvalResult<Values> callOnElements(CompId computation, const Values& arguments, const Dims& dims) {
    if (program_[computation].isLanewise) {
      Values results = partsOf(HLO_TRY(call(computation, arguments)));
      for (Value& result : results)  // one that depends on no argument is still a scalar
        if (result.array->shape().dims != dims)
          result = valueOf(broadcast(*result.array, dims, {}));
      return results;
    }
    std::vector<Literal> arrays;
    for (const Shape* scalar : leaves(module_.root(computation).shape))
      arrays.emplace_back(Shape::array(scalar->type, dims));
    for (int64_t i = 0; i < product(dims); ++i) {
      Values scalars;
      for (const Value& argument : arguments) scalars.push_back(section(*argument.array, i, {}));
      const Values results = partsOf(HLO_TRY(call(computation, std::move(scalars))));
      for (size_t k = 0; k < arrays.size(); ++k)
        copyElements(arrays[k], i, *results[k].array, 0, 1);
    }
    Values results;
    for (Literal& array : arrays) results.push_back(valueOf(std::move(array)));
    return results;
  }

  EvalResult<Value> reduce(const Instruction& instruction, const Values& operands) {
    const Dims& kept = leaves(instruction.shape)[0]->dims;
    const Shape& input = operands[0].array->shape();
    Dims reduced = instruction.attrs.dimensions;
    std::ranges::sort(reduced);
    Dims order = DotSide{.contracting = reduced}.free(input.rank());
    if (const auto op = simpleReducer(module_, instruction.callees[0])) {
      order.insert(order.end(), reduced.begin(), reduced.end());
      return valueOf(reduceRows(*op, transpose(*operands[0].array, order), *operands[1].array,
                                instruction.shape));
    }

    // With the reduced dimensions outermost, each step folds one slab into all the results.
    order.insert(order.begin(), reduced.begin(), reduced.end());
    const std::vector<const Shape*> results = leaves(instruction.shape);
    std::vector<Literal> slabs;
    Values totals;
    for (size_t k = 0; k < results.size(); ++k) {
      slabs.push_back(convert(transpose(*operands[k].array, order), results[k]->type));
      const Literal init = convert(*operands[results.size() + k].array, results[k]->type);
      totals.push_back(valueOf(broadcast(init, kept, {})));
    }
    for (int64_t first = 0; first < input.elementCount(); first += product(kept)) {
      for (const Literal& array : slabs) totals.push_back(section(array, first, kept));
      totals = HLO_TRY(callOnElements(instruction.callees[0], totals, kept));
    }
    return instruction.shape.isTuple() ? tupleOf(std::move(totals)) : totals[0];
  }

  const Module& module_;
  const Program& program_;
  const EvalOptions& options_;
};

tl::unexpected<EvalError> refusal(Error error) {
  return tl::unexpected(EvalError{std::move(error)});
}

// `plan` readies the program and gives the bytes that the run needs; `run` gives its value.
template <typename Plan, typename Run>
EvalResult<Literal> planAndRun(const Module& module, const Shape& shape, const EvalOptions& options,
                               Plan plan, Run run) {
  Program program(module, options);
  const Result<int64_t> bytes = plan(program);
  if (!bytes) return refusal(bytes.error());
  // The result is copied out of its shared arrays.
  const int64_t peak = std::max(*bytes, saturatingMultiply(shape.byteSize(), 2));
  if (const Status fits = checkFitsInMemory(peak); !fits) return refusal(fits.error());
  try {
    Interpreter interpreter(module, program, options);
    Literal result = literalOf(HLO_TRY(run(interpreter)));
    result.setLayouts(shape);
    return result;
  } catch (const std::bad_alloc&) {
    return refusal({{}, "the interpreter ran out of memory"});
  }
}

Status checkArguments(const Module& module, const std::vector<Literal>& arguments) {
  const std::vector<InstrId>& parameters = module.entry().parameters;
  if (arguments.size() != parameters.size())
    return fail("the module takes {} arguments, not {}", parameters.size(), arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    if (const Instruction& parameter = module[parameters[i]];
        !compatible(parameter.shape, arguments[i].shape()))
      return failAt(parameter.span, "the parameter '{}' is {}, but its argument is {}",
                    parameter.name, toString(parameter.shape, false),
                    toString(arguments[i].shape(), false));
  return {};
}

// The instructions that lead from a constant, through any broadcasts, to `operand`.
Result<std::vector<const Instruction*>> constantChain(const Module& module, InstrId operand) {
  std::vector<const Instruction*> chain{&module[operand]};
  while (chain.back()->op == Op::Broadcast) chain.push_back(&module.operand(*chain.back(), 0));
  if (chain.back()->op != Op::Constant)
    return failAt(chain.back()->span, "'{}' is not a constant", chain.back()->name);
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace
}  // namespace eval

EvalResult<Literal> evaluate(const Module& module, std::vector<Literal> arguments,
                             const EvalOptions& options) {
  const CompId entry = module.header.entry;
  const auto plan = [&](eval::Program& program) -> Result<int64_t> {
    HLO_CHECK(program.add(entry));
    HLO_CHECK(eval::checkArguments(module, arguments));
    return program[entry].peakBytes;
  };
  return eval::planAndRun(module, module.root(entry).shape, options, plan,
                          [&](eval::Interpreter& interpreter) {
                            eval::Values values;
                            for (Literal& argument : arguments)
                              values.push_back(eval::valueOf(std::move(argument)));
                            return interpreter.call(entry, std::move(values));
                          });
}

EvalResult<Literal> evaluateConstant(const Module& module, const Instruction& instruction,
                                     const EvalOptions& options) {
  std::vector<std::vector<const Instruction*>> chains;
  const auto plan = [&](eval::Program& program) -> Result<int64_t> {
    if (instruction.op == Op::Parameter) HLO_CHECK(eval::constantChain(module, instruction.id));
    int64_t bytes = HLO_TRY(program.add(instruction));
    for (const InstrId operand : instruction.operands) {
      chains.push_back(HLO_TRY(eval::constantChain(module, operand)));
      for (const Instruction* link : chains.back())
        bytes = saturatingAdd(bytes, HLO_TRY(program.add(*link)));
    }
    return bytes;
  };
  const auto run = [&](eval::Interpreter& interpreter) -> EvalResult<eval::Value> {
    eval::Values operands;
    for (const auto& chain : chains) {
      eval::Values value;
      for (const Instruction* link : chain) value = {HLO_TRY(interpreter.run(*link, value))};
      operands.push_back(value[0]);
    }
    return interpreter.run(instruction, std::move(operands));
  };
  return eval::planAndRun(module, instruction.shape, options, plan, run);
}

}  // namespace hloscope
