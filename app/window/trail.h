#pragma once

#include <QObject>

#include "app/window/session.h"
#include "views/common/selection.h"

namespace hloscope {

// Keeps the selection on the instructions that the user chose, whatever the steps make of them,
// and remembers steps and selections for back and forward.
class Trail : public QObject {
  Q_OBJECT

 public:
  Trail(Session& session, views::Selection& selection, QObject* parent);

  bool canGo(int direction) const;  // back (-1) or forward (+1)
  void go(int direction);

 Q_SIGNALS:
  void changed();

 private:
  // An instruction where the user chose it. Every later selection is worked out from here, so
  // that stepping back undoes stepping on, even through a merge.
  struct Pin {
    views::Position position;
    InstrId id;
  };
  struct Stop {
    Whereabouts whereabouts;
    std::vector<Pin> pins;
    bool passing = false;  // one decision among the many that a scrubber runs through
  };

  void restart();
  void pin(const QObject* source);
  void follow();
  void selectPinned();
  void record(bool passing);
  InstrId locate(const Pin& pin) const;

  Session& session_;
  views::Selection& selection_;
  std::vector<Pin> pins_;
  QString subject_;                   // the file and module that they belong to
  std::optional<Whereabouts> shown_;  // of the comparison that the selection fits
  std::vector<Stop> stops_;
  size_t at_ = 0;
};

}  // namespace hloscope
