#include "views/timeline/timeline_model.h"

#include <QGuiApplication>
#include <algorithm>
#include <array>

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

QString outcomeOf(const TimelineRow& row) {
  const Step& step = *row.step;
  if (step.failure) return "Failed: " + shown(step.failure->message, 300);
  return (step.changed() ? "Changed the module; " : "Changed nothing; ") +
         counted(std::ssize(step.decisions), "decision");
}

}  // namespace

void TimelineModel::clear() {
  beginResetModel();
  rows_.clear();
  groups_.clear();
  endResetModel();
}

void TimelineModel::append(TimelineRow row) {
  const std::string& pipeline = row.step->pipeline;
  const int groups = static_cast<int>(groups_.size());
  if (groups == 0 || pipeline.empty() || pipelineOf(groups_.back()) != pipeline) {
    beginInsertRows({}, groups, groups);
    groups_.push_back({rows_.size(), 1});
  } else {
    const int count = static_cast<int>(groups_.back().count);
    beginInsertRows(index(groups - 1, 0), count, count);
    ++groups_.back().count;
  }
  rows_.push_back(std::move(row));
  endInsertRows();
}

void TimelineModel::markTimed(size_t step) {
  rows_[step].timed = true;
  Q_EMIT dataChanged(indexOfStep(step), indexOfStep(step));
}

bool TimelineModel::isEventful(size_t step) const {
  const Step& its = *rows_[step].step;
  if (step == 0 || its.changed() || its.failure) return true;
  const auto decidedBefore = [&](const TimelineRow& row) {
    return row.step->pass == its.pass && !row.step->decisions.empty();
  };
  return !its.decisions.empty() &&
         std::ranges::none_of(std::span(rows_).first(step), decidedBefore);
}

const std::string& TimelineModel::pipelineOf(const Group& group) const {
  return rows_[group.first].step->pipeline;
}

QModelIndex TimelineModel::indexOfStep(size_t step) const {
  if (step >= rows_.size()) return {};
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
  return step ? stepData(*step, column, role) : groupData(groups_[index.row()], column, role);
}

QVariant TimelineModel::groupData(const Group& group, Column column, int role) const {
  if (column != Pass) return {};
  if (role == Qt::DisplayRole) return shown(pipelineOf(group));
  if (role == Qt::ForegroundRole) return theme().muted;
  if (role == Qt::BackgroundRole) return theme().panel;
  if (role != Qt::FontRole) return {};
  QFont font = QGuiApplication::font();
  font.setBold(true);
  font.setCapitalization(QFont::AllUppercase);
  font.setPixelSize(11);
  return font;
}

QVariant TimelineModel::stepData(size_t step, Column column, int role) const {
  const TimelineRow& row = rows_[step];
  if (column == Pass) {
    if (role == Qt::DisplayRole)
      return shown(row.step->pass) + (row.step->failure ? " (failed)" : row.timed ? " ◷" : "");
    if (role == Qt::ToolTipRole)
      return plainTip(stepTitle(step, *row.step) + (step == 0 ? "" : "\n" + outcomeOf(row)) +
                      (row.timed ? "\nHas measured times" : ""));
    if (role != Qt::ForegroundRole) return {};
    if (row.step->failure) return theme().bad;
    return step == 0 || row.step->changed() ? theme().ink : theme().faint.darker(115);
  }

  if (column != Instructions && !row.step->module->header.verified)
    return role == Qt::DisplayRole ? QVariant("–") : QVariant();
  const ModuleSummary& was = rows_[step == 0 ? 0 : step - 1].summary;
  const int64_t change = figureOf(row.summary, column) - figureOf(was, column);
  switch (role) {
    case Qt::DisplayRole:
      if (step == 0) return figureText(row.summary, column);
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
      "", "Instructions in all computations", "Kernel launches",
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
