#include "views/timeline/timeline_model.h"

#include <QGuiApplication>
#include <algorithm>
#include <array>

#include "core/xla_dump/snapshots.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

using Column = TimelineModel::Column;

// A child's internal id is its group's row plus one.
constexpr quintptr kTopLevel = 0;

int64_t figureOf(const ModuleSummary& summary, Column column) {
  const std::array figures{summary.instructions, summary.kernels, summary.trafficBytes,
                           summary.peakBytes};
  return figures[column - Column::Instructions];
}

QString figureText(const ModuleSummary& summary, Column column) {
  const int64_t figure = figureOf(summary, column);
  return column >= Column::Traffic ? bytesText(figure) : numberText(figure);
}

int alignmentOf(int column) {
  return Qt::AlignVCenter | (column == Column::Pass ? Qt::AlignLeft : Qt::AlignRight);
}

const char* suffixOf(const TimelineRow& row) {
  if (row.step->failure) return " (failed)";
  if (xla::isLost(*row.step)) return " (unreadable)";
  return row.timed ? " ◷" : "";
}

QString tipOf(size_t index, const TimelineRow& row) {
  const Step& step = *row.step;
  QStringList lines{stepTitle(index, step)};
  if (step.failure)
    lines << "Failed: " + shown(step.failure->message, 300);
  else if (index > 0 && !xla::isLost(step))
    lines << (step.changed() ? "Changed the module; " : "Changed nothing; ") +
                 counted(std::ssize(step.decisions), "decision");
  if (row.timed) lines << "Has measured times";
  if (!step.file.empty()) lines << shown(step.file, 300);
  for (const std::string& note : step.notes) lines << shown(note, 300);
  return lines.join('\n');
}

}  // namespace

void TimelineModel::clear(Origin origin, const std::vector<StepHeading>& announced) {
  beginResetModel();
  origin_ = origin;
  headings_.clear();
  rows_.clear();
  eventful_.clear();
  haveDecided_.clear();
  groups_.clear();
  baseline_.reset();
  for (const StepHeading& heading : announced) list(heading);
  endResetModel();
}

bool TimelineModel::startsGroup(const StepHeading& heading) const {
  return groups_.empty() || heading.pipeline.empty() ||
         pipelineOf(groups_.back()) != heading.pipeline;
}

void TimelineModel::list(StepHeading heading) {
  if (startsGroup(heading)) groups_.push_back({headings_.size(), 0});
  ++groups_.back().count;
  headings_.push_back(std::move(heading));
}

void TimelineModel::append(TimelineRow row) {
  const StepPtr step = row.step;
  const size_t position = rows_.size();
  const bool decides = !step->decisions.empty() &&
                       (haveDecided_.insert(step->pass).second || origin_ == Origin::Xla);
  eventful_.push_back(position == 0 || step->changed() || step->failure || decides ||
                      !step->notes.empty());
  if (position < headings_.size()) {
    // A stage inside one of XLA's passes keeps its own name, under that of the pass.
    if (step->pass != headings_[position].pipeline) headings_[position].pass = step->pass;
    rows_.push_back(std::move(row));
    return refresh(position);
  }

  StepHeading heading{step->pass, step->pipeline};
  const int groups = static_cast<int>(groups_.size());
  if (startsGroup(heading)) {
    beginInsertRows({}, groups, groups);
  } else {
    const int count = static_cast<int>(groups_.back().count);
    beginInsertRows(index(groups - 1, 0), count, count);
  }
  list(std::move(heading));
  rows_.push_back(std::move(row));
  endInsertRows();
}

void TimelineModel::markTimed(size_t step) {
  if (step < rows_.size() && !std::exchange(rows_[step].timed, true)) refresh(step);
}

void TimelineModel::markBaseline(std::optional<size_t> step) {
  if (step == baseline_) return;
  for (const std::optional<size_t> each : {std::exchange(baseline_, step), step})
    if (each && *each < stepCount()) refresh(*each);
}

void TimelineModel::refresh(size_t step) {
  const QModelIndex first = indexOfStep(step);
  Q_EMIT dataChanged(first, first.siblingAtColumn(kColumnCount - 1));
}

bool TimelineModel::isEventful(size_t step) const {
  if (step < rows_.size()) return eventful_[step];
  // XLA writes a snapshot whenever a pipeline starts, and it is seldom news.
  return step == 0 || headings_[step].pass != "pipeline-start";
}

const std::string& TimelineModel::pipelineOf(const Group& group) const {
  return headings_[group.first].pipeline;
}

QModelIndex TimelineModel::indexOfStep(size_t step) const {
  if (step >= stepCount()) return {};
  const auto group = std::prev(std::ranges::upper_bound(groups_, step, {}, &Group::first));
  const QModelIndex top = index(static_cast<int>(group - groups_.begin()), 0);
  return pipelineOf(*group).empty() ? top : index(static_cast<int>(step - group->first), 0, top);
}

std::optional<size_t> TimelineModel::stepAt(const QModelIndex& index) const {
  if (!index.isValid()) return std::nullopt;
  if (index.internalId() != kTopLevel) return groups_[index.internalId() - 1].first + index.row();
  const Group& group = groups_[index.row()];
  return pipelineOf(group).empty() ? std::optional(group.first) : std::nullopt;
}

