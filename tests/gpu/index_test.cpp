#include "gpu/codegen/index.h"

#include <random>

#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::gpu;

namespace {

int64_t floorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

int64_t valueAt(const IndexAlgebra& algebra, const Index& index, const std::map<int, int64_t>& at) {
  int64_t sum = index.constant;
  for (const auto& [id, factor] : index.terms) {
    if (at.contains(id)) {
      sum += factor * at.at(id);
      continue;
    }
    const Atom& atom = algebra.atom(id);
    const int64_t dividend = valueAt(algebra, atom.dividend, at);
    const int64_t quotient = floorDivide(dividend, atom.divisor);
    sum += factor *
           (atom.kind == Atom::Kind::Quotient ? quotient : dividend - quotient * atom.divisor);
  }
  return sum;
}

}  // namespace

class IndexTest : public QObject {
  Q_OBJECT

 private slots:
  void divisionAndRangesMatchArithmetic() {
    std::mt19937 random(1);
    const auto between = [&](int64_t low, int64_t high) {
      return low + static_cast<int64_t>(random() % (high - low + 1));
    };
    for (int trial = 0; trial < 5000; ++trial) {
      IndexAlgebra algebra;
      std::map<int, int64_t> at;
      Index index = between(-20, 20);
      for (int count = 0; count < 3; ++count) {
        const int64_t max = between(1, 9);
        const Index variable = algebra.variable({0, max});
        at[variable.terms[0].atom] = between(0, max);
        index = index + variable * (between(-3, 3) << between(0, 4));
      }
      int64_t expected = valueAt(algebra, index, at);
      for (int depth = 0; depth < 3; ++depth) {
        const int64_t divisor = between(1, 6) << between(0, 3);
        const auto [quotient, remainder] = algebra.divide(index, divisor);
        const int64_t whole = floorDivide(expected, divisor);
        QCOMPARE(valueAt(algebra, quotient, at), whole);
        QCOMPARE(valueAt(algebra, remainder, at), expected - whole * divisor);
        index = quotient * 3 + remainder;
        expected += whole * (3 - divisor);
        QVERIFY(algebra.range(index).min <= expected && expected <= algebra.range(index).max);
      }
    }
  }

  void positionUndoesIndexAt() {
    IndexAlgebra algebra;
    const Shape shape = Shape::array(ElementType::F32, {5, 1, 12, 7, 64}, {2, 4, 1, 0, 3});
    const Index position =
        algebra.variable({0, shape.elementCount() / 8 - 1}) * 8 + algebra.lane(8);
    QVERIFY(algebra.position(shape, algebra.indexAt(shape, position)) == position);
  }

  void lanesStayInTheMinorDimensionWhereTheyDivideIt() {
    IndexAlgebra algebra;
    const Index position = algebra.variable({0, 59}) * 4 + algebra.lane(4);
    const Indices aligned = algebra.indexAt(Shape::array(ElementType::F32, {20, 12}), position);
    QVERIFY(!algebra.varies(aligned[0]));
    QCOMPARE((aligned[1] - algebra.lane(4)).commonDivisor(), 4);
    QVERIFY(algebra.varies(algebra.indexAt(Shape::array(ElementType::F32, {24, 10}), position)[0]));
  }
};

HLOSCOPE_SUITE(IndexTest)
#include "index_test.moc"
