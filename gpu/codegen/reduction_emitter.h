#pragma once

#include "gpu/codegen/element_emitter.h"

namespace hloscope::gpu {

// The part of a reduction kernel that does not depend on how the work is divided. All of the
// kernel's reductions advance together: "totals" are the values of all their arrays, in one list.
class ReductionEmitter {
 public:
  explicit ReductionEmitter(KernelBuilder& kernel);

  // What this launch reduces. When it finishes a split reduction, that is the partial results.
  const ReductionForm& form() const { return form_; }
  int64_t splits() const { return splits_; }

  Values start() const;
  Values combine(const Values& a, const Values& b) const;
  // Takes in the input at this position in memory, and writes the outputs that are as large.
  void accumulate(RunningValues& totals, const Index& position);
  Values combineLanes(Values totals);
  // Delivers one split's totals for the result at this position among form().results().
  void finish(const Values& totals, const Index& result, const Index& split);

 private:
  Shape partialShape(size_t array) const;
  Values inputsAt(const Index& position);
  Indices resultIndex(const Binding& output, const Index& result);

  KernelBuilder& kernel_;
  const KernelSpec& spec_;
  ElementEmitter elements_;
  ReductionForm form_;
  int64_t splits_;
  std::vector<Reducer> reducers_;
  std::vector<size_t> firstArray_;  // of each reduction, and then their total
  std::vector<ElementType> types_;  // of each array's totals
  std::vector<const Binding*> inputSized_, resultSized_;
};

}  // namespace hloscope::gpu
