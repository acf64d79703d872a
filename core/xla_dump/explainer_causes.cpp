#include "core/xla_dump/explainer_causes.h"

#include <algorithm>
#include <charconv>
#include <deque>

#include "core/analysis/aliasing.h"
#include "core/support/units.h"
#include "core/timeline/fusion_diff.h"

namespace hloscope::xla {
namespace {

const Rule kCopyFor{"inferred.layout", Rule::Trace,
                    "The instruction that most likely asked for a layout.",
                    "{0} re-orders {operand} from {from} to {layout}, most likely for {1}, {who}. "
                    "This is inferred: XLA logs no cause."};
const Rule kCopyBack{kCopyFor,
                     "{0} re-orders {operand} from {from} to {layout}. Most likely {from} comes "
                     "from {1}, {who}. This is inferred: XLA logs no cause."};
const Rule kRelaidFor{kCopyFor,
                      "{0} goes from {from} to {layout}, most likely for {1}, {who}. This is "
                      "inferred: XLA logs no cause."};
const Rule kRelaidItself{kCopyFor,
                         "{0} goes from {from} to {layout}, most likely because it is {who}. This "
                         "is inferred: XLA logs no cause."};
const Rule kCopiesParameter{
    "inferred.copy", Rule::Trace, "Why an array is copied without a change of layout.",
    "{0} copies the parameter {1} ({bytes}), which is not donated, so XLA may not write to its "
    "memory{reader}. Donating it (donate_argnums) may spare the copy."};
const Rule kCopiesDonated{kCopiesParameter,
                          "{0} copies the donated parameter {1} ({bytes}), most likely because a "
                          "result is written to its memory while its old value is still needed."};
const Rule kCopiesConstant{kCopiesParameter,
                           "{0} copies the constant {1}, whose memory is read-only{reader}."};
const Rule kRunsOnce{"dump.how-often", Rule::Trace, "How often an instruction runs.",
                     "{0} is outside every loop, so it runs once."};
const Rule kRunsInBranch{kRunsOnce, "{0} is outside every loop, and runs if {1} takes its branch."};
const Rule kRunsInLoop{kRunsOnce, "{0} is inside the loop {1}, and runs on {trips}."};
const Rule kLoopCopies{"dump.loop-copies", Rule::Trace, "The copies in the body of a loop.",
                       "The body of {1}, which runs on {trips}, has {copies}."};

// Evidence is a chain to draw, and a long one would show nothing.
constexpr size_t kLongestChain = 12;

// What XLA's back ends hand to a library, or to code that is written for one layout.
bool insistsOnLayout(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Cholesky:
    case Op::CustomCall:
    case Op::Fft:
    case Op::Sort:
    case Op::TriangularSolve: return true;
    default:
      return facts(instruction.op).kind == OpKind::Contraction ||
             facts(instruction.op).kind == OpKind::Collective;
  }
}

class LayoutDetective {
 public:
  explicit LayoutDetective(const Step& step)
      : step_(step),
        module_(*step.module),
        users_(findUsers(module_)),
        towards_(module_.idLimit(), InstrId::None) {
    spreadFrom(insistsOnLayout);
    spreadFrom([&](const Instruction& each) {
      return each.op == Op::Parameter || each.id == module_.entry().root;
    });
    spreadFrom([](const Instruction& each) {
      return each.op == Op::Transpose || each.op == Op::Reshape || each.op == Op::Reduce;
    });
  }

  std::optional<Decision> explain(const Instruction& is, const Shape& from) const {
    const bool isCopy = !step_.before->contains(is.id);
    const InstrId first = isCopy ? firstStepFrom(is) : towards_[indexOf(is.id)];
    if (first == InstrId::None) return std::nullopt;
    std::vector<InstrId> chain = chainFrom(is.id, first);
    const InstrId cause = chain.back();
    const Rule& rule = !isCopy                   ? (cause == is.id ? kRelaidItself : kRelaidFor)
                       : first == is.operands[0] ? kCopyBack
                                                 : kCopyFor;
    Decision decision{.rule = &rule,
                      .accepted = true,
                      .instructions = {is.id, cause},
                      .facts = {{"from", layoutToString(from.layout)},
                                {"layout", layoutToString(is.shape.layout)},
                                {"who", describe(module_[cause])},
                                {"file", step_.file}},
                      .evidence = std::move(chain)};
    if (isCopy) decision.facts.push_back({"operand", module_.operand(is, 0).name});
    return decision;
  }

