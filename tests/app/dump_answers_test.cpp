#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTemporaryDir>

#include "tests/app/program.h"
#include "tests/support/dump_copies.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

using namespace hloscope::test;

namespace {

QString pathOf(const QString& relative) { return sourcePath(relative.toStdString()).c_str(); }

QStringList sorted(const QJsonValue& list) {
  QStringList names = list.toVariant().toStringList();
  names.sort();
  return names;
}

QJsonValue jsonOf(const Outcome& outcome) { return QJsonDocument::fromJson(outcome.out).object(); }

Outcome inFixtures(const QString& line) {
  return runHloscope(pathOf("tests/dumps"), line.split(' '), {});
}

// One question of answers.json, put to the program.
struct Question {
  QString archive, module, source;
  QJsonValue asked, answer = asked["answer"];

  Outcome run(const QString& command, const QStringList& words) const {
    return runHloscope(pathOf("../shared/dumps"),
                       QStringList{command, archive} + words + QStringList{"--module", module}, {});
  }
  QJsonValue ask(const QString& command, const QStringList& words) const {
    return jsonOf(run(command, words + QStringList{"--json"}));
  }
  QJsonValue explain() const { return ask("explain", {asked["instruction"].toString()}); }

  void createdBy() const {
    const QJsonValue told = explain(), made = told["created_by"];
    QCOMPARE(made["pass"], answer["pass"]);
    QCOMPARE(made["step"], answer["step"]);
    QCOMPARE(made["name"], answer["name_at_creation"]);
    QVERIFY(made["certain"].toBool());
    QVERIFY(made["file"].toString().endsWith(answer["snapshot"].toString()));
    for (const QJsonValue rename : answer["renames"].toArray())
      QVERIFY(std::ranges::any_of(told["history"].toArray(), [&](const QJsonValue& event) {
        return event["event"] == "renamed" && event["step"] == rename["step"] &&
               event["name"] == rename["to"];
      }));
  }

  void firstSnapshot() const {
    const QJsonValue made = explain()["created_by"];
    QCOMPARE(made["step"], answer["step"]);
    QCOMPARE(made["pass"] != "between-passes", answer["made_by_a_listed_pass"].toBool());
  }

  void sourceLines() const {
    QJsonArray lines;
    for (const QJsonValue line : answer["lines"].toArray())
      lines << QJsonObject{{"file", answer["file"]}, {"line", line}};
    QCOMPARE(explain()["source"].toArray(), lines);
  }

  void fusionsOfLine() const {
    const QString place = source + ':' + QString::number(asked["line"].toInt());
    const QString text = run("print", {}).out;
    QStringList names = sorted(ask("explain", {"--line", place})["instructions"]);
    names.removeIf([&](const QString& name) {
      return !text.contains(
          QRegularExpression('%' + QRegularExpression::escape(name) + " = [^%]* fusion\\("));
    });
    QCOMPARE(names, sorted(answer));
  }

  void refusal() const {
    const QJsonValue told =
        ask("explain", {asked["producer"].toString(), asked["consumer"].toString()});
    QCOMPARE(told["fused"], QJsonValue(false));
    QList<QJsonValue> inFile;
    for (const QJsonValue reason : told["reasons"].toArray())
      if (reason["origin"] == "xla" &&
          reason["file"].toString().endsWith(answer["file"].toString()))
        inFile << reason;
    QCOMPARE(inFile.size(), 1);
    const QJsonValue facts = inFile[0]["facts"];
    QCOMPARE(facts["producer"], answer["logged_producer"]);
    QCOMPARE(facts["reason"].toString(), answer["reason"].toString());
    QVERIFY(inFile[0]["message"].toString().contains(answer["reason"].toString()));
    for (const char* figure : {"us_fused", "us_unfused"})
      if (answer[figure].isDouble())
        QCOMPARE(facts[figure].toString().toDouble(), answer[figure].toDouble());
  }

  void passDiff() const {
    const QJsonValue diff = ask("diff", {"--step", QString::number(asked["step"].toInt())});
    QCOMPARE(sorted(diff["added"]), sorted(answer["added"]));
    QCOMPARE(sorted(diff["removed"]), sorted(answer["removed"]));
  }

