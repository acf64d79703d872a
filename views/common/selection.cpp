#include "views/common/selection.h"

namespace hloscope::views {

void Selection::select(std::vector<InstrId> ids, const QObject* source) {
  ids_ = std::move(ids);
  std::erase(ids_, InstrId::None);
  if (!evidence_.empty()) setEvidence({});
  Q_EMIT changed(source);
}

void Selection::setMatches(std::vector<InstrId> matches) {
  matches_ = std::move(matches);
  Q_EMIT matchesChanged();
}

void Selection::setEvidence(std::vector<InstrId> evidence) {
  evidence_ = std::move(evidence);
  Q_EMIT evidenceChanged();
}

}  // namespace hloscope::views
