#include "core/analysis/memory.h"

#include "core/analysis/buffer_assignment.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope;

class MemoryTest : public QObject {
  Q_OBJECT

 private slots:
  void playsAnOrder() {
    const ModulePtr module = test::parse(R"(HloModule m
      ENTRY main {
        x = f32[100] parameter(0)
        a = f32[100] negate(x)
        b = f32[100] tanh(a)
        view = f32[10,10] bitcast(b)
        unused = f32[7] slice(x), slice={[0:7]}
        c = f32[10,10] copy(view)
        narrow = f16[10,10] convert(c)
        ROOT both = (f32[10,10], f16[10,10]) tuple(c, narrow)
      })");
    const MemoryProfile profile = profileMemory(*module, module->header.entry);
    // b takes over a; a bitcast keeps b alive; a copy reuses nothing.
    QCOMPARE(profile.liveBytes, (std::vector<int64_t>{0, 400, 400, 400, 428, 800, 600, 600}));
    QCOMPARE(profile.peakBytes, 800);
    QCOMPARE(profile.peakStep, 5);
    QCOMPARE(profile.fixedBytes, 400);
  }

  void buffersThatLiveTogetherNeverOverlap() {
    for (const test::Workload& workload : test::workloads()) {
      const ModulePtr module = test::parseFile(workload.path("full.hlo"));
      const MemoryProfile profile = profileMemory(*module, module->header.entry);
      const auto [offsets, arenaBytes] = assignBuffers(profile);
      QVERIFY(arenaBytes >= profile.peakBytes && arenaBytes < 2 * profile.peakBytes);
      for (int64_t later = 0; later < std::ssize(offsets); ++later) {
        const Buffer& b = profile.buffers[later];
        QCOMPARE(offsets[later] < 0, b.fixed);
        if (b.fixed) continue;
        QVERIFY(offsets[later] % kBufferAlignment == 0 && offsets[later] + b.bytes <= arenaBytes);
        for (int64_t earlier = 0; earlier < later; ++earlier) {
          const Buffer& a = profile.buffers[earlier];
          if (b.reuses == earlier)
            QCOMPARE(offsets[later], offsets[earlier]);
          else if (!a.fixed && a.lastStep >= b.firstStep)
            QVERIFY(offsets[earlier] + a.bytes <= offsets[later] ||
                    offsets[later] + b.bytes <= offsets[earlier]);
        }
      }
    }
  }
};

HLOSCOPE_SUITE(MemoryTest)
#include "memory_test.moc"
