#include "views/compare/compare_sheets.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/analysis/source_lines.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

using Kind = xla::KernelPair::Kind;

constexpr qsizetype kLongestName = 120;
constexpr int64_t kPassesBeforeParting = 2;

xla::Course courseOf(const ComparedModule& side) {
  return {side.branch->steps, side.branch->compilation.get()};
}

int64_t countProducts(const Module& module) {
  return std::ranges::count_if(findLaunches(module),
                               [&](InstrId id) { return xla::isMatrixProduct(module, id); });
}

QString linesText(const std::vector<SourceLine>& lines) {
  QStringList numbers;
  for (const SourceLine& line : lines) numbers << QString::number(line.line);
  return numbers.join(", ");
}

Mark markOf(Kind kind) {
  constexpr std::array kMarks{Mark::None,  Mark::Changed, Mark::Removed,
                              Mark::Added, Mark::Added,   Mark::Removed};
  return kMarks[static_cast<size_t>(kind)];
}

}  // namespace

BranchDiff::BranchDiff(ComparisonPtr twoBranches)
    : comparison(std::move(twoBranches)),
      course(xla::compareCompilations(courseOf(comparison->before), courseOf(comparison->after))) {
  if (!comparison->verified()) return;
  kernels = xla::pairKernels(*comparison->before.module, *comparison->after.module);
  std::ranges::stable_sort(kernels, std::greater(), &xla::KernelPair::kind);
}

const Step& BranchDiff::stepOf(const xla::StepPair& pair) const {
  return pair.after ? *comparison->after.branch->steps[*pair.after]
                    : *comparison->before.branch->steps[*pair.before];
}

size_t BranchDiff::stepToShow(size_t row) const {
  while (row + 1 < course.steps.size() && !course.steps[row].after) ++row;
  return course.steps[row].after.value_or(comparison->after.branch->steps.size() - 1);
}

// A branch is named for its passes, and two dumps differ only in where they come from.
QString BranchDiff::nameOf(Side side) const {
  const Branch& branch = *comparison->side(side).branch;
  if (!branch.compilation) return branch.name;
  const QString path = shown(branch.compilation->dumpPath);
  return path.section('/', -1, -1, QString::SectionSkipEmpty).remove(".tar.xz");
}

FigureSheet::FigureSheet(BranchDiffPtr diff) : diff_(std::move(diff)) {
  const auto value = [](const std::optional<std::string>& text) {
    return text ? shown(*text) : QString("default");
  };
  for (const xla::OptionChange& option : diff_->course.options)
    rows_.push_back(
        {{shown(option.name), value(option.before), value(option.after), "", "option"}});
  addFigures();
}

void FigureSheet::addFigures() {
  const auto add = [&](const char* label, std::optional<int64_t> was, std::optional<int64_t> is,
                       bool bytes, const QString& basis) {
    if (!was || !is) return;
    const auto text = bytes ? bytesText : numberText;
    rows_.push_back(
        {{label, text(*was), text(*is), (bytes ? signedBytes : signedNumber)(*is - *was), basis},
         *is - *was});
  };
  const xla::Totals &was = diff_->course.before, &is = diff_->course.after;
  add("Memory allocated", was.allocatedBytes, is.allocatedBytes, true, "XLA's, at the end");
  add("Launches", was.launches, is.launches, false, "XLA's, at the end");
  add("Copy thunks", was.copies, is.copies, false, "XLA's, at the end");
  const Comparison& comparison = *diff_->comparison;
  if (!comparison.verified()) return;
  const ModuleSummary &old = comparison.before.summary, &now = comparison.after.summary;
  if (!was.launches || !is.launches)
    add("Kernels", old.kernels, now.kernels, false, "counted here");
  add("Matrix products", countProducts(*comparison.before.module),
      countProducts(*comparison.after.module), false, "counted here");
  add("Memory traffic", old.trafficBytes, now.trafficBytes, true, "estimated here");
  add("Peak of the schedule", old.peakBytes, now.peakBytes, true, "estimated here");
}

QString FigureSheet::title() const {
  return diff_->nameOf(Side::Before) + " against " + diff_->nameOf(Side::After);
}

