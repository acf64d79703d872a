#include "core/xla_dump/snapshots.h"

#include "core/ir/verifier.h"
#include "core/proto/reader.h"
#include "core/text/parser.h"
#include "core/xla_dump/scanning.h"

namespace hloscope::xla {
namespace {

using Kind = Snapshot::Kind;

// Not load(): that makes what it can of a text that was cut short, and a step would then show the
// lost half as removed by a pass.
Result<Module> parseText(std::string text, Loaded& loaded) {
  loaded.text = std::move(text);
  if (trimmed(loaded.text).empty()) return fail("the file is empty; it may not be written yet");
  Result<Module> module = parseModule(loaded.text, &loaded.diagnostics);
  if (module && contains(loaded.text, "ENTRY ")) return module;
  if (module) return fail("the file is cut short: it has no ENTRY computation");
  if (const size_t brace = loaded.text.rfind("\n}");
      brace == std::string::npos ||
      contains(trimmed(std::string_view(loaded.text).substr(brace)), "\n"))
    return failAt(module.error().where, "the file is cut short: {}", module.error().message);
  return module;
}

Result<Module> parseProto(const Result<std::string>& bytes, Loaded& loaded) {
  if (!bytes) return tl::unexpected(bytes.error());
  ProtoModule proto = HLO_TRY(readProto(*bytes, &loaded.diagnostics));
  loaded.text = std::move(proto.text);
  return std::move(proto.module);
}

// `bytes` are those of snapshot.file(). Where one form is damaged, the other may do.
Result<Module> parseEither(const Compilation& compilation, const Snapshot& snapshot,
                           std::string bytes, Loaded& loaded) {
  if (!snapshot.text) return parseProto(std::move(bytes), loaded);
  if (!snapshot.proto) return parseText(std::move(bytes), loaded);
  const bool prefersProto = contains(bytes, "constant({...})");
  if (prefersProto) {
    if (Result<Module> module = parseProto(compilation.read(*snapshot.proto), loaded))
      return module;
    loaded = {};
  }
  Result<Module> module = parseText(std::move(bytes), loaded);
  if (module || prefersProto) return module;
  Loaded other;
  Result<Module> fromProto = parseProto(compilation.read(*snapshot.proto), other);
  if (!fromProto) return module;
  loaded = std::move(other);
  loaded.diagnostics.push_back(
      {.severity = Severity::Warning,
       .message = fmt::format("the proto is read instead, because {}", module.error().message)});
  return fromProto;
}

Result<ModulePtr> parseSnapshot(const Compilation& compilation, const Snapshot& snapshot,
                                std::string bytes, Loaded& loaded) {
  Module module = HLO_TRY(parseEither(compilation, snapshot, std::move(bytes), loaded));
  for (Error& fault : verify(module)) {
    module.header.verified = false;
    loaded.diagnostics.push_back({Severity::Warning, fault.where, std::move(fault.message)});
  }
  return std::make_shared<const Module>(std::move(module));
}

Result<std::string> readBytes(const Compilation& compilation, const Snapshot& snapshot) {
  if (snapshot.kind == Kind::Missing) return fail("the snapshot is missing");
  return compilation.read(snapshot.file());
}

Result<size_t> findSnapshot(const Compilation& compilation, std::string_view numberOrPass) {
  const size_t last = compilation.snapshots.size() - 1;
  if (numberOrPass == "last") return last;
  std::string_view digits = numberOrPass;
  if (const std::optional<int64_t> number = takeNumber(digits); number && digits.empty()) {
    if (static_cast<size_t>(*number) <= last) return *number;
    return fail("there is no step {}: the last is {}", *number, last);
  }
  std::optional<size_t> found;
  std::vector<std::string> passes;
  SnapshotWalk walk(compilation);
  while (const std::optional<Reading> reading = walk.next()) {
    const Snapshot& snapshot = compilation.snapshots[reading->index];
    if ((reading->pass == numberOrPass || snapshot.after == numberOrPass) &&
        (!found || reading->changed))
      found = reading->index;
    if (reading->changed && std::ranges::count(passes, reading->pass) == 0)
      passes.push_back(reading->pass);
  }
  if (found) return *found;
  return fail(
      "no step is called '{}'; give a number, 'last' or a pass. These changed something: {}",
      numberOrPass, fmt::join(passes, ", "));
}

}  // namespace

Loaded loadSnapshot(const Compilation& compilation, const Snapshot& snapshot) {
  Loaded loaded;
  Result<ModulePtr> module = readBytes(compilation, snapshot).and_then([&](std::string bytes) {
    return parseSnapshot(compilation, snapshot, std::move(bytes), loaded);
  });
  if (module)
    loaded.modules = {std::move(*module)};
  else
    loaded.diagnostics = {{Severity::Error, module.error().where, module.error().message}};
  return loaded;
}

ModulePtr SnapshotWalk::start() {
  Reading ignored;
  if (!module_ && compilation_.input) std::ignore = read(*compilation_.input, ignored);
  for (size_t index = 0; !module_ && index < compilation_.snapshots.size(); ++index)
    std::ignore = read(compilation_.snapshots[index], ignored);
  if (!start_) {
    start_ = module_;
    startWarnings_ = std::move(ignored.warnings);
  }
  return start_;
}

Status SnapshotWalk::read(const Snapshot& snapshot, Reading& reading) {
  std::string bytes = HLO_TRY(readBytes(compilation_, snapshot));
  if (module_ && bytes == bytes_) return {};
  Loaded loaded;
  ModulePtr module = HLO_TRY(parseSnapshot(compilation_, snapshot, bytes, loaded));
  bytes_ = std::move(bytes);
  // A proto holds more than its module: ids, and in the end the buffer assignment.
  if (!snapshot.text && loaded.text == protoText_) return {};
  protoText_ = snapshot.text ? "" : std::move(loaded.text);
  module_ = std::move(module);
  reading.changed = true;
  reading.warnings = std::move(loaded.diagnostics);
  return {};
}

std::optional<Reading> SnapshotWalk::next() {
  if (index_ == compilation_.snapshots.size() || (index_ == 0 && !start())) return std::nullopt;
  const Snapshot& snapshot = compilation_.snapshots[index_];
  Reading reading{.index = index_, .warnings = std::exchange(startWarnings_, {})};
  reading.pass =
      snapshot.kind == Kind::InsidePass ? snapshot.pipeline : headingOf(compilation_, index_).pass;
  const bool wasScheduled = module_->header.scheduled;
  if (const Status done = read(snapshot, reading); done) {
    if (reading.changed) attribute(snapshot, !wasScheduled && module_->header.scheduled, reading);
    firstLost_.reset();
  } else {
    reading.failure = done.error();
    if (!firstLost_) firstLost_ = index_;
  }
  reading.module = module_;
  ++index_;
  return reading;
}

void SnapshotWalk::attribute(const Snapshot& snapshot, bool scheduled, Reading& reading) const {
  const auto unlisted = [&](std::string note) {
    reading.pass = kUnlistedStep;
    reading.notes.push_back(std::move(note));
  };
  if (snapshot.kind == Kind::Final)
    reading.notes.emplace_back("This is the work of all the passes that were not dumped.");
  else if (firstLost_)
    unlisted(
        fmt::format("Snapshot {:04} could not be read, so this step also holds its changes. "
                    "They cannot be told from those of {}.",
                    *firstLost_, snapshot.after));
  else if (snapshot.kind == Kind::AfterGap)
    unlisted(
        fmt::format("This is the work of passes that were not dumped, up to {}.", snapshot.after));
  else if (snapshot.kind == Kind::PipelineEnd)
    unlisted(
        fmt::format("This changed inside the pipeline {}, but in no dumped pass.", snapshot.after));
  else if (snapshot.kind == Kind::InsidePass)
    reading.notes.push_back(fmt::format("This is a stage of the pass: {}.", snapshot.after));
  else if (snapshot.kind == Kind::PipelineStart && !scheduled)
    unlisted(fmt::format(
        "No dumped pass made this change. It first shows at the start of the pipeline {}.",
        snapshot.pipeline));
  else if (snapshot.kind == Kind::PipelineStart) {
    reading.pass = kSchedulingStep;
    reading.notes.emplace_back(
        "XLA dumps no pass for scheduling. It is inferred: the module is scheduled from here on, "
        "so the listed order is the order of execution.");
  }
}

StepHeading headingOf(const Compilation& compilation, size_t index) {
  const Snapshot& snapshot = compilation.snapshots[index];
  if (snapshot.kind == Kind::Input || (index == 0 && snapshot.kind == Kind::PipelineStart))
    return {.pass = std::string(kInputStep)};
  if (snapshot.kind == Kind::Final) return {.pass = std::string(kFinalStep)};
  return {snapshot.kind == Kind::Missing ? "missing" : snapshot.after, snapshot.pipeline};
}

Result<const Snapshot*> chooseSnapshot(const Compilation& compilation, std::string_view step) {
  if (step == kInputStep && compilation.input) return &*compilation.input;
  if (step == kFinalStep && compilation.final) return &*compilation.final;
  const size_t index = HLO_TRY(findSnapshot(compilation, step));
  if (compilation.snapshots[index].kind == Kind::Missing)
    return fail("snapshot {:04} is missing", index);
  return &compilation.snapshots[index];
}

Result<LastSnapshot> loadLast(const Compilation& compilation) {
  std::optional<Error> failure;
  for (size_t index = compilation.snapshots.size(); index-- > 0;) {
    const Snapshot& snapshot = compilation.snapshots[index];
    const Loaded loaded = loadSnapshot(compilation, snapshot);
    if (!loaded.modules.empty()) return LastSnapshot{index, loaded.modules.front()};
    if (!failure)
      failure = Error{.message = fmt::format(
                          "no snapshot of {} can be read; {}", compilation.id,
                          formatDiagnostic(snapshot.file().name(), loaded.diagnostics.front()))};
  }
  return tl::unexpected(*failure);
}

}  // namespace hloscope::xla
