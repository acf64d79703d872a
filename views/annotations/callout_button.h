#pragma once

#include <QToolButton>
#include <functional>
#include <optional>

class QAbstractScrollArea;

namespace hloscope::views {

// Stands at the end of whichever row of a list the pointer is on.
class CalloutButton : public QToolButton {
 public:
  // These take a point of the viewport. `middleOf` gives the height for the button there, if any.
  CalloutButton(QAbstractScrollArea& list, std::function<std::optional<int>(QPoint)> middleOf,
                const std::function<void(QPoint)>& act);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  std::function<std::optional<int>(QPoint)> middleOf_;
  QPoint point_;
};

}  // namespace hloscope::views
