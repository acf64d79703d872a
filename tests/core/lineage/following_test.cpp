#include "core/text/printer.h"
#include "core/timeline/counterpart.h"
#include "core/xla_dump/lineage.h"
#include "tests/core/lineage/score.h"
#include "tests/support/fixtures.h"
#include "tests/support/random_module.h"
#include "tests/support/suite.h"

using namespace hloscope;
using namespace hloscope::test;

namespace {

constexpr std::string_view kParameters = "x = f32[8] parameter(0)\n y = f32[8] parameter(1)\n";

std::string entry(std::string_view body, std::string_view callees = {}) {
  return fmt::format("HloModule m\n{}\nENTRY main {{\n{}{}\n}}", callees, kParameters, body);
}

Step follow(const std::string& before, const std::string& after, std::string pass = "pass") {
  return xla::followSnapshot(parse(before), *parse(after), std::move(pass));
}

// "a=b" where b took a's id, "a>b" where it was made from a, and "a~b" where it replaced a. A
// question mark follows a guess.
QString linksOf(const Step& step) {
  QStringList links;
  const auto add = [&](InstrId from, InstrId to, char sign, bool certain) {
    links << QString::fromStdString((*step.before)[from].name + sign + (*step.module)[to].name +
                                    (certain ? "" : "?"));
  };
  for (const CompId computation : step.module->computations())
    for (const InstrId id : (*step.module)[computation].instructions)
      if (step.before->contains(id) && (*step.before)[id].name != (*step.module)[id].name)
        add(id, id, '=', !std::ranges::binary_search(step.guessed, id));
  for (const LineageLink& link : step.lineage)
    add(link.from, link.to, link.kind == LineageLink::Kind::Derived ? '>' : '~', link.certain);
  links.sort();
  return links.join(' ');
}

QStringList linesOf(const Module& module) {
  QStringList lines = QString::fromStdString(printModule(module)).split('\n');
  lines.sort();
  return lines;
}

}  // namespace

class FollowingTest : public QObject {
  Q_OBJECT

 private slots:
  void whatDidNotChangeIsShared() {
    const std::string text = entry("a = f32[8] abs(x)\n ROOT r = f32[8] add(a, y)");
    QVERIFY(!follow(text, text).changed());
    const Step step = follow(text, entry("n = f32[8] negate(y)\n a = f32[8] abs(x)\n"
                                         "ROOT r = f32[8] add(a, n)"));
    const InstrId a = *step.before->findInstruction("a"), r = *step.before->findInstruction("r");
    QCOMPARE(step.module->record(a), step.before->record(a));
    QCOMPARE(step.module->operand((*step.module)[r], 1).name, "n");
    QCOMPARE(linksOf(step), "");
  }

  void aNewOrderOrRootIsAChange() {
    const std::string text = entry("a = f32[8] abs(x)\n ROOT b = f32[8] abs(y)");
    QVERIFY(follow(text, entry("ROOT b = f32[8] abs(y)\n a = f32[8] abs(x)")).changed());
    QVERIFY(follow(text, entry("ROOT a = f32[8] abs(x)\n b = f32[8] abs(y)")).changed());
  }

  void anIdIsNeverGivenOutTwice() {
    const Step gone = follow(entry("ROOT a = f32[8] abs(x)\n b = f32[8] abs(y)"),
                             entry("ROOT a = f32[8] abs(x)"));
    const Step next = xla::followSnapshot(
        gone.module, *parse(entry("ROOT a = f32[8] abs(x)\n c = f32[8] sine(y)")), "pass");
    QVERIFY(!gone.before->contains(*next.module->findInstruction("c")));
  }

  void aRenamingPassIsFollowedByPosition() {
    const Step step =
        follow(entry("a = f32[8] abs(x)\n b = f32[8] abs(x)\n ROOT r = f32[8] add(a, b)"),
               entry("b = f32[8] abs(x)\n a = f32[8] abs(x)\n ROOT r = f32[8] add(b, a)"),
               "rename_fusions");
    QCOMPARE(linksOf(step), "a=b b=a");
  }

  void aProducerIsClonedIntoTwoFusions() {
    const Step step = follow(
        entry("e = f32[8] exponential(x)\n s = f32[8] sine(e)\n c = f32[8] cosine(e)\n"
              "ROOT r = (f32[8], f32[8]) tuple(s, c)"),
        entry(
            "f = f32[8] fusion(x), kind=kLoop, calls=one\n"
            "g = f32[8] fusion(x), kind=kLoop, calls=two\n ROOT r = (f32[8], f32[8]) tuple(f, g)",
            "one { p = f32[8] parameter(0)\n e1 = f32[8] exponential(p)\n s1 = f32[8] sine(e1) }\n"
            "two { q = f32[8] parameter(0)\n e2 = f32[8] exponential(q)\n"
            "c1 = f32[8] cosine(e2) }"));
    QCOMPARE(linksOf(step), "c=c1 c>g e=e1 e>e2 s=s1 s>f");
  }