QModelIndex TimelineModel::index(int row, int column, const QModelIndex& parent) const {
  if (!hasIndex(row, column, parent)) return {};
  return createIndex(row, column, parent.isValid() ? parent.row() + 1 : kTopLevel);
}

QModelIndex TimelineModel::parent(const QModelIndex& child) const {
  if (!child.isValid() || child.internalId() == kTopLevel) return {};
  return createIndex(static_cast<int>(child.internalId() - 1), 0, kTopLevel);
}

int TimelineModel::rowCount(const QModelIndex& parent) const {
  if (!parent.isValid()) return static_cast<int>(groups_.size());
  return parent.column() != 0 || stepAt(parent) ? 0 : static_cast<int>(groups_[parent.row()].count);
}

Qt::ItemFlags TimelineModel::flags(const QModelIndex& index) const {
  if (!index.isValid()) return {};
  return stepAt(index) ? Qt::ItemIsEnabled | Qt::ItemIsSelectable : Qt::ItemIsEnabled;
}

QVariant TimelineModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const auto column = static_cast<Column>(index.column());
  if (role == Qt::TextAlignmentRole) return alignmentOf(column);
  const std::optional<size_t> step = stepAt(index);
  if (!step) return groupData(groups_[index.row()], column, role);
  return column == Pass ? passData(*step, role) : figureData(*step, column, role);
}

QVariant TimelineModel::groupData(const Group& group, Column column, int role) const {
  if (column != Pass) return {};
  if (role == Qt::DisplayRole) {
    // A nested pipeline splits its parent in two, even if it is folded away itself.
    size_t last = group.first;
    while (last > 0 && !isEventful(last - 1)) --last;
    const bool goesOn = last > 0 && headings_[last - 1].pipeline == pipelineOf(group);
    return shown(pipelineOf(group)) + (goesOn ? ", continued" : "");
  }
  if (role == Qt::ForegroundRole) return theme().muted;
  if (role == Qt::BackgroundRole) return theme().panel;
  if (role != Qt::FontRole) return {};
  QFont font = QGuiApplication::font();
  font.setBold(true);
  font.setCapitalization(QFont::AllUppercase);
  font.setPixelSize(11);
  return font;
}

QVariant TimelineModel::passData(size_t step, int role) const {
  const TimelineRow* row = step < rows_.size() ? &rows_[step] : nullptr;
  const QString pass = shown(headings_[step].pass);
  switch (role) {
    case Qt::DisplayRole:
      // XLA's passes recur, so its users go by the number in the file's name.
      return (step == baseline_ ? "◆ " : "") +
             (origin_ == Origin::Xla ? QString("%1  ").arg(step, 4, 10, QChar('0')) : QString()) +
             pass + (row ? suffixOf(*row) : "");
    case Qt::ToolTipRole: return plainTip(row ? tipOf(step, *row) : pass + "\nNot read yet");
    case Qt::ForegroundRole:
      if (row && (row->step->failure || xla::isLost(*row->step))) return theme().bad;
      return row && (step == 0 || row->step->changed()) ? theme().ink : tint(theme().muted, 0.8);
    default: return {};
  }
}

QVariant TimelineModel::figureData(size_t step, Column column, int role) const {
  if (step >= rows_.size()) return {};
  const TimelineRow& row = rows_[step];
  if (column != Instructions && !row.step->module->header.verified)
    return role == Qt::DisplayRole ? QVariant("–") : QVariant();
  // After a module that could not be analysed, there is nothing to subtract.
  const bool whole = step == 0 || (column != Instructions && !row.step->before->header.verified);
  const ModuleSummary& was = rows_[whole ? step : step - 1].summary;
  const int64_t change = figureOf(row.summary, column) - figureOf(was, column);
  switch (role) {
    case Qt::DisplayRole:
      if (whole) return figureText(row.summary, column);
      return column >= Traffic ? signedBytes(change) : signedNumber(change);
    case Qt::ToolTipRole: return fromTo(figureText(was, column), figureText(row.summary, column));
    // More instructions are not worse: every fusion adds parameters.
    case Qt::ForegroundRole: return colorOfChange(column == Instructions ? 0 : change);
    default: return {};
  }
}

QVariant TimelineModel::headerData(int section, Qt::Orientation orientation, int role) const {
  constexpr std::array kTitles{"Pass", "Instrs", "Kernels", "Est. traffic", "Peak"};
  constexpr std::array kMeanings{
      "", "Instructions in all computations",
      "Kernel launches, if each operation outside a fusion is one",
      "Bytes that the kernels read and write, as the cost model estimates",
      "The schedule's peak of live bytes, in the listed order"};
  if (orientation != Qt::Horizontal) return {};
  switch (role) {
    case Qt::DisplayRole: return kTitles[section];
    case Qt::ToolTipRole: return kMeanings[section];
    case Qt::TextAlignmentRole: return alignmentOf(section);
    default: return {};
  }
}

}  // namespace hloscope::views
