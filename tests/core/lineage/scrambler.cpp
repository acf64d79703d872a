#include "tests/core/lineage/scrambler.h"

#include <algorithm>

#include "core/text/printer.h"

namespace hloscope::test {
namespace {

// Of the instructions that compute something in XLA's final modules, 19% have no stack frame.
constexpr double kLosesMetadata = 0.2;

bool isPlumbing(const Instruction& each) {
  return each.op == Op::Fusion || each.op == Op::Parameter || facts(each.op).kind == OpKind::Tuple;
}

}  // namespace

std::string Scrambler::fresh(std::string_view stem) {
  // Clones are numbered in the order of the rewrites, which the text does not show.
  int64_t& counter = counters_[std::string(stem)];
  return fmt::format("{}.{}", stem, counter += 1 + random_() % 3);
}

bool Scrambler::keepsName(const Instruction& is) const {
  if (!last_.contains(is.id)) return false;
  const Instruction& was = last_[is.id];
  return was.parent == is.parent && was.op == is.op &&
         (isPlumbing(is) || (was.shape.dims == is.shape.dims && was.shape.type == is.shape.type &&
                             (was.attrs == is.attrs || is.op == Op::Constant)));
}

void Scrambler::rename(const Instruction& is) {
  // A clone keeps its stem, and anything else is named after its opcode.
  const bool cloned = last_.contains(is.id) && last_[is.id].op == is.op &&
                      last_[is.id].shape == is.shape && disguises_.contains(is.id);
  Disguise& disguise = disguises_[is.id];
  const bool inInput = last_.idLimit() == 0;
  const std::string stem(cloned ? disguise.name : inInput ? is.name : is.opcode());
  disguise.name = fresh(stem.substr(0, stem.find('.')));
  if (!cloned && !inInput && std::bernoulli_distribution(kLosesMetadata)(random_))
    disguise.hasMetadata = false;
  ids_[disguise.name] = is.id;
}

std::string Scrambler::write(const Module& module, Renaming renaming) {
  std::vector<bool> cloned(module.computationLimit(), renaming == Renaming::Everything);
  for (const CompId computation : module.computations())
    for (const InstrId id : module[computation].instructions)
      if (renaming == Renaming::LoopBodies && module[id].op == Op::While)
        for (const CompId callee : module[id].callees) cloned[indexOf(callee)] = true;

  Module disguised = module;
  for (const CompId computation : module.computations()) {
    const bool all = cloned[indexOf(computation)];
    if (all || !computationNames_.contains(computation))
      computationNames_[computation] = fresh("computation");
    std::vector<InstrId> order = module[computation].instructions;
    std::ranges::shuffle(order, random_);
    for (const InstrId id : order) {
      Instruction next = module[id];
      if (all || !keepsName(next) || (renaming == Renaming::LoopBodies && next.op == Op::While))
        rename(next);
      next.name = disguises_[id].name;
      if (!disguises_[id].hasMetadata) next.metadata = nullptr;
      disguised.setInstruction(id, std::make_shared<const Instruction>(std::move(next)));
    }
    Computation& written = disguised.mutableComputation(computation);
    written.name = computationNames_[computation];
    if (!module.header.scheduled) written.instructions = postOrder(module, computation);
  }
  last_ = module;
  return printModule(disguised, {.maxConstantElements = 10});
}

}  // namespace hloscope::test
