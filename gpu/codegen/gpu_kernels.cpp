#include "gpu/codegen/gpu_kernels.h"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <bit>
#include <numeric>

#include "gpu/codegen/reduction_emitter.h"

namespace hloscope::gpu {
namespace {

constexpr int64_t kWarp = 32;
constexpr int64_t kBlock = 256;
constexpr int64_t kWarpsPerBlock = kBlock / kWarp;
constexpr int64_t kWidestAccessBytes = 16;
constexpr int64_t kSharedBytes = 49152;
constexpr unsigned kSharedMemory = 3;

struct Thread {
  Index block, thread;
};

Thread launchGrid(KernelBuilder& kernel, int64_t blocks, int64_t threads) {
  kernel.code().blocks = blocks;
  kernel.code().threads = threads;
  const auto read = [&](llvm::Intrinsic::ID which, int64_t count) {
    return kernel.variable(kernel.ir().CreateIntrinsic(which, {}, {}), {0, count - 1});
  };
  return {read(llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_x, blocks),
          read(llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x, threads)};
}

// Runs the body where the index is below `count`, with an index that is known to be.
void ifBelow(KernelBuilder& kernel, const Index& index, int64_t count,
             llvm::function_ref<void(const Index&)> body) {
  if (kernel.algebra().range(index).within(count)) return body(index);
  kernel.when(kernel.inBounds(index, count),
              [&] { body(kernel.variable(kernel.valueOf(index), {0, count - 1})); });
}

// Elements for each thread: enough for 16-byte accesses to the large arrays, and a divisor of
// `extent` so that they are aligned.
int64_t chooseLanes(const KernelSpec& spec, int64_t extent) {
  int64_t widest = 2;
  for (const auto* bindings : {&spec.inputs, &spec.outputs})
    for (const Binding& binding : *bindings)
      if (binding.shape.elementCount() >= extent)
        widest = std::max<int64_t>(widest, byteWidth(binding.shape.type));
  return std::gcd(kWidestAccessBytes / widest, extent);
}

llvm::Value* shuffleXor(KernelBuilder& kernel, llvm::Value* value, int64_t distance) {
  auto& ir = kernel.ir();
  kernel.code().synchronises = true;
  // A shuffle moves 32 bits.
  const unsigned width = value->getType()->getScalarSizeInBits();
  llvm::Type* wide = ir.getIntNTy(std::max(width, 32U));
  llvm::Value* bits = ir.CreateZExt(ir.CreateBitCast(value, ir.getIntNTy(width)), wide);
  llvm::Value* received = llvm::ConstantInt::get(wide, 0);
  for (unsigned offset = 0; offset < width; offset += 32) {
    llvm::Value* word = ir.CreateIntrinsic(
        llvm::Intrinsic::nvvm_shfl_sync_bfly_i32, {},
        {ir.getInt32(UINT32_MAX), ir.CreateTrunc(ir.CreateLShr(bits, offset), ir.getInt32Ty()),
         ir.getInt32(distance), ir.getInt32(kWarp - 1)});
    received = ir.CreateOr(received, ir.CreateShl(ir.CreateZExt(word, wide), offset));
  }
  return ir.CreateBitCast(ir.CreateTrunc(received, ir.getIntNTy(width)), value->getType());
}

// Gives each group of `threads` neighbours its total. The whole warp must take part.
Values combineThreads(KernelBuilder& kernel, const ReductionEmitter& reduction, Values totals,
                      int64_t threads) {
  for (int64_t distance = threads / 2; distance > 0; distance /= 2) {
    Values theirs;
    for (llvm::Value* total : totals) theirs.push_back(shuffleXor(kernel, total, distance));
    totals = reduction.combine(totals, theirs);
  }
  return totals;
}

// One array in shared memory for each of a kernel's totals.
class SharedTotals {
 public:
  SharedTotals(KernelBuilder& kernel, const Values& like, int64_t size) : kernel_(kernel) {
    for (const llvm::Value* value : like) {
      types_.push_back(value->getType()->getScalarType());
      auto* type = llvm::ArrayType::get(types_.back(), size);
      arrays_.push_back(new llvm::GlobalVariable(*kernel.code().module, type, false,
                                                 llvm::GlobalValue::InternalLinkage,
                                                 llvm::UndefValue::get(type), "totals", nullptr,
                                                 llvm::GlobalValue::NotThreadLocal, kSharedMemory));
    }
  }

