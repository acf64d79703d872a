#include "core/xla_dump/buffers.h"

#include <map>
#include <unordered_map>

#include "core/support/saturating.h"
#include "core/xla_dump/scanning.h"

namespace hloscope::xla {
namespace {

constexpr std::string_view kAssignment = "-buffer-assignment.txt";
constexpr std::string_view kReport = "-memory-usage-report.txt";

// "name" or "name{0,1}".
void takeValueName(std::string_view& text, std::string& instruction, std::string& index) {
  instruction = leadingWord(text);
  text.remove_prefix(instruction.size());
  const size_t length = text.starts_with('{') ? text.find('}') + 1 : 0;
  index = length == 0 ? "{}" : text.substr(0, length);
  text.remove_prefix(length);
}

// allocation 1: size 8388608, parameter 0, shape |f32[8]| at ShapeIndex {}, maybe-live-out:
std::optional<Allocation> readAllocation(std::string_view line) {
  const std::optional<int64_t> number = takeNumber(line);
  const std::optional<int64_t> bytes = skipPast(line, "size ") ? takeNumber(line) : std::nullopt;
  if (!number || !bytes || !takeEnding(line, ":")) return std::nullopt;
  take(line, ", ");
  return Allocation{.number = *number,
                    .bytes = *bytes,
                    .roles = std::string(line),
                    .parameter = contains(line, "parameter "),
                    .output = contains(line, "maybe-live-out"),
                    .constant = contains(line, "constant"),
                    .temporary = contains(line, "preallocated-temp"),
                    .threadLocal = contains(line, "thread-local")};
}

// value: <70 arg_tuple.6{1} (phi) @0> (size=8388608,offset=0): f32[8]{0}
std::optional<BufferValue> readValue(std::string_view line) {
  BufferValue value;
  if (!takeNumber(line) || !take(line, " ")) return std::nullopt;
  takeValueName(line, value.instruction, value.index);
  const auto bytes = numberAfter(line, "(size="), offset = numberAfter(line, "offset=");
  if (!bytes || !offset || !skipPast(line, "): ")) return std::nullopt;
  value.bytes = *bytes;
  value.offset = *offset;
  value.shape = line;
  return value;
}

void readAssignment(std::string_view text, Buffers& buffers) {
  Lines lines(text);
  while (const std::optional<std::string_view> next = lines.next()) {
    std::string_view line = trimmed(*next);
    bool understood = true;
    if (take(line, "allocation ")) {
      std::optional<Allocation> allocation = readAllocation(line);
      understood = allocation.has_value();
      if (understood) buffers.allocations.push_back(std::move(*allocation));
    } else if (take(line, "value: <")) {
      std::optional<BufferValue> value = readValue(line);
      understood = value && !buffers.allocations.empty();
      if (understood)
        buffers.values.emplace_back(std::move(*value)).allocation = buffers.allocations.size() - 1;
    } else if (line.starts_with("Total bytes used") || line.starts_with("HloLiveRange")) {
      return;
    }
    if (understood) continue;
    buffers.problems.push_back(
        fmt::format("the buffer assignment is cut short or damaged at line {}", lines.number()));
    return;
  }
}

class LiveRangeReader {
 public:
  explicit LiveRangeReader(Buffers& buffers) : buffers_(buffers) {
    for (BufferValue& value : buffers.values)
      values_.emplace(value.instruction + value.index, &value);
  }

  void read(std::string_view text) {
    void (LiveRangeReader::*section)(std::string_view) = nullptr;
    Lines lines(text);
    while (const std::optional<std::string_view> next = lines.next()) {
      std::string_view line = trimmed(*next);
      if (line == "InstructionSequence:") {
        section = &LiveRangeReader::readInstruction;
      } else if (line == "BufferLiveRange:") {
        section = &LiveRangeReader::readRange;
      } else if (take(line, "Live ranges at ")) {
        section = &LiveRangeReader::readPeak;
        buffers_.peakTime = takeNumber(line).value_or(-1);
        buffers_.peakBytes = 0;
      } else if (line.starts_with("Stack trace breakdown") || line.starts_with("Used values")) {
        return;
      } else if (section != nullptr) {
        (this->*section)(line);
      }
    }
  }

