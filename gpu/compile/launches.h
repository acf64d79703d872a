#pragma once

#include "gpu/codegen/library_work.h"
#include "gpu/compile/plan_writer.h"

// From one instruction to its launches. `results` has a place for each of its leaves.

namespace hloscope::gpu {

// `inputs` holds the operands, except for constants that are written into the code.
Status planLaunch(PlanWriter& writer, const Label& label, const Instruction& instruction,
                  const Placed& inputs, const std::vector<Stored>& results);

// For these, `inputs` may also hold only what the operands are computed from.
Status planLibraryCall(PlanWriter& writer, const Label& label, const Instruction& call,
                       const Placed& inputs, const std::vector<Stored>& results);

// A library's call while it is being planned.
struct LibraryJob {
  PlanWriter& writer;
  const Label& label;
  const Instruction& call;
  const LibraryWork& work;
  const Placed& inputs;
  const std::vector<Stored>& results;

  // The work's epilogue in the libraries' terms, for a result that they write where it belongs.
  std::optional<Epilogue> nativeEpilogue() const;
  // Computes the results from the library's sums.
  void finish(const Stored& sums) const;
};

// False, and nothing is planned, if no library takes it.
bool planProduct(const LibraryJob& job);
bool planConvolution(const LibraryJob& job);
bool planUnfoldedConvolution(const LibraryJob& job);

}  // namespace hloscope::gpu
