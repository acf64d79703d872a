#pragma once

#include <QLineEdit>

#include "views/common/background_job.h"
#include "views/common/comparison.h"
#include "views/common/selection.h"

namespace hloscope {

// Marks the instructions that match as the user types. Enter selects each in turn.
class SearchBox : public QLineEdit {
  Q_OBJECT

 public:
  explicit SearchBox(views::Selection& selection);

  void setComparison(views::ComparisonPtr comparison);

 Q_SIGNALS:
  void reported(const QString& outcome);  // "3 of 12", "No match"
  void dismissed();

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void search();
  void advance(int direction);

  views::Selection& selection_;
  views::ComparisonPtr comparison_;
  bool searching_ = false;
  int pendingAdvance_ = 0;  // Enter came before the matches did
  views::BackgroundJob job_{this};
};

}  // namespace hloscope
