#pragma once

#include <QObject>
#include <vector>

#include "core/ir/instruction.h"

namespace hloscope::views {

// The selected instructions and the matches of the search, shared by every view. Ids survive
// passes, so a selection holds while the user steps.
class Selection : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;

  const std::vector<InstrId>& ids() const { return ids_; }
  // The one that the inspector shows, or None.
  InstrId primary() const { return ids_.empty() ? InstrId::None : ids_.front(); }
  // `source` is the view in which the user chose them, which need not scroll to show them.
  void select(std::vector<InstrId> ids, const QObject* source = nullptr);

  const std::vector<InstrId>& matches() const { return matches_; }
  void setMatches(std::vector<InstrId> matches);

  // What a reason rests on, such as the path of a cycle: a chain, to be drawn in this order.
  // Selecting something else clears it.
  const std::vector<InstrId>& evidence() const { return evidence_; }
  void setEvidence(std::vector<InstrId> evidence);

 Q_SIGNALS:
  void changed(const QObject* source);
  void matchesChanged();
  void evidenceChanged();

 private:
  std::vector<InstrId> ids_, matches_, evidence_;
};

}  // namespace hloscope::views