  void root() const {
    const QString text = run("print", {"--step", "last"}).out;
    QVERIFY(text.mid(text.indexOf("ENTRY"))
                .contains(QString("ROOT %%1 = %2 %3(")
                              .arg(answer["name"].toString(), answer["shape"].toString(),
                                   answer["opcode"].toString())));
  }

  void snapshots() const {
    const QJsonArray want = asked["snapshots"].toArray();
    const QJsonValue got = ask("steps", {})["modules"][0]["steps"];
    QCOMPARE(got.toArray().size(), want.size());
    for (const QJsonValue snapshot : want) {
      const QJsonValue step = got[snapshot["step"].toInt()];
      QCOMPARE(step["index"], snapshot["step"]);
      QCOMPARE(step["pipeline"], snapshot["pipeline"]);
      QCOMPARE(step["instructions"], snapshot["instructions"]);
      QCOMPARE(step["changed"], snapshot["text_changed"]);
    }
  }
};

const QHash<QString, void (Question::*)() const> kChecks{
    {"created_by", &Question::createdBy},
    {"first_snapshot", &Question::firstSnapshot},
    {"source_lines", &Question::sourceLines},
    {"fusions_of_line", &Question::fusionsOfLine},
    {"refusal", &Question::refusal},
    {"pass_diff", &Question::passDiff},
    {"root", &Question::root},
    {"snapshots", &Question::snapshots}};

}  // namespace

// explain and diff on dumps, through the real program.
class DumpAnswersTest : public QObject {
  Q_OBJECT

  std::vector<Question> questions_;

 private slots:
  void onlyXlasRecordsHaveItsOrigin() {
    const QJsonValue gpu =
        jsonOf(inFixtures("explain gpu_norm.tar.xz loop_add_fusion input_reduce_fusion.1 --json"));
    QCOMPARE(gpu["reasons"][0]["origin"].toString(), "xla");
    QCOMPARE(gpu["reasons"][1]["origin"].toString(), "hloscope");
    QCOMPARE(gpu["reasons"][1]["basis"].toString(), "observed");
    QVERIFY(inFixtures("explain gpu_norm.tar.xz --line gpu_norm.py:21")
                .out.contains("not in the input HLO"));
    QCOMPARE(inFixtures("explain gpu_norm.tar.xz fusion.5 --passes dce").status, 1);
    QVERIFY(inFixtures("explain gpu_norm.tar.xz fuson.5").err.contains("fusion.5"));
  }

  void aCloneIsAddedButARenameIsAChange() {
    const QJsonValue fused = jsonOf(inFixtures("diff gpu_norm.tar.xz --step 50 --json"));
    QVERIFY(sorted(fused["added"]).contains("reduce_sum.39.1.clone.1"));
    QVERIFY(fused["lineage"].toArray().contains(QJsonObject{{"before", "reduce_sum.39.1"},
                                                            {"after", "reduce_sum.39.1.clone.1"},
                                                            {"kind", "made-from"},
                                                            {"certain", true}}));
    const QJsonValue renamed =
        jsonOf(inFixtures("diff gpu_norm.tar.xz --step rename_fusions --json"));
    QCOMPARE(sorted(renamed["added"]), QStringList());
    QCOMPARE(sorted(renamed["changed"][0]["kinds"]), QStringList{"name"});
  }

  void twoDumpsAreHeldToXlasOwnFigures() {
    const QString mlps = "diff gpu_mlp_plain.tar.xz gpu_mlp_remat.tar.xz";
    const QJsonValue metrics = jsonOf(inFixtures(mlps + " --json"))["metrics"];
    QCOMPARE(metrics["memory"]["after"].toInteger(), 281019608);
    QCOMPARE(metrics["products"].toObject(), (QJsonObject{{"before", 23}, {"after", 27}}));
    QCOMPARE(inFixtures(mlps + " --fail-on memory,launches=8").status, 0);
    QVERIFY(inFixtures(mlps + " --fail-on launches=7").err.contains("launches grew from 47 to 55"));

    const QString norms = "diff gpu_norm.tar.xz gpu_norm_no_mof.tar.xz";
    QCOMPARE(jsonOf(inFixtures(norms + " --json"))["parts_at"]["pass"].toString(),
             "multi_output_fusion");
    QCOMPARE(inFixtures(norms + " --step 49 --fail-on any").status, 0);
    QCOMPARE(inFixtures(norms + " --step 50 --fail-on any").status, 1);
  }

