// A stable merge sort of each row, back and forth between two halves of a room. A team of GPU
// threads shares each pass: a thread finds by bisection where its few results come from, and merges
// them. A top-k is the same, but keeps only the first k of each run. Where rows are few and long,
// each block has a piece of one, and a pass across pieces is a launch of its own.

#include "gpu/codegen/shapes/shapes.h"
#include "gpu/codegen/shapes/teamwork.h"

namespace hloscope::gpu {
namespace {

constexpr int64_t kResultsPerThread = 8;
constexpr int64_t kPiece = kBlock * kResultsPerThread;
constexpr int64_t kMostInserted = 128;
constexpr int64_t kMostStackBytes = 1 << 19;

struct SortForm {
  const Shape& input;
  int64_t dimension, length, rows;
  int64_t team, rowsAtOnce;  // in a block or a task
  std::vector<ElementType> types;
};

SortForm formOf(const Module& module, const Instruction& sort, Flavor flavor) {
  const Shape& input = module.operand(sort, 0).shape;
  const int64_t dimension = sort.op == Op::Topk ? input.rank() - 1 : sort.attrs.dimensions[0];
  const int64_t length = input.dims[dimension];
  SortForm form{input, dimension, length, input.elementCount() / length, 1, 1};
  if (flavor == Flavor::Gpu) {
    form.team = std::min(powerOfTwoAbove(ceilDivide(length, kResultsPerThread)), kBlock);
    form.rowsAtOnce = kBlock / form.team;
  }
  for (const Shape* leaf : leaves(sort.shape)) form.types.push_back(leaf->type);
  return form;
}

class Sort {
 public:
  explicit Sort(KernelBuilder& kernel)
      : kernel_(kernel),
        ir_(kernel.ir()),
        module_(kernel.module()),
        elements_(kernel),
        sort_(module_[kernel.part().shape.heroes.front()]),
        form_(formOf(module_, sort_, kernel.onGpu() ? Flavor::Gpu : Flavor::Host)),
        kept_(leaves(sort_.shape).front()->dims[form_.dimension]),
        hasTiles_(kernel.part().scratch.empty()),
        room_(kernel, form_.types, 2 * form_.length * (hasTiles_ ? form_.rowsAtOnce : form_.rows),
              kernel.part().scratch) {}

  void emit() {
    if (!kernel_.onGpu() && kept_ <= kMostInserted && 16 * kept_ <= form_.length) return keepBest();
    kernel_.part().splits == 1 ? sortRows() : workOnPieces();
  }

 private:
  using Value = llvm::Value;

  // The part of a row that a team works on.
  struct Stretch {
    Index row, base;  // in the room
    Index begin, end;
  };

  static int64_t passesFor(int64_t length) { return std::bit_width<uint64_t>(length - 1); }

  void sortRows() {
    forEachTeam(kernel_, form_.rows, form_.team, [&](const Team& team) {
      const auto forOwnRow = [&](llvm::function_ref<void(const Stretch&)> body) {
        ifBelow(kernel_, team.job, form_.rows, [&](const Index& row) {
          body({row, (hasTiles_ ? team.inBlock : row) * (2 * form_.length), 0, form_.length});
        });
      };
      forOwnRow([&](const Stretch& own) { fill(team, own); });
      waitForBlock(kernel_);
      kernel_.loop(passesFor(form_.length), [&](const Index& pass) {
        forOwnRow([&](const Stretch& own) { mergeRuns(team, own, pass); });
        waitForBlock(kernel_);
      });
      forOwnRow([&](const Stretch& own) { drain(team, own); });
    });
  }

  void workOnPieces() {
    const KernelPart& part = kernel_.part();
    forEachTeam(kernel_, form_.rows * part.splits, kBlock, [&](const Team& team) {
      const auto [row, piece] = kernel_.algebra().divide(team.job, part.splits);
      const Stretch own{row, row * (2 * form_.length), piece * kPiece, (piece + 1) * kPiece};
      if (part.phase == Phase::Finish) return drain(team, own);
      if (part.phase == Phase::Merge) return mergeRuns(team, own, passesFor(kPiece) + part.merge);
      fill(team, own);
      kernel_.loop(passesFor(kPiece), [&](const Index& pass) {
        waitForBlock(kernel_);
        mergeRuns(team, own, pass);
      });
    });
  }

