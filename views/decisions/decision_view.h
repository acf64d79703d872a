#pragma once

#include <QWidget>

#include "views/common/background_job.h"
#include "views/common/selection.h"
#include "views/decisions/decision_model.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QSlider;
class QTableView;

namespace hloscope::views {

// Every yes and no of a step, with a filter and a scrubber that replays its rewrites.
class DecisionView : public QWidget {
  Q_OBJECT

 public:
  explicit DecisionView(Selection& selection, QWidget* parent = nullptr);

  void setStep(StepPtr step);
  void advance(int direction);  // to the next (+1) or previous (-1) decision
  const DecisionModel& model() const { return model_; }

  QSize sizeHint() const override { return {600, std::min(window()->height() / 5, 200)}; }

 Q_SIGNALS:
  void scrubbed(size_t rewrites);

 private:
  void buildLayout();
  void refilter();
  void showRows(std::vector<size_t> rows);
  void choose(int row);
  void showScrubbing();
  bool scrubbing() const;

  Selection& selection_;
  StepPtr step_;
  DecisionModel model_;
  QLineEdit* words_;
  QComboBox* verdict_;
  QLabel* progress_;
  QSlider* scrubber_;
  QTableView* table_;
  QLabel* empty_;
  BackgroundJob job_{this};
};

}  // namespace hloscope::views
