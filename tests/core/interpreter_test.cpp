#include "core/eval/interpreter.h"

#include "core/text/printer.h"
#include "tests/core/modules.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

namespace {

// The printed result, or the error. The sign of a NaN depends on the processor, and is dropped.
std::string resultOf(std::string_view text, const EvalOptions& options = {}) {
  const EvalResult<Literal> result = evaluate(*parse(text), {}, options);
  if (!result) return result.error().message;
  return QString::fromStdString(printLiteral(*result)).replace("-nan", "nan").toStdString();
}

struct ElementwiseCase {
  std::string_view type, a, b, resultType, expression, expected;
};

constexpr ElementwiseCase kElementwise[] = {
    {"s32", "7, -7, 7, -2147483648", "2, 2, 0, -1", "", "divide(a, b)", "3, -3, -1, -2147483648"},
    {"s32", "7, -7, 7, -2147483648", "2, 2, 0, -1", "", "remainder(a, b)", "1, -1, 7, 0"},
    {"s64", "-9223372036854775808", "-1", "", "divide(a, b)", "-9223372036854775808"},
    {"u8", "200, 5", "0, 2", "", "divide(a, b)", "255, 2"},
    {"u64", "18446744073709551615", "2", "", "divide(a, b)", "9223372036854775807"},
    {"s8", "127, -128", "1, -1", "", "add(a, b)", "-128, 127"},
    {"s8", "-128, -3", "", "", "abs(a)", "-128, 3"},
    {"s16", "-5, 0, 9", "", "", "sign(a)", "-1, 0, 1"},
    {"s32", "2, 2, -1, -1, 1, 0", "10, -1, -3, -2, -5, 0", "", "power(a, b)",
     "1024, 0, -1, 1, 1, 1"},
    {"s8", "1, 1, 1", "7, 8, -1", "", "shift-left(a, b)", "-128, 0, 0"},
    {"s8", "-128, -1, -1", "1, 8, -1", "", "shift-right-logical(a, b)", "64, 0, 0"},
    {"u8", "128, 128, 64", "1, 200, 200", "", "shift-right-arithmetic(a, b)", "192, 255, 0"},
    {"s16", "0, 1, -1", "", "", "count-leading-zeros(a)", "16, 15, 0"},
    {"s16", "0, 5, -1", "", "", "popcnt(a)", "0, 2, 16"},
    {"pred", "true, false", "", "", "not(a)", "false, true"},
    {"pred", "true, false", "true, false", "", "add(a, b)", "true, false"},
    {"u64", "18446744073709551615", "1", "pred", "compare(a, b), direction=GT", "true"},
    {"f32", "nan, 1, 0, -0.0", "1, nan, -0.0, 0", "", "maximum(a, b)", "nan, nan, 0, 0"},
    {"f32", "nan, 1, 0, -0.0", "1, nan, -0.0, 0", "", "minimum(a, b)", "nan, nan, -0.0, -0.0"},
    {"f32", "nan, 0", "nan, -0.0", "pred", "compare(a, b), direction=NE", "true, false"},
    {"f32", "-0.0, inf, -nan", "0, nan, -inf", "pred",
     "compare(a, b), direction=LT, type=TOTALORDER", "true, true, true"},
    {"f32", "-0.0, nan, -3", "", "", "sign(a)", "-0.0, nan, -1"},
    {"f32", "0.5, 2.5, -0.4", "", "", "round-nearest-afz(a)", "1, 3, -0.0"},
    {"f32", "0.5, 2.5, -1.5", "", "", "round-nearest-even(a)", "0, 2, -2"},
    {"f32", "-7, 7, 1", "2, -2, 0", "", "remainder(a, b)", "-1, 1, nan"},
    {"f32", "0, -0.0, 4, -1", "", "", "rsqrt(a)", "inf, -inf, 0.5, nan"},
    {"f32", "-inf, 0, inf", "", "", "logistic(a)", "0, 0.5, 1"},
    {"f32", "inf, nan, 1", "", "pred", "is-finite(a)", "false, false, true"},
    {"f32", "1, 2, 3", "nan, 0, 9", "", "clamp(a, b, a)", "nan, 2, 3"},
    {"bf16", "256, 258", "1, 1", "", "add(a, b)", "256, 260"},
    {"f16", "65504", "16", "", "add(a, b)", "inf"},
    {"f32", "nan, 1e+10, -1e+10, -1.9", "", "s32", "convert(a)", "0, 2147483647, -2147483648, -1"},
    {"f32", "-5, 1e+30", "", "u64", "convert(a)", "0, 18446744073709551615"},
    {"f32", "0.5, nan, -0.0", "", "pred", "convert(a)", "true, true, false"},
    {"s32", "-1, 256", "", "u8", "convert(a)", "255, 0"},
    {"s64", "1152921573326323713", "", "f32", "convert(a)", "1.1529216e+18"},
    {"f32", "1, -2", "", "s32", "bitcast-convert(a)", "1065353216, -1073741824"},
    {"f32", "1.125, 1.375, 70000, 1e-05", "", "",
     "reduce-precision(a), exponent_bits=5, mantissa_bits=2", "1, 1.5, inf, 0"}};

// On m = {{1, 2, 3}, {4, 5, 6}}, z = 0, one = 1 and far = 9.
constexpr std::pair<std::string_view, std::string_view> kOnMatrix[] = {
    {"f32[3,2] transpose(m), dimensions={1,0}", "{{1, 4}, {2, 5}, {3, 6}}"},
    {"f32[3,1,2] broadcast(m), dimensions={2,0}", "{{{1, 4}}, {{2, 5}}, {{3, 6}}}"},
    {"f32[3,2]{0,1} reshape(m)", "{{1, 2}, {3, 4}, {5, 6}}"},
    {"f32[3,2]{0,1} bitcast(m)", "{{1, 4}, {2, 5}, {3, 6}}"},
    {"f32[2,3]{0,1} copy(m)\n r = f32[6] bitcast(y)", "{1, 4, 2, 5, 3, 6}"},
    {"f32[2,3] reverse(m), dimensions={0,1}", "{{6, 5, 4}, {3, 2, 1}}"},
    {"f32[1,2] slice(m), slice={[1:2], [0:3:2]}", "{{4, 6}}"},
    {"f32[2,0] slice(m), slice={[0:2], [3:3]}", "{{}, {}}"},
    {"f32[2,4] pad(m, z), padding=1_-1_0x-1_0_1", "{{0, 0, 0, 0}, {0, 2, 0, 3}}"},
    {"f32[2,1] pad(m, z), padding=0_0x-5_3", "{{0}, {0}}"},
    {"f32[2,6] concatenate(m, m), dimensions={1}", "{{1, 2, 3, 1, 2, 3}, {4, 5, 6, 4, 5, 6}}"},
    {"f32[1,2] dynamic-slice(m, one, far), dynamic_slice_sizes={1,2}", "{{5, 6}}"},
    {"f32[1,2] broadcast(z)\n r = f32[2,3] dynamic-update-slice(m, y, far, one)",
     "{{1, 2, 3}, {4, 0, 0}}"},
    {"s8[2,2] iota(), iota_dimension=0", "{{0, 0}, {1, 1}}"},
    {"u8[4] bitcast-convert(far)", "{9, 0, 0, 0}"},
    {"f32[3] reduce(m, z), dimensions={0}, to_apply=add", "{5, 7, 9}"},
    {"f32[] constant(100)\n r = f32[] reduce(m, y), dimensions={1,0}, to_apply=add", "121"},
    {"f32[2,0] broadcast(z)\n r = f32[2] reduce(y, z), dimensions={1}, to_apply=max", "{0, 0}"},
    {"f32[2,2] dot(m, m), lhs_contracting_dims={1}, rhs_contracting_dims={1}",
     "{{14, 32}, {32, 77}}"},
    {"f32[3] dot(m, m), lhs_batch_dims={1}, lhs_contracting_dims={0}, rhs_batch_dims={1}, "
     "rhs_contracting_dims={0}",
     "{17, 29, 45}"},
    {"s8[2] constant({100, -100})\n r = s32[] dot(y, y), lhs_contracting_dims={0}, "
     "rhs_contracting_dims={0}",
     "20000"},
    {"f32[2,3] map(m, m), to_apply=add", "{{2, 4, 6}, {8, 10, 12}}"},
    {"(f32[], s32[]) tuple(z, far)\n r = s32[] get-tuple-element(y), index=1", "9"},
    {"token[] after-all()\n r = s32[] add-dependency(far, y)", "9"}};

constexpr std::string_view kCountingLoop = R"(
  more { n = s32[] parameter(0)  five = s32[] constant(5)  c = pred[] compare(n, five), direction=LT }
  next { n = s32[] parameter(0)  one = s32[] constant(1)  r = s32[] add(n, one) }
  main { zero = s32[] constant(0)  w = s32[] while(zero), condition=more, body=next })";

}  // namespace

