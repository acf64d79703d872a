#include "app/document/measures.h"

#include <algorithm>
#include <array>

#include "app/document/lines.h"
#include "core/analysis/ordering.h"
#include "core/support/saturating.h"
#include "core/support/units.h"
#include "core/text/printer.h"
#include "core/text/suggestion.h"
#include "core/timeline/explainer.h"

namespace hloscope::document {
namespace {

struct Question {
  const views::Position& at;
  std::vector<std::string_view> names;

  const Step& step() const { return at.step(); }
  const Module& module() const { return *step().module; }
  ModuleSummary summary() const { return summarize(module(), at.branch->device); }
  Result<InstrId> id(size_t which = 0) const { return findByName(module(), names[which]); }
};

using Answer = Result<Finding>;

Finding number(int64_t value) { return {{std::to_string(value)}}; }
Finding word(std::string_view value) { return {{std::string(value)}}; }
Finding verdict(const Decision& decision) {
  return {{decision.accepted ? "yes" : "no", std::string(decision.rule->id)}};
}

template <typename Describe>
Answer about(const Question& question, Describe describe) {
  return describe(question.module()[HLO_TRY(question.id())]);
}

Answer countOp(const Question& question) {
  const Module& module = question.module();
  int64_t count = 0;
  for (const CompId computation : module.computations())
    count += std::ranges::count(module[computation].instructions, question.names[0],
                                [&](InstrId id) { return facts(module[id].op).spelling; });
  return number(count);
}

Answer sumFlops(const Question& question) {
  const Module& module = question.module();
  int64_t flops = 0;
  for (const InstrId id : findLaunches(module))
    flops = saturatingAdd(flops, kernelCost(module, module[id]).flops);
  return word(formatCount(flops));
}

Answer listOrder(const Question& question) {
  std::vector<std::string_view> names;
  for (const InstrId id : question.module().entry().instructions)
    if (isLaunch(question.module()[id])) names.push_back(question.module()[id].name);
  return Finding{{fmt::format("{}", fmt::join(names, ", "))}, true};
}

Answer printLine(const Question& question) {
  const InstrId id = HLO_TRY(question.id());
  std::vector<int> lines;
  const std::string text = printModule(question.module(), {}, &lines);
  std::string_view rest = text;
  for (int line = 1; line < lines[indexOf(id)]; ++line) takeLine(rest);
  return Finding{{std::string(takeLine(rest))}, true};
}

// Those of the step that name all these instructions, whether as their subject or as evidence.
Answer decisionsOn(const Question& question, bool sentences) {
  const Step& step = question.step();
  Finding finding{.sentences = sentences};
  for (const Decision& decision : step.decisions) {
    const auto isNamed = [&](std::string_view name) {
      return std::ranges::count(decision.instructions, name,
                                [&](InstrId id) { return step.nameOf(id); }) > 0;
    };
    if (std::ranges::all_of(question.names, isNamed))
      finding.values.push_back(sentences ? step.describe(decision)
                                         : std::string(decision.rule->id));
  }
  return finding;
}

Result<FusionAnswer> explainPair(const Question& question) {
  const Explainer& explainer = *question.at.branch->explainer;
  const Place first = HLO_TRY(explainer.find(question.names[0], question.at.index));
  return explainer.explain(first, HLO_TRY(explainer.find(question.names[1], question.at.index)));
}

Answer sayWhy(const Question& question) {
  Finding finding{.sentences = true};
  const FusionAnswer answer = HLO_TRY(explainPair(question));
  for (const Reason& reason : answer.reasons) {
    finding.values.push_back(question.at.branch->steps[reason.step]->describe(reason.decision));
    finding.values.emplace_back(reason.decision.rule->id);
  }
  return finding;
}

Answer findCreator(const Question& question) {
  const views::Branch& branch = *question.at.branch;
  const Biography life = branch.explainer->explain({question.at.index, HLO_TRY(question.id())});
  return word(branch.steps[life.createdAt]->pass);
}

Answer askOrdering(const Question& question, bool listed, bool sharing) {
  const Module& module = question.module();
  const InstrId first = HLO_TRY(question.id(0)), second = HLO_TRY(question.id(1));
  const Ordering ordering = listed ? HLO_TRY(Ordering::sequential(module, listedSequences(module)))
                                   : Ordering::dependency(module);
  return verdict(sharing ? mayShareMemory(ordering, {first}, {second})
                         : ordering.runsBefore(first, second));
}

struct Measure {
  std::string_view name;
  size_t fewest, most;  // names that it takes
  Answer (*answer)(const Question&);
};

using Q = const Question&;
using I = const Instruction&;

const std::array kMeasures{
    Measure{"instructions", 0, 0, [](Q q) -> Answer { return number(q.summary().instructions); }},
    Measure{"kernels", 0, 0, [](Q q) -> Answer { return number(q.summary().kernels); }},
    Measure{"traffic", 0, 0,
            [](Q q) -> Answer { return word(formatBytes(q.summary().trafficBytes)); }},
    Measure{"peak", 0, 0, [](Q q) -> Answer { return word(formatBytes(q.summary().peakBytes)); }},
    Measure{"estimate", 0, 0,
            [](Q q) -> Answer { return word(formatMicros(q.summary().estimateUs)); }},
    Measure{"flops", 0, 0, sumFlops},
    Measure{"count", 1, 1, countOp},
    Measure{"order", 0, 0, listOrder},
    Measure{"pass", 0, 0, [](Q q) -> Answer { return word(q.step().pass); }},
    Measure{"changed", 0, 0, [](Q q) -> Answer { return word(q.step().changed() ? "yes" : "no"); }},
    Measure{"steps", 0, 0, [](Q q) -> Answer { return number(std::ssize(q.at.branch->steps)); }},
    Measure{"changes", 0, 0,
            [](Q q) -> Answer {
              return number(std::ranges::count_if(q.at.branch->steps, &Step::changed));
            }},
    Measure{"line", 1, 1, printLine},
    Measure{
        "bytes", 1, 1,
        [](Q q) { return about(q, [](I it) { return word(formatBytes(it.shape.byteSize())); }); }},
    Measure{"elements", 1, 1,
            [](Q q) { return about(q, [](I it) { return number(it.shape.elementCount()); }); }},
    Measure{"users", 1, 1,
            [](Q q) {
              return about(q, [&](I it) {
                return number(std::ssize(findUsers(q.module())[indexOf(it.id)]));
              });
            }},
    Measure{"creator", 1, 1, findCreator},
    Measure{"rule", 0, 2, [](Q q) { return decisionsOn(q, false); }},
    Measure{"says", 0, 2, [](Q q) { return decisionsOn(q, true); }},
    Measure{"fused", 2, 2,
            [](Q q) -> Answer { return word(HLO_TRY(explainPair(q)).fused() ? "yes" : "no"); }},
    Measure{"why", 2, 2, sayWhy},
    Measure{"before", 2, 2, [](Q q) { return askOrdering(q, true, false); }},
    Measure{"always-before", 2, 2, [](Q q) { return askOrdering(q, false, false); }},
    Measure{"shares", 2, 2, [](Q q) { return askOrdering(q, true, true); }},
    Measure{"always-shares", 2, 2, [](Q q) { return askOrdering(q, false, true); }},
};

}  // namespace

Result<Finding> measure(std::string_view what, std::string_view subject,
                        const views::Position& at) {
  const auto found = std::ranges::find(kMeasures, what, &Measure::name);
  if (found == kMeasures.end()) {
    std::vector<std::string_view> names(kMeasures.size());
    std::ranges::transform(kMeasures, names.begin(), &Measure::name);
    return fail("nothing can be asked by the name '{}'{}", what, didYouMean(what, names));
  }
  Question question{at};
  while (!subject.empty()) question.names.push_back(takeUpTo(subject, ","));
  if (question.names.size() < found->fewest || question.names.size() > found->most)
    return fail("'{}' takes {}{}", what, found->fewest < found->most ? "up to " : "",
                countOf(static_cast<int64_t>(found->most), "name"));
  if (!question.module().header.verified || !at.branch->explainer)
    return fail("the module is ill-typed or a fragment, so nothing can be asked about it");
  return found->answer(question);
}

}  // namespace hloscope::document
