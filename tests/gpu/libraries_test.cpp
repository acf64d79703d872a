// Epilogues, convolutions and FFTs: on the host, on simt, and through the doubles of NVIDIA's
// libraries.

#include <random>

#include "core/ir/library_call.h"
#include "tests/gpu/agreement.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

namespace {

std::string moduleOf(const std::vector<Shape>& operands, const Shape& result, std::string_view op,
                     std::string_view attributes) {
  std::string text = "HloModule m\nENTRY main {\n";
  std::vector<std::string> names;
  for (const Shape& shape : operands) {
    text += fmt::format("  p{0} = {1} parameter({0})\n", names.size(), toString(shape));
    names.push_back(fmt::format("p{}", names.size()));
  }
  return text + fmt::format("  ROOT call = {} {}({}), {}\n}}\n", toString(result), op,
                            fmt::join(names, ", "), attributes);
}

class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}
  int64_t among(std::initializer_list<int64_t> faces) {
    return faces.begin()[random_() % faces.size()];
  }
  bool oneIn(uint32_t count) { return random_() % count == 0; }

 private:
  std::mt19937 random_;
};

std::string randomGemm(Dice& dice, ElementType type) {
  const int64_t m = dice.among({1, 5, 18}), n = dice.among({3, 16}), k = dice.among({2, 33});
  const GemmCall call{.lhs = {{0}, {2}},
                      .rhs = {{0}, {1}},
                      .alpha = dice.oneIn(3) ? 0.5 : 1,
                      .beta = static_cast<double>(dice.among({0, 0, 1, -2})),
                      .hasBias = dice.oneIn(2),
                      .activation = static_cast<Activation>(dice.among({0, 1, 1, 2, 2, 3}))};
  const auto array = [&](int64_t rows, int64_t columns) {
    return Shape::array(type, {2, rows, columns},
                        dice.oneIn(3) ? Layout{1, 2, 0} : Layout{2, 1, 0});
  };
  const Shape result = array(m, n);
  std::vector operands{array(m, k), array(k, n)};
  if (call.beta != 0) operands.push_back(dice.oneIn(5) ? array(m, n) : result);
  if (call.hasBias) operands.push_back(Shape::array(type, {result.dims[result.layout[0]]}));
  std::vector<std::string> attributes;
  for (const RawAttribute& attribute : gemmCallAttributes(call).other)
    attributes.push_back(attribute.key + "=" + attribute.text);
  return moduleOf(operands, result, "custom-call", fmt::format("{}", fmt::join(attributes, ", ")));
}

struct RandomConvolution {
  Convolution form;
  Shape input, kernel, output;

  RandomConvolution(Dice& dice, ElementType type, bool isCall, int64_t mostFilters = 3) {
    const int64_t groups = form.featureGroups = dice.among({1, 1, 1, 2, 3});
    const int64_t batch = dice.among({1, 2}), filters = groups * dice.among({1, 1, mostFilters});
    Dims in{batch, groups * dice.among({1, 1, 4})}, taps{filters, in[1] / groups},
        out{batch, filters};
    ConvolutionSide side{0, 1};
    const bool tidy = !dice.oneIn(3), dilates = !isCall && dice.oneIn(3), reversed = dice.oneIn(4);
    for (int64_t dim = dice.among({0, 1, 2, 2, 2, 3}); dim > 0; --dim) {
      WindowDim& own = form.window.emplace_back(WindowDim{.size = dice.among({1, 2, 3, 5}),
                                                          .windowDilation = dice.among({1, 1, 2}),
                                                          .reversed = reversed});
      (dilates ? own.baseDilation : own.stride) = dice.among({1, 2, 3});
      own.padLow = tidy ? own.size / 2 : dice.among({-1, 0, 1, 4});
      own.padHigh = tidy ? own.padLow : dice.among({-1, 0, 1, 4});
      side.spatial.push_back(std::ssize(in));
      in.push_back(dice.among({11, 12}));
      taps.push_back(own.size);
      out.push_back(own.positions(in.back()));
    }
    form.input = form.kernel = form.output = side;
    Layout layout = rowMajor(std::ssize(in));
    if (dice.oneIn(2)) std::rotate(layout.begin(), layout.end() - 2, layout.end() - 1);
    input = Shape::array(type, in, layout);
    kernel = Shape::array(type, taps, tidy ? layout : Layout(layout.rbegin(), layout.rend()));
    output = Shape::array(type, out, layout);
  }

