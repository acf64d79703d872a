#include <random>

#include "core/xla_dump/buffers.h"
#include "core/xla_dump/fusion_log.h"
#include "core/xla_dump/kernels.h"
#include "tests/core/modules.h"
#include "tests/core/xla_dump/scratch_dump.h"
#include "tests/support/suite.h"

namespace hloscope::test {
namespace {

// "depth:branch:kind:instruction" for each.
std::string outline(const xla::Kernels& kernels) {
  std::vector<std::string> lines;
  lines.reserve(kernels.thunks.size());
  for (const xla::Thunk& thunk : kernels.thunks)
    lines.push_back(
        fmt::format("{}:{}:{}:{}", thunk.depth, thunk.branch, thunk.kind, thunk.instruction));
  return joined(lines);
}

}  // namespace

class ReportsTest : public QObject {
  Q_OBJECT

 private slots:
  void theFusionLogIsVerbatim() {
    const xla::FusionLog log = xla::readFusionLog(*fixtureModule("gpu_norm"));
    QCOMPARE(log.problem, "");
    QVERIFY(log.moduleBefore.starts_with("HloModule jit_block"));
    QCOMPARE(log.records.at(0).reason, "the producer is not fusible");
    const xla::FusionRecord& cost = log.records.at(4);
    QCOMPARE(cost.producer + " " + joined(cost.consumers), "exp.1.0 reduce_sum.37.0 div.11.0");
    QCOMPARE(cost.fusedUs, 32.312);
    QCOMPARE(
        std::ranges::count(log.records, xla::FusionRecord::Kind::Fused, &xla::FusionRecord::kind),
        12);

    const xla::FusionLog cut = xla::parseFusionLog(
        "fusion_steps {\r\n producer_ineligible {\r\n producer_name: \"a\"\r\n reason: \"it\\'s "
        "{\"\r\n }\r\n}\r\n"
        "fusion_steps {\r\n fusion {\r\n fusion_name: \"f");
    QCOMPARE(cut.records.size(), 1U);
    QCOMPARE(cut.records[0].reason, "it's {");
    HLOSCOPE_VERIFY_CONTAINS(cut.problem, "cut short");
  }

  void framesGiveNamesAndReasons() {
    const std::string page =
        "const frames_list = [];\nconst frames = [[0, \"Fused into |f.1|\", \"\"], "
        "[1, \"Not fusing siblings |a| and |b.2| due to: a|b isn\\'t ]\", \"#x\"]];";
    const xla::FusionFrames frames = xla::parseFusionFrames(page);
    QCOMPARE(frames.problem, "");
    QCOMPARE(frames.frames.at(0).reason, "");
    QCOMPARE(joined(frames.frames.at(1).names), "a b.2");
    QCOMPARE(frames.frames.at(1).reason, "a|b isn't ]");
    const xla::FusionFrames cut = xla::parseFusionFrames(page.substr(0, page.size() - 20));
    QCOMPARE(cut.frames.size(), 1U);
    HLOSCOPE_VERIFY_CONTAINS(cut.problem, "cut short");
  }

  void thunksNestHoweverTheyAreIndented() {
    HLOSCOPE_VERIFY_CONTAINS(
        outline(xla::readKernels(*fixtureModule("gpu_decode", "jit_decode"))),
        "0::kCopy:copy.14 0::kWhile:while.1 1:condition:kCustomKernel:loop_compare_fusion "
        "1:body:kCustomKernel:gemm_fusion_dot_general.9 1:body:kCustomKernel:input_reduce_fusion");
    HLOSCOPE_VERIFY_CONTAINS(outline(xla::readKernels(*fixtureModule("gpu_decode", "jit_whiten"))),
                             "0::kSequential: 1::kCopy:triangular-solve "
                             "1::kTriangularSolve:triangular-solve 0::kCustomKernel");
    const xla::Kernels older = xla::parseThunks(
        "000: kKernel\t, kernel = add_1, launch dimensions = blocks: {4, 2, 1}, threads/block: "
        "{32, 1, 1}\n",
        "");
    HLOSCOPE_VERIFY_CONTAINS(joined(xla::parseThunks("", "thunk_id: 1\n}\n").problems),
                             "0 of the 1");
    QCOMPARE(older.thunks.at(0).kernel, "add_1");
    QCOMPARE(xla::toString(older.thunks.at(0).launch.value().grid), "4 × 2");
  }

  void equalFusionsShareOneKernelsCode() {
    const xla::CompilationPtr compilation = fixtureModule("gpu_mlp_plain");
    const xla::Kernels kernels = xla::readKernels(*compilation);
    QCOMPARE(kernels.launches(), 47);
    QCOMPARE(kernels.kernelOf("loop_multiply_fusion.2"), "loop_multiply_fusion_3");
    const std::vector<xla::KernelCode> index = xla::indexCode(*compilation);
    QCOMPARE(index.size(), 21U);
    for (const xla::Thunk& thunk : kernels.thunks) {
      const xla::KernelCode* code = xla::findCode(index, thunk.kernel);
      QVERIFY(code != nullptr && code->llvm && code->optimizedLlvm);
      HLOSCOPE_VERIFY_CONTAINS(compilation->read(code->ptx.value()).value(),
                               ".entry " + thunk.kernel + "(");
    }
  }