QString FigureSheet::subtitle() const {
  const Comparison& comparison = *diff_->comparison;
  const xla::CompilationDiff& course = diff_->course;
  QString options;
  if (!course.problems.empty())
    options = shown(course.problems.front()) + ". ";
  else if (comparison.before.branch->compilation && comparison.after.branch->compilation)
    options = course.options.empty() ? "No option differs. "
              : course.options.size() == 1
                  ? "One option differs. "
                  : numberText(std::ssize(course.options)) + " options differ. ";
  if (!course.damage.empty()) options += shown(course.damage.front()) + ". ";
  return options + QString("“Here” is step %1 of the first and step %2 of the second.")
                       .arg(comparison.before.index)
                       .arg(comparison.after.index);
}

std::vector<RowSheet::Column> FigureSheet::columns() const {
  return {{"", 0, 4},
          {diff_->nameOf(Side::Before), 0, 3, true},
          {diff_->nameOf(Side::After), 0, 3, true},
          {"Change", 84, 0, true},
          {"", 110}};
}

bool FigureSheet::paintCell(QPainter& painter, const QRectF& box, int64_t row,
                            size_t column) const {
  const Row& at = rows_[row];
  if (column == 3)
    drawLabel(painter, box, at.cells[3], Face::Bold, colorOfChange(at.change), Qt::AlignRight);
  if (column == 4) drawLabel(painter, box, at.cells[4], Face::Small, theme().muted);
  return column >= 3;
}

KernelPairSheet::KernelPairSheet(BranchDiffPtr diff) : diff_(std::move(diff)) {
  const Module &before = *diff_->comparison->before.module,
               &after = *diff_->comparison->after.module;
  const SourceLines oldSource(before), source(after);
  const auto name = [](const Module& module, InstrId id) {
    return id == InstrId::None ? QString() : shown(module[id].name, kLongestName);
  };
  std::array<std::map<InstrId, InstrId>, 2> partners;  // of those after, and of those before
  for (const xla::KernelPair& pair : diff_->kernels)
    if (pair.before != InstrId::None && pair.after != InstrId::None) {
      partners[0][pair.after] = pair.before;
      partners[1][pair.before] = pair.after;
    }
  for (const xla::KernelPair& pair : diff_->kernels) {
    const bool gone = pair.after == InstrId::None;
    const Instruction& kernel = gone ? before[pair.before] : after[pair.after];
    // Opposite a recomputation stands the kernel that does its work only once.
    QStringList names{name(before, pair.before), name(after, pair.after)};
    if (const auto once = partners[gone].find(pair.repeats); once != partners[gone].end())
      names[gone] = "once: " + name(gone ? after : before, once->second);
    rows_.push_back({shown(spelling(pair.kind)), names[0], names[1],
                     shown(toString(kernel.shape, false), kLongestName),
                     linesText((gone ? oldSource : source).linesOf(kernel))});
  }
}

QString KernelPairSheet::title() const {
  QStringList parts;
  for (const Kind kind : {Kind::Recomputed, Kind::NotRecomputed, Kind::Added, Kind::Removed,
                          Kind::Changed, Kind::Same})
    if (const int64_t count = std::ranges::count(diff_->kernels, kind, &xla::KernelPair::kind))
      parts << numberText(count) + " " + shown(spelling(kind));
  return parts.empty() ? "No kernels" : "Kernels: " + parts.join(", ");
}

QString KernelPairSheet::subtitle() const {
  return "Paired by what they compute, then by structure and source line, and never by name.";
}

std::vector<InstrId> KernelPairSheet::instructionsOf(int64_t row) const {
  const xla::KernelPair& pair = diff_->kernels[row];
  return {pair.after == InstrId::None ? pair.before : pair.after};
}

std::vector<RowSheet::Column> KernelPairSheet::columns() const {
  return {{"", 132},
          {diff_->nameOf(Side::Before), 0, 8},
          {diff_->nameOf(Side::After), 0, 7},
          {"Result", 0, 4},
          {"Lines", 56}};
}

