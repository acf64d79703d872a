#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <QDir>
#include <QStringEncoder>
#include <QTemporaryDir>
#include <QThread>
#include <csignal>
#include <random>

#include "app/document/contents.h"
#include "app/document/lesson.h"
#include "app/document/names.h"
#include "app/document/session_file.h"
#include "app/document/what_if_steps.h"
#include "core/support/files.h"
#include "core/text/printer.h"
#include "passes/pipeline.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace hloscope::document {
namespace {

using views::Annotation;

constexpr std::string_view kModule =
    "=== m.hlo\nHloModule m\nENTRY e {\n  ROOT x = f32[] parameter(0)\n}\n";

std::string fixture() {
  return *readFile(test::sourcePath("tests/app/document/version-1.hloscope"));
}

Result<Document> read(std::string_view bytes) {
  std::vector<Diagnostic> warnings;
  return readDocument(bytes, warnings);
}

std::string withPart(std::string_view name, std::string_view text) {
  return fmt::format("hloscope session 1\n=== {}\n{}\n{}=== end\n", name, text, kModule);
}

class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  Document document() {
    Document document;
    Names taken{"session.json", "lesson.md"};
    for (int64_t left = 1 + below(3); left > 0; --left) {
      taken.push_back(freePartName(text(), taken));
      document.parts.push_back(
          makePart(taken.back(), text() + text() + (below(4) == 0 ? "\xff" : "")));
    }
    document.input = document.parts[below(std::ssize(document.parts))].name;
    document.work = work(document);
    if (flip()) document.otherModules.push_back(work(document));
    if (flip()) document.view = view(std::ssize(document.work.branches));
    document.progress = {below(9), {below(4), below(4)}};
    return document;
  }

 private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }
  bool flip() { return below(2) == 0; }
  double real() { return std::uniform_real_distribution(0.0, 1e6)(random_); }
  template <typename T>
  std::optional<T> maybe(T value) {
    return flip() ? std::optional(value) : std::nullopt;
  }

  // Of what could be taken for a part of the format.
  std::string text() {
    static const Names kPieces{
        "=== end", "=== x", "\\",  "\n",  "\r\n", " [base64]",    "\"", "{",
        " ",       "é→",    "end", "<b>", "a",    "session.json", "\t", "hloscope session 1",
        "//"};
    std::string text;
    for (int64_t left = below(7); left > 0; --left) text += kPieces[below(std::ssize(kPieces))];
    return text;
  }
  Names names() { return flip() ? Names() : Names{text(), text()}; }
  Measured measured() { return {real(), real(), real(), real()}; }

  SavedBranch branch(const Document& document, bool first) {
    SavedBranch branch{.from = maybe(below(90))};
    if (!first && flip()) {
      (flip() ? branch.edited : branch.compared) = document.parts.back().name;
      branch.label = text();
      branch.module = maybe(text());
    }
    if (flip())
      branch.whatIf.overrides = {{views::PairOverride::Force, text(), "b"},
                                 {.first = "c", .second = text()}};
    branch.whatIf.passes = maybe(flip() ? Names() : Names{"dce", "cse"});
    branch.whatIf.device = flip() ? "h100" : "t4";
    if (flip())
      branch.timings.push_back(
          {text(),
           text(),
           {text(),
            text(),
            text(),
            real(),
            below(1 << 30),
            below(99),
            maybe(measured()),
            {{text(), text(), text(), INT64_MAX, below(9), real(), maybe(measured()), below(3)}},
            maybe(Measured()),
            maybe(real()),
            flip()}});
    return branch;
  }

  ModuleWork work(const Document& document) {
    ModuleWork work{.module = maybe(text())};
    for (int64_t left = 1 + below(3); left > 0; --left)
      work.branches.push_back(branch(document, work.branches.empty()));
    if (flip())
      work.annotations = {
          {.pins = {{"x", "cse#2", text()}},
           .text = text() + "!",
           .offset = maybe(views::NoteOffset{-3, 4})},
          {.kind = Annotation::Kind::Caption, .text = "c", .ink = Annotation::Ink::Red}};
    return work;
  }

  SavedView view(int64_t branches) {
    return {1 + below(branches),
            text(),
            maybe(below(9)),
            maybe(SavedBaseline{maybe(branches), maybe(text())}),
            text(),
            text(),
            static_cast<views::Sides>(below(3)),
            maybe(flip()),
            maybe(flip()),
            text(),
            names(),
            names(),
            {static_cast<views::SceneOptions::Opened>(below(3)), names(), names(), names(),
             below(5), flip(), flip(), flip(), flip(), names(), names(), names(), flip(),
             static_cast<views::Coloring>(below(5)),
             maybe(SavedCamera{real(), text(), -real(), real()})}};
  }

  std::mt19937 random_;
};

