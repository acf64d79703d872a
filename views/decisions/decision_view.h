#pragma once

#include <QTimer>
#include <QWidget>

#include "core/timeline/timeline.h"
#include "views/common/background_job.h"
#include "views/common/selection.h"
#include "views/decisions/decision_model.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QSlider;
class QTableView;

namespace hloscope::views {

// Every yes and no of a step, with a filter, and a scrubber that replays them one at a time.
class DecisionView : public QWidget {
  Q_OBJECT

 public:
  explicit DecisionView(Selection& selection, QWidget* parent = nullptr);

  void setStep(StepPtr step, Origin origin);  // null for none
  void advance(int direction);                // replays the next (+1) or previous (-1) decision
  void showRewrites(size_t rewrites);         // replays the decisions up to that many
  const DecisionModel& model() const { return model_; }
  QString whyEmpty() const;  // for when no decision is listed
  QList<QAction*> menuActions() const { return {next_, previous_, play_}; }

  QSize sizeHint() const override { return {600, std::min(window()->height() / 5, 200)}; }

 Q_SIGNALS:
  void scrubbed(size_t rewrites);

 private:
  void buildActions();
  void buildLayout();
  void refilter();
  void showRows(std::vector<size_t> rows);
  void replayTo(int decided);
  void choose(int row);
  void fitRow(int row);
  void showProgress();

  Selection& selection_;
  StepPtr step_;
  Origin origin_ = Origin::Hloscope;
  DecisionModel model_;
  size_t rewrites_ = 0;                   // as last announced
  std::optional<size_t> wantedRewrites_;  // once the decisions are listed
  QAction *next_ = nullptr, *previous_ = nullptr, *play_ = nullptr;
  QLineEdit* words_;
  QComboBox* verdict_;
  QWidget* replay_;  // the scrubber with its button and label
  QLabel* progress_;
  QSlider* scrubber_;
  QTableView* table_;
  QLabel* empty_;
  QTimer player_;
  BackgroundJob job_{this};
};

}  // namespace hloscope::views
