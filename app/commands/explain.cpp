#include "app/commands/answers.h"
#include "app/commands/commands.h"
#include "app/commands/input.h"
#include "core/xla_dump/explainer.h"
#include "passes/explainer.h"

namespace hloscope {
namespace {

Result<LineAnswer> answerForLine(const Explainer& explainer, const std::string& place,
                                 size_t step) {
  const size_t colon = place.rfind(':');
  const auto madeAt = [&](size_t index) {
    return explainer.madeFrom(place.substr(0, colon), std::stoll(place.substr(colon + 1)), index);
  };
  LineAnswer answer{place, step, HLO_TRY(madeAt(step))};
  answer.inInput = !answer.instructions.empty() || !HLO_TRY(madeAt(0)).empty();
  return answer;
}

// A pass may give a new instruction the name of one that has gone.
Result<Place> find(const Explainer& explainer, const ExplainArguments& arguments, size_t number,
                   std::optional<size_t> step) {
  const std::string& name = arguments.names[number];
  const Place place = HLO_TRY(explainer.find(name, step));
  if (const Result<Place> first = step ? place : explainer.find(name, 0);
      first && first->id != place.id)
    printDiagnostic(arguments.path,
                    {.severity = Severity::Warning,
                     .message = fmt::format("'{}' is taken from step {}; the input has another "
                                            "instruction of that name, which --step 0 picks",
                                            name, place.step)});
  return place;
}

Result<std::string> answer(const Explainer& explainer, const ExplainArguments& arguments,
                           std::optional<size_t> step) {
  const auto format = [&](const auto& found) {
    return arguments.json ? asJson(explainer, found) : asText(explainer, found);
  };
  if (arguments.line) {
    // A scheduled module has its kernels already, and `run` leaves it as it is too.
    const bool asGiven = explainer.origin() == Origin::Hloscope &&
                         explainer.steps()[0]->module->header.scheduled &&
                         !arguments.pipeline.passes;
    return format(HLO_TRY(answerForLine(
        explainer, *arguments.line, step.value_or(asGiven ? 0 : explainer.steps().size() - 1))));
  }
  const Place first = HLO_TRY(find(explainer, arguments, 0, step));
  if (arguments.names.size() == 1) return format(explainer.explain(first));
  const Place second = HLO_TRY(find(explainer, arguments, 1, step));
  if (first.id == second.id) return fail("'{}' is given twice", arguments.names[0]);
  return format(explainer.explain(first, second));
}

// An answer that rests on a damaged snapshot has to say so.
void printNotes(const Input& input, const std::vector<StepPtr>& steps) {
  for (size_t index = 0; index < steps.size(); ++index)
    for (const std::string& note : steps[index]->notes)
      if (!steps[index]->changed())
        printWarning(input.compilation->dumpPath, fmt::format("step {}: {}", index, note));
}

Status explain(const Input& input, const ExplainArguments& arguments) {
  Timeline timeline(HLO_TRY(stepSourceOf(input, arguments.pipeline)));
  std::optional<size_t> step;
  if (arguments.step) step = HLO_TRY(timeline.findStep(*arguments.step));
  const std::unique_ptr<Explainer> explainer =
      input.compilation ? xla::makeExplainer(timeline.allSteps(), input.compilation)
                        : makeExplainer(timeline.allSteps());
  printNotes(input, explainer->steps());
  // The steps before a failed pass still have their answers.
  HLO_CHECK(writeOutput("", HLO_TRY(answer(*explainer, arguments, step))));
  if (const std::optional<Error>& failure = explainer->steps().back()->failure)
    return tl::unexpected(*failure);
  return {};
}

}  // namespace

int explainCommand(const ExplainArguments& arguments) {
  const std::optional<Input> input =
      openInput(arguments, xla::isDump(arguments.path) ? Accept::Any : Accept::Verified);
  if (!input) return kExitBadInput;
  const Status done = explain(*input, arguments);
  return done ? kExitDone : reportError(arguments.path, done.error());
}

}  // namespace hloscope
