#include "views/text/text_diff.h"

#include <algorithm>

#include "core/text/printer.h"
#include "views/common/wording.h"
#include "views/text/word_diff.h"

namespace hloscope::views {
namespace {

constexpr int kContextLines = 3;

class Printed {
 public:
  Printed(const Module& printed, Side side) : module(printed) {
    const std::string text =
        printModule(module, {.metadata = false, .maxConstantElements = 64}, &numbers_);
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      lines.push_back({.text = shown(line, kMaxLineLength),
                       .number = static_cast<int>(lines.size()) + 1,
                       .side = side});
    }
    for (size_t index = 0; index < numbers_.size(); ++index)
      if (numbers_[index] > 0) lines[numbers_[index] - 1].id = static_cast<InstrId>(index);
  }

  ListingLine& lineOf(InstrId id) { return lines[numbers_[indexOf(id)] - 1]; }
  ListingLine& opening(CompId id) { return (&lineOf(module[id].instructions.front()))[-1]; }
  ListingLine& closing(CompId id) { return (&lineOf(module[id].instructions.back()))[1]; }
  ListingLine& blankBefore(CompId id) { return (&opening(id))[-1]; }

  const Module& module;
  std::vector<ListingLine> lines;

 private:
  std::vector<int> numbers_;
};

// Null where a side has no line.
struct Row {
  ListingLine *before = nullptr, *after = nullptr;
  int folded = 0;  // the number of rows that it stands for

  bool isChange() const { return (after != nullptr ? after : before)->isChange(); }
};

std::string withoutNumbers(std::string name) {
  std::erase_if(name, [](unsigned char c) { return std::isalpha(c) == 0; });
  return name;
}

class TextDiffer {
 public:
  explicit TextDiffer(const Comparison& comparison)
      : diff_(comparison.diff),
        before_(*comparison.before.module, Side::Before),
        after_(*comparison.after.module, Side::After),
        befores_(after_.module.computationLimit(), CompId::None),
        afters_(before_.module.computationLimit(), CompId::None) {
    pairComputations();
    markInstructions();
    align();
  }

  Printed& printed(Side side) { return side == Side::Before ? before_ : after_; }
  const std::vector<Row>& rows() const { return rows_; }

 private:
  void pair(CompId was, CompId is) {
    if (afters_[indexOf(was)] != CompId::None || befores_[indexOf(is)] != CompId::None) return;
    afters_[indexOf(was)] = is;
    befores_[indexOf(is)] = was;
  }

  // By their callers, and failing that by their instructions.
  void pairComputations() {
    const Module &before = before_.module, &after = after_.module;
    pair(before.header.entry, after.header.entry);
    for (const bool byCaller : {true, false})
      for (const ListingLine& line : after_.lines) {
        const InstrId old = diff_.beforeOf(line.id);
        if (old == InstrId::None) continue;
        const Instruction &was = before[old], &is = after[line.id];
        if (!byCaller) pair(was.parent, is.parent);
        for (size_t i = 0; byCaller && i < std::min(was.callees.size(), is.callees.size()); ++i)
          pair(was.callees[i], is.callees[i]);
      }
  }

  void rename(InstrId id, Renames& renames) const {
    if (const InstrId now = diff_.afterOf(id); now != InstrId::None)
      renames.insert(shown(before_.module[id].name), shown(after_.module[now].name));
  }

  void rename(CompId id, Renames& renames) const {
    if (const CompId now = afters_[indexOf(id)]; now != CompId::None)
      renames.insert(shown(before_.module[id].name), shown(after_.module[now].name));
  }

  static void compareLines(ListingLine& was, ListingLine& is, const Renames& renames) {
    if (diffWords(was, is, renames)) was.mark = is.mark = Mark::Changed;
  }

  void compareInstructions(InstrId old, InstrId now, bool namesCount) {
    const Instruction& was = before_.module[old];
    Renames renames;
    if (!namesCount || withoutNumbers(was.name) == withoutNumbers(after_.module[now].name))
      rename(old, renames);
    for (const InstrId operand : was.operands) rename(operand, renames);
    for (const InstrId predecessor : was.controlPredecessors) rename(predecessor, renames);
    for (const CompId callee : was.callees) rename(callee, renames);
    compareLines(before_.lineOf(old), after_.lineOf(now), renames);
  }

  void markInstructions() {
    for (const InstrId id : diff_.removed) before_.lineOf(id).mark = Mark::Removed;
    for (const InstrId id : diff_.added) after_.lineOf(id).mark = Mark::Added;
    for (const InstructionChange& change : diff_.changed)
      compareInstructions(change.before, change.after,
                          std::ranges::count(change.kinds, ChangeKind::Name) > 0);
    for (ListingLine& is : after_.lines) {
      const InstrId old = diff_.beforeOf(is.id);
      if (old == InstrId::None) continue;
      ListingLine& was = before_.lineOf(old);
      if (is.mark == Mark::None && was.text.startsWith("  ROOT ") != is.text.startsWith("  ROOT "))
        compareInstructions(old, is.id, false);
      was.moved = is.moved =
          afters_[indexOf(before_.module[old].parent)] != after_.module[is.id].parent;
    }
  }

  // Computations come in the order after, with each one that is gone where it stood.
  void align() {
    compareLines(before_.lines.front(), after_.lines.front(), {});
    rows_.push_back({&before_.lines.front(), &after_.lines.front()});
    std::vector<std::vector<CompId>> goneBefore(after_.module.computationLimit());
    std::vector<CompId> gone;
    for (const CompId id : before_.module.computations()) {
      if (afters_[indexOf(id)] == CompId::None)
        gone.push_back(id);
      else
        goneBefore[indexOf(afters_[indexOf(id)])] = std::exchange(gone, {});
    }
    for (const CompId id : after_.module.computations()) {
      for (const CompId old : goneBefore[indexOf(id)]) addAlone(Side::Before, old);
      if (befores_[indexOf(id)] == CompId::None)
        addAlone(Side::After, id);
      else
        addPair(befores_[indexOf(id)], id);
    }
    for (const CompId old : gone) addAlone(Side::Before, old);
  }