  // A few of a long row, on the host. Nearly every element loses to the worst of those kept.
  void keepBest() {
    forEachTeam(kernel_, form_.rows, 1, [&](const Team& team) {
      const Index base = hasTiles_ ? Index() : team.job * (2 * form_.length);
      kernel_.loop(form_.length, [&](const Index& at) {
        const Values element = fetch(indexOf(team.job, at));
        llvm::AllocaInst* gap = kernel_.local(least(wide(at), number(kept_)));
        const auto above = [&] {
          return room_.read(slot(base, positive(ir_.CreateSub(kernel_.get(gap), number(1)))));
        };
        kernel_.when(kernel_.inBounds(at, 1), [&] { room_.write(base, element); });
        kernel_.repeatWhile(
            [&] {
              return ir_.CreateAnd(ir_.CreateIsNotNull(kernel_.get(gap)),
                                   precedes(element, above()));
            },
            [&] {
              room_.write(slot(base, kernel_.get(gap)), above());
              ir_.CreateStore(ir_.CreateSub(kernel_.get(gap), number(1)), gap);
            });
        room_.write(slot(base, kernel_.get(gap)), element);
      });
      kernel_.loop(kept_,
                   [&](const Index& at) { deliver(indexOf(team.job, at), room_.read(base + at)); });
    });
  }

  void fill(const Team& team, const Stretch& own) {
    kernel_.loop(own.begin + team.member, own.end, form_.length, team.size,
                 [&](const Index& at) { room_.write(own.base + at, fetch(indexOf(own.row, at))); });
  }

  void drain(const Team& team, const Stretch& own) {
    const Index sorted = own.base + passesFor(form_.length) % 2 * form_.length;
    kernel_.loop(own.begin + team.member, own.end, kept_, team.size,
                 [&](const Index& at) { deliver(indexOf(own.row, at), room_.read(sorted + at)); });
  }

  Indices indexOf(const Index& row, const Index& at) {
    const Dims others = otherDims(form_.input.rank(), {form_.dimension});
    Indices index(form_.input.rank(), at);
    place(index, others, kernel_.algebra().indexAt(subspace(form_.input, others), row));
    return index;
  }

  Values fetch(const Indices& index) {
    Values values;
    for (const InstrId operand : sort_.operands)
      values.push_back(emitConvert(kernel_, elements_.element({operand}, index),
                                   module_[operand].shape.type, form_.types[values.size()]));
    if (sort_.op == Op::Topk)
      values.push_back(emitConvert(kernel_, wide(index.back()), ElementType::S64, form_.types[1]));
    return values;
  }

  void deliver(const Indices& index, const Values& values) {
    for (int64_t leaf = 0; leaf < std::ssize(values); ++leaf)
      elements_.pin({sort_.id, leaf}, values[leaf]);
    for (const Binding* output : elements_.outputs()) {
      ValueRef source = behindTuples(module_, output->value);
      while (source.id != sort_.id) source = behindTuples(module_, forwardedFrom(module_, source));
      elements_.writeBehindHeroes(std::array{output},
                                  kernel_.algebra().position(leafOf(module_, source), index));
    }
  }

  Value* precedes(const Values& a, const Values& b) {
    if (sort_.op == Op::Topk) {
      const bool largest = sort_.attrs.find("largest") != "false";
      return emitCompare(kernel_,
                         {.direction = largest ? Direction::Gt : Direction::Lt, .totalOrder = true},
                         form_.types[0], a[0], b[0]);
    }
    Values arguments;
    for (size_t i = 0; i < a.size(); ++i) arguments.insert(arguments.end(), {a[i], b[i]});
    return emitScalarCall(kernel_, sort_.callees[0], arguments)[0];
  }

  Value* wide(const Index& index) {
    return ir_.CreateSExt(kernel_.valueOf(index), ir_.getInt64Ty());
  }
  Value* number(int64_t value) { return ir_.getInt64(value); }
  Value* least(Value* a, Value* b) {
    return ir_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, a, b);
  }
  Value* positive(Value* a) {
    return ir_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, a, number(0));
  }
  Index slot(const Index& half, Value* at) {
    return half + kernel_.variable(at, {0, form_.length - 1});
  }

  // Two neighbouring runs: where each starts, and how many elements it has.
  struct Pair {
    Value *first, *firstCount, *second, *secondCount;
  };

  void mergeRuns(const Team& team, const Stretch& own, const Index& pass) {
    const Index parity = kernel_.algebra().divide(pass, 2).remainder;
    const Index from = own.base + parity * form_.length;
    const Index to = own.base + (1 - parity) * form_.length;
    Value* width = ir_.CreateShl(number(1), wide(pass));
    Value* both = ir_.CreateShl(width, 1);
    Value* share = kernel_.onGpu() ? least(both, number(kResultsPerThread)) : both;
    Value* longest = least(width, number(kept_));
    llvm::AllocaInst* next =
        kernel_.local(ir_.CreateAdd(wide(own.begin), ir_.CreateMul(wide(team.member), share)));
    Value* stop = least(wide(own.end), number(form_.length));
    const auto countFrom = [&](Value* start) {
      return least(longest, positive(ir_.CreateSub(number(form_.length), start)));
    };
    kernel_.repeatWhile(
        [&] { return ir_.CreateICmpSLT(kernel_.get(next), stop); },
        [&] {
          Value* start = kernel_.get(next);
          Value* first = ir_.CreateAnd(start, ir_.CreateNeg(both));
          Value* second = ir_.CreateAdd(first, width);
          const Pair pair{first, countFrom(first), second, countFrom(second)};
          Value* done = kernel_.onGpu() ? ir_.CreateSub(start, first) : number(0);
          Value* total = least(ir_.CreateAdd(pair.firstCount, pair.secondCount), number(kept_));
          Value* end = least(ir_.CreateAdd(done, share), total);
          kernel_.when(ir_.CreateICmpSLT(done, end), [&] { merge(pair, done, end, from, to); });
          ir_.CreateStore(ir_.CreateAdd(start, ir_.CreateMul(share, number(team.size))), next);
        });
  }

