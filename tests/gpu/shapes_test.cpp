// Each kernel shape at sizes that take its different paths, against the interpreter.

#include "tests/gpu/agreement.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

namespace {

// Also a computation called `step`, which applies this op to two scalars of the type.
QString moduleWith(const QString& type, const QString& op, const QString& rest) {
  return QString(R"(HloModule m
    step {
      a = %1[] parameter(0)
      b = %1[] parameter(1)
      ROOT next = %1[] %2
    }
    %3)")
      .arg(type, op, QString(rest).replace("T[", type + "["));
}

std::string problemOf(const QString& text, const std::string& launches, double tolerance = 1e-4,
                      const std::optional<std::vector<Literal>>& inputs = {}) {
  const std::string kinds = launchKinds(*parse(text.toStdString()), gpu::Target::Simt);
  if (kinds != launches) return fmt::format("launches {}:\n{}", kinds, text.toStdString());
  return disagreement(text.toStdString(), tolerance, inputs);
}

void addSizes(std::initializer_list<std::pair<int, int>> sizes) {
  QTest::addColumn<int>("rows");
  QTest::addColumn<int>("columns");
  for (const auto& [rows, columns] : sizes)
    QTest::addRow("%d x %d", rows, columns) << rows << columns;
}

QString sized(QString text) {
  QFETCH(const int, rows);
  QFETCH(const int, columns);
  return text.replace("$R", QString::number(rows))
      .replace("$C", QString::number(columns))
      .replace("$r", QString::number(rows - 1))
      .replace("$c", QString::number(columns - 1));
}

// A long row is sorted in pieces of 2,048, which are merged two by two and then delivered.
std::string sortLaunches() {
  QFETCH(const int, columns);
  if (columns <= 8192) return "sort";
  std::string kinds = "sort sort";
  for (int sorted = 2048; sorted < columns; sorted *= 2) kinds += " sort";
  return kinds;
}

}  // namespace

class ShapesTest : public QObject {
  Q_OBJECT

 private slots:
  void rowFusion_data() { addSizes({{70, 4}, {9, 33}, {3, 1000}, {5, 2052}, {2, 9001}, {1, 640}}); }

