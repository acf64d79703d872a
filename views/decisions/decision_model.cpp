#include "views/decisions/decision_model.h"

#include <algorithm>
#include <array>

#include "core/timeline/authority.h"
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
  decided_ = INT_MAX;
  endResetModel();
}

void DecisionModel::setDecided(int rows) {
  decided_ = rows;
  if (!rows_.empty())
    Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, kColumnCount - 1), {Qt::ForegroundRole});
}

size_t DecisionModel::rewritesAfter(int rows) const {
  if (rows >= rowCount()) return step_->rewriteEnds.size();
  if (rows == 0) return 0;
  // A pass that is one rewrite has made it by its first yes, and what follows is its trace.
  const int64_t before = decisionAt(rows - 1).rewritesBefore;
  for (size_t index = rows_[rows - 1] + 1; index-- > 0;) {
    const Decision& decision = step_->decisions[index];
    if (decision.rewritesBefore != before) break;
    if (decision.accepted) return std::min<size_t>(before + 1, step_->rewriteEnds.size());
  }
  return before;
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
  const Authority authority = authorityOf(decision);
  const int column = index.column();
  switch (role) {
    case Qt::DisplayRole:
      if (column == Verdict) return decision.accepted ? "✓ yes" : "✗ no";
      if (column == Sentence) return shown(step_->describe(decision));
      // In a dump, whose word it is matters more than which of our rules quotes it.
      return shown(authority == Authority::Hloscope ? decision.rule->id : label(authority));
    case Qt::ToolTipRole:
      return plainTip(
          (shown(step_->describe(decision)) + '\n' + shown(fileOf(decision))).trimmed());
    case Qt::FontRole:
      return column == RuleId && authority == Authority::Hloscope ? fontOf(Face::Mono) : QVariant();
    case Qt::ForegroundRole:
      if (index.row() >= decided_) return theme().faint;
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