// Field by field, and not through the lists that reading and writing share.
auto tied(const Measured& m) { return std::tuple(m.medianUs, m.minUs, m.p90Us, m.noiseUs); }
auto tied(const std::optional<Measured>& m) { return m ? std::optional(tied(*m)) : std::nullopt; }
auto tied(const KernelTiming& k) {
  return std::tuple(k.name, k.instruction, k.kind, k.bytes, k.flops, k.estimateUs, tied(k.measured),
                    k.calls);
}
auto tied(const Part& part) { return std::tuple(part.name, part.bytes, part.binary); }

template <typename T>
auto tiedAll(const std::vector<T>& list, auto tie) {
  std::vector<decltype(tie(list.front()))> all;
  all.reserve(list.size());
  for (const T& each : list) all.push_back(tie(each));
  return all;
}

auto tied(const SavedTimings& saved) {
  const Timings& t = saved.timings;
  return std::tuple(saved.step, saved.fingerprint, t.target, t.device, t.estimateDevice,
                    t.compileMs, t.bufferBytes, t.repeats, tied(t.total), tied(t.graph),
                    t.copyBytesPerSecond, t.givenFusions,
                    tiedAll(t.kernels, [](const auto& each) { return tied(each); }));
}
auto tied(const SavedBranch& b) {
  return std::tuple(b.edited, b.compared, b.label, b.module, b.from, b.whatIf,
                    tiedAll(b.timings, [](const auto& each) { return tied(each); }));
}
auto tied(const ModuleWork& work) {
  return std::tuple(work.module, work.annotations,
                    tiedAll(work.branches, [](const auto& each) { return tied(each); }));
}
auto tied(const Document& d) {
  const auto tie = [](const auto& each) { return tied(each); };
  return std::tuple(tiedAll(d.parts, tie), d.input, tied(d.work), tiedAll(d.otherModules, tie),
                    d.view, d.progress);
}