  std::string attributes() const {
    return fmt::format("window={}, dim_labels={}, feature_group_count={}", toString(form.window),
                       dimLabels(form), form.featureGroups);
  }
};

std::string randomDnnCall(Dice& dice, ElementType type) {
  const RandomConvolution own(dice, type, true);
  const auto call = [&](const std::vector<Shape>& operands, const Shape& result,
                        std::string_view name) {
    return moduleOf(
        operands, result, "custom-call",
        fmt::format(
            R"({}, custom_call_target="__cudnn$conv{}", backend_config={{"activation_mode":"{}",)"
            R"("conv_result_scale":{},"side_input_scale":{}}})",
            own.attributes(), name, operands.size() > 2 && dice.oneIn(2) ? "kRelu" : "kNone",
            operands.size() > 2 && dice.oneIn(2) ? 0.5 : 1, operands.size() == 4 ? 2 : 0));
  };
  const Shape bias = Shape::array(type, {own.output.dims[1]});
  switch (dice.among({0, 1, 2, 3})) {
    case 0: return call({own.output, own.kernel}, own.input, "BackwardInput");
    case 1: return call({own.input, own.output}, own.kernel, "BackwardFilter");
    case 2: return call({own.input, own.kernel, bias}, own.output, "BiasActivationForward");
    default:
      return call({own.input, own.kernel, bias, own.output}, own.output, "BiasActivationForward");
  }
}

std::string randomConvolution(Dice& dice, ElementType type) {
  const RandomConvolution own(dice, type, false);
  return moduleOf({own.input, own.kernel}, own.output, "convolution", own.attributes());
}

// Those that the libraries lack, with enough filters to be worth a matrix product.
std::string randomUnfolded(Dice& dice, ElementType type) {
  const RandomConvolution own(dice, type, false, dice.among({8, 9, 12}));
  return moduleOf({own.input, own.kernel},
                  own.output.withType(type == ElementType::S8 ? ElementType::S32 : type),
                  "convolution", own.attributes());
}

std::string randomBatchGroups(Dice& dice, ElementType type) {
  RandomConvolution own(dice, type, false, 8);
  const int64_t groups = std::exchange(own.form.featureGroups, 1);
  own.input.dims[0] *= groups;
  own.input.dims[1] /= groups;
  return moduleOf({own.input, own.kernel}, own.output, "convolution",
                  fmt::format("{}, batch_group_count={}", own.attributes(), groups));
}

std::string randomFft(Dice& dice, ElementType type) {
  const ElementType complex = type == ElementType::F32 ? ElementType::C64 : ElementType::C128;
  Dims lengths(dice.among({1, 1, 2, 3}));
  for (int64_t& length : lengths) length = dice.among({1, 2, 5, 6, 7, 8});
  Dims whole = lengths;
  whole.insert(whole.begin(), 3);
  Dims half = whole;
  half.back() = half.back() / 2 + 1;
  const int64_t kind = dice.among({0, 0, 1, 2, 2, 3});
  Shape from = Shape::array(kind < 2 ? complex : type, whole),
        to = Shape::array(complex, kind < 2 ? whole : half);
  if (kind == 3) std::swap(from, to);
  if (dice.oneIn(5)) std::ranges::reverse((dice.oneIn(2) ? from : to).layout);
  return moduleOf(
      {from}, to, "fft",
      fmt::format("fft_type={}, fft_length={{{}}}",
                  std::array{"FFT", "IFFT", "RFFT", "IRFFT"}[kind], fmt::join(lengths, ",")));
}

using Generator = std::string (*)(Dice&, ElementType);

}  // namespace

class LibrariesTest : public QObject {
  Q_OBJECT