  // How many of the pair's first `done` results come from its first run.
  Value* bisect(const Pair& pair, Value* done, const Index& from) {
    RunningValues range(
        kernel_, {positive(ir_.CreateSub(done, pair.secondCount)), least(done, pair.firstCount)},
        1);
    kernel_.repeatWhile(
        [&] {
          const Values ends = range.get();
          return ir_.CreateICmpSLT(ends[0], ends[1]);
        },
        [&] {
          const Values ends = range.get();
          Value* middle = ir_.CreateLShr(ir_.CreateAdd(ends[0], ends[1]), 1);
          Value* above = ir_.CreateAdd(middle, number(1));
          const Values a = room_.read(slot(from, ir_.CreateAdd(pair.first, middle)));
          const Values b =
              room_.read(slot(from, ir_.CreateAdd(pair.second, ir_.CreateSub(done, above))));
          Value* tooMany = precedes(b, a);
          range.set({ir_.CreateSelect(tooMany, ends[0], above),
                     ir_.CreateSelect(tooMany, middle, ends[1])});
        });
    return range.get()[0];
  }

  // Writes the pair's results from `done` up to `end`, without a branch on the data.
  void merge(const Pair& pair, Value* done, Value* end, const Index& from, const Index& to) {
    RunningValues at(kernel_, {done, kernel_.onGpu() ? bisect(pair, done, from) : number(0)}, 1);
    kernel_.repeatWhile(
        [&] { return ir_.CreateICmpSLT(at.get()[0], end); },
        [&] {
          const Values now = at.get();
          Value *ofFirst = now[1], *ofSecond = ir_.CreateSub(now[0], ofFirst);
          Value* firstHasMore = ir_.CreateICmpSLT(ofFirst, pair.firstCount);
          Value* secondHasMore = ir_.CreateICmpSLT(ofSecond, pair.secondCount);
          Value *a = ir_.CreateAdd(pair.first, ofFirst), *b = ir_.CreateAdd(pair.second, ofSecond);
          // A run that has ended is read as the other, so the comparison no longer matters.
          a = ir_.CreateSelect(firstHasMore, a, b);
          b = ir_.CreateSelect(secondHasMore, b, a);
          const Values left = room_.read(slot(from, a));
          Value* swaps = precedes(room_.read(slot(from, b)), left);
          const Values chosen = room_.read(slot(from, ir_.CreateSelect(swaps, b, a)));
          room_.write(slot(to, ir_.CreateAdd(pair.first, now[0])), chosen);
          Value* tookFirst =
              ir_.CreateAnd(firstHasMore, ir_.CreateNot(ir_.CreateAnd(swaps, secondHasMore)));
          at.set({ir_.CreateAdd(now[0], number(1)),
                  ir_.CreateAdd(ofFirst, ir_.CreateZExt(tookFirst, ir_.getInt64Ty()))});
        });
  }

  KernelBuilder& kernel_;
  llvm::IRBuilder<>& ir_;
  const Module& module_;
  ElementEmitter elements_;
  const Instruction& sort_;
  SortForm form_;
  int64_t kept_;
  bool hasTiles_;
  Room room_;
};

}  // namespace

std::vector<int64_t> sortRoom(const Module& module, const Instruction& sort, Flavor flavor) {
  const SortForm form = formOf(module, sort, flavor);
  std::vector<int64_t> room;
  int64_t atOnce = 0;
  for (const ElementType type : form.types) {
    room.push_back(2 * form.length * form.rows * byteWidth(type));
    atOnce += 2 * form.length * form.rowsAtOnce * byteWidth(type) + kWarp;
  }
  if (atOnce <= (flavor == Flavor::Gpu ? kSharedBytes : kMostStackBytes)) room.clear();
  return room;
}

int64_t chooseSortSplits(const Module& module, const Instruction& sort, Flavor flavor,
                         const Device& device) {
  const SortForm form = formOf(module, sort, flavor);
  const bool splits = flavor == Flavor::Gpu && form.rows < device.cores &&
                      form.length > 4 * kPiece && !sortRoom(module, sort, flavor).empty();
  return splits ? ceilDivide(form.length, kPiece) : 1;
}

void emitSort(KernelBuilder& kernel) { Sort(kernel).emit(); }

}  // namespace hloscope::gpu
