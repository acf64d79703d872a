#pragma once

#include <QAbstractTableModel>
#include <stop_token>
#include <vector>

#include "core/timeline/step.h"

namespace hloscope::views {

struct DecisionFilter {
  std::optional<bool> accepted;
  QString words;  // each must be in the rule id, the sentence or an instruction's name
};

// The indices of the step's decisions that pass. Formats sentences, so it can take long.
std::vector<size_t> filterDecisions(const Step& step, const DecisionFilter& filter,
                                    const std::stop_token& stop = {});

// Some of a step's decisions. Sentences are formatted only for the rows in view.
class DecisionModel : public QAbstractTableModel {
 public:
  enum Column : uint8_t { Verdict, RuleId, Sentence, kColumnCount };

  using QAbstractTableModel::QAbstractTableModel;

  void setDecisions(StepPtr step, std::vector<size_t> rows);
  void setDecided(int rows);  // dims those after

  const Decision& decisionAt(int row) const { return step_->decisions[rows_[row]]; }
  // How many of the step's rewrites have been made once so many rows are decided.
  size_t rewritesAfter(int rows) const;

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  StepPtr step_;
  std::vector<size_t> rows_;
  int decided_ = INT_MAX;
};

}  // namespace hloscope::views
