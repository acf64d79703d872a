#pragma once

#include "views/timeline/timeline_view.h"

namespace hloscope {

class Session;

// The steps of the branch in view, with whatever there is to say about the branch as a whole.
class TimelinePanel : public views::TimelineView {
  Q_OBJECT

 public:
  explicit TimelinePanel(Session& session);

  void advance(int direction);  // to the next (+1) or previous (-1) step that is listed

 private:
  void describe();
  QString subjectText() const;

  Session& session_;
};

}  // namespace hloscope
