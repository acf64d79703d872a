#include "views/source/source_index.h"

#include <algorithm>
#include <unordered_map>

#include "views/common/wording.h"

namespace hloscope::views {
namespace {

// The entry and what its calls, loops and branches run. Callers come before their callees.
std::vector<InstrId> runningInstructions(const Module& module) {
  std::vector<bool> runs(module.computationLimit());
  runs[indexOf(module.header.entry)] = true;
  std::vector<InstrId> ids;
  for (std::vector<CompId> all = module.computations(); !all.empty(); all.pop_back()) {
    if (!runs[indexOf(all.back())]) continue;
    for (const InstrId id : module[all.back()].instructions) {
      ids.push_back(id);
      if (facts(module[id].op).kind == OpKind::Control || module[id].op == Op::AsyncStart)
        for (const CompId callee : module[id].callees) runs[indexOf(callee)] = true;
    }
  }
  return ids;
}

// Nesting is limited, so this recursion is too.
void forEachMember(const Module& module, const Instruction& instruction,
                   const std::function<void(const Instruction&)>& visit) {
  if (instruction.op != Op::Fusion || instruction.callees.empty()) return visit(instruction);
  for (const InstrId member : module[instruction.callees.front()].instructions)
    forEachMember(module, module[member], visit);
}

}  // namespace

SourceIndex::SourceIndex(ModulePtr module) : module_(std::move(module)), source_(*module_) {
  // Many instructions share a stack, and reading one makes a string for each frame.
  using Lists = std::vector<std::vector<InstrId>*>;
  std::unordered_map<std::string, Lists> listsByFrame;
  const auto listsOf = [&](const Instruction& instruction) {
    Lists lists;
    for (const SourceLine& each : source_.stackOf(instruction)) {
      Line& line = lines_[each.file][each.line];
      lists.push_back(lists.empty() ? &line.own : &line.called);
    }
    return lists;
  };
  for (const InstrId id : runningInstructions(*module_))
    forEachMember(*module_, (*module_)[id], [&](const Instruction& member) {
      if (!member.metadata) return;
      const std::string frame = member.metadataField("stack_frame_id").value_or("");
      const auto [known, isNew] = listsByFrame.try_emplace(frame);
      if (isNew || frame.empty()) known->second = listsOf(member);
      for (std::vector<InstrId>* list : known->second)
        if (list->empty() || list->back() != id) list->push_back(id);
    });

  std::map<std::string, size_t> counts;
  for (const auto& [file, lines] : lines_) {
    files_.push_back(file);
    for (const auto& [number, line] : lines) counts[file] += line.own.size();
  }
  std::ranges::stable_sort(files_, std::greater(), [&](const auto& file) { return counts[file]; });
}

const SourceIndex::Lines& SourceIndex::linesIn(const std::string& file) const {
  static const Lines kNone;
  const auto found = lines_.find(file);
  return found == lines_.end() ? kNone : found->second;
}

std::vector<SourceLine> SourceIndex::linesOf(InstrId id) const {
  if (!module_->contains(id)) return {};
  const Instruction& instruction = (*module_)[id];
  if (instruction.op == Op::Fusion && instruction.callees.empty()) return {};
  return source_.linesOf(instruction);
}

QString fileNameOf(std::string_view path) {
  return shown(path.substr(path.find_last_of("/\\") + 1), 200);
}

QString placesText(std::span<const SourceLine> lines) {
  QString text;
  for (const std::string* file = nullptr; const SourceLine& line : lines) {
    const bool sameFile = file != nullptr && *file == line.file;
    text += sameFile ? ", " : (text.isEmpty() ? "" : "; ") + fileNameOf(line.file) + ":";
    text += QString::number(line.line);
    file = &line.file;
  }
  return text;
}

}  // namespace hloscope::views
