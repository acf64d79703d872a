#include "core/timeline/step.h"

namespace hloscope {

const Instruction* Step::find(InstrId id) const {
  if (module->contains(id)) return &(*module)[id];
  if (before->contains(id)) return &(*before)[id];
  const auto found = transient.find(id);
  return found == transient.end() ? nullptr : found->second.get();
}

std::string_view Step::nameOf(InstrId id) const {
  const Instruction* instruction = find(id);
  return instruction != nullptr ? instruction->name : std::string_view("?");
}

std::string Step::describe(const Decision& decision) const {
  return hloscope::describe(decision, [this](InstrId id) { return nameOf(id); });
}

Module Step::replay(size_t rewrites) const {
  if (rewrites >= rewriteEnds.size()) return *module;
  if (rewrites == 0) return *before;
  Editor editor(*before);
  for (size_t i = 0; i < rewriteEnds[rewrites - 1]; ++i) editor.apply(edits[i]);
  return editor.snapshot();
}

StepPtr inputStep(ModulePtr module) {
  Step step{.pass = "input", .before = module};
  step.module = std::move(module);
  return std::make_shared<const Step>(std::move(step));
}

}  // namespace hloscope
