#include "core/text/parser.h"

#include <random>

#include "core/ir/limits.h"
#include "core/support/files.h"
#include "core/text/printer.h"
#include "core/text/reading.h"
#include "tests/core/modules.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

namespace {

std::string repeated(std::string_view text, int64_t count) {
  std::string out;
  while (count-- > 0) out += text;
  return out;
}

std::string nestedCalls(int depth) {
  std::string text = "c0 { ROOT x = f32[] constant(1) }\n";
  for (int i = 1; i <= depth; ++i)
    text += fmt::format("c{} {{ ROOT x = f32[] call(), to_apply=c{} }}\n", i, i - 1);
  return text;
}

}  // namespace

class ParserTest : public QObject {
  Q_OBJECT

 private slots:
  void readsEverySpellingAlike() {
    const std::string plain =
        "HloModule m\nENTRY e {\n x = f32[2,3] parameter(0)\n ROOT y = f32[2,3] tanh(x)\n}";
    for (const char* text :
         {"HloModule m\nENTRY %e (x: f32[2,3]) -> f32[2,3] {\n %x = f32[2,3]{1,0} parameter(0)\n"
          " ROOT %y = f32[2,3]{1,0} tanh(f32[2,3]{1,0} %x)\n}",
          "\xEF\xBB\xBFHloModule m\r\ne {\r\n\tx = f32[2,3] parameter(0) \r\n y = f32[2,3] "
          "tanh(x)\r\n}\r\n",
          "// a\nHloModule m: e { x=f32[2, /*b*/ 3]parameter(0) y = f32[2,3] tanh(/*index=0*/x) } "
          "// c",
          "HloModule m\ne {\n\xC2\xA0ROOT y = f32[2,3] tanh(x)\n x = f32[2,3] parameter(0)\n}",
          "HloModule m, is_scheduled=false\ne { x = f32[2,3] parameter(0) ROOT y = tanh(x) }"})
      QCOMPARE(printModule(*parse(text)), printModule(*parse(plain)));
  }