  void rowFusion() {
    for (const char* type : {"f32", "bf16"})
      HLOSCOPE_VERIFY_EMPTY(problemOf(moduleWith(type, "maximum(a, b)", sized(R"(
        body {
          x = T[$R,$C] parameter(0)
          low = T[] constant(-inf)
          most = T[$R] reduce(x, low), dimensions={1}, to_apply=step
          spread = T[$R,$C] broadcast(most), dimensions={0}
          shifted = T[$R,$C] subtract(x, spread)
          grown = T[$R,$C] exponential(shifted)
          flipped = T[$R,$C] negate(grown)
          least = T[$R] reduce(flipped, low), dimensions={1}, to_apply=step
          wide = T[$R,$C] broadcast(least), dimensions={0}
          y = T[$R,$C] multiply(grown, wide)
          tail = T[$R,$c] slice(y), slice={[0:$R], [1:$C]}
          ROOT all = (T[$R,$C], T[$R], T[$R,$c]) tuple(y, least, tail)
        }
        ENTRY main {
          x = T[$R,$C] parameter(0)
          f = (T[$R,$C], T[$R], T[$R,$c]) fusion(x), kind=kInput, calls=body
        })")),
                                      "row-fusion", *type == 'f' ? 1e-5 : 0x1p-7));
  }

  void transposes_data() { addSizes({{16, 16}, {33, 70}, {130, 64}, {67, 129}}); }

  void transposes() {
    for (const char* type : {"f32", "s8", "f64"})
      HLOSCOPE_VERIFY_EMPTY(problemOf(moduleWith(type, "add(a, b)", sized(R"(
        body {
          x = T[$R,2,$C] parameter(0)
          y = T[$C,2,$R] parameter(1)
          early = T[$R,2,$C] negate(x)
          first = T[$C,2,$R] transpose(early), dimensions={2,1,0}
          second = T[$C,2,$R] transpose(x), dimensions={2,1,0}
          product = T[$C,2,$R] multiply(first, y)
          late = T[$C,2,$R] add(product, second)
          ROOT both = (T[$R,2,$C], T[$C,2,$R]) tuple(early, late)
        }
        ENTRY main {
          x = T[$R,2,$C] parameter(0)
          y = T[$C,2,$R] parameter(1)
          f = (T[$R,2,$C], T[$C,2,$R]) fusion(x, y), kind=kInput, calls=body
        })")),
                                      "transpose"));
  }

  void scans_data() { addSizes({{17, 19}, {20, 2500}, {3001, 18}, {40, 132}}); }

  void scans() {
    for (const char* window :
         {"1x$C pad=0_0x$c_0", "1x$C pad=0_0x0_$c", "$Rx1 pad=$r_0x0_0", "$Rx1 pad=0_$rx0_0"})
      HLOSCOPE_VERIFY_EMPTY(problemOf(moduleWith("s32", "add(a, b)",
                                                 sized(QString(R"(
        ENTRY main {
          x = T[$R,$C] parameter(0)
          zero = T[] constant(0)
          totals = T[$R,$C] reduce-window(x, zero), window={size=%1}, to_apply=step
        })")
                                                           .arg(window))),
                                      "scan"));
  }

  void scansOfFewLongLines() {
    for (const auto& [shape, window] : {std::pair("1,40000", "1x40000 pad=0_0x39999_0"),
                                        {"3,16387", "1x16387 pad=0_0x0_16386"},
                                        {"17000,2", "17000x1 pad=16999_0x0_0"}}) {
      const QString text = moduleWith("s32", "add(a, b)",
                                      QString(R"(
        ENTRY main {
          x = T[%1] parameter(0)
          zero = T[] constant(0)
          totals = T[%1] reduce-window(x, zero), window={size=%2}, to_apply=step
        })")
                                          .arg(shape, window));
      HLOSCOPE_VERIFY_EMPTY(problemOf(text, "scan scan", 0));
    }
  }

  // The keys repeat, so the second array shows whether the sort is stable.
  void sorts_data() {
    addSizes({{3, 1}, {300, 7}, {5, 100}, {2, 2049}, {2, 5000}, {1, 40000}, {3, 8193}});
  }

  void sorts() {
    for (const int dimension : {0, 1})
      HLOSCOPE_VERIFY_EMPTY(problemOf(sized(QString(R"(HloModule m
        before {
          a = s16[] parameter(0)
          b = s16[] parameter(1)
          c = f64[] parameter(2)
          d = f64[] parameter(3)
          ROOT less = pred[] compare(a, b), direction=LT
        }
        ENTRY main {
          keys = s16[$R,$C] parameter(0)
          values = f64[$R,$C]{0,1} parameter(1)
          sorted = (s16[$R,$C], f64[$R,$C]{0,1}) sort(keys, values), dimensions={%1}, is_stable=true, to_apply=before
        })")
                                                .arg(dimension)),
                                      dimension == 1 ? sortLaunches() : "sort", 0));
  }

  void topK_data() { addSizes({{300, 9}, {3, 77}, {2, 5000}, {2, 20001}}); }

  void topK() {
    for (const auto& [k, largest] : {std::pair("1", "true"), {"9", "true"}, {"$c", "false"}})
      HLOSCOPE_VERIFY_EMPTY(problemOf(sized(QString(R"(HloModule m
        ENTRY main {
          x = bf16[$R,$C] parameter(0)
          best = (bf16[$R,%1], s32[$R,%1]) topk(x), k=%1, largest=%2
        })")
                                                .arg(k, largest)),
                                      sortLaunches(), 0));
  }

  // The indices repeat, and some lie outside.
  void scatters_data() { addSizes({{3, 1}, {5, 37}, {4, 600}}); }

  void scatters() {
    for (const auto& [type, op] : {std::pair("f32", "add(a, b)"),
                                   {"s32", "maximum(a, b)"},
                                   {"u64", "multiply(a, b)"},
                                   {"s8", "add(a, b)"},
                                   {"f16", "minimum(a, b)"},
                                   {"pred", "or(a, b)"},
                                   {"c128", "add(a, b)"}})
      HLOSCOPE_VERIFY_EMPTY(problemOf(moduleWith(type, op, sized(R"(
        ENTRY main {
          x = T[$R,$C] parameter(0)
          rows = s32[20] parameter(1)
          updates = T[20,$C] parameter(2)
          y = T[$R,$C] scatter(x, rows, updates), update_window_dims={1}, inserted_window_dims={0},
              scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=step
        })")),
                                      "loop scatter"));
  }

  void complexArithmetic() {
    for (const char* op : {"add(x, y)", "subtract(x, y)", "multiply(x, y)", "divide(x, y)",
                           "negate(x)", "exponential(x)", "log(x)", "sqrt(x)"})
      HLOSCOPE_VERIFY_EMPTY(problemOf(QString(R"(HloModule m
        body {
          x = c64[37] parameter(0)
          y = c64[37] parameter(1)
          z = c64[37] %1
          wide = c128[37] convert(z)
          size = f64[37] abs(wide)
          height = f64[37] imag(wide)
          ROOT all = c128[37] complex(size, height)
        }
        ENTRY main {
          x = c64[37] parameter(0)
          y = c64[37] parameter(1)
          f = c128[37] fusion(x, y), kind=kLoop, calls=body
        })")
                                          .arg(op),
                                      "loop", 1e-5));
  }

  void aLoopThatNeverEndsIsStopped() {
    const ModulePtr module = parse(R"(HloModule m
      always {
        x = f32[] parameter(0)
        ROOT yes = pred[] compare(x, x), direction=EQ
      }
      flip {
        x = f32[] parameter(0)
        ROOT y = f32[] negate(x)
      }
      ENTRY main {
        x = f32[] parameter(0)
        spin = f32[] while(x), condition=always, body=flip
      })");
    for (const auto target : {gpu::Target::Host, gpu::Target::Simt, gpu::Target::Interpreter}) {
      const auto result = gpu::run(*module, {.target = target, .loopSeconds = 0.01});
      QVERIFY(!result);
      QVERIFY2(result.error().message.starts_with("the loop spin had not ended"),
               result.error().message.c_str());
    }
  }

  void everyRunStartsFromTheSameDonatedInput() {
    const ModulePtr module = parse(R"(HloModule m, input_output_alias={ {}: (0, {}, may-alias) }
      ENTRY main {
        x = s32[4] parameter(0)
        twice = s32[4] add(x, x)
      })");
    const std::vector<Literal> inputs = randomArguments(*module, 3);
    const auto once = gpu::run(
        *module, {.target = gpu::Target::Interpreter, .inputs = inputs, .wantOutputs = true});
    const auto often = gpu::run(*module, {.inputs = inputs, .wantOutputs = true, .repeats = 5});
    HLOSCOPE_VERIFY_OK(often);
    QCOMPARE(test::mismatch(often->outputs, once->outputs, 0, 0), "");
  }
};

HLOSCOPE_SUITE(ShapesTest)
#include "shapes_test.moc"
