#include "passes/gate.h"

#include <algorithm>

#include "core/ir/verifier.h"

namespace hloscope {
namespace {

constexpr Rule kPassOutOfFuel{"pipeline.out-of-fuel",
                              "{pass} is a single rewrite, and the fuel is spent."};

}  // namespace

Decision yes(const Rule& rule, std::vector<InstrId> instructions, std::vector<Fact> facts,
             std::vector<InstrId> evidence) {
  return {&rule, true, std::move(instructions), std::move(facts), std::move(evidence)};
}

Decision no(const Rule& rule, std::vector<InstrId> instructions, std::vector<Fact> facts,
            std::vector<InstrId> evidence) {
  return {&rule, false, std::move(instructions), std::move(facts), std::move(evidence)};
}

Fact opcodeFact(const Instruction& instruction, std::string_view name) {
  return {name, std::string(instruction.opcode())};
}

Fact shapeFact(const Shape& shape, std::string_view name) { return {name, toString(shape)}; }

Gate::Gate(std::string_view pass, ModulePtr module, PipelineOptions& options)
    : options_(options),
      editor_(*module),
      step_{.pass = std::string(pass), .before = module, .module = std::move(module)} {}

void Gate::note(Decision decision) {
  decision.rewritesBefore = std::ssize(step_.rewriteEnds);
  step_.decisions.push_back(std::move(decision));
}

bool Gate::rewrite(Decision decision, const std::function<void()>& apply, const Rule& outOfFuel) {
  note(review(std::move(decision), outOfFuel));
  if (!step_.decisions.back().accepted) return false;
  apply();
  endRewrite();
  return true;
}

void Gate::rewriteWhole(const std::function<void()>& apply) {
  if (!hasFuel()) return note(no(kPassOutOfFuel, {}, {{"pass", step_.pass}}));
  apply();
  if (!editor_.edits().empty()) endRewrite();
}

void Gate::fail(Decision reason) {
  if (failed()) return;
  const auto nameOf = [this](InstrId id) -> std::string_view { return module()[id].name; };
  step_.failure = Error{
      reason.instructions.empty() ? SourceSpan() : module()[reason.instructions[0]].span,
      fmt::format("{} failed ({}): {}", step_.pass, reason.rule->id, describe(reason, nameOf))};
  note(std::move(reason));
}

Decision Gate::review(Decision decision, const Rule& outOfFuel) const {
  if (decision.accepted && !hasFuel()) return no(outOfFuel, std::move(decision.instructions));
  return decision;
}

bool Gate::hasFuel() const {
  return std::ranges::none_of(options_.fuel, [&](const auto& tank) {
    return (tank.first.empty() || tank.first == step_.pass) && tank.second <= 0;
  });
}

void Gate::endRewrite() {
  step_.rewriteEnds.push_back(editor_.edits().size());
  for (auto& [pass, left] : options_.fuel)
    if (pass.empty() || pass == step_.pass) --left;
}

void Gate::keepTransients() {
  for (const Edit& change : editor_.edits()) {
    const auto* set = std::get_if<edit::SetInstruction>(&change);
    if (set != nullptr && set->record && !step_.before->contains(set->id) &&
        !step_.module->contains(set->id))
      step_.transient[set->id] = set->record;
  }
}

StepPtr Gate::finish(std::string group) {
  step_.pipeline = std::move(group);
  if (!failed() && !editor_.edits().empty()) {
    assert(!step_.rewriteEnds.empty() && step_.rewriteEnds.back() == editor_.edits().size());
    auto result = std::make_shared<const Module>(editor_.snapshot());
    if (const std::vector<Error> faults = verify(*result); !faults.empty()) {
      step_.failure = Error{faults[0].where,
                            fmt::format("{} made an invalid module, which is a bug in hloscope: {}",
                                        step_.pass, faults[0].message)};
    } else {
      step_.module = std::move(result);
      step_.edits = editor_.edits();
      step_.lineage = editor_.lineage();
    }
  }
  if (failed()) step_.rewriteEnds.clear();
  keepTransients();
  return std::make_shared<const Step>(std::move(step_));
}

}  // namespace hloscope