// Runs in a child process, whose status it returns.
int inChild(const std::function<int()>& work, const std::function<void(pid_t)>& meanwhile = {}) {
  const pid_t child = fork();
  if (child == 0) _exit(work());
  if (meanwhile) meanwhile(child);
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace

class FormatTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void aDocumentSurvivesWritingAndReading() {
    for (uint32_t seed = 0; seed < 500; ++seed) {
      const Document document = Dice(seed).document();
      const std::string bytes = writeDocument(document);
      std::vector<Diagnostic> warnings;
      const Result<Document> again = readDocument(bytes, warnings);
      HLOSCOPE_VERIFY_OK(again);
      QVERIFY2(tied(*again) == tied(document), bytes.c_str());
      QVERIFY(warnings.empty());
      QCOMPARE(writeDocument(*again), bytes);
    }
  }

  // This file has been released. It must never change, and must always be read so.
  void versionOneOpens() {
    std::vector<Diagnostic> warnings;
    const Result<Document> document = readDocument(fixture(), warnings);
    HLOSCOPE_VERIFY_OK(document);
    QVERIFY(warnings.empty());
    QCOMPARE(document->view->compare->step, "cse#1");
    QCOMPARE(document->view->graph.camera, (SavedCamera{1.5, "exp", -20, 35}));
    QCOMPARE(document->branchInView().whatIf,
             (views::WhatIf{{{views::PairOverride::Veto, "exp", "neg"},
                             {views::PairOverride::Force, "neg", "root"}},
                            {},
                            "a100"}));
    QCOMPARE(document->work.annotations.size(), 2);
    QCOMPARE(document->otherModules.front().module, "alone");
    const Part& input = *document->findPart(document->input);
    QVERIFY(input.bytes.find("\n=== a heading, as text\n") != std::string::npos);
    const SavedTimings& timed = document->work.branches.front().timings.front();
    QCOMPARE(timed.timings.device, "NVIDIA H200");
    QCOMPARE(timed.timings.kernels.front().measured->medianUs, 2.5);
    QCOMPARE(timed.fingerprint, fingerprintOf(*readContents(input, "")->loaded.modules.back()));
    QCOMPARE(readContents(document->parts.back(), "")->loaded.modules.front()->header.name, "old");
    QCOMPARE(readLesson(*document->lesson, warnings)->text.pages.back().choices.size(), 2);
  }

  void aModuleAloneIsASession() {
    const Result<Document> document = read(fmt::format("hloscope session 1\n{}=== end", kModule));
    HLOSCOPE_VERIFY_OK(document);
    QCOMPARE(document->input, "m.hlo");
    QCOMPARE(document->work.branches.size(), 1);
  }

  void whatWindowsMakesOfAFileOpens() {
    const QString text = QString::fromStdString(fixture()).replace("\n", " \r\n");
    for (const auto encoding : {QStringConverter::Utf8, QStringConverter::Utf16LE}) {
      const QByteArray bytes =
          QStringEncoder(encoding, QStringConverter::Flag::WriteBom).encode(text);
      QVERIFY(startsLikeSession(bytes.toStdString()));
      const Result<Document> document = read(bytes.toStdString());
      HLOSCOPE_VERIFY_OK(document);
      QVERIFY(tied(document->work) == tied(read(fixture())->work));
    }
  }

  void everyTruncationIsRefused() {
    const std::string whole = fixture();
    for (size_t size = 0; size + 1 < whole.size(); ++size)
      QVERIFY(!read(std::string_view(whole).substr(0, size)));
  }

  void damageNeverCrashes() {
    std::mt19937 random(1);
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
      std::string bytes = fixture();
      bytes[random() % bytes.size()] = "\0{}[]\",-\n=@9|\xff"[random() % 14];
      const Result<Document> document = read(bytes);
      refused += document ? 0 : 1;
      if (document) HLOSCOPE_VERIFY_OK(read(writeDocument(*document)));
    }
    QVERIFY(refused > 200);
  }

  void faultsAreNamed_data() {
    QTest::addColumn<std::string>("bytes");
    QTest::addColumn<int>("line");
    QTest::addColumn<std::string>("cause");
    const auto row = [](const std::string& bytes, int line, const char* cause) {
      QTest::newRow(cause) << bytes << line << std::string(cause);
    };
    const auto json = [](std::string_view text) { return withPart("session.json", text); };
    const auto lesson = [](std::string_view text) {
      return withPart("lesson.md", fmt::format("# T\n## P\n{}", text));
    };
    row("", 0, "empty");
    row("HloModule m\n", 1, "no session file");
    row("hloscope session 2\nanything at all", 1, "of version 2");
    row("hloscope session one\n", 1, "the format's version");
    row("hloscope session 1\n=== end\n", 0, "holds no module");
    row(json("{}") + "more", 9, "nothing may follow");
    row(withPart("m.hlo", ""), 4, "already a part called 'm.hlo'");
    row(withPart("d [base64]", "a?b"), 2, "not valid base64");
    row(json("{\n\"view\": {,}}"), 4, "not JSON");
    row(json(std::string(100'000, '[') + std::string(100'000, ']')), 3, "nests deeper");
    row(json(R"({"view": {"branch": -1}})"), 3, "'view.branch' must be a whole number");
    row(json(R"({"view": {"branch": 2}})"), 2, "names branch 2");
    row(json(R"({"view": {"sides": "left"}})"), 3, "one of: before, after, both");
    row(json(R"({"input": "n.hlo"})"), 2, "no part called 'n.hlo'");
    row(json(R"({"branches": [{"device": "./h100.txtpb"}]})"), 2, "neither a part of this file");
    row(json(R"({"branches": [{"overrides": [{"veto": ["a"]}]}]})"), 3,
        "'branches[1].overrides[1]'");
    row(json(R"({"branches": [{"passes": ["cse", "cse"]}]})"), 2, "listed twice");
    row(json(R"({"branches": [{"timings": [{"compile_ms": 1e999}]}]})"), 3, "overflow");
    row(json(R"({"annotations": [{"kind": "arrow"}]})"), 3, "annotation 1");
    row(withPart("lesson.md", "## P"), 2, "needs a title");
    row(lesson(R"(@show {"run": "step"})"), 5, "opening a page runs nothing");
    row(lesson("@shwo {}"), 5, "did you mean '@show'");
    row(lesson(R"(@button Go {"what_if": "w"})"), 5, "no @what-if is called 'w'");
    row(lesson("- [ ] a\n- [ ] b"), 4, "marked as right");
    row(lesson("so [[many"), 5, "a claim is written");
  }

  void faultsAreNamed() {
    QFETCH(std::string, bytes);
    QFETCH(int, line);
    QFETCH(std::string, cause);
    const Result<Document> document = read(bytes);
    QVERIFY(!document);
    QVERIFY2(document.error().message.find(cause) != std::string::npos,
             document.error().message.c_str());
    QCOMPARE(document.error().where.line, line);
  }

  void aMisspeltPartIsPointedOut() {
    std::vector<Diagnostic> warnings;
    HLOSCOPE_VERIFY_OK(readDocument(withPart("lessons.md", "# T"), warnings));
    QCOMPARE(warnings.size(), 1);
    QVERIFY(warnings.front().message.ends_with("did you mean 'lesson.md'?"));
  }

  void aRunnerIsNoFieldOfASession() {
    std::vector<Diagnostic> warnings;
    const auto document =
        readDocument(withPart("session.json", R"({"runner": "true", "veiw": {}})"), warnings);
    HLOSCOPE_VERIFY_OK(document);
    QCOMPARE(warnings.size(), 2);
    QVERIFY(warnings.back().message.ends_with("did you mean 'view'?"));
    QVERIFY(writeDocument(*document).find("runner") == std::string::npos);
  }

  void everyStepIsFoundByItsName() {
    const ModulePtr module = test::parseFile(test::sourcePath("resources/examples/tour.hlo"));
    const std::vector<StepPtr> steps =
        Timeline(makeWhatIfSteps([&] { return ModulePtr(module); }, {})).allSteps();
    for (size_t index = 0; index < steps.size(); ++index) {
      const std::string name = stepName(steps, index, Origin::Hloscope);
      QVERIFY(std::isalpha(name.front()) != 0);
      // Without waiting for any later step.
      QCOMPARE(*findStepName(std::span(steps).first(index + 1), false, name), index);
    }
    QCOMPARE(*findStepName(steps, true, "last"), steps.size() - 1);
    QVERIFY(!findStepName(steps, true, "cse#99"));
  }

  void aDumpIsPackedWholeAndAlwaysAlike() {
    const xla::Dump dump = *xla::openDump(test::sourcePath("tests/dumps/gpu_norm.tar.xz"));
    const Part part{"d", *packDump(dump.modules), true};
    const Result<Contents> contents = readContents(part, "s.hloscope");
    HLOSCOPE_VERIFY_OK(contents);
    QCOMPARE(contents->dump->modules.front()->files.size(), dump.modules.front()->files.size());
    QCOMPARE(contents->dump->modules.front()->dumpPath, "s.hloscope(d)");
    QVERIFY(*packDump(contents->dump->modules) == part.bytes);
    QVERIFY(!readContents({"d", part.bytes.substr(0, part.bytes.size() / 2), true}, ""));
  }

  void aProtoKeepsItsLargeConstants() {
    const xla::Dump dump = *xla::openDump(test::sourcePath("tests/dumps/gpu_norm.tar.xz"));
    const xla::Compilation& compilation = *dump.modules.front();
    const Loaded proto = load(*compilation.read(*compilation.input->proto));
    QVERIFY(proto.text.find("constant({...})") != std::string::npos);
    const Loaded again = load(textOf(proto.modules, proto.text));
    QCOMPARE(printModule(*again.modules.front()), printModule(*proto.modules.front()));
    QVERIFY(again.text.find("constant({...})") == std::string::npos);
  }

  // Each child does nothing but save, in turn, two versions that take milliseconds to write.
  void aHundredKillsDuringASaveLoseNothing() {
    const QTemporaryDir folder;
    const std::string path = folder.filePath("s.hloscope").toStdString();
    const std::array versions{withPart("a", std::string(2 << 20, 'a')),
                              withPart("b", std::string(1 << 20, 'b'))};
    HLOSCOPE_VERIFY_OK(writeSessionFile(path, versions[0]));
    std::mt19937 random(8);
    for (int kills = 0; kills < 100; ++kills) {
      std::array<int, 2> started{};
      QCOMPARE(pipe(started.data()), 0);
      char sign = 0;
      const int status = inChild(
          [&] {
            for (size_t turn = kills; write(started[1], &sign, 1) == 1; ++turn)
              if (!writeSessionFile(path, versions[turn % 2])) break;
            return 1;
          },
          [&](pid_t child) {
            if (::read(started[0], &sign, 1) == 1) QThread::usleep(random() % 8000);
            kill(child, SIGKILL);
          });
      for (const int end : started) close(end);
      QVERIFY(WIFSIGNALED(status));
      const Result<std::string> bytes = readFile(path);
      QVERIFY(bytes && std::ranges::count(versions, *bytes) == 1);
    }
  }

  // A limit on the size of files fails a write halfway, as a full disk does.
  void aFullDiskLeavesTheOldFileWhole() {
    const QTemporaryDir folder;
    const std::string path = folder.filePath("s.hloscope").toStdString();
    HLOSCOPE_VERIFY_OK(writeSessionFile(path, fixture()));
    for (const size_t size : {200, 1 << 20}) {
      const int status = inChild([&] {
        std::signal(SIGXFSZ, SIG_IGN);
        const rlimit limit{100, 100};
        setrlimit(RLIMIT_FSIZE, &limit);
        return writeSessionFile(path, std::string(size, 'x')) ? 1 : 0;
      });
      QCOMPARE(status, 0);
      QCOMPARE(*readFile(path), fixture());
      QCOMPARE(QDir(folder.path()).entryList(QDir::Files), QStringList{"s.hloscope"});
    }
  }

  void anUnwritableFileIsLeftWhole() {
    const QTemporaryDir folder;
    const std::string path = folder.filePath("s.hloscope").toStdString();
    HLOSCOPE_VERIFY_OK(writeSessionFile(path, fixture()));
    QVERIFY(!writeSessionFile(path + "/below", "x"));
    QVERIFY(!writeSessionFile(folder.path().toStdString(), "x"));
    QFile::setPermissions(QString::fromStdString(path), QFile::ReadOwner);
    // Nothing is unwritable for the superuser.
    if (geteuid() != 0) QVERIFY(!writeSessionFile(path, "x"));
    QCOMPARE(*readFile(path), fixture());
  }
};

}  // namespace hloscope::document

HLOSCOPE_SUITE(hloscope::document::FormatTest)
#include "format_test.moc"
