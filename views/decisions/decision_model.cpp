#include "views/decisions/decision_model.h"

#include <algorithm>
#include <array>

#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {

std::vector<size_t> filterDecisions(const Step& step, const DecisionFilter& filter,
                                    const std::stop_token& stop) {
  const QStringList words = filter.words.split(' ', Qt::SkipEmptyParts);
  const auto hasWords = [&](const Decision& decision) {
    std::string text = fmt::format("{} {}", decision.rule->id, step.describe(decision));
    for (const InstrId id : decision.instructions) (text += ' ') += step.nameOf(id);
    const QString haystack = QString::fromStdString(text);
    return std::ranges::all_of(
        words, [&](const QString& word) { return haystack.contains(word, Qt::CaseInsensitive); });
  };
  std::vector<size_t> rows;
  for (size_t index = 0; index < step.decisions.size() && !stop.stop_requested(); ++index) {
    const Decision& decision = step.decisions[index];
    if (filter.accepted.value_or(decision.accepted) == decision.accepted &&
        (words.empty() || hasWords(decision)))
      rows.push_back(index);
  }
  return rows;
}

void DecisionModel::setDecisions(StepPtr step, std::vector<size_t> rows) {
  beginResetModel();
  step_ = std::move(step);
  rows_ = std::move(rows);
  lastDecided_ = INT_MAX;
  endResetModel();
}

void DecisionModel::setRewrites(std::optional<size_t> rewrites) {
  lastDecided_ = rewrites ? lastRowWithin(*rewrites) : INT_MAX;
  if (!rows_.empty())
    Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, kColumnCount - 1), {Qt::ForegroundRole});
}

int DecisionModel::lastRowWithin(size_t rewrites) const {
  const auto end = std::ranges::partition_point(rows_, [&](size_t row) {
    return std::cmp_less(step_->decisions[row].rewritesBefore, rewrites);
  });
  return static_cast<int>(end - rows_.begin()) - 1;
}

int DecisionModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int DecisionModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : kColumnCount;
}

QVariant DecisionModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Decision& decision = decisionAt(index.row());
  const int column = index.column();
  switch (role) {
    case Qt::DisplayRole:
      if (column == Verdict) return decision.accepted ? "✓ yes" : "✗ no";
      return column == RuleId ? shown(decision.rule->id) : shown(step_->describe(decision));
    case Qt::ToolTipRole: return plainTip(shown(step_->describe(decision)));
    case Qt::FontRole: return column == RuleId ? fontOf(Face::Mono) : QVariant();
    case Qt::ForegroundRole:
      if (index.row() > lastDecided_) return theme().faint;
      if (column == Verdict) return decision.accepted ? theme().good : theme().bad;
      return column == RuleId ? theme().muted : theme().ink;
    default: return {};
  }
}

QVariant DecisionModel::headerData(int section, Qt::Orientation orientation, int role) const {
  constexpr std::array kTitles{"Verdict", "Rule", "Reason"};
  return orientation == Qt::Horizontal && role == Qt::DisplayRole ? kTitles[section] : QVariant();
}

}  // namespace hloscope::views