  void aCpuHasCodeButNoThunks() {
    const xla::CompilationPtr compilation = fixtureModule("cpu_convnet", "0006");
    const xla::Kernels kernels = xla::readKernels(*compilation);
    QVERIFY(kernels.file.empty());
    const std::vector<xla::KernelCode> index = xla::indexCode(*compilation);
    const xla::KernelCode* code = xla::findCode(index, kernels.kernelOf("transpose_copy_fusion.1"));
    QVERIFY(code != nullptr && !code->ptx);
    QVERIFY(code->optimizedLlvm.value().path.ends_with("transpose_copy_fusion.1.ir-with-opt.ll"));
    QCOMPARE(xla::findCode(index, "ynn_fusion"), nullptr);
  }

  void anUpdateInPlaceCountsTwiceButOccupiesOnce() {
    const xla::Buffers buffers = xla::readBuffers(*fixtureModule("gpu_decode", "jit_decode"));
    QCOMPARE(buffers.allocatedBytes, 17097060);
    QCOMPARE(buffers.peakBytes, 25452548);
    QCOMPARE(buffers.sequence.at(buffers.peakTime), "loop_dynamic_update_slice_fusion");
    QCOMPARE(xla::occupiedBytes(buffers).at(buffers.peakTime), 25452548 - (8 << 20));
    const xla::Slot shared = xla::slotsAt(buffers, buffers.peakTime).at(0);
    QCOMPARE(buffers.values[shared.values.at(0)].name(), "arg_tuple.7{1}");
    QCOMPARE(buffers.values[shared.values.at(1)].name(), "loop_dynamic_update_slice_fusion");
    QVERIFY(std::ranges::any_of(xla::readBuffers(*fixtureModule("gpu_mlp_remat")).allocations,
                                &xla::Allocation::donated));
  }

  void theCurveIsTheSumOfTheSlots() {
    std::mt19937 random(7);
    const auto below = [&](int limit) { return static_cast<int64_t>(random() % limit); };
    xla::Buffers buffers{.sequence = std::vector<std::string>(40)};
    for (int i = 0; i < 200; ++i) {
      const int64_t from = below(44);
      buffers.values.push_back({.allocation = static_cast<size_t>(below(3)),
                                .offset = below(100),
                                .bytes = below(20),
                                .from = from,
                                .to = from + below(6)});
    }
    const std::vector<int64_t> curve = xla::occupiedBytes(buffers);
    for (int64_t time = 0; time < 40; ++time) {
      int64_t sum = 0;
      for (const xla::Slot& slot : xla::slotsAt(buffers, time)) sum += slot.bytes;
      QCOMPARE(curve.at(time), sum);
    }
  }

  void damagedMemoryReportsSaySo() {
    const std::string assignment =
        "allocation 0: size 8, parameter 0:\n value: <1 x @0> (size=8,offset=0): f32[2]\n";
    HLOSCOPE_VERIFY_CONTAINS(
        joined(xla::parseBuffers(assignment + "allocation 1: size 4", "", "").problems), "line 3");
    const xla::Buffers partial =
        xla::parseBuffers(assignment, "InstructionSequence:\n 0:x\n", "Total bytes: 12 (12B)\n");
    QCOMPARE(partial.allocatedBytes, 12);
    HLOSCOPE_VERIFY_CONTAINS(joined(partial.problems), "no peak");
    HLOSCOPE_VERIFY_CONTAINS(joined(partial.problems), "add up to 8 bytes");
  }

  void theTotalMayLeaveOutThreadLocals() {
    const std::string assignment =
        "allocation 0: size 8, page 0, parameter 0:\nallocation 1: size 4, page 0, thread-local:\n";
    for (const char* report : {"Total bytes: 8 (8B)\n", "Total bytes: 12 (12B)\n"})
      QCOMPARE(joined(xla::parseBuffers(assignment, "", report).problems), "");
  }

  void optionsAndDevice() {
    const xla::CompilationPtr compilation = fixtureModule("gpu_norm");
    QVERIFY(std::ranges::count(xla::readOptions(*compilation).value(),
                               xla::Option{"xla_gpu_autotune_level", "0"}) == 1);
    QCOMPARE(xla::readTargetDevice(*compilation).value().name, "NVIDIA H100 80GB HBM3");
    QVERIFY(!xla::readTargetDevice(*fixtureModule("cpu_profiled")));
    const std::vector<xla::Option> want = {{"extra", "{ key: \"k\" }"}, {"passes", "a, b"}};
    QVERIFY(xla::parseOptions("passes: \"a\"\nextra {\n  key: \"k\"\n}\npasses: \"b\"\n") == want);
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::ReportsTest)
#include "reports_test.moc"
