#include "core/xla_dump/explainer_causes.h"

#include <algorithm>
#include <charconv>
#include <deque>
#include <set>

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
const Rule kRunsInLoop{kRunsOnce, "{0} is inside the loop {1}, and runs on {trips}.{outer}"};
const Rule kRunsInTest{kRunsOnce,
                       "{0} is in the condition of the loop {1}, and runs before {trips} and once "
                       "more at the end.{outer}"};
const Rule kRunsOnSomeTrips{kRunsOnce,
                            "{0} is inside the loop {1}, but runs only on those trips on which {2} "
                            "takes its branch.{outer}"};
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
  // XLA leaves a count of zero out, and the next number is then another's.
  if (at >= config.find('}', config.find("known_trip_count")) ||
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
  while (true) {
    if (source->op == Op::Bitcast)
      source = &module.operand(*source, 0);
    else if (source->op == Op::GetTupleElement && module.operand(*source, 0).op == Op::Tuple)
      source = &module.operand(module.operand(*source, 0), source->attrs.number);
    else
      break;
  }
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

// The instructions through which the entry computation reaches it, innermost first. There is no
// one answer if several share a computation on the way, or nothing calls it.
std::optional<std::vector<InstrId>> findEnclosing(const Module& module, InstrId id) {
  const std::vector<std::vector<InstrId>> callers = findCallers(module);
  std::vector<InstrId> chain;
  for (; module[id].parent != module.header.entry; chain.push_back(id)) {
    const std::vector<InstrId>& those = callers[indexOf(module[id].parent)];
    if (those.empty() || those.front() != those.back()) return std::nullopt;
    id = those.front();
  }
  return chain;
}

std::string describeOuter(const Module& module, std::span<const InstrId> enclosing) {
  std::vector<std::string> places;
  for (const InstrId id : enclosing)
    if (const Instruction& at = module[id]; at.op == Op::While)
      places.push_back(fmt::format("on {} of {}", tripsOf(at), at.name));
    else if (at.op == Op::Conditional)
      places.push_back(fmt::format("if {} takes its branch", at.name));
  return places.empty()
             ? ""
             : fmt::format(" That whole loop runs {}.", fmt::join(places, ", which is reached "));
}

std::optional<Decision> howOften(const Module& module, InstrId id) {
  const std::optional<std::vector<InstrId>> chain = findEnclosing(module, id);
  if (!chain) return std::nullopt;
  const auto opOf = [&](InstrId each) { return module[each].op; };
  const auto loop = std::ranges::find(*chain, Op::While, opOf);
  const auto branch = std::ranges::find(chain->begin(), loop, Op::Conditional, opOf);
  if (loop == chain->end())
    return branch == loop ? Decision{&kRunsOnce, true, {id}}
                          : Decision{&kRunsInBranch, true, {id, *branch}};
  const Fact outer{"outer", describeOuter(module, {std::next(loop), chain->end()})};
  if (branch != loop) return Decision{&kRunsOnSomeTrips, true, {id, *loop, *branch}, {outer}};
  const InstrId inside = loop == chain->begin() ? id : *std::prev(loop);
  const Rule& rule =
      module[inside].parent == module[*loop].callees.back() ? kRunsInLoop : kRunsInTest;
  return Decision{&rule, true, {id, *loop}, {{"trips", tripsOf(module[*loop])}, outer}};
}

// With those in the loops, branches and calls inside it.
int64_t countCopies(const Module& module, CompId body) {
  int64_t copies = 0;
  std::set<CompId> seen{body};
  for (std::vector pending{body}; !pending.empty();) {
    const CompId computation = pending.back();
    pending.pop_back();
    for (const InstrId id : module[computation].instructions) {
      copies += isCopy(module, id) ? 1 : 0;
      if (module[id].op == Op::Fusion) continue;
      for (const CompId callee : module[id].callees)
        if (seen.insert(callee).second) pending.push_back(callee);
    }
  }
  return copies;
}

Decision copiesInLoop(const Module& module, InstrId id, const Instruction& loop) {
  const int64_t copies = countCopies(module, loop.callees.back());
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
  std::optional<Decision> often = howOften(module, id);
  const bool copies = module.header.verified && isCopy(module, id);
  const InstrId loop = copies ? loopFedBy(module, id) : InstrId::None;
  if (copies)
    if (std::optional<Decision> cause = whyCopied(module, module[id], loop))
      findings.push_back(std::move(*cause));
  if (often && (copies || (often->rule != &kRunsOnce && often->rule != &kRunsInBranch)))
    findings.push_back(std::move(*often));
  if (loop != InstrId::None) findings.push_back(copiesInLoop(module, id, module[loop]));
  for (Decision& each : findings) each.facts.push_back({"file", step.file});
  return findings;
}

}  // namespace hloscope::xla