  void aSharedCalleeIsInlinedTwice() {
    const Step step =
        follow(entry("a = f32[8] call(x), to_apply=f\n ROOT b = f32[8] call(a), to_apply=f",
                     "f { p = f32[8] parameter(0)\n ROOT t = f32[8] tanh(p) }"),
               entry("t1 = f32[8] tanh(x)\n ROOT t2 = f32[8] tanh(t1)"));
    QCOMPARE(linksOf(step), "a~t1 b~t2 t=t1 t>t2");
  }

  void duplicatesGiveWayWithTheirInputs() {
    const Step step = follow(entry("a = f32[8] abs(x)\n b = f32[8] abs(x)\n s = f32[8] sine(a)\n"
                                   "t = f32[8] sine(b)\n ROOT r = f32[8] add(s, t)"),
                             entry("a = f32[8] abs(x)\n s = f32[8] sine(a)\n"
                                   "ROOT r = f32[8] add(s, s)"));
    QCOMPARE(linksOf(step), "b~a t~s");
  }

  void anotherOpcodeIsAGuess() {
    const Step step = follow(entry("d = f32[8] divide(x, y)\n ROOT r = f32[8] abs(d)"),
                             entry("m = f32[8] multiply(x, y)\n ROOT r = f32[8] abs(m)"));
    QCOMPARE(linksOf(step), "d>m? d~m");
  }

  void theLiveCloneStandsForADeadOriginal() {
    const auto step = std::make_shared<const Step>(
        follow(entry("a = f32[8] abs(x)\n ROOT r = f32[8] sine(a)"),
               entry("a = f32[8] abs(x)\n b = f32[8] abs(x)\n ROOT r = f32[8] sine(b)")));
    const std::vector<StepPtr> steps{inputStep(step->before), step};
    const InstrId a = *step->before->findInstruction("a"), b = *step->module->findInstruction("b");
    QCOMPARE(counterpart(steps, {0, a}, 1), b);
    QCOMPARE(counterpart(steps, {1, b}, 0), a);
  }

  void callsThatMultiplyOutStayClosed() {
    const auto tower = [](std::string_view suffix) {
      std::string callees = "f0 { ROOT p = f32[8] parameter(0) }\n";
      for (int level = 1; level <= 60; ++level)
        callees += fmt::format(
            "f{0} {{ p{0} = f32[8] parameter(0)\n a{0}{2} = f32[8] call(p{0}), to_apply=f{1}\n"
            "ROOT b{0}{2} = f32[8] call(a{0}{2}), to_apply=f{1} }}\n",
            level, level - 1, suffix);
      return entry("ROOT r = f32[8] call(x), to_apply=f60", callees);
    };
    const Step step = follow(tower(""), tower(".1"));
    QCOMPARE(step.module->idLimit(), step.before->idLimit());
  }

  void anyModuleFollowsAnyOtherUnharmed() {
    ModulePtr last = parse(wideModule(0));
    for (uint32_t seed = 1; seed <= 60; ++seed) {
      const ModulePtr next = parse(seed % 2 == 0 ? wideModule(seed) : randomModule(seed));
      const Step step = xla::followSnapshot(last, *next, seed % 5 == 0 ? "rename_fusions" : "pass");
      QCOMPARE(linesOf(*step.module), linesOf(*next));
      for (const LineageLink& link : step.lineage)
        QVERIFY(step.before->contains(link.from) && step.module->contains(link.to));
      last = step.module;
    }
  }

  void scrambledStepsAreMatchedBlind() {
    Score score;
    for (uint32_t seed = 0; const Workload& workload : workloads())
      scoreLineage(parseFile(workload.path("full.hlo")), ++seed, score);
    const Loaded training = loadFile(sourcePath("tests/bench/scale/train_1k.hlo.xz"));
    scoreLineage(training.modules.at(0), 0, score);
    QVERIFY(score.allRewritten().links() > 3000);
    for (const Tally& tally : {score.all(), score.onlyRenamed, score.allRewritten()})
      QVERIFY2(meetsTarget(tally), toString(score).c_str());
  }
};

HLOSCOPE_SUITE(FollowingTest)
#include "following_test.moc"