 private:
  void readInstruction(std::string_view line) {
    if (takeNumber(line) && take(line, ":")) buffers_.sequence.emplace_back(line);
  }

  void readRange(std::string_view line) {
    std::string instruction, index;
    takeValueName(line, instruction, index);
    const auto from = numberAfter(line, ":"), to = numberAfter(line, "-");
    const auto found = values_.find(instruction + index);
    if (!from || !to || *from > *to || found == values_.end()) return;
    found->second->from = *from;
    found->second->to = *to;
  }

  void readPeak(std::string_view line) {
    PeakValue value;
    takeValueName(line, value.instruction, value.index);
    const std::optional<int64_t> bytes = take(line, ": ") ? takeNumber(line) : std::nullopt;
    if (!bytes || !line.starts_with(" bytes")) return;
    value.bytes = *bytes;
    buffers_.peakBytes = saturatingAdd(*buffers_.peakBytes, *bytes);
    buffers_.peak.push_back(std::move(value));
  }

  Buffers& buffers_;
  std::unordered_map<std::string, BufferValue*> values_;
};

// The report has a total for each memory space.
std::optional<int64_t> reportedBytes(std::string_view report) {
  std::optional<int64_t> total;
  Lines lines(report);
  while (std::optional<std::string_view> line = lines.next())
    if (take(*line, "Total bytes: ") || take(*line, "Total bytes used: "))
      if (const std::optional<int64_t> bytes = takeNumber(*line); bytes && !line->empty())
        total = saturatingAdd(total.value_or(0), *bytes);
  return total;
}

int64_t endOf(const BufferValue& value) { return saturatingAdd(value.offset, value.bytes); }

// How many bytes lie under at least one of a changing set of values. Those that are live together
// overlap only where one takes the place of another, so an update touches few boundaries.
class Coverage {
 public:
  void add(const BufferValue& value, int count) {
    if (value.bytes == 0) return;
    const auto first = split({value.allocation, value.offset});
    const auto last = split({value.allocation, endOf(value)});
    for (auto at = first; at != last; ++at) {
      const auto length = static_cast<uint64_t>(std::next(at)->first.second - at->first.second);
      if (at->second == 0) bytes_ += length;
      at->second += count;
      if (at->second == 0) bytes_ -= length;
    }
    if (first != last) join(first);
    join(last);
  }
  int64_t bytes() const { return static_cast<int64_t>(std::min<uint64_t>(bytes_, INT64_MAX)); }

 private:
  using Depths = std::map<std::pair<size_t, int64_t>, int>;  // from each boundary to the next

  int depthBefore(Depths::iterator at) { return at == depths_.begin() ? 0 : std::prev(at)->second; }
  Depths::iterator split(const Depths::key_type& place) {
    const auto [at, isNew] = depths_.try_emplace(place);
    if (isNew) at->second = depthBefore(at);
    return at;
  }
  void join(Depths::iterator at) {
    if (at->second == depthBefore(at)) depths_.erase(at);
  }