class InterpreterTest : public QObject {
  Q_OBJECT

 private slots:
  void matchesXlaOnTheWorkloads() {
    for (const Workload& workload : workloads()) {
      const ModulePtr module = parseFile(workload.path("small.hlo"));
      const EvalResult<Literal> result = evaluate(*module, workload.inputs(*module));
      HLOSCOPE_VERIFY_OK(result);
      QCOMPARE(
          test::mismatch(flatten(*result), workload.outputs(*module), workload.rtol, workload.atol),
          "");
    }
  }

  void followsXlaAtTheEdges() {
    for (const auto& [type, a, b, resultType, expression, expected] : kElementwise) {
      const std::string body = fmt::format(
          "a = {0}[{1}] constant({{{2}}})\nb = {0}[{1}] constant({{{3}}})\ny = {4}[{1}] {5}", type,
          std::ranges::count(a, ',') + 1, a, b.empty() ? a : b,
          resultType.empty() ? type : resultType, expression);
      QCOMPARE(body + resultOf(moduleWith(body)), fmt::format("{}{{{}}}", body, expected));
    }
  }

  void movesAndCombinesElements() {
    for (const auto& [instruction, expected] : kOnMatrix) {
      const std::string body = fmt::format(
          "m = f32[2,3] constant({{{{1, 2, 3}}, {{4, 5, 6}}}}) z = f32[] constant(0) "
          "one = s32[] constant(1) far = s32[] constant(9)\ny = {}",
          instruction);
      QCOMPARE(body + resultOf(moduleWith(body)), body + std::string(expected));
    }
  }

