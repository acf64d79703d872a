#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/xla_dump/compilation.h"

// XLA's buffer assignment and live ranges. Times are positions in `Buffers::sequence`.

namespace hloscope::xla {

struct Allocation {
  int64_t number = 0, bytes = 0;
  std::string roles;  // as written: "parameter 0, shape |f32[8]| at ShapeIndex {}, maybe-live-out"
  bool parameter = false, output = false, constant = false, temporary = false, threadLocal = false;

  bool donated() const { return parameter && output; }
};

struct BufferValue {
  std::string instruction;
  std::string index;  // inside a tuple, as "{1}"; otherwise "{}"
  std::string shape;
  size_t allocation = 0;  // a position in `Buffers::allocations`
  int64_t offset = 0, bytes = 0;
  int64_t from = -1, to = -1;  // live at both ends; -1 if XLA lists no range

  std::string name() const { return index == "{}" ? instruction : instruction + index; }
  bool liveAt(int64_t time) const { return from >= 0 && from <= time && time <= to; }
};

struct PeakValue {
  std::string instruction, index;
  int64_t bytes = 0;
};

struct Buffers {
  std::string assignmentFile, liveRangeFile, reportFile;  // each empty if the dump has none
  std::vector<Allocation> allocations;
  std::vector<BufferValue> values;
  std::vector<std::string> sequence;  // instructions as scheduled, with loop bodies inlined

  // XLA's two figures. The first is the memory that a run takes. The second sums logical values,
  // so an update in place counts twice, and gaps between buffers do not count.
  std::optional<int64_t> allocatedBytes, peakBytes;
  int64_t peakTime = -1;
  std::vector<PeakValue> peak;  // as XLA lists them

  std::vector<std::string> problems;
};

Buffers readBuffers(const Compilation& compilation);
std::optional<int64_t> readAllocatedBytes(const Compilation& compilation);

// A stretch of an allocation, and the values that are in it at some time.
struct Slot {
  size_t allocation = 0;
  int64_t offset = 0, bytes = 0;
  std::vector<size_t> values;  // positions in `Buffers::values`
};

// What is live at that time, largest first. Values that overlap in memory are one slot.
std::vector<Slot> slotsAt(const Buffers& buffers, int64_t time);
// For each time, the bytes of those slots.
std::vector<int64_t> occupiedBytes(const Buffers& buffers);
// For each time, the sum of the live values, as XLA counts its peak.
std::vector<int64_t> summedBytes(const Buffers& buffers);

Buffers parseBuffers(std::string_view assignment, std::string_view liveRanges,
                     std::string_view report);

}  // namespace hloscope::xla
