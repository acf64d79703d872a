#include "tests/fuzz/targets.h"

#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <vector>

#include "core/eval/npy.h"
#include "core/eval/npz.h"
#include "core/ir/verifier.h"
#include "core/load/load.h"
#include "core/proto/reader.h"
#include "core/stablehlo/import.h"
#include "core/text/parser.h"
#include "core/text/printer.h"
#include "core/xla_dump/buffers.h"
#include "core/xla_dump/dump.h"
#include "core/xla_dump/file_names.h"
#include "core/xla_dump/fusion_log.h"
#include "core/xla_dump/kernels.h"
#include "core/xla_dump/profile.h"

namespace hloscope::test {
namespace {

Status exercise(const Module& module) {
  verify(module);
  const std::string printed = printModule(module);
  const Result<Module> again = parseModule(printed);
  if (!again)
    return fail("the printed module does not parse: {}\nat line {} of\n{}", again.error().message,
                again.error().where.line, printed);
  if (const std::string twice = printModule(*again); twice != printed)
    return fail("the module prints differently the second time\n{}\n{}", printed, twice);
  return {};
}

Status text(std::string_view bytes) {
  std::vector<Diagnostic> warnings;
  const Result<Module> module = parseModule(bytes, &warnings);
  return module ? exercise(*module) : Status();
}

// The whole way in, as any file takes it.
Status cleaner(std::string_view bytes) {
  const Loaded loaded = load(std::string(bytes));
  const auto errors =
      std::ranges::count(loaded.diagnostics, Severity::Error, &Diagnostic::severity);
  if (loaded.modules.empty() != (errors > 0))
    return fail("there are {} modules and {} errors", loaded.modules.size(), errors);
  for (const ModulePtr& module : loaded.modules) {
    if (requireVerified(*module).has_value() != module->header.verified)
      return fail("the module is not refused as its header says");
    HLO_CHECK(exercise(*module));
  }
  return {};
}

Status stableHlo(std::string_view bytes) {
  std::vector<Diagnostic> warnings;
  const Result<Module> module = importStableHlo(bytes, &warnings);
  return module ? exercise(*module) : Status();
}

Status proto(std::string_view bytes) {
  std::vector<Diagnostic> warnings;
  const Result<ProtoModule> read = readProto(bytes, &warnings);
  return read ? exercise(read->module) : Status();
}

Status npy(std::string_view bytes, const Shape& shape) {
  const Result<Literal> array = decodeNpy(bytes, shape);
  if (!array) return {};
  printLiteral(*array);
  const std::string encoded = encodeNpy(*array);
  if (encodeNpy(HLO_TRY(decodeNpy(encoded, shape))) == encoded) return {};
  return fail("an array of {} changes when it is written and read", toString(shape));
}

// For the readers that take a path.
template <typename Read>
Status withFile(std::string_view bytes, Read read) {
  const int file = memfd_create("input", MFD_CLOEXEC);
  if (file < 0 || write(file, bytes.data(), bytes.size()) != std::ssize(bytes))
    return fail("cannot make a file in memory");
  read(fmt::format("/proc/self/fd/{}", file));
  close(file);
  return {};
}

// An archive is read against the shapes that a module asks for; these are the seeds' shapes. Its
// checksums stop most changes from reaching a member, so bare members are inputs too.
Status npz(std::string_view bytes) {
  if (!bytes.starts_with("PK")) {
    for (const ElementType type :
         {ElementType::Pred, ElementType::S4, ElementType::S8, ElementType::U16, ElementType::S32,
          ElementType::U64, ElementType::F8E4M3FN, ElementType::F16, ElementType::BF16,
          ElementType::F32, ElementType::F64, ElementType::C64})
      for (const Dims& dims : {Dims{}, Dims{0}, Dims{2, 3}})
        HLO_CHECK(npy(bytes, Shape::array(type, dims)));
    return {};
  }
  return withFile(bytes, [](const std::string& path) {
    const Shape shapes[] = {Shape::array(ElementType::F32, {2, 3}),
                            Shape::scalar(ElementType::S32)};
    for (const Literal& array : readNpz(path, "arg", shapes).value_or(std::vector<Literal>()))
      printLiteral(array);
  });
}

// Every text that XLA writes beside its snapshots. Each reader passes over the others' lines.
Status reports(std::string_view bytes) {
  xla::parseSnapshotName(bytes.substr(0, bytes.find('\n')));
  xla::parseOptions(bytes);
  xla::parseFusionLog(bytes);
  xla::parseFusionFrames(bytes);
  xla::kernelsDefinedIn(bytes);
  int depth = -1;
  for (const xla::Thunk& thunk : xla::parseThunks(bytes, bytes).thunks)
    if (thunk.depth > std::exchange(depth, thunk.depth) + 1)
      return fail("thunk {} has no parent", thunk.id);
  const xla::Buffers buffers = xla::parseBuffers(bytes, bytes, bytes);
  xla::slotsAt(buffers, buffers.peakTime);
  if (xla::occupiedBytes(buffers).size() != xla::summedBytes(buffers).size() ||
      buffers.peakTime >= std::ssize(buffers.sequence))
    return fail("the curves or the peak lie outside the sequence");
  return {};
}

Status profile(std::string_view bytes) {
  static const Module kModule = parseModule(
                                    "HloModule m, is_scheduled=true\nENTRY e {\n x = f32[8] "
                                    "parameter(0)\n a = f32[8] abs(x)\n}")
                                    .value();
  const Result<xla::Profile> read = xla::parseProfile(std::string(bytes));
  if (!read) return {};
  const Result<xla::ProfileTimes> times = xla::matchProfile(*read, kModule, nullptr, h100());
  if (times && times->timings.kernels.empty()) return fail("a profile matches, but times nothing");
  return {};
}

// From a tar or a zip to every step.
Status dump(std::string_view bytes) {
  return withFile(bytes, [](const std::string& path) {
    const Result<xla::Dump> opened = xla::openDump(path);
    if (!opened) return;
    for (const xla::CompilationPtr& compilation : opened->modules) {
      xla::readOverview(*compilation);
      Timeline(xla::makeStepSource(compilation)).allSteps();
    }
  });
}

}  // namespace

std::span<const FuzzTarget> fuzzTargets() {
  static constexpr FuzzTarget kTargets[] = {
      {"text", text}, {"cleaner", cleaner}, {"proto", proto},     {"stablehlo", stableHlo},
      {"npz", npz},   {"reports", reports}, {"profile", profile}, {"dump", dump}};
  return kTargets;
}

}  // namespace hloscope::test