  void aLostSnapshotIsNotCalledUnchanged() {
    const QTemporaryDir folder;
    copyDump("gpu_norm", folder.path().toStdString(),
             [](std::string_view file) { return file.find(".0047.") == file.npos; });
    const Outcome step = runHloscope(folder.path(), {"diff", ".", "--step", "47"}, {});
    QCOMPARE(step.status, 1);
    QVERIFY2(step.err.contains("what step 47 changed is not known"), step.err);
    const Outcome made = runHloscope(folder.path(), {"explain", ".", "fusion.5"}, {});
    QVERIFY2(made.out.contains("after a snapshot that cannot be read") &&
                 !made.out.contains("No pass that XLA dumped"),
             made.out);
  }

  void aPassThatWasNotDumpedIsNoDifference() {
    const QTemporaryDir folder;
    copyDump("gpu_norm", folder.path().toStdString(),
             [](std::string_view file) { return file.find("jit_block.00") == file.npos; });
    const Outcome outcome =
        runHloscope(folder.path(), {"diff", pathOf("tests/dumps/gpu_norm.tar.xz"), "."}, {});
    QVERIFY2(outcome.out.contains("alike wherever both dumps show them") &&
                 !outcome.out.contains("changed only one"),
             outcome.out);
  }

  void theSecondDumpGivesTheModuleOfTheSameName() {
    const QTemporaryDir folder;
    copyDump("gpu_decode", folder.path().toStdString(),
             [](std::string_view file) { return file.find("jit_whiten") != file.npos; });
    const Outcome outcome =
        runHloscope(folder.path(),
                    {"diff", ".", pathOf("tests/dumps/gpu_decode.tar.xz"), "--fail-on", "any"}, {});
    QVERIFY2(outcome.status == 0 && outcome.out.contains("The graphs never part"), outcome.err);
  }

  void theKernelsOfTwoPlainModulesArePairedToo() {
    const QTemporaryDir folder;
    for (const QString name : {"gpu_norm", "gpu_norm_no_mof"})
      QCOMPARE(inFixtures(QString("print %1.tar.xz -o %2").arg(name, folder.filePath(name))).status,
               0);
    const Outcome outcome = runHloscope(
        folder.path(), {"diff", "gpu_norm", "gpu_norm_no_mof", "--fail-on", "launches"}, {});
    QVERIFY2(outcome.out.contains("Kernels: 7 same, 1 changed, 1 added"), outcome.out);
    QVERIFY(outcome.err.contains("kernels grew from 8 to 9"));
  }

  void sharedAnswers_data() {
    QFile file(pathOf("../shared/dumps/answers.json"));
    if (!file.open(QFile::ReadOnly)) QSKIP("there is no ../shared");
    QTest::addColumn<int>("number");
    for (const QJsonValue dump : QJsonDocument::fromJson(file.readAll())["dumps"].toObject())
      for (const QString& id : dump["modules"].toObject().keys()) {
        const QJsonValue module = dump["modules"][id];
        QJsonArray all = module["questions"].toArray();
        all << QJsonObject{{"kind", "snapshots"}, {"snapshots", module["snapshots"]}};
        for (const QJsonValue asked : all) {
          QTest::addRow("%zu %s %s", questions_.size(), qPrintable(id),
                        qPrintable(asked["kind"].toString()))
              << static_cast<int>(questions_.size());
          questions_.push_back({dump["archive"].toString(), id, dump["source"].toString(), asked});
        }
      }
  }
  void sharedAnswers() {
    QFETCH(int, number);
    const Question& question = questions_[number];
    const auto check = kChecks.value(question.asked["kind"].toString());
    QVERIFY(check != nullptr);
    (question.*check)();
  }
};

HLOSCOPE_SUITE(DumpAnswersTest)
#include "dump_answers_test.moc"
