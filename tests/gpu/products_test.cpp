#include <random>

#include "tests/gpu/agreement.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

namespace {

// A dot whose arrays hold their dimensions in a random order and in a random layout.
std::string randomProduct(std::mt19937& random, ElementType type, ElementType resultType) {
  const auto sizes = [&](size_t most) {
    Dims group(random() % (most + 1));
    for (int64_t& size : group) size = std::array{1, 2, 3, 5, 17}[random() % 5];
    return group;
  };
  const auto shuffled = [&](int64_t rank) {
    Layout order = rowMajor(rank);
    if (random() % 2 == 0) std::ranges::shuffle(order, random);
    return order;
  };
  const Dims batch = sizes(1), contracting = sizes(2);
  Dims resultDims = batch;
  std::string text = "HloModule m\nENTRY main {\n", numbers;
  for (const std::string side : {"lhs", "rhs"}) {
    Dims all = batch;
    for (const Dims& group : {contracting, sizes(2)})
      all.insert(all.end(), group.begin(), group.end());
    const Dims place = shuffled(std::ssize(all));
    Dims dims(all.size());
    for (size_t i = 0; i < all.size(); ++i) dims[place[i]] = all[i];
    const auto middle = place.begin() + std::ssize(batch);
    const DotSide own{{place.begin(), middle}, {middle, middle + std::ssize(contracting)}};
    for (const int64_t dim : own.free(std::ssize(dims))) resultDims.push_back(dims[dim]);
    text += fmt::format("  {} = {} parameter({})\n", side,
                        toString(Shape::array(type, dims, shuffled(std::ssize(dims)))),
                        side == "lhs" ? 0 : 1);
    numbers += fmt::format(", {0}_batch_dims={{{1}}}, {0}_contracting_dims={{{2}}}", side,
                           fmt::join(own.batch, ","), fmt::join(own.contracting, ","));
  }
  const Shape result = Shape::array(resultType, resultDims, shuffled(std::ssize(resultDims)));
  return text + fmt::format("  ROOT product = {} dot(lhs, rhs){}\n}}\n", toString(result), numbers);
}

}  // namespace

class ProductsTest : public QObject {
  Q_OBJECT

 private slots:
  void everyArrangement_data() {
    QTest::addColumn<ElementType>("type");
    QTest::addColumn<ElementType>("resultType");
    QTest::addColumn<double>("tolerance");
    using enum ElementType;
    QTest::newRow("f32") << F32 << F32 << 1e-4;
    QTest::newRow("f64") << F64 << F64 << 1e-12;
    QTest::newRow("bf16") << BF16 << BF16 << 0x1p-7;
    QTest::newRow("f16") << F16 << F16 << 0x1p-10;
    QTest::newRow("bf16 to f32") << BF16 << F32 << 1e-4;
    QTest::newRow("s8 to s32") << S8 << S32 << 0.0;
  }

  void everyArrangement() {
    QFETCH(const ElementType, type);
    QFETCH(const ElementType, resultType);
    QFETCH(const double, tolerance);
    std::mt19937 random(static_cast<uint32_t>(type));
    int throughBlas = 0;
    for (int trial = 0; trial < 30; ++trial) {
      const std::string text = randomProduct(random, type, resultType);
      HLOSCOPE_VERIFY_EMPTY(disagreement(text, tolerance));
      throughBlas += int{launchKinds(*parse(text), gpu::Target::Simt) == "library"};
    }
    QCOMPARE(throughBlas >= 10, isFloat(type));
  }

  // The sums pass 2^24, beyond which f32 skips whole numbers.
  void productsOfBytesAreExact() {
    const std::string text = R"(HloModule m
      ENTRY main {
        a = s8[4,2500] parameter(0)
        b = s8[8,2500] parameter(1)
        ROOT c = s32[4,8] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={1}
      })";
    const ModulePtr module = parse(text);
    std::vector<Literal> inputs = randomArguments(*module, 1);
    for (Literal& input : inputs)
      for (int64_t i = 0; i < input.shape().elementCount(); ++i) input.setInteger(i, -128 + i % 7);
    HLOSCOPE_VERIFY_EMPTY(disagreement(text, 0, inputs));
  }

  void productsOfBytesArePaddedToFours() {
    const std::string text = R"(HloModule m
      ENTRY main {
        a = s8[2,33,5] parameter(0)
        b = s8[2,7,33] parameter(1)
        ROOT c = s32[2,5,7] dot(a, b), lhs_batch_dims={0}, rhs_batch_dims={0}, lhs_contracting_dims={1}, rhs_contracting_dims={2}
      })";
    QCOMPARE(launchKinds(*parse(text), gpu::Target::Simt), "loop loop library loop");
    HLOSCOPE_VERIFY_EMPTY(disagreement(text, 0));
  }

  // Larger than the blocks in which 16-bit operands are widened, in each direction in turn.
  void productsOfSeveralBlocks() {
    for (const auto& [m, n, k] : {std::array{2100, 3, 5}, {3, 2100, 5}, {3, 5, 2100}}) {
      HLOSCOPE_VERIFY_EMPTY(disagreement(fmt::format(R"(HloModule m
        ENTRY main {{
          a = f16[{0},{2}] parameter(0)
          b = f16[{1},{2}] parameter(1)
          ROOT c = f16[{0},{1}] dot(a, b), lhs_contracting_dims={{1}}, rhs_contracting_dims={{1}}
        }})",
                                                     m, n, k),
                                         0x1p-10));
    }
  }
};

HLOSCOPE_SUITE(ProductsTest)
#include "products_test.moc"
