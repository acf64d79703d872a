#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/ir/module.h"

// Measures XLA lineage where the truth is known. Our pipeline records its links; its steps are
// written as XLA would dump them, read back, and matched with nothing but that text.

namespace hloscope::test {

struct Tally {
  int64_t right = 0;
  int64_t wrong = 0;  // claimed, but not recorded
  int64_t wrongYetCertain = 0;
  int64_t missed = 0;  // recorded, but not claimed
  int64_t certain = 0;

  int64_t links() const { return right + wrong + missed; }
  double shareRight() const { return links() == 0 ? 1 : 1.0 * right / links(); }
  double shareWrongYetCertain() const { return links() == 0 ? 0 : 1.0 * wrongYetCertain / links(); }
  Tally& operator+=(const Tally& more);
};

// Most instructions keep their names, and would drown the others out. So each kind counts apart.
struct Score {
  Tally keptName;
  Tally onlyRenamed;  // in a step that renamed everything, or cloned loop bodies, and did no more
  std::map<std::string, Tally> rewritten;  // by pass: moved, cloned, merged or made anew
  // Claims about a fusion's new parameters, for which our passes record no origin to judge by.
  int64_t unjudged = 0;

  Tally allRewritten() const;
  Tally all() const;
};

// Adds the default pipeline's run on a verified module. `complain` hears of each fault.
void scoreLineage(const ModulePtr& module, uint32_t seed, Score& score,
                  const std::function<void(const std::string&)>& complain = {});

std::string toString(const Score& score);  // a table

inline bool meetsTarget(const Tally& tally) {
  return tally.shareRight() >= 0.98 && tally.shareWrongYetCertain() <= 0.001;
}

}  // namespace hloscope::test
