#include "gpu/codegen/host_kernels.h"

#include "gpu/codegen/host_cpu.h"
#include "gpu/codegen/reduction_emitter.h"

namespace hloscope::gpu {
namespace {

constexpr int64_t kElementsPerTask = 16384;
constexpr int64_t kColumnTile = 64;

int64_t floatsPerVector() { return hostVectorBytes() / 4; }

// Runs the body for this thread's share of a grid of tasks.
void forEachTask(KernelBuilder& kernel, Dims grid, llvm::function_ref<void(const Indices&)> body) {
  const Shape shape = Shape::array(ElementType::S64, std::move(grid));
  const int64_t tasks = kernel.code().blocks = shape.elementCount();
  const int first = kernel.spec().argumentCount;
  const Index begin = kernel.variable(kernel.function()->getArg(first), {0, tasks});
  const Index end = kernel.variable(kernel.function()->getArg(first + 1), {0, tasks});
  kernel.loop(begin, end, tasks, 1,
              [&](const Index& task) { body(kernel.algebra().indexAt(shape, task)); });
}

// A run of `length` neighbouring elements, cut into `pieces` and those into vectors. What is left
// over forms one narrower vector at the end of the last piece.
struct Run {
  int64_t length, lanes, pieces;

  int64_t leftOver() const { return length % lanes; }

  void forEachVector(KernelBuilder& kernel, const Index& piece,
                     llvm::function_ref<void(const Index&)> body) const {
    const int64_t vectors = length / lanes;
    const int64_t each = ceilDivide(vectors, pieces);
    kernel.loop(piece * each, (piece + 1) * each, vectors, 1,
                [&](const Index& vector) { body(vector * lanes + kernel.algebra().lane(lanes)); });
  }

  void forLeftOver(KernelBuilder& kernel, const Index& piece,
                   llvm::function_ref<void(const Index&)> body) const {
    if (leftOver() == 0) return;
    kernel.when(kernel.inBounds(piece - (pieces - 1), 1),
                [&] { body(length - leftOver() + kernel.algebra().lane(leftOver())); });
  }
};

// The minor dimension, since along it most operands are contiguous or constant. One too short to
// fill a vector is joined by the next.
int64_t rowLength(const Shape& shape) {
  int64_t length = 1;
  for (const int64_t dim : shape.layout)
    if (length < floatsPerVector()) length *= shape.dims[dim];
  return length;
}

void emitRows(KernelBuilder& kernel, ReductionEmitter& reduction) {
  const ReductionForm form = reduction.form();
  // Four independent totals hide the latency of an addition, as long as they fit in registers.
  const int64_t vectors = reduction.start().size() == 1 ? 4 : 2;
  const bool splitsOuter = form.outer >= reduction.splits();
  const Run run{form.reduced, std::min(form.reduced, vectors * floatsPerVector()),
                splitsOuter ? 1 : reduction.splits()};
  const int64_t outerEach = ceilDivide(form.outer, splitsOuter ? reduction.splits() : 1);

  forEachTask(kernel, {form.kept, reduction.splits()}, [&](const Indices& task) {
    const Index &row = task[0], &split = task[1];
    const Index piece = splitsOuter ? 0 : split;
    const Index firstOuter = splitsOuter ? split * outerEach : 0;
    RunningValues totals(kernel, reduction.start(), run.lanes);
    RunningValues rest(kernel, reduction.start(), run.leftOver());
    kernel.loop(firstOuter, firstOuter + outerEach, form.outer, 1, [&](const Index& outer) {
      const Index start = (outer * form.kept + row) * form.reduced;
      run.forEachVector(kernel, piece,
                        [&](const Index& at) { reduction.accumulate(totals, start + at); });
      run.forLeftOver(kernel, piece,
                      [&](const Index& at) { reduction.accumulate(rest, start + at); });
    });
    Values result = reduction.combineLanes(totals.get());
    if (run.leftOver() > 0) result = reduction.combine(result, reduction.combineLanes(rest.get()));
    reduction.finish(result, row, split);
  });
}

// Each lane takes a column.
void emitColumns(KernelBuilder& kernel, ReductionEmitter& reduction) {
  const ReductionForm form = reduction.form();
  const int64_t lanes = std::min(form.kept, kColumnTile / (reduction.start().size() == 1 ? 1 : 2));
  const Run run{form.kept, lanes, form.kept / lanes};
  const int64_t rowsEach = ceilDivide(form.reduced, reduction.splits());

  forEachTask(kernel, {form.outer, reduction.splits(), run.pieces}, [&](const Indices& task) {
    const Index &outer = task[0], &split = task[1], &tile = task[2];
    const auto reduceColumns = [&](const Index& columns, int64_t count) {
      RunningValues totals(kernel, reduction.start(), count);
      kernel.loop(split * rowsEach, (split + 1) * rowsEach, form.reduced, 1, [&](const Index& row) {
        reduction.accumulate(totals, (outer * form.reduced + row) * form.kept + columns);
      });
      reduction.finish(totals.get(), outer * form.kept + columns, split);
    };
    run.forEachVector(kernel, tile, [&](const Index& at) { reduceColumns(at, lanes); });
    run.forLeftOver(kernel, tile, [&](const Index& at) { reduceColumns(at, run.leftOver()); });
  });
}

}  // namespace

void emitHostLoop(KernelBuilder& kernel) {
  std::vector<const Binding*> outputs;
  for (const Binding& output : kernel.spec().outputs) outputs.push_back(&output);
  const Shape& shape = outputs.front()->shape;
  const int64_t length = rowLength(shape);
  const Run run{length, std::min(length, 2 * floatsPerVector()),
                ceilDivide(length, kElementsPerTask)};

  ElementEmitter elements(kernel);
  forEachTask(kernel, {shape.elementCount() / length, run.pieces}, [&](const Indices& task) {
    const auto write = [&](const Index& at) {
      elements.writeOutputs(outputs, task[0] * length + at);
    };
    run.forEachVector(kernel, task[1], write);
    run.forLeftOver(kernel, task[1], write);
  });
}

void emitHostReduction(KernelBuilder& kernel) {
  ReductionEmitter reduction(kernel);
  (reduction.form().isRow ? emitRows : emitColumns)(kernel, reduction);
}

int64_t chooseHostSplits(const ReductionForm& form) {
  // The same on every machine, so that the order of summation does not depend on its cores.
  constexpr int64_t kEnoughTasks = 256;
  const int64_t tasks = form.isRow ? form.kept : form.outer * ceilDivide(form.kept, kColumnTile);
  const int64_t elements = form.outer * form.kept * form.reduced / tasks;
  return std::max<int64_t>(1, std::min(kEnoughTasks / tasks, elements / (4 * kElementsPerTask)));
}

}  // namespace hloscope::gpu