  void addAlone(Side side, CompId id) {
    Printed& text = printed(side);
    const bool gone = side == Side::Before;
    text.opening(id).mark = text.closing(id).mark = gone ? Mark::Removed : Mark::Added;
    for (ListingLine* line = &text.blankBefore(id); line <= &text.closing(id); ++line)
      rows_.push_back(gone ? Row{line, nullptr} : Row{nullptr, line});
  }

  void markMovesIn(CompId now) {
    std::vector<SchedulePair> pairs;
    for (const InstrId id : after_.module[now].instructions)
      if (const InstrId old = diff_.beforeOf(id); old != InstrId::None && !after_.lineOf(id).moved)
        pairs.push_back({before_.lineOf(old).number - 1, after_.lineOf(id).number - 1});
    markMoves(pairs);
    for (const SchedulePair& each : pairs)
      before_.lines[each.before].moved = after_.lines[each.after].moved = each.moved;
  }

  void addPair(CompId old, CompId now) {
    if (after_.module.header.scheduled) markMovesIn(now);
    Renames renames;
    rename(old, renames);
    for (const InstrId id : before_.module[old].parameters) rename(id, renames);
    if (before_.opening(old).text != after_.opening(now).text)
      compareLines(before_.opening(old), after_.opening(now), renames);
    rows_.push_back({&before_.blankBefore(old), &after_.blankBefore(now)});
    rows_.push_back({&before_.opening(old), &after_.opening(now)});

    // What left its place follows the last line before it that stayed.
    const auto addLeftAfter = [&](ListingLine& stayed) {
      for (ListingLine* line = &stayed + 1; line->moved || line->mark == Mark::Removed; ++line)
        rows_.push_back({line, nullptr});
    };
    addLeftAfter(before_.opening(old));
    for (const InstrId id : after_.module[now].instructions) {
      ListingLine& is = after_.lineOf(id);
      const bool stayed = !is.moved && is.mark != Mark::Added;
      rows_.push_back({stayed ? &before_.lineOf(diff_.beforeOf(id)) : nullptr, &is});
      if (stayed) addLeftAfter(*rows_.back().before);
    }
    rows_.push_back({&before_.closing(old), &after_.closing(now)});
  }

  const ModuleDiff& diff_;
  Printed before_, after_;
  std::vector<CompId> befores_, afters_;  // the partner of each computation, or None
  std::vector<Row> rows_;
};

// A change keeps the lines around it, and the opening line of its computation.
std::vector<Row> fold(const std::vector<Row>& rows) {
  std::vector<bool> kept(rows.size());
  for (int64_t index = 0, opening = 0; index < std::ssize(rows); ++index) {
    const Row& row = rows[index];
    if (row.after != nullptr && row.after->text.endsWith('{')) opening = index;
    if (!row.isChange()) continue;
    kept[opening] = true;
    std::fill(kept.begin() + std::max<int64_t>(index - kContextLines, 0),
              kept.begin() + std::min(index + kContextLines + 1, std::ssize(rows)), true);
  }
  std::vector<Row> folded;
  for (size_t index = 0; index < rows.size(); ++index) {
    if (kept[index] || index == 0 || kept[index - 1]) folded.push_back(rows[index]);
    if (!kept[index]) ++folded.back().folded;
  }
  return folded;
}

ListingLine lineFor(const Row& row, Side side) {
  const ListingLine* line = side == Side::Before ? row.before : row.after;
  if (line == nullptr) return {};
  if (row.folded < 2) return *line;
  return {.text = "  … " + counted(row.folded, "unchanged line"), .folds = line->number};
}

std::vector<ListingLine> overlay(const std::vector<Row>& rows) {
  std::vector<ListingLine> lines;
  for (const Row& row : rows)
    for (const Side side : {Side::Before, Side::After}) {
      const bool before = side == Side::Before;
      if ((before ? row.before : row.after) == nullptr) continue;
      if (before && row.after != nullptr && !row.isChange()) continue;
      lines.push_back(lineFor(row, side));
      if (row.isChange()) lines.back().mark = before ? Mark::Removed : Mark::Added;
    }
  return lines;
}

}  // namespace

Listings listComparison(const Comparison& comparison, DiffStyle style, bool folded) {
  Listings listings;
  const auto list = [&](Side side, std::vector<ListingLine> lines) {
    listings[static_cast<size_t>(side)] = makeListing(comparison.caption(side), std::move(lines));
  };
  const std::vector<Side> sides = comparison.visible(style.sides);
  if (!comparison.changed() || !comparison.verified()) {
    for (const Side side : sides) list(side, Printed(*comparison.side(side).module, side).lines);
    return listings;
  }
  TextDiffer differ(comparison);
  if (sides.size() == 1) {
    list(sides.front(), std::move(differ.printed(sides.front()).lines));
    return listings;
  }
  const std::vector<Row> rows = folded ? fold(differ.rows()) : differ.rows();
  if (style.overlaid)
    return {nullptr, makeListing("− " + comparison.caption(Side::Before) + "     + " +
                                     comparison.caption(Side::After),
                                 overlay(rows))};
  for (const Side side : sides) {
    std::vector<ListingLine> lines(rows.size());
    std::ranges::transform(rows, lines.begin(), [&](const Row& row) { return lineFor(row, side); });
    list(side, std::move(lines));
  }
  return listings;
}

}  // namespace hloscope::views
