#include "app/commands/commands.h"
#include "app/commands/input.h"
#include "app/commands/json.h"
#include "core/analysis/memory.h"
#include "core/analysis/ordering.h"
#include "core/support/units.h"
#include "core/timeline/lookup.h"

namespace hloscope {
namespace {

// The listing of a dependency ordering grows with the square of this.
constexpr int64_t kMaxListed = 5000;

Result<std::string> listOrdering(const Ordering& ordering, bool json) {
  const Module& module = ordering.module();
  const bool isSequential = ordering.sequence(module.header.entry) != nullptr;
  const int64_t minimum = minimumMemory(module, listedSequences(module));
  const int64_t fixed = profileMemory(module, module.header.entry).fixedBytes;
  if (json) {
    Json sequences = Json::array();
    for (const Ordering::NamedSequence& each : ordering.serialize())
      sequences.push_back({{"computation", each.computation}, {"instructions", each.instructions}});
    return dump({{"ordering", ordering.kind()},
                 {"sequences", std::move(sequences)},
                 {"minimum_memory_bytes", minimum},
                 {"fixed_bytes", fixed}}) +
           '\n';
  }
  if (!isSequential && module.instructionCount() > kMaxListed)
    return fail(
        "a dependency ordering is listed for at most {} instructions, and the module has "
        "{}; name two to ask about",
        kMaxListed, module.instructionCount());
  return fmt::format(
      "{}In the listed order the module needs at least {}, beside {} of parameters "
      "and constants.\n",
      ordering.toString(), formatBytes(minimum), formatBytes(fixed));
}

// "name", or "name{2}" for an array of a tuple.
Result<Value> findValue(const Module& module, std::string_view text) {
  const size_t brace = text.find('{');
  Value value{HLO_TRY(findByName(module, text.substr(0, brace)))};
  const int64_t count = leafCount(module[value.instruction].shape);
  for (; value.leaf < count; ++value.leaf)
    if (brace == text.npos || text.substr(brace) == fmt::format("{{{}}}", value.leaf)) return value;
  return fail("'{}' is no array: the instruction has {}", text, countOf(count, "array"));
}

Result<std::string> answerForPair(const Step& step, const Ordering& ordering,
                                  const OrderArguments& arguments) {
  const Value a = HLO_TRY(findValue(*step.module, arguments.names[0]));
  const Value b = HLO_TRY(findValue(*step.module, arguments.names[1]));
  const Decision before = ordering.runsBefore(a.instruction, b.instruction);
  const Decision after = ordering.runsBefore(b.instruction, a.instruction);
  const Decision share = mayShareMemory(ordering, a, b);
  if (arguments.json)
    return dump({{"ordering", ordering.kind()},
                 {"before", toJson(step, before)},
                 {"after", toJson(step, after)},
                 {"may_share", toJson(step, share)}}) +
           '\n';
  const auto line = [&](std::string_view question, const Decision& answer) {
    return fmt::format("{} {}. {} [{}]\n", question, answer.accepted ? "Yes" : "No",
                       step.describe(answer), answer.rule->id);
  };
  const auto runsBefore = [&](size_t first) {
    return fmt::format("Does {} run before {}?", arguments.names[first],
                       arguments.names[1 - first]);
  };
  return fmt::format("Under the {} ordering:\n{}{}{}", ordering.kind(), line(runsBefore(0), before),
                     line(runsBefore(1), after), line("May they share memory?", share));
}

Status order(ModulePtr input, const OrderArguments& arguments) {
  const StepPtr step = inputStep(std::move(input));
  const Module& module = *step->module;
  const Ordering ordering = arguments.ordering == "dependency"
                                ? Ordering::dependency(module)
                                : HLO_TRY(Ordering::sequential(module, listedSequences(module)));
  return writeOutput("",
                     HLO_TRY(arguments.names.empty() ? listOrdering(ordering, arguments.json)
                                                     : answerForPair(*step, ordering, arguments)));
}

}  // namespace

int orderCommand(const OrderArguments& arguments) {
  const std::optional<Input> input = openStep(arguments, arguments.step, arguments.pipeline);
  if (!input) return kExitBadInput;
  const Status done = order(input->module, arguments);
  return done ? kExitDone : reportError(input->path, done.error());
}

}  // namespace hloscope
