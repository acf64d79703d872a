#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "core/load/unpack.h"
#include "core/proto/message.h"
#include "core/xla_dump/profile.h"
#include "core/xla_dump/scanning.h"

// The two files that jax.profiler writes. In both, an event that has an hlo_module and an hlo_op
// is one run of that instruction.

namespace hloscope::xla {
namespace {

using Json = nlohmann::json;
using proto::Message;

// The profiler adds lines such as "XLA Ops" that repeat the events of the device's streams.
bool isDerived(std::string_view line) {
  return line.starts_with("XLA ") || line.starts_with("Framework ") ||
         line.starts_with("TensorFlow ") || line == "Source code" || line == "Steps";
}

class Collector {
 public:
  void add(ProfiledOp op, std::span<const double> micros) {
    if (op.module.empty() || op.instruction.empty() || micros.empty()) return;
    const auto [entry, isNew] = positions_.try_emplace(
        std::tuple(op.module, op.instruction, op.event, op.device, op.program, op.derived),
        ops_.size());
    if (isNew) ops_.push_back(std::move(op));
    std::vector<double>& all = ops_[entry->second].micros;
    all.insert(all.end(), micros.begin(), micros.end());
  }
  std::vector<ProfiledOp> take() { return std::move(ops_); }

 private:
  using Key = std::tuple<std::string, std::string, std::string, std::string, int64_t, bool>;
  std::map<Key, size_t> positions_;
  std::vector<ProfiledOp> ops_;
};

int64_t programOf(std::string_view digits) { return takeNumber(digits).value_or(-1); }

// Chrome's trace format. Events are dropped as they are read, since a trace can hold a million.
class TraceReader {
 public:
  Result<std::vector<ProfiledOp>> read(std::string_view text) {
    const int eventDepth = text.starts_with('[') ? 1 : 2;
    const auto onParsed = [&](int depth, Json::parse_event_t kind, const Json& value) {
      if (kind != Json::parse_event_t::object_end || depth != eventDepth) return true;
      readEvent(value);
      return false;
    };
    try {
      std::ignore = Json::parse(text, onParsed);
    } catch (const Json::parse_error& error) {
      return fail("the trace is cut short or is not JSON, at byte {}", error.byte);
    } catch (const Json::exception&) {
      return fail("the trace has a number that is out of range");
    }
    // Processes and threads may be named after their events.
    Collector named;
    for (auto& [thread, collector] : byThread_)
      for (ProfiledOp& op : collector.take()) {
        const std::vector<double> micros = std::exchange(op.micros, {});
        op.device = processes_.try_emplace(thread.first, "an unnamed device").first->second;
        op.derived = isDerived(threads_[thread]);
        named.add(std::move(op), micros);
      }
    return named.take();
  }

 private:
  using Thread = std::pair<std::string, std::string>;

  static std::string textOf(const Json& object, const char* key) {
    const auto found = object.find(key);
    if (found == object.end()) return "";
    return found->is_string() ? found->get<std::string>() : found->is_number() ? found->dump() : "";
  }

  void readEvent(const Json& event) {
    const auto args = event.find("args"), duration = event.find("dur");
    if (args == event.end()) return;
    const std::string phase = textOf(event, "ph"), name = textOf(event, "name");
    const Thread thread(textOf(event, "pid"), textOf(event, "tid"));
    if (phase == "M" && name == "process_name") processes_[thread.first] = textOf(*args, "name");
    if (phase == "M" && name == "thread_name") threads_[thread] = textOf(*args, "name");
    if (phase != "X" || duration == event.end() || !duration->is_number()) return;
    if (const double micros = duration->get<double>(); micros >= 0 && micros < kLongestMicros)
      byThread_[thread].add({.module = textOf(*args, "hlo_module"),
                             .instruction = textOf(*args, "hlo_op"),
                             .event = name,
                             .program = programOf(textOf(*args, "program_id"))},
                            {&micros, 1});
  }

  static constexpr double kLongestMicros = 1e13;  // all that an xplane's picoseconds can hold
  std::map<Thread, Collector> byThread_;
  std::map<std::string, std::string> processes_;
  std::map<Thread, std::string> threads_;
};

// One XPlane of tsl/profiler/protobuf/xplane.proto: a host or a device.
class PlaneReader {
 public:
  explicit PlaneReader(const Message& plane) : plane_(plane) {
    for (const Message& entry : plane.messages(kPlaneStatMetadata))
      statNames_[entry.integer(kKey)] = entry.message(kValue).string(kName);
    for (const Message& entry : plane.messages(kPlaneEventMetadata)) {
      const Message metadata = entry.message(kValue);
      Labels& labels = events_[entry.integer(kKey)] = {.event = metadata.string(kName)};
      readStats(metadata.messages(kMetadataStats), labels);
    }
  }