  Depths depths_;
  uint64_t bytes_ = 0;
};

}  // namespace

Buffers parseBuffers(std::string_view assignment, std::string_view liveRanges,
                     std::string_view report) {
  Buffers buffers;
  readAssignment(assignment, buffers);
  // Older versions write both into one file.
  LiveRangeReader(buffers).read(liveRanges.empty() ? assignment : liveRanges);
  if (!liveRanges.empty() && !buffers.peakBytes)
    buffers.problems.emplace_back("the live ranges are cut short: they have no peak");
  if (buffers.peakTime >= std::ssize(buffers.sequence))
    buffers.peakTime = std::ssize(buffers.sequence) - 1;

  // Newer versions leave out of their total what is local to a thread.
  int64_t sum = 0, shared = 0;
  for (const Allocation& allocation : buffers.allocations) {
    sum = saturatingAdd(sum, allocation.bytes);
    if (!allocation.threadLocal) shared = saturatingAdd(shared, allocation.bytes);
  }
  buffers.allocatedBytes = reportedBytes(report);
  if (buffers.allocations.empty()) return buffers;
  if (buffers.allocatedBytes.value_or(sum) != sum && buffers.allocatedBytes != shared)
    buffers.problems.push_back(
        fmt::format("the allocations add up to {} bytes, but the memory report says {}", sum,
                    *buffers.allocatedBytes));
  buffers.allocatedBytes = buffers.allocatedBytes.value_or(sum);
  return buffers;
}

Buffers readBuffers(const Compilation& compilation) {
  std::string assignmentFile, liveRangeFile, reportFile;
  const auto assignment = compilation.readReport(kAssignment, assignmentFile);
  const auto liveRanges = compilation.readReport("-live-range.txt", liveRangeFile);
  const auto report = compilation.readReport(kReport, reportFile);
  Buffers buffers =
      parseBuffers(assignment.value_or(""), liveRanges.value_or(""), report.value_or(""));
  for (const auto& [text, file] : {std::pair(&assignment, &assignmentFile),
                                   {&liveRanges, &liveRangeFile},
                                   {&report, &reportFile}})
    if (!*text)
      buffers.problems.push_back(text->error().message);
    else if (!file->empty() && (*text)->empty())
      buffers.problems.push_back(fmt::format("{} is empty", *file));
  buffers.assignmentFile = std::move(assignmentFile);
  buffers.liveRangeFile = std::move(liveRangeFile);
  buffers.reportFile = std::move(reportFile);
  return buffers;
}

std::optional<int64_t> readAllocatedBytes(const Compilation& compilation) {
  std::string path;
  if (const auto bytes = reportedBytes(compilation.readReport(kReport, path).value_or("")))
    return bytes;
  return parseBuffers(compilation.readReport(kAssignment, path).value_or(""), "", "")
      .allocatedBytes;
}

std::vector<Slot> slotsAt(const Buffers& buffers, int64_t time) {
  std::vector<size_t> live;
  for (size_t index = 0; index < buffers.values.size(); ++index)
    if (buffers.values[index].liveAt(time)) live.push_back(index);
  std::ranges::stable_sort(live, {}, [&](size_t index) {
    const BufferValue& value = buffers.values[index];
    return std::tuple(value.allocation, value.offset, value.from);
  });
  std::vector<Slot> slots;
  for (const size_t index : live) {
    const BufferValue& value = buffers.values[index];
    if (slots.empty() || slots.back().allocation != value.allocation ||
        value.offset - slots.back().offset >= slots.back().bytes)
      slots.push_back({value.allocation, value.offset});
    slots.back().bytes = std::max(slots.back().bytes, endOf(value) - slots.back().offset);
    slots.back().values.push_back(index);
  }
  std::ranges::stable_sort(slots, std::greater(), &Slot::bytes);
  return slots;
}

std::vector<int64_t> occupiedBytes(const Buffers& buffers) {
  const int64_t count = std::ssize(buffers.sequence);
  std::vector<std::vector<const BufferValue*>> born(count), dying(count);
  for (const BufferValue& value : buffers.values) {
    if (value.from < 0 || value.from >= count) continue;
    born[value.from].push_back(&value);
    dying[std::min(value.to, count - 1)].push_back(&value);
  }
  Coverage coverage;
  std::vector<int64_t> bytes(count);
  for (int64_t time = 0; time < count; ++time) {
    for (const BufferValue* value : born[time]) coverage.add(*value, 1);
    bytes[time] = coverage.bytes();
    for (const BufferValue* value : dying[time]) coverage.add(*value, -1);
  }
  return bytes;
}

std::vector<int64_t> summedBytes(const Buffers& buffers) {
  const int64_t count = std::ssize(buffers.sequence);
  // Unsigned, since the sizes in a damaged file may overflow.
  std::vector<uint64_t> changes(count + 1);
  for (const BufferValue& value : buffers.values) {
    if (value.from < 0 || value.from >= count) continue;
    changes[value.from] += value.bytes;
    changes[std::min(value.to, count - 1) + 1] -= value.bytes;
  }
  std::vector<int64_t> bytes(count);
  uint64_t sum = 0;
  for (int64_t time = 0; time < count; ++time)
    bytes[time] = static_cast<int64_t>(std::min<uint64_t>(sum += changes[time], INT64_MAX));
  return bytes;
}

}  // namespace hloscope::xla
