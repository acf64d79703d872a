#pragma once

#include "views/common/comparison.h"

namespace hloscope {

// Puts the user's word on two instructions in view into names that every branch of the module
// knows: those of the instructions behind them where our passes start. For one of XLA's steps,
// that is the step itself.
Result<views::PairOverride> nameOverride(const views::Comparison& comparison,
                                         views::PairOverride::Kind kind, InstrId first,
                                         InstrId second);

}  // namespace hloscope