bool KernelPairSheet::paintCell(QPainter& painter, const QRectF& box, int64_t row,
                                size_t column) const {
  const xla::KernelPair& pair = diff_->kernels[row];
  if (pair.repeats != InstrId::None && column == (pair.after == InstrId::None ? 2 : 1)) {
    drawLabel(painter, box, rows_[row][static_cast<qsizetype>(column)], Face::Small, theme().muted);
    return true;
  }
  if (column != 0) return false;
  const Mark mark = markOf(pair.kind);
  if (mark != Mark::None) drawBadge(painter, {box.left() + 7, box.center().y()}, mark, 0.85);
  drawLabel(painter, box.adjusted(20, 0, 0, 0), rows_[row][0],
            pair.kind >= Kind::Recomputed ? Face::Bold : Face::Body,
            mark == Mark::None ? theme().muted : theme().ink);
  return true;
}

PassPairSheet::PassPairSheet(BranchDiffPtr diff) : diff_(std::move(diff)) {
  const Comparison& comparison = *diff_->comparison;
  for (size_t at = 0; at < diff_->course.steps.size(); ++at) {
    const xla::StepPair& pair = diff_->course.steps[at];
    if (at == 0 || at == diff_->course.parting ||
        (pair.before && comparison.before.branch->steps[*pair.before]->changed()) ||
        (pair.after && comparison.after.branch->steps[*pair.after]->changed()))
      listed_.push_back(at);
  }
  // What both did alike would only push the rest out of sight.
  if (diff_->course.partsExactly)
    alike_ = std::max<int64_t>(partingRow().value_or(0) - kPassesBeforeParting, 0);
  listed_.erase(listed_.begin(), listed_.begin() + alike_);
}

QString PassPairSheet::title() const {
  const xla::CompilationDiff& course = diff_->course;
  if (!course.parting)
    return course.whollyComparable() ? "The graphs never part"
                                     : "The graphs are alike wherever both sides show them";
  if (*course.parting == 0) return "The graphs differ from the input on";
  return (course.partsExactly ? "The graphs part at " : "The graphs part at or before ") +
         shown(diff_->stepOf(course.steps[*course.parting]).pass);
}

QString PassPairSheet::subtitle() const {
  const Comparison& comparison = *diff_->comparison;
  const bool complete = comparison.before.branch->complete && comparison.after.branch->complete;
  return QString("The passes that changed something%1, aligned by name%2. Click one to go there.")
      .arg(complete ? "" : " so far",
           alike_ > 0 ? ", after " + numberText(alike_) + " alike on both sides" : "");
}

QStringList PassPairSheet::cells(int64_t row) const {
  const xla::StepPair& pair = diff_->course.steps[listed_[row]];
  const auto side = [&](const ComparedModule& which, std::optional<size_t> index) {
    if (!index) return QString(pair.comparable ? "–" : "no snapshot");
    return QString("step %1, %2 instrs")
        .arg(*index)
        .arg(numberText(which.branch->steps[*index]->module->instructionCount()));
  };
  const Step& step = diff_->stepOf(pair);
  return {shown(step.pass), shown(step.pipeline), side(diff_->comparison->before, pair.before),
          side(diff_->comparison->after, pair.after),
          row != partingRow()          ? ""
          : diff_->course.partsExactly ? "they part here"
                                       : "apart by here"};
}

std::optional<int64_t> PassPairSheet::partingRow() const {
  if (!diff_->course.parting) return std::nullopt;
  return std::ranges::lower_bound(listed_, *diff_->course.parting) - listed_.begin();
}

std::optional<size_t> PassPairSheet::stepAt(double y) const {
  const std::optional<int64_t> row = rowAt(y, middleOf(0) - kRowHeight / 2, kRowHeight, rowCount());
  return row ? std::optional(diff_->stepToShow(listed_[*row])) : std::nullopt;
}

std::vector<RowSheet::Column> PassPairSheet::columns() const {
  return {{"Pass", 0, 6},
          {"Pipeline", 0, 4},
          {diff_->nameOf(Side::Before), 0, 5},
          {diff_->nameOf(Side::After), 0, 5},
          {"", 104}};
}

bool PassPairSheet::paintCell(QPainter& painter, const QRectF& box, int64_t row,
                              size_t column) const {
  const bool parts = row == partingRow() && (column == 0 || column == 4);
  if (parts || column == 1)
    drawLabel(painter, box, cells(row)[static_cast<qsizetype>(column)],
              parts ? Face::Bold : Face::Small, parts ? theme().changed : theme().muted);
  return parts || column == 1;
}

}  // namespace hloscope::views
