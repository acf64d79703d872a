// Running totals of an array that lies in memory as [outer, length, inner].

#include "gpu/codegen/shapes/shapes.h"
#include "gpu/codegen/shapes/teamwork.h"

namespace hloscope::gpu {
namespace {

// With fewer lines than this, a thread for each would leave most of a GPU idle.
constexpr int64_t kManyLines = 2048;

class Scan {
 public:
  explicit Scan(KernelBuilder& kernel)
      : kernel_(kernel),
        algebra_(kernel.algebra()),
        elements_(kernel),
        scan_(kernel.module()[kernel.part().shape.heroes.front()]),
        form_(scanForm(kernel.module(), scan_).value()),
        reducer_(elements_, {scan_.id}),
        length_(scan_.shape.dims[form_.dimension]),
        inner_(scan_.shape.strides()[form_.dimension]),
        lines_(scan_.shape.elementCount() / length_) {}

  void emit() {
    if (!kernel_.onGpu()) return inner_ == 1 ? hostRows() : hostColumns();
    return inner_ >= kWarp && lines_ >= kManyLines ? gpuColumns() : gpuRows();
  }

 private:
  Index positionOf(const Index& line, const Index& step) {
    const auto [outer, inner] = algebra_.divide(line, inner_);
    return (outer * length_ + (form_.backwards ? length_ - 1 - step : step)) * inner_ + inner;
  }

  llvm::Value* inputAt(const Index& position) { return reducer_.inputsAt(position)[0]; }
  llvm::Value* start() const { return reducer_.start()[0]; }
  llvm::Value* combine(llvm::Value* earlier, llvm::Value* later) const {
    return reducer_.combine({earlier}, {later})[0];
  }

  void deliver(const Index& position, llvm::Value* total) {
    reducer_.pin({total});
    elements_.writeBehindHeroes(elements_.outputs(), position);
  }

  // Each lane follows a line of its own.
  void walkDown(const Index& lines, int64_t lanes) {
    RunningValues total(kernel_, {start()}, lanes);
    kernel_.loop(length_, [&](const Index& step) {
      const Index position = positionOf(lines, step);
      llvm::Value* input = inputAt(position);
      total.set({combine(total.get()[0], input)});
      deliver(position, total.get()[0]);
    });
  }

  void gpuColumns() {
    forEachTeam(kernel_, lines_, 1, [&](const Team& team) {
      ifBelow(kernel_, team.job, lines_, [&](const Index& line) { walkDown(line, 1); });
    });
  }

  void hostColumns() {
    const int64_t lanes = std::min(inner_, 8 * floatsPerVector());
    const Run run{inner_, lanes, inner_ / lanes};
    forEachTask(kernel_, {lines_ / inner_, run.pieces}, [&](const Indices& task) {
      const Index first = task[0] * inner_;
      run.forEachVector(kernel_, task[1], [&](const Index& at) { walkDown(first + at, lanes); });
      run.forLeftOver(kernel_, task[1],
                      [&](const Index& at) { walkDown(first + at, run.leftOver()); });
    });
  }

  // Each lane becomes the total of the lanes up to it, in steps that double.
  llvm::Value* scanLanes(llvm::Value* values, int64_t lanes) {
    values = kernel_.spread(values, lanes);
    for (int64_t distance = 1; distance < lanes; distance *= 2) {
      std::vector<int> mask(lanes);
      for (int64_t lane = 0; lane < lanes; ++lane)
        mask[lane] = static_cast<int>(lane < distance ? lanes : lane - distance);
      values = combine(
          kernel_.ir().CreateShuffleVector(values, kernel_.spread(start(), lanes), mask), values);
    }
    return values;
  }

  void hostRows() {
    const Run run{length_, floatsPerVector()};
    forEachTask(kernel_, {lines_}, [&](const Indices& task) {
      RunningValues carry(kernel_, {start()}, 1);
      const auto advance = [&](const Index& steps, int64_t lanes) {
        const Index position = positionOf(task[0], steps);
        llvm::Value* totals = scanLanes(inputAt(position), lanes);
        totals = combine(carry.get()[0], totals);
        carry.set({kernel_.laneOf(totals, lanes - 1)});
        deliver(position, totals);
      };
      run.forEachVector(kernel_, 0, [&](const Index& steps) { advance(steps, run.lanes); });
      run.forLeftOver(kernel_, 0, [&](const Index& steps) { advance(steps, run.leftOver()); });
    });
  }

  struct Prefix {
    llvm::Value *before, *total;  // of the threads before this one, and of all
  };

