#include "core/xla_dump/profile.h"

#include "core/xla_dump/snapshots.h"
#include "tests/core/modules.h"
#include "tests/core/xla_dump/scratch_dump.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace hloscope::test {
namespace {

std::string bytesOf(const xla::Compilation& compilation, std::string_view ending) {
  const auto& files = compilation.storage->files;
  return compilation.storage
      ->read(*std::ranges::find_if(
          files, [&](const xla::File& file) { return file.path.ends_with(ending); }))
      .value();
}

std::string ran(int pid, int tid, std::string_view name, std::string_view op, double micros,
                std::string_view module = "jit_block", std::string_view more = "") {
  return fmt::format(
      R"({{"ph":"X","pid":{},"tid":{},"name":"{}","dur":{},"args":{{"hlo_module":"{}","hlo_op":"{}"{}}}}})",
      pid, tid, name, micros, module, op, more);
}

// Process 1 is a GPU whose thread 2 is derived, and process 2 the host.
std::string traceOf(const std::vector<std::string>& events) {
  return fmt::format(R"({{"traceEvents":[{},
      {{"ph":"M","pid":1,"name":"process_name","args":{{"name":"/device:GPU:0"}}}},
      {{"ph":"M","pid":1,"tid":2,"name":"thread_name","args":{{"name":"XLA Ops"}}}},
      {{"ph":"M","pid":2,"name":"process_name","args":{{"name":"/host:CPU"}}}}]}})",
                     fmt::join(events, ","));
}

Result<xla::ProfileTimes> match(const xla::Compilation& compilation, std::string bytes) {
  return xla::matchProfile(HLO_TRY(xla::parseProfile(std::move(bytes))),
                           *xla::loadLast(compilation).value().module, &compilation, h100());
}

std::string medians(const Timings& timings) {
  std::vector<std::string> texts;
  texts.reserve(timings.kernels.size());
  for (const KernelTiming& kernel : timings.kernels)
    texts.push_back(fmt::format("{}={:.1f}", kernel.name, kernel.measured.value().medianUs));
  return joined(texts);
}

}  // namespace

class ProfileTest : public QObject {
  Q_OBJECT

 private slots:
  void bothFilesGiveTheSameTimes() {
    const xla::CompilationPtr compilation = fixtureModule("cpu_profiled");
    for (const char* ending : {".trace.json.gz", ".xplane.pb"}) {
      const std::string bytes = bytesOf(*compilation, ending);
      const xla::ProfileTimes times = match(*compilation, bytes).value();
      QCOMPARE(medians(times.timings),
               "ynn_fusion.2=138.6 broadcast_subtract_fusion=521.3 ynn_fusion.1=113.0 "
               "add_rsqrt_fusion=2.1 ynn_fusion=13382.1");
      QCOMPARE(times.timings.device, "/host:CPU");
      QCOMPARE(times.timings.repeats, 20);
      QVERIFY(times.warnings.empty() && !times.timings.total);
      HLOSCOPE_VERIFY_CONTAINS(
          match(*compilation, bytes.substr(0, bytes.size() / 2)).error().message, "cut short");
      HLOSCOPE_VERIFY_CONTAINS(match(*fixtureModule("gpu_norm"), bytes).error().message,
                               "only for jit_layer");
    }
  }

  void onAGpuOnlyTheStreamsCount() {
    const xla::CompilationPtr compilation = fixtureModule("gpu_norm");
    const xla::ProfileTimes times =
        match(*compilation,
              traceOf({ran(1, 1, "fusion_5", "fusion.5", 10), ran(1, 1, "memset", "fusion.5", 1),
                       ran(1, 2, "fusion.5", "fusion.5", 11), ran(2, 1, "launch", "fusion.5", 99),
                       ran(1, 1, "input_reduce_fusion_1", "command_buffer_1", 7)}))
            .value();
    QCOMPARE(medians(times.timings), "fusion.5=10.0 fusion.5#2=1.0 input_reduce_fusion.1=7.0");
    QCOMPARE(times.timings.kernels[1].bytes, 0);
    QCOMPARE(times.timings.device, "/device:GPU:0");
    HLOSCOPE_VERIFY_CONTAINS(joined(times.warnings), "command buffers");
    HLOSCOPE_VERIFY_CONTAINS(
        match(*compilation, traceOf({ran(1, 1, "k", "fusion.99", 1)})).error().message,
        "another compilation");
    HLOSCOPE_VERIFY_CONTAINS(match(*compilation, traceOf({"{}"})).error().message, "no event");
  }

  void modulesOfOneNameAreNotConfused() {
    const auto run = [](double micros, std::string_view more) {
      return ran(2, 1, "convolution", "convolution", micros, "jit_predict", more);
    };
    const std::string fourth = run(4, R"(,"program_id":"4")"), sixth = run(6, R"(,"program_id":6)");
    const xla::CompilationPtr compilation = fixtureModule("cpu_convnet", "0006");
    QCOMPARE(medians(match(*compilation, traceOf({fourth, sixth})).value().timings),
             "convolution=6.0");
    HLOSCOPE_VERIFY_CONTAINS(match(*compilation, traceOf({fourth})).error().message, "as number 4");
    HLOSCOPE_VERIFY_CONTAINS(joined(match(*compilation, traceOf({run(5, "")})).value().warnings),
                             "several modules");
  }

  void aTraceIsFoundInOrBesideTheDump() {
    const xla::CompilationPtr packed = fixtureModule("cpu_profiled");
    QVERIFY(xla::findProfile(*packed, *xla::loadLast(*packed)->module, h100())
                .value()
                .file.ends_with(".xplane.pb"));

    const ScratchDump folder;
    folder.add("dump/module_0001.jit_f.cpu_after_optimizations.txt", chainOf(1, true));
    const xla::CompilationPtr compilation =
        xla::openDump(folder.path() + "/dump").value().modules.at(0);
    const ModulePtr module = xla::loadLast(*compilation)->module;
    const auto addTrace = [&](int second) {
      folder.add(fmt::format("logs/plugins/profile/{}/h.trace.json", second),
                 traceOf({ran(2, 1, "n1", "n1", second, "jit_f")}), second);
    };
    addTrace(999);
    HLOSCOPE_VERIFY_CONTAINS(xla::findProfile(*compilation, *module, h100()).error().message,
                             "no profile");
    addTrace(1001);
    addTrace(1002);
    QCOMPARE(medians(xla::findProfile(*compilation, *module, h100()).value().timings), "n1=1002.0");
    QCOMPARE(
        medians(
            xla::importProfile(folder.path() + "/logs", *module, nullptr, h100()).value().timings),
        "n1=1002.0");
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::ProfileTest)
#include "profile_test.moc"