  void runsEveryRealElementwiseOpOnEveryTypeThatVerifies() {
    for (const OpFacts& row : allOps()) {
      if (row.kind != OpKind::Elementwise || row.operands < 0 || row.op == Op::Complex) continue;
      for (const char* type : {"pred", "s8", "u64", "bf16", "f64"}) {
        const std::string text =
            moduleWith(fmt::format("a = {}[] constant(1)\ny = {}({})", type, row.spelling,
                                   fmt::join(std::vector(row.operands, 'a'), ", ")));
        if (firstError(text).empty()) HLOSCOPE_VERIFY_OK(evaluate(*parse(text), {}));
      }
    }
  }

  // A reshape of a scalar takes the reducer off the path that runs it on whole arrays.
  void runsAnyReducer() {
    for (const char* larger : {"maximum(a, b)", "reshape(m)"})
      QCOMPARE(resultOf(fmt::format(R"(
        argmax {{
          a = f32[] parameter(0)  i = s32[] parameter(1)  b = f32[] parameter(2)  j = s32[] parameter(3)
          keep = pred[] compare(a, b), direction=GE
          m = f32[] select(keep, a, b)
          value = f32[] {}
          index = s32[] select(keep, i, j)
          r = (f32[], s32[]) tuple(value, index)
        }}
        main {{
          x = f32[2,3] constant({{{{1, 7, 7}}, {{9, 2, 3}}}})
          at = s32[2,3] iota(), iota_dimension=1
          low = f32[] constant(-inf)
          none = s32[] constant(-1)
          r = (f32[2], s32[2]) reduce(x, at, low, none), dimensions={{1}}, to_apply=argmax
        }})",
                                    larger)),
               "({7, 9}, {1, 0})");
  }

  void picksBranches() {
    const auto pick = [](std::string_view selector) {
      return resultOf(moduleWith(
          fmt::format("s = {}\na = f32[] constant(1)\nb = f32[] constant(2)\n"
                      "y = f32[] conditional(s, a, b), branch_computations={{negate, negate}}",
                      selector)));
    };
    QCOMPARE(pick("pred[] constant(true)"), "-1");
    QCOMPARE(pick("pred[] constant(false)"), "-2");
    QCOMPARE(pick("s32[] constant(0)"), "-1");
    QCOMPARE(pick("s32[] constant(-1)"), "-2");
  }

  void limitsLoops() {
    QCOMPARE(resultOf(kCountingLoop, {.maxLoopIterations = 5}), "5");
    QVERIFY(evaluate(*parse(kCountingLoop), {}, {.maxLoopIterations = 4}).error().loopLimitReached);
  }

  void refusesByName() {
    constexpr std::pair<const char*, const char*> kCases[] = {
        {"y = f32[] custom-call(), custom_call_target=\"secret\"", "custom-call \"secret\""},
        {"y = u32[] replica-id()", "the op replica-id"},
        {"y = c64[] constant((1, 2))", "the element type c64"},
        {"t = token[] after-all()\no = token[] outfeed(t, t)\ny = f32[] constant(1)", "outfeed"},
        {"y = f32[2] constant({...})", "left out of the text"},
        {"y = f32[] parameter(0)", "takes 1 arguments, not 0"},
        {"x = f32[1000000,1000000,1000] iota(), iota_dimension=0\nz = f32[] constant(0)\n"
         "y = f32[] reduce(x, z), dimensions={0,1,2}, to_apply=add",
         "of memory"}};
    for (const auto& [body, error] : kCases)
      HLOSCOPE_VERIFY_CONTAINS(resultOf(moduleWith(body)), error);
    QCOMPARE(resultOf(moduleWith("y = f32[2] constant({...})"), {.elidedConstantsAreZero = true}),
             "{0, 0}");
  }

  void evaluatesOneInstructionOnConstants() {
    const ModulePtr module = parse(moduleWith(R"(x = f32[1,2] parameter(0)
      c = f32[1,2] constant({{1, 2}})
      one = f32[] constant(1)
      ones = f32[1,2] broadcast(one), dimensions={}
      sum = f32[1,2]{0,1} add(c, ones)
      open = f32[1,2] add(c, x))"));
    const Literal sum = evaluateConstant(*module, named(*module, "sum")).value();
    QCOMPARE(printLiteral(sum), "{{2, 3}}");
    QCOMPARE(sum.shape().layout, (Layout{0, 1}));
    QCOMPARE(evaluateConstant(*module, named(*module, "open")).error().message,
             "'x' is not a constant");
  }
};

HLOSCOPE_SUITE(InterpreterTest)
#include "interpreter_test.moc"