  void readsTypedAttributes() {
    const ModulePtr module = parse(moduleWith(R"(x = f32[9,4] parameter(0)
      z = f32[] constant(0)
      s = f32[4,4] slice(x), slice={[1:9:2], [0:4]}
      p = f32[7,6] pad(s, z), padding=-1_1_1x0_2_0
      d = f32[4] dot(s, s), lhs_batch_dims={0}, lhs_contracting_dims={1}, rhs_batch_dims={1}, rhs_contracting_dims={0}
      c = pred[] compare(z, z), direction=LE, type=TOTALORDER, control-predecessors={d, p}, metadata={op_name="a/\142" source_line=3})"));
    QVERIFY(named(*module, "s").attrs.slice == (std::vector<SliceDim>{{1, 9, 2}, {0, 4, 1}}));
    QVERIFY(named(*module, "p").attrs.padding == (std::vector<PadDim>{{-1, 1, 1}, {0, 2, 0}}));
    QVERIFY(named(*module, "d").attrs.rhs == (DotSide{{1}, {0}}));
    const Instruction& compare = named(*module, "c");
    QVERIFY(compare.attrs.direction == Direction::Le && compare.attrs.totalOrder);
    QCOMPARE(compare.controlPredecessors.size(), 2U);
    QCOMPARE(compare.metadataField("op_name").value(), "a/b");
    QVERIFY(compare.span == (SourceSpan{7, 7, 1}));
    QVERIFY(module->entry().root == compare.id);
  }

  void ordersCalleesByRole() {
    const ModulePtr module = parse(
        moduleWith("x = f32[] parameter(0)\n w = f32[] while(x), body=negate, condition=positive"));
    QCOMPARE((*module)[named(*module, "w").callees[0]].name, "positive");
  }

  void readsShapes() {
    const Shape shape = parseShape("(bf16[<=8,128]{0,1:T(8,128)(2,1)S(1)}, (), token[])").value();
    QCOMPARE(shape.elements[0].dynamicDims, 1U);
    QCOMPARE(shape.elements[0].layout, (Layout{0, 1}));
    QCOMPARE(shape.elements[0].layoutSuffix, "T(8,128)(2,1)S(1)");
    QCOMPARE(toString(shape), "(bf16[<=8,128]{0,1:T(8,128)(2,1)S(1)}, (), token[])");
    QCOMPARE(parseShapeList("{f32[2,3]{0,1}, s8[]}").value().size(), 2U);
    QVERIFY(!parseShape("f32[2] x"));
  }

  void infersShapesThatAreLeftOut() {
    const ModulePtr module = parse(moduleWith(R"(x = f32[2,3] parameter(0)
      z = f32[] constant(0)
      t = transpose(x), dimensions={1,0}
      d = dot(x, t), lhs_contracting_dims={1}, rhs_contracting_dims={0}
      sum = reduce(t, z), dimensions={1}, to_apply=add
      c = call(z), to_apply=positive
      e = compare(x, x), direction=EQ
      ROOT all = tuple(d, sum, c, e))"));
    QCOMPARE(toString(named(*module, "all").shape, false), "(f32[2,2], f32[3], pred[], pred[2,3])");
  }

  void expandsAsyncShorthand() {
    const ModulePtr module = parse(moduleWith(R"(x = f32[4] parameter(0)
      s = ((f32[4]), f32[2], s32[]) custom-call-start(x), custom_call_target="f", backend_config="c"
      ROOT d = f32[2] custom-call-done(s))"));
    const Instruction& start = named(*module, "s");
    QVERIFY(start.op == Op::AsyncStart && named(*module, "d").op == Op::AsyncDone);
    QVERIFY(start.attrs.find("backend_config"));
    QVERIFY(module->root(start.callees[0]).attrs.find("custom_call_target") == "\"f\"");
  }

  void readsInlineComputations() {
    const ModulePtr module = parse(
        "ENTRY {\n x = f32[] constant(1)\n"
        " y = f32[] call(x), to_apply=\n {\n x = f32[] parameter(0)\n n = f32[] negate(x)\n }\n}");
    QVERIFY(module->root(named(*module, "y").callees[0]).op == Op::Negate);
    QCOMPARE(module->entry().instructions.size(), 2U);
  }

  void readsWhatOtherVersionsWrote() {
    constexpr std::pair<const char*, const char*> kCases[] = {
        {"y = pred[2] less-than-or-equal-to(x, x)", "compare(%x, %x), direction=LE"},
        {"y = f32[2] cross-replica-sum(x), to_apply=add", "all-reduce(%x), to_apply=%add"},
        {"y = f32[] gather(x, x), window_bounds={1}", "gather(%x, %x), slice_sizes={1}"},
        {"y = s8[1,2] constant(s8[1,2] { { 9, 8 } })", "constant({{9, 8}})"},
        {"y = s8[99] constant(s8[99] {...})", "constant({...})"},
        {"y = (s8[], s8[2]) constant((s8[], s8[2]) (1, s8[2] {2, 3}))", "constant((1, {2, 3}))"},
        {"y = s8[3] constant(7)", "constant({7, 0, 0})"},
        {"y = s8[99999999] constant(7)", "constant(7)"},
        {"y = u64[] constant(-1)", "constant(18446744073709551615)"},
        {"y = f32 [2] {0} copy(f32[?] x)", "f32[2]{0} copy(%x)"},
        {"y = () outfeed(x)", "outfeed(%x)"},
        {"y = f32[] dot(x, x, x), sparsity=L.0@2:4", "dot(%x, %x, %x), sparsity=L.0@2:4"},
        {"s = (f32[2], f32[1]) reduce-scatter-start(x), dimensions={0}, to_apply=add\n"
         "y = f32[1] reduce-scatter-done(s), dimensions={0}, to_apply=add",
         "async-done(%s)"}};
    for (const auto& [line, printed] : kCases) {
      const auto module = parseModule(moduleWith(fmt::format("x = f32[2] parameter(0)\n{}", line)));
      HLOSCOPE_VERIFY_OK(module);
      const std::string text = printInstruction(*module, named(*module, "y"));
      QVERIFY2(text.ends_with(printed), text.c_str());
    }
    QCOMPARE(parse("HloModule c_0[_Xla=true,n=0].v2:\ne { x = () tuple() }")->header.name,
             "c_0__Xla_true_n_0_.v2");
  }

  void readsInstructionsWrittenAsOperands() {
    const ModulePtr module = parse(moduleWith(
        "y = add(negate(f32[] parameter(0)), f32[] negate(negate))\nnegate = f32[] constant(1)"));
    QCOMPARE(printInstruction(*module, named(*module, "y")),
             "%y = f32[] add(%negate.1, %negate.2)");
    QCOMPARE(module->entry().instructions.size(), 5U);
  }

  void readsElementsOfTuplesWrittenAsOperands() {
    const ModulePtr module = parse(moduleWith(
        "t = (s32[], (f32[], f32[2])) parameter(0)\ny = f32[2] add(%t#1#1, f32[2] t#1#1)\n"
        "z = f32[2] negate(u#0)\nu = (f32[2]) tuple(y)"));
    QCOMPARE(printInstruction(*module, named(*module, "y")),
             "%y = f32[2]{0} add(%t.element1.element1, %t.element1.element1)");
    QCOMPARE(printInstruction(*module, named(*module, "u.element0")),
             "%u.element0 = f32[2]{0} get-tuple-element(%u), index=0");
    QCOMPARE(module->entry().instructions.size(), 7U);
    for (const char* operand : {"t#2", "t#-1", "t#0#0", "t#", "v#0"})
      QVERIFY2(!parseModule(moduleWith(
                   fmt::format("t = (s32[], s32[]) parameter(0)\ny = s32[] negate({})", operand))),
               operand);
  }

  void keepsAnUnknownOpcodeWithAWarning() {
    const LoadedModule loaded =
        loadModule(moduleWith("x = f32[] parameter(0)\ny = f32[] tanhh(x)"));
    QVERIFY(named(*loaded.module, "y").op == Op::Opaque);
    QCOMPARE(
        formatDiagnostic("m.hlo", loaded.diagnostics.at(0)),
        "m.hlo:3:11: warning: unknown opcode 'tanhh' is kept as an opaque op, which cannot run; "
        "did you mean 'tanh'?");
  }

  void placesErrorsInInstructions() {
    constexpr std::pair<const char*, const char*> kCases[] = {
        {"y = f32[] negate(totl)",
         "3:18: 'totl' is not defined in this computation; did you mean 'total'?"},
        {"y = f32[] call(total), to_apply=negat",
         "3:33: there is no computation called 'negat'; did you mean 'negate'?"},
        {"y = f33[] negate(total)", "3:5: unknown element type 'f33'; did you mean 'f32'?"},
        {"total = f32[] negate(total)", "3:1: 'total' is already defined on line 2"},
        {"y = f32[] negate(y)", "3:1: 'y' depends on itself"},
        {"y = f32[] add(total, z)\nz = f32[] abs(y)", "3:1: 'y' is part of a cycle: it needs 'z'"},
        {"y = f32[] abs(total), control-predecessors={z}\nz = f32[] abs(y)",
         "3:1: 'y' is part of a cycle"},
        {"y = f32[] abs(s32[] total)", "3:21: 'total' is given the shape s32[] here"},
        {"y = f32[] add(total)", "3:1: add takes 2 operands, but 'y' has 1"},
        {"y = f32[] abs(total*)", "3:20: expected ',' or ')', found '*'"},
        {"y = f32[2,3]{0,0} iota()", "3:14: the layout {0,0} must name each dimension"},
        {"y = f32[-1] iota()", "3:9: expected a dimension size of 0 or more"},
        {"y = f32[2] iota()", "3:1: iota 'y' needs the attribute iota_dimension="},
        {"y = f32[] while(total), body=negate", "3:1: while 'y' needs the attribute condition="},
        {"y = f32[] call(total), calls=negate", "call has no attribute calls="},
        {"y = f32[] abs(total), a=1, a=2", "3:28: the attribute 'a' is given twice"},
        {"y = pred[] compare(total, total), direction=LESS", "3:45: expected one of EQ, NE"},
        {"y = f32[] abs(total), a=\"b", "3:25: this string is still open"},
        {"y = f32[] abs(total) /* b", "3:22: this comment is still open"},
        {"y = convert(total)", "3:1: 'y' needs a shape"},
        {"ROOT y = f32[] abs(total)\nROOT z = f32[] abs(y)",
         "4:6: the computation already has a ROOT"},
        {"y = s8[] constant(128)", "3:19: '128' is out of range for s8"},
        {"y = u32[] constant(-1)", "'-1' is out of range for u32"},
        {"y = s64[] constant(-9223372036854775809)", "out of range for s64"},
        {"y = s4[] constant(8)", "out of range for s4"},
        {"y = f8e4m3fn[] constant(500)", "out of range for f8e4m3fn"},
        {"y = c64[] constant(1)", "expected '(' to open a complex value"},
        {"y = f32[] transpose(total), dimension={}", "did you mean that by 'dimension'?"},
        {"/*\u00E9*/y = f32[] abs(y)", "3:6: 'y' depends on itself"},
        {"y = f16[] constant(1e6)", "out of range for f16"},
        {"y = f64[] constant(-1e999)", "out of range for f64"},
        {"y = s32[] constant(1.5)", "'1.5' is not a value of type s32"},
        {"y = f32[2] constant({1, 2, 3})", "3:28: dimension 0 of the shape f32[2] has only 2"},
        {"y = c64[2] constant({(1, 2)})", "3:21: dimension 0 of the shape c64[2] needs 2 elements"},
        {"y = f32[1000000,1000000] constant({{1}})", "needs 1000000 elements, not 1"},
        {"y = f32[4611686018427387904] iota()", "does not fit in 64 bits"},
        {"y = f32[0,4294967296,4294967296] iota()", "does not fit in 64 bits"},
        {"y = f32[99999999999999999999] iota()", "does not fit in 64 bits"}};
    for (const auto& [line, error] : kCases)
      HLOSCOPE_VERIFY_CONTAINS(
          firstError(moduleWith(fmt::format("total = f32[] parameter(0)\n{}", line))), error);
  }

  void placesErrorsInModules() {
    constexpr std::pair<const char*, const char*> kCases[] = {
        {"", "1:1: the input is empty"},
        {" // nothing\n", "the input is empty"},
        {"{ lambda ; a:f32[4]. let", "1:1: expected HLO text"},
        {"HloModule m\n\n", "1:12: expected a computation, found the end of the file"},
        {"e {\n x = f32[] constant(1)\n", "2:23: expected an instruction or '}', found the end"},
        {"e { }", "1:3: a computation needs at least one instruction"},
        {"e () -> s32[] { x = f32[] constant(1) }", "the signature of 'e' says s32[]"},
        {"e { x = () tuple() }\ne { x = () tuple() }", "2:1: there is already a computation"},
        {"ENTRY a { x = () tuple() }\nENTRY b { x = () tuple() }",
         "2:1: the module already has an ENTRY"},
        {"a { x = () tuple() }\nHloModule b", "2:1: a second module"},
        {"a { x = () call(), to_apply=b }\nb { y = () call(), to_apply=a }", "recursively"}};
    for (const auto& [text, error] : kCases) HLOSCOPE_VERIFY_CONTAINS(firstError(text), error);
  }

  void limitsNesting() {
    const auto tuples = [](int depth) {
      return moduleWith("x = " + repeated("(", depth) + repeated(")", depth) + " parameter(0)");
    };
    QCOMPARE(firstError(tuples(kMaxNesting)), "");
    QCOMPARE(firstError(nestedCalls(kMaxNesting)), "");
    std::string inferred = "t0 = () tuple()\n";
    for (int i = 0; i < 300; ++i) inferred += fmt::format("t{} = tuple(t{})\n", i + 1, i);
    for (const std::string& text :
         {tuples(kMaxNesting + 1), nestedCalls(kMaxNesting + 1), moduleWith(inferred),
          moduleWith("x = () tuple(), a=" + repeated("{", 100'000)),
          moduleWith("x = f32[" + repeated("1,", 100'000) + "1] parameter(0)"),
          moduleWith("x = () tuple(" + repeated("() tuple(", 100'000)),
          "e " + repeated("{ x = () call(), to_apply=", 100'000)})
      HLOSCOPE_VERIFY_CONTAINS(firstError(text), "limit of 256");
  }

  void limitsInstructionsAndWarnings() {
    Scanner in("e {\na = () tuple()\nb = () tuple(() tuple())\n}");
    Reading nearlyFull{.instructionsLeft = 2};
    const Error error = readOneModule(in, nearlyFull, Extent::Whole).error();
    QCOMPARE(error.where.line, 3);
    HLOSCOPE_VERIFY_CONTAINS(error.message, "limit of 2000000");

    std::string body;
    for (int i = 0; i < 500; ++i) body += fmt::format("x{0} = () novel{0}()\n", i);
    std::vector<Diagnostic> warnings;
    QVERIFY(parseModule(moduleWith(body), &warnings));
    QCOMPARE(warnings.size(), Reading::kMaxWarnings + 1);
    QCOMPARE(warnings.back().message, "further warnings are not shown");
  }

  void limitsInferredShapes() {
    std::string doubling = "t0 = f32[1000000000,1000000] parameter(0)\n";
    for (int i = 0; i < 64; ++i) doubling += fmt::format("t{0} = tuple(t{1}, t{1})\n", i + 1, i);
    HLOSCOPE_VERIFY_CONTAINS(firstError(moduleWith(doubling)), "limit of 16 MiB");
  }

  void readsALongChainWrittenBackwards() {
    constexpr int kLength = 200'000;
    std::string body = "ROOT ";
    for (int i = kLength; i > 0; --i) body += fmt::format("x{} = f32[] abs(x{})\n", i, i - 1);
    const ModulePtr module = parse(moduleWith(body + "x0 = f32[] parameter(0)"));
    QCOMPARE((*module)[module->entry().instructions.front()].name, "x0");
    QCOMPARE(std::ssize(module->entry().instructions), kLength + 1);
  }

  void damagedTextLoadsOrHasAPlacedError() {
    std::mt19937 random(1);
    constexpr std::string_view kSymbols = "{}()[],=%\"/*:-_.0129 \nx";
    for (const Workload& workload : workloads()) {
      const std::string original = readFile(workload.path("small.hlo")).value();
      for (int round = 0; round < 200; ++round) {
        std::string text = original;
        const size_t at = random() % text.size();
        text.replace(at, round % 10 == 0 ? text.size() : random() % 3, random() % 2,
                     kSymbols[random() % kSymbols.size()]);
        const LoadedModule loaded = loadModule(text);
        if (!loaded.module) {
          QVERIFY2(loaded.diagnostics.back().where.known(), text.c_str());
          continue;
        }
        const std::string printed = printModule(*loaded.module);
        QCOMPARE(printModule(*parse(printed)), printed);
      }
    }
  }
};

HLOSCOPE_SUITE(ParserTest)
#include "parser_test.moc"