  void read(Collector& collector) {
    Labels own;
    readStats(plane_.messages(kPlaneStats), own);
    const std::string_view name = plane_.string(kName);
    const std::string device =
        own.gpu.empty() ? std::string(name) : fmt::format("{} {}", name, own.gpu);
    for (const Message& line : plane_.messages(kPlaneLines)) {
      const bool derived = isDerived(line.string(kName));
      for (const Message& event : line.messages(kLineEvents)) {
        Labels labels = events_[event.integer(kId)];
        readStats(event.messages(kEventStats), labels);
        const double micros = static_cast<double>(event.integer(kEventDurationPs)) / 1e6;
        if (labels.op.empty() || micros < 0) continue;
        collector.add({std::string(labels.module), std::string(labels.op),
                       std::string(labels.event), device, labels.program, derived},
                      {&micros, 1});
      }
    }
  }

 private:
  // Field numbers.
  static constexpr int kKey = 1, kValue = 2, kId = 1, kName = 2;
  static constexpr int kPlaneLines = 3, kPlaneEventMetadata = 4, kPlaneStatMetadata = 5,
                       kPlaneStats = 6;
  static constexpr int kLineEvents = 4, kEventDurationPs = 3, kEventStats = 4, kMetadataStats = 5;
  static constexpr int kStatUnsigned = 3, kStatSigned = 4, kStatString = 5, kStatReference = 7;

  struct Labels {
    std::string_view event, module, op, gpu;
    int64_t program = -1;
  };

  // A string may be written once, as the name of a stat, and referred to. So one can be long and
  // yet cost each event only a few bytes.
  std::string_view textOf(const Message& stat) {
    return stat.has(kStatReference) ? statNames_[stat.integer(kStatReference)]
                                    : stat.string(kStatString);
  }

  void readStats(const std::vector<Message>& stats, Labels& labels) {
    for (const Message& stat : stats) {
      const std::string_view name = statNames_[stat.integer(kId)];
      if (name == "hlo_module") labels.module = textOf(stat);
      if (name == "hlo_op") labels.op = textOf(stat);
      if (name == "gpu_device_name") labels.gpu = textOf(stat);
      if (name == "program_id")
        labels.program = stat.has(kStatUnsigned) ? stat.integer(kStatUnsigned)
                         : stat.has(kStatSigned) ? stat.integer(kStatSigned)
                                                 : programOf(textOf(stat));
    }
    constexpr size_t kMaxName = 512;
    for (std::string_view* text : {&labels.event, &labels.module, &labels.op, &labels.gpu})
      *text = text->substr(0, kMaxName);
  }

  Message plane_;
  std::unordered_map<int64_t, std::string_view> statNames_;
  std::unordered_map<int64_t, Labels> events_;
};

Result<std::vector<ProfiledOp>> readSpace(std::string_view bytes) {
  constexpr int kPlanes = 1;
  Collector collector;
  try {
    for (const Message& plane : Message(bytes).messages(kPlanes))
      PlaneReader(plane).read(collector);
  } catch (const proto::Refusal& refusal) {
    return fail("this is neither a JSON trace nor a whole xplane file: {}", refusal.message);
  }
  return collector.take();
}

}  // namespace

bool isProfileName(std::string_view path) {
  takeEnding(path, ".gz");
  return (path.ends_with(".xplane.pb") || path.ends_with("trace.json")) && !contains(path, "/._");
}

Result<Profile> parseProfile(std::string bytes) {
  bytes = HLO_TRY(unpack(std::move(bytes)));
  std::string_view text = bytes;
  take(text, kByteOrderMark);
  text = withoutLeadingSpace(text);
  // An xplane file starts with a line feed and a length, which may be any character.
  const bool looksLikeJson = text.starts_with('{') || text.starts_with('[');
  Result<std::vector<ProfiledOp>> ops = looksLikeJson ? TraceReader().read(text) : readSpace(bytes);
  if (!ops && looksLikeJson && bytes.starts_with('\n'))
    if (auto other = readSpace(bytes)) ops = std::move(other);
  Profile profile{.ops = HLO_TRY(std::move(ops))};
  if (profile.ops.empty())
    return fail(
        "the profile has no event that names an HLO instruction; run the compiled function "
        "inside jax.profiler.trace, and wait there with block_until_ready");
  return profile;
}

}  // namespace hloscope::xla