 private:
  // A copy serves a reader that insists, or else whichever of its two sides has a cause.
  InstrId firstStepFrom(const Instruction& copy) const {
    for (const InstrId user : users_[indexOf(copy.id)])
      if (insistsOnLayout(module_[user])) return user;
    const InstrId own = towards_[indexOf(copy.id)], operand = copy.operands[0];
    const bool hasOwn = own != InstrId::None && own != copy.id;
    return !hasOwn && towards_[indexOf(operand)] != InstrId::None ? operand : own;
  }

  // Up to the cause, and of a long way only its two ends.
  std::vector<InstrId> chainFrom(InstrId start, InstrId first) const {
    const InstrId cause = causes_.at(first);
    std::vector<InstrId> chain{start};
    for (InstrId next = first; chain.back() != cause; next = towards_[indexOf(next)]) {
      if (chain.size() == kLongestChain) return {start, cause};
      chain.push_back(next);
    }
    return chain;
  }

  std::string describe(const Instruction& cause) const {
    if (insistsOnLayout(cause))
      return fmt::format("a {}, which XLA runs only in certain layouts", cause.opcode());
    if (cause.op == Op::Parameter || cause.id == module_.entry().root)
      return fmt::format("a {}, whose layout its caller fixes",
                         cause.op == Op::Parameter ? "parameter" : "result");
    return fmt::format("a {}, which is cheaper in that layout", cause.opcode());
  }

  // Row-major is what XLA gives an array when nothing asks for another order. So a wish travels
  // along arrays that are not, and stops at a copy.
  void spreadFrom(const std::function<bool(const Instruction&)>& isCause) {
    std::vector<InstrId> seeds;
    std::deque<InstrId> pending;
    const auto reach = [&](InstrId id, InstrId from) {
      if (module_[id].shape.isRowMajor() ||
          (id != from && !causes_.emplace(id, causes_.at(from)).second))
        return;
      towards_[indexOf(id)] = from;
      pending.push_back(id);
    };
    for (size_t index = 0; index < module_.idLimit(); ++index) {
      const auto id = static_cast<InstrId>(index);
      if (!module_.contains(id) || !isCause(module_[id]) || !causes_.emplace(id, id).second)
        continue;
      seeds.push_back(id);
    }
    for (const InstrId id : seeds) {
      reach(id, id);
      if (module_[id].op != Op::Copy)
        for (const InstrId operand : module_[id].operands) reach(operand, id);
    }
    for (; !pending.empty(); pending.pop_front()) {
      const Instruction& at = module_[pending.front()];
      if (at.op != Op::Copy)
        for (const InstrId operand : at.operands) reach(operand, at.id);
      for (const InstrId user : users_[indexOf(at.id)])
        if (module_[user].op != Op::Copy && !insistsOnLayout(module_[user])) reach(user, at.id);
    }
  }