 private slots:
  void randomCalls_data() {
    QTest::addColumn<Generator>("generate");
    QTest::addColumn<ElementType>("type");
    QTest::addColumn<double>("tolerance");
    using enum ElementType;
    QTest::newRow("f32 epilogues") << &randomGemm << F32 << 1e-4;
    QTest::newRow("bf16 epilogues") << &randomGemm << BF16 << 0x1p-7;
    QTest::newRow("f64 epilogues") << &randomGemm << F64 << 1e-12;
    QTest::newRow("f32 convolutions") << &randomConvolution << F32 << 1e-4;
    QTest::newRow("bf16 convolutions") << &randomConvolution << BF16 << 0x1p-7;
    QTest::newRow("f32 cuDNN calls") << &randomDnnCall << F32 << 1e-4;
    QTest::newRow("f16 cuDNN calls") << &randomDnnCall << F16 << 0x1p-10;
    QTest::newRow("f32 FFTs") << &randomFft << F32 << 1e-4;
    QTest::newRow("f64 FFTs") << &randomFft << F64 << 1e-12;
  }

  void randomCalls() {
    QFETCH(const Generator, generate);
    QFETCH(const ElementType, type);
    QFETCH(const double, tolerance);
    Dice dice(static_cast<uint32_t>(type));
    int withoutCopies = 0;
    for (int trial = 0; trial < std::max(qEnvironmentVariableIntValue("HLOSCOPE_SEEDS"), 30);
         ++trial) {
      const std::string text = generate(dice, type);
      HLOSCOPE_VERIFY_EMPTY(disagreement(text, tolerance));
      withoutCopies += int{launchKinds(*parse(text), gpu::Target::Simt) == "library"};
    }
    QVERIFY(withoutCopies >= 5);
  }

  void rareConvolutionsReachALibrary_data() {
    QTest::addColumn<Generator>("generate");
    QTest::addColumn<ElementType>("type");
    QTest::addColumn<double>("tolerance");
    QTest::newRow("s8") << &randomUnfolded << ElementType::S8 << 0.0;
    QTest::newRow("f64") << &randomUnfolded << ElementType::F64 << 1e-12;
    QTest::newRow("f32") << &randomUnfolded << ElementType::F32 << 1e-4;
    QTest::newRow("batch groups") << &randomBatchGroups << ElementType::F32 << 1e-4;
  }

  void rareConvolutionsReachALibrary() {
    QFETCH(const Generator, generate);
    QFETCH(const ElementType, type);
    QFETCH(const double, tolerance);
    Dice dice(static_cast<uint32_t>(type));
    int throughLibrary = 0;
    for (int trial = 0; trial < std::max(qEnvironmentVariableIntValue("HLOSCOPE_SEEDS"), 30);
         ++trial) {
      const std::string text = generate(dice, type);
      HLOSCOPE_VERIFY_EMPTY(disagreement(text, tolerance));
      throughLibrary +=
          int{launchKinds(*parse(text), gpu::Target::Simt).find("library") != std::string::npos};
    }
    QVERIFY(throughLibrary >= 5);
  }

  void aRectifierKeepsNans() {
    for (
        const char* call :
        {R"(custom_call_target="__cublas$lt$matmul", backend_config={"alpha_real":1,"epilogue":"BIAS_RELU",)"
         R"("dot_dimension_numbers":{"lhs_contracting_dimensions":["1"],"rhs_contracting_dimensions":["0"]}})",
         R"(dim_labels=bf_io->bf, custom_call_target="__cudnn$convBiasActivationForward",)"
         R"( backend_config={"activation_mode":"kRelu"})"}) {
      const Shape square = Shape::array(ElementType::F32, {16, 16});
      const std::string text =
          moduleOf({square, square, Shape::array(square.type, {16})}, square, "custom-call", call);
      std::vector<Literal> inputs = randomArguments(*parse(text), 1);
      inputs[0].setNumber(0, NAN);
      inputs[2].setNumber(3, -INFINITY);
      HLOSCOPE_VERIFY_EMPTY(disagreement(text, 1e-4, inputs));
    }
  }
};

HLOSCOPE_SUITE(LibrariesTest)
#include "libraries_test.moc"