  void write(const Index& slot, const Values& totals, int64_t lane = 0) {
    for (size_t i = 0; i < arrays_.size(); ++i) {
      llvm::Value* target = address(i, slot);
      kernel_.ir().CreateStore(kernel_.laneOf(totals[i], lane), target);
    }
  }

  void waitForBlock() {
    kernel_.code().synchronises = true;
    kernel_.ir().CreateIntrinsic(llvm::Intrinsic::nvvm_barrier0, {}, {});
  }

  Values read(const Index& slot) {
    Values totals;
    for (size_t i = 0; i < arrays_.size(); ++i)
      totals.push_back(kernel_.ir().CreateLoad(types_[i], address(i, slot)));
    return totals;
  }

 private:
  llvm::Value* address(size_t array, const Index& slot) {
    return kernel_.ir().CreateGEP(types_[array], arrays_[array], kernel_.valueOf(slot));
  }

  KernelBuilder& kernel_;
  std::vector<llvm::Type*> types_;
  std::vector<llvm::GlobalVariable*> arrays_;
};

// A team of neighbouring threads takes each row, or each split of one. Long rows give a thread
// about eight loads, so that several are in flight and the shuffles are a small part of its work.
void emitRows(KernelBuilder& kernel, ReductionEmitter& reduction) {
  IndexAlgebra& algebra = kernel.algebra();
  const ReductionForm form = reduction.form();
  const int64_t lanes = chooseLanes(kernel.spec(), form.reduced);
  const int64_t loadsPerRun = form.reduced / lanes;
  const int64_t loads = form.outer * loadsPerRun;
  const int64_t loadsPerSplit = ceilDivide(loads, reduction.splits());
  const auto powerOfTwo = [](int64_t n) {
    return static_cast<int64_t>(std::bit_ceil<uint64_t>(n));
  };
  const int64_t team = std::clamp(powerOfTwo(ceilDivide(loadsPerSplit, 8)),
                                  std::min(powerOfTwo(loadsPerSplit), kWarp), kBlock);
  const int64_t jobs = form.kept * reduction.splits();

  const Thread self = launchGrid(kernel, ceilDivide(jobs, kBlock / team), kBlock);
  const IndexAlgebra::Division inTeam = algebra.divide(self.thread, team);
  const Index job = self.block * (kBlock / team) + inTeam.quotient;
  const Index& member = inTeam.remainder;

  RunningValues running(kernel, reduction.start(), lanes);
  ifBelow(kernel, job, jobs, [&](const Index& own) {
    const IndexAlgebra::Division row = algebra.divide(own, reduction.splits());
    const Index first = row.remainder * loadsPerSplit;
    kernel.loop(first + member, first + loadsPerSplit, loads, team, [&](const Index& load) {
      const auto [outer, inRun] = algebra.divide(load, loadsPerRun);
      reduction.accumulate(running, (outer * form.kept + row.quotient) * form.reduced +
                                        inRun * lanes + algebra.lane(lanes));
    });
  });
  Values totals = combineThreads(kernel, reduction, reduction.combineLanes(running.get()),
                                 std::min(team, kWarp));
  if (team > kWarp) {
    const IndexAlgebra::Division inWarp = algebra.divide(self.thread, kWarp);
    SharedTotals shared(kernel, totals, kWarpsPerBlock);
    kernel.when(kernel.inBounds(inWarp.remainder, 1),
                [&] { shared.write(inWarp.quotient, totals); });
    shared.waitForBlock();
    const int64_t warps = team / kWarp;
    const Index slot = inTeam.quotient * warps + algebra.divide(member, warps).remainder;
    totals = combineThreads(kernel, reduction, shared.read(slot), warps);
  }
  kernel.when(kernel.inBounds(member, 1), [&] {
    ifBelow(kernel, job, jobs, [&](const Index& own) {
      const auto [row, split] = algebra.divide(own, reduction.splits());
      reduction.finish(totals, row, split);
    });
  });
}

// A block takes a tile of neighbouring columns, and each warp every eighth row of it. The warps'
// totals then pass through shared memory, turned so that shuffles can combine them.
void emitColumns(KernelBuilder& kernel, ReductionEmitter& reduction) {
  IndexAlgebra& algebra = kernel.algebra();
  const ReductionForm form = reduction.form();
  int64_t totalBytes = 0;
  for (const llvm::Value* total : reduction.start())
    totalBytes += ceilDivide(total->getType()->getScalarSizeInBits(), 8);
  // Four spare slots a row put the slots that a warp reads together in 32 different banks.
  const auto pitchFor = [](int64_t lanes) { return kWarp * lanes + kWarp / kWarpsPerBlock; };
  int64_t lanes = chooseLanes(kernel.spec(), form.kept);
  while (lanes > 1 && (form.kept < kWarp * lanes ||
                       kWarpsPerBlock * pitchFor(lanes) * totalBytes > kSharedBytes))
    lanes /= 2;
  const int64_t pitch = pitchFor(lanes);
  const int64_t tiles = ceilDivide(form.kept, kWarp * lanes);
  const int64_t rowsPerSplit = ceilDivide(form.reduced, reduction.splits());

  const Thread self = launchGrid(kernel, form.outer * reduction.splits() * tiles, kBlock);
  const Indices block = algebra.indexAt(
      Shape::array(ElementType::S64, {form.outer, reduction.splits(), tiles}), self.block);
  const Index &outer = block[0], &split = block[1], &tile = block[2];
  const IndexAlgebra::Division inWarp = algebra.divide(self.thread, kWarp);

  RunningValues running(kernel, reduction.start(), lanes);
  ifBelow(kernel, tile * kWarp + inWarp.remainder, form.kept / lanes, [&](const Index& group) {
    const Index first = split * rowsPerSplit;
    kernel.loop(first + inWarp.quotient, first + rowsPerSplit, form.reduced, kWarpsPerBlock,
                [&](const Index& row) {
                  reduction.accumulate(running, (outer * form.reduced + row) * form.kept +
                                                    group * lanes + algebra.lane(lanes));
                });
  });

  const Values mine = running.get();
  SharedTotals shared(kernel, mine, kWarpsPerBlock * pitch);
  for (int64_t lane = 0; lane < lanes; ++lane)
    shared.write(inWarp.quotient * pitch + lane * kWarp + inWarp.remainder, mine, lane);
  shared.waitForBlock();

  const IndexAlgebra::Division turned = algebra.divide(self.thread, kWarpsPerBlock);
  kernel.loop(lanes, [&](const Index& lane) {
    const Values totals = combineThreads(
        kernel, reduction, shared.read(turned.remainder * pitch + lane * kWarp + turned.quotient),
        kWarpsPerBlock);
    kernel.when(kernel.inBounds(turned.remainder, 1), [&] {
      ifBelow(kernel, (tile * kWarp + turned.quotient) * lanes + lane, form.kept,
              [&](const Index& column) {
                reduction.finish(totals, outer * form.kept + column, split);
              });
    });
  });
}

}  // namespace

void emitGpuLoop(KernelBuilder& kernel) {
  std::vector<const Binding*> outputs;
  for (const Binding& output : kernel.spec().outputs) outputs.push_back(&output);
  const int64_t count = outputs.front()->shape.elementCount();
  // A small array is better spread over many threads than read in wide pieces.
  const int64_t lanes = count < 4 * kBlock ? 1 : chooseLanes(kernel.spec(), count);
  const int64_t groups = count / lanes;
  const int64_t threads = std::min(kBlock, ceilDivide(groups, kWarp) * kWarp);

  const Thread self = launchGrid(kernel, ceilDivide(groups, threads), threads);
  ifBelow(kernel, self.block * threads + self.thread, groups, [&](const Index& group) {
    ElementEmitter(kernel).writeOutputs(outputs, group * lanes + kernel.algebra().lane(lanes));
  });
}

void emitGpuReduction(KernelBuilder& kernel) {
  ReductionEmitter reduction(kernel);
  (reduction.form().isRow ? emitRows : emitColumns)(kernel, reduction);
}

int64_t chooseGpuSplits(const ReductionForm& form, const Device& device) {
  // Below this, one block finishes sooner than a second launch starts.
  constexpr int64_t kElementsPerBlock = 16384;
  constexpr int64_t kTileColumns = 4 * kWarp;
  const int64_t blocks = form.isRow ? form.kept : form.outer * ceilDivide(form.kept, kTileColumns);
  const int64_t elements = form.isRow ? form.outer * form.reduced
                                      : form.reduced * std::clamp(form.kept, kWarp, kTileColumns);
  const int64_t blocksAtOnce = int64_t{device.cores} * device.threadsPerCore / kBlock;
  return std::max<int64_t>(1, std::min(blocksAtOnce / blocks, elements / kElementsPerBlock));
}

}  // namespace hloscope::gpu