  const Step& step_;
  const Module& module_;
  std::vector<std::vector<InstrId>> users_;
  std::vector<InstrId> towards_;                 // by id: the neighbour on the way to its cause
  std::unordered_map<InstrId, InstrId> causes_;  // a cause is its own
};

std::string tripsOf(const Instruction& loop) {
  const std::string_view config = loop.attrs.find("backend_config").value_or("");
  const size_t at = config.find_first_of("0123456789", config.find("known_trip_count"));
  int64_t trips = 0;
  if (at == config.npos ||
      std::from_chars(config.data() + at, config.data() + config.size(), trips).ec != std::errc())
    return "every trip";
  return fmt::format("each of {}", countOf(trips, "trip"));
}

bool isCopy(const Module& module, InstrId id) {
  const std::vector<InstrId> members = kernelMembers(module, id);
  return members.size() == 1 && module[members[0]].op == Op::Copy && !module[id].operands.empty();
}

// The loop that takes the array as part of its state, if one does.
InstrId loopFedBy(const Module& module, InstrId id) {
  for (const InstrId each : module[module[id].parent].instructions)
    if (const Instruction& loop = module[each];
        loop.op == Op::While &&
        (loop.operands[0] == id || std::ranges::count(module.operand(loop, 0).operands, id) > 0))
      return each;
  return InstrId::None;
}

std::optional<Decision> whyCopied(const Module& module, const Instruction& copy, InstrId loop) {
  const Instruction* source = &module.operand(copy, 0);
  if (!sameMemoryOrder(source->shape, copy.shape)) return std::nullopt;
  while (source->op == Op::Bitcast) source = &module.operand(*source, 0);
  const bool isArgument = source->op == Op::Parameter && source->parent == module.header.entry;
  if (!isArgument && source->op != Op::Constant) return std::nullopt;
  const bool donated =
      isArgument && module.header.verified &&
      std::ranges::count(findDonations(module), source->attrs.number, &Alias::parameter) > 0;
  const std::string reader =
      loop == InstrId::None
          ? ""
          : fmt::format(", and the loop {} changes its state in place", module[loop].name);
  return Decision{.rule = donated      ? &kCopiesDonated
                          : isArgument ? &kCopiesParameter
                                       : &kCopiesConstant,
                  .accepted = true,
                  .instructions = {copy.id, source->id},
                  .facts = {{"bytes", Bytes{copy.shape.byteSize()}}, {"reader", reader}}};
}

Decision howOften(const Module& module, InstrId id) {
  const std::vector<std::vector<InstrId>> callers = findCallers(module);
  InstrId branch = InstrId::None;
  for (InstrId at = id; !callers[indexOf(module[at].parent)].empty();) {
    at = callers[indexOf(module[at].parent)][0];
    if (module[at].op == Op::While)
      return {&kRunsInLoop, true, {id, at}, {{"trips", tripsOf(module[at])}}};
    if (module[at].op == Op::Conditional) branch = at;
  }
  return branch == InstrId::None ? Decision{&kRunsOnce, true, {id}}
                                 : Decision{&kRunsInBranch, true, {id, branch}};
}

Decision copiesInLoop(const Module& module, InstrId id, const Instruction& loop) {
  const int64_t copies = std::ranges::count_if(module[loop.callees.back()].instructions,
                                               [&](InstrId each) { return isCopy(module, each); });
  const std::string count = copies == 0   ? "no copy"
                            : copies == 1 ? "1 copy"
                                          : fmt::format("{} copies", copies);
  return {&kLoopCopies, true, {id, loop.id}, {{"trips", tripsOf(loop)}, {"copies", count}}};
}

}  // namespace

std::vector<Decision> inferLayoutCauses(const Step& step) {
  const Module &before = *step.before, &after = *step.module;
  std::vector<Decision> decisions;
  std::optional<LayoutDetective> detective;
  for (size_t index = 0; step.changed() && index < after.idLimit(); ++index) {
    const auto id = static_cast<InstrId>(index);
    if (!after.contains(id) || (!before.contains(id) && after[id].op != Op::Copy)) continue;
    const Instruction& is = after[id];
    const Shape& from = before.contains(id) ? before[id].shape : after.operand(is, 0).shape;
    if (from.layout == is.shape.layout || from.dims != is.shape.dims) continue;
    if (!detective) detective.emplace(step);
    if (std::optional<Decision> cause = detective->explain(is, from))
      decisions.push_back(std::move(*cause));
  }
  return decisions;
}

std::vector<Decision> findingsAbout(const Step& step, InstrId id) {
  const Module& module = *step.module;
  std::vector<Decision> findings;
  Decision often = howOften(module, id);
  const bool copies = module.header.verified && isCopy(module, id);
  const InstrId loop = copies ? loopFedBy(module, id) : InstrId::None;
  if (copies)
    if (std::optional<Decision> cause = whyCopied(module, module[id], loop))
      findings.push_back(std::move(*cause));
  if (copies || often.rule == &kRunsInLoop) findings.push_back(std::move(often));
  if (loop != InstrId::None) findings.push_back(copiesInLoop(module, id, module[loop]));
  for (Decision& each : findings) each.facts.push_back({"file", step.file});
  return findings;
}

}  // namespace hloscope::xla