  // Among `count` neighbouring threads, of which this is number `own`. After each exchange a thread
  // knows both for a group twice as large.
  Prefix scanThreads(llvm::Value* value, const Index& own, int64_t count) {
    auto& ir = kernel_.ir();
    Prefix prefix{start(), value};
    for (int64_t distance = 1; distance < count; distance *= 2) {
      llvm::Value* theirs = shuffleXor(kernel_, prefix.total, distance);
      llvm::Value* isLater = ir.CreateIsNotNull(ir.CreateAnd(kernel_.valueOf(own), distance));
      prefix.before = kernel_.select(isLater, combine(theirs, prefix.before), prefix.before);
      llvm::Value* earlier = kernel_.select(isLater, theirs, prefix.total);
      prefix.total = combine(earlier, kernel_.select(isLater, prefix.total, theirs));
    }
    return prefix;
  }

  Prefix scanTeam(llvm::Value* value, const Team& team, const Room& shared) {
    const Prefix inWarp = scanThreads(value, team.member, std::min(team.size, kWarp));
    if (team.size <= kWarp) return inWarp;
    const int64_t warps = team.size / kWarp;
    const IndexAlgebra::Division own = algebra_.divide(team.member, kWarp);
    kernel_.when(kernel_.inBounds(own.remainder, 1),
                 [&] { shared.write(team.inBlock * warps + own.quotient, {inWarp.total}); });
    waitForBlock(kernel_);
    Prefix ofWarps{start(), start()};
    for (int64_t warp = 0; warp < warps; ++warp) {
      ofWarps.before =
          kernel_.select(kernel_.inBounds(own.quotient - warp, 1), ofWarps.total, ofWarps.before);
      ofWarps.total = combine(ofWarps.total, shared.read(team.inBlock * warps + warp)[0]);
    }
    waitForBlock(kernel_);
    return {combine(ofWarps.before, inWarp.before), ofWarps.total};
  }

  // A team takes its piece of a line in stretches, and carries the total from each to the next.
  // Of a split line, one launch notes each piece's total, and the second starts from those.
  void gpuRows() {
    const KernelPart& part = kernel_.part();
    const int64_t lanes = chooseLanes(kernel_, length_), loads = length_ / lanes;
    const int64_t jobs = lines_ * part.splits, size = std::min(powerOfTwoAbove(loads), kBlock);
    const int64_t stretches = ceilDivide(loads, size * part.splits);
    forEachTeam(kernel_, jobs, size, [&](const Team& team) {
      const IndexAlgebra::Division job = algebra_.divide(team.job, part.splits);
      const Index &line = job.quotient, &piece = job.remainder;
      const Room shared(kernel_, reducer_.types(), kBlock / kWarp);
      const auto ofPieces = [&] { return Room(kernel_, reducer_.types(), jobs, part.scratch); };
      RunningValues carry(kernel_, {start()}, 1);
      if (part.phase == Phase::Finish) {
        RunningValues earlier(kernel_, {start()}, 1);
        kernel_.loop(team.member, piece, part.splits, team.size, [&](const Index& other) {
          earlier.set(ofPieces().read(line * part.splits + other));
        });
        carry.set({scanTeam(earlier.get()[0], team, shared).total});
      }
      kernel_.loop(stretches, [&](const Index& stretch) {
        const Index load = (piece * stretches + stretch) * team.size + team.member;
        const Index position = positionOf(line, load * lanes + algebra_.lane(lanes));
        llvm::Value* exists = kernel_.inBounds(line, lines_);
        exists = kernel_.both(exists, kernel_.inBounds(load, loads));
        llvm::Value* own = scanLanes(kernel_.select(exists, inputAt(position), start()), lanes);
        const Prefix prefix = scanTeam(kernel_.laneOf(own, lanes - 1), team, shared);
        llvm::Value* carried = carry.get()[0];
        carry.set({combine(carried, prefix.total)});
        if (part.phase == Phase::Partial) return;
        kernel_.when(exists,
                     [&] { deliver(position, combine(combine(carried, prefix.before), own)); });
      });
      if (part.phase == Phase::Partial)
        kernel_.when(kernel_.inBounds(team.member, 1),
                     [&] { ofPieces().write(team.job, carry.get()); });
    });
  }

  KernelBuilder& kernel_;
  IndexAlgebra& algebra_;
  ElementEmitter elements_;
  const Instruction& scan_;
  ScanForm form_;
  ReducerGroup reducer_;
  int64_t length_, inner_, lines_;
};

}  // namespace

int64_t chooseScanSplits(const Module& module, const Instruction& scan, Flavor flavor,
                         const Device& device) {
  constexpr int64_t kShortestPiece = 8192;
  const int64_t length = scan.shape.dims[scanForm(module, scan).value().dimension];
  const int64_t lines = scan.shape.elementCount() / length;
  if (flavor != Flavor::Gpu || lines >= std::min<int64_t>(device.cores, kManyLines)) return 1;
  // A thread of the second launch reads one total, so there are no more pieces than threads.
  return std::clamp<int64_t>(length / kShortestPiece, 1,
                             std::min(kBlock, ceilDivide(4 * int64_t{device.cores}, lines)));
}

void emitScan(KernelBuilder& kernel) { Scan(kernel).emit(); }

}  // namespace hloscope::gpu
