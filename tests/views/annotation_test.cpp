#include <QUndoStack>
#include <random>

#include "tests/support/fixtures.h"
#include "tests/support/suite.h"
#include "tests/views/samples.h"
#include "views/annotations/annotation_model.h"
#include "views/annotations/pinning.h"
#include "views/annotations/placement.h"
#include "views/common/wrapping.h"
#include "views/graph/scene_builder.h"

namespace hloscope::test {

using namespace views;
using Kind = Annotation::Kind;

class AnnotationTest : public QObject {
  Q_OBJECT

  static Annotation randomAnnotation(std::mt19937& random, const std::vector<std::string>& names) {
    const auto pick = [&](size_t count) { return random() % count; };
    constexpr std::array kWords{
        "read",   "twice,",      "<b>", "naïve",
        "\"so\"", "line\nbreak", "\\N", "averyveryveryveryveryveryveryverylongwordthatfitsnoline"};
    Annotation annotation{.kind = static_cast<Kind>(pick(4)), .ink = Annotation::Ink(pick(5))};
    for (size_t pins = annotation.kind == Kind::Arrow ? 2 : 1 + pick(3); pins > 0; --pins)
      annotation.pins.push_back({names[pick(names.size())]});
    for (size_t words = 1 + pick(14); words > 0; --words)
      (annotation.text += kWords[pick(kWords.size())]) += ' ';
    if (pick(3) == 0)
      annotation.offset = {static_cast<int>(pick(300)) - 150, static_cast<int>(pick(300)) - 150};
    return annotation;
  }

  static std::vector<ScenePtr> scenesOf(const ComparisonPtr& comparison, SceneOptions options) {
    const LayoutServicePtr service = layoutService();
    LayoutClient client(*service, {});
    return buildScenes({comparison, Sides::Both, std::move(options)}, client).value();
  }

  const ComparisonPtr fused_ = compared(stepFrom(diamond(), fuseNegate));

 private Q_SLOTS:
  void whatIsWrittenReadsBack() {
    std::mt19937 random(8);
    constexpr std::array kSteps{"", "0", "12", "007", "last", "cse", "99999999999999999999", "-1"};
    Annotations all{{.kind = Kind::Caption, .text = "A caption"}};
    for (int count = 0; count < 200; ++count) {
      Annotation& each = all.emplace_back(randomAnnotation(random, {"a", "fusion.1", "%x"}));
      for (std::string* step : {&each.from, &each.until, &each.pins[0].step})
        *step = kSteps[random() % kSteps.size()];
      if (count % 3 == 0) each.branch = each.pins.back().computation = "Veto a, b";
    }
    QVERIFY(annotationsFromJson(annotationsToJson(all)).value() == all);
  }

  void aFaultNamesItsPlace() {
    const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
    for (const auto& [text, message] : std::initializer_list<std::pair<std::string, const char*>>{
             {"{}", "must be a JSON array"},
             {"[\n{\"on\": }]", "line 2"},
             {R"([{"on": "a", "text": "t"}, {"on": "a"}])", "annotation 2: a note needs a text"},
             {R"([{"kind": "arrow", "on": ["a"]}])", "two instructions"},
             {R"([{"kind": "star"}])", "note, highlight"},
             {R"([{"on": "a", "txet": "t"}])", "no field 'txet'"},
             {R"([{"on": "a", "text": "t", "offset": [1e300, 0]}])", "'offset'"},
             {R"([{"on": "a", "text": "t", "offset": [1e999, 0]}])", "1e999"},
             {R"([{"on": "a", "text": "t", "from": -1}])", "'from'"},
             {R"([{"text": "t", "on": )" + deep + "}]", "'on'"}}) {
      const Result<Annotations> read = annotationsFromJson(text);
      QVERIFY2(!read && read.error().message.find(message) != std::string::npos, message);
    }
  }

  void everyEditCanBeUndoneInItsOwnModule() {
    QUndoStack stack;
    AnnotationModel model(stack, nullptr);
    const Annotation note{.pins = {{"a"}}, .text = "one"};
    model.add(note);
    model.replace(0, note);
    QCOMPARE(stack.count(), 1);
    model.replace(0, {.pins = {{"a"}}, .text = "two"});
    model.showModule(1);
    QVERIFY(model.all().empty());
    stack.undo();
    QVERIFY(model.all().empty() && model.of(0) == Annotations{note});
    model.showModule(0);
    model.remove(0);
    QCOMPARE(stack.undoText(), "Remove Note");
    stack.undo();
    QVERIFY(model.all() == Annotations{note});
  }

  void aPinOnAClosedFusionsInstructionIsOnTheFusion() {
    const Annotations notes{{.pins = {{"b"}}, .text = "Moved"}};
    const auto scenes = scenesOf(fused_, {.fusions = SceneOptions::Opened::None});
    const std::vector<AnnotationLayer> layers = placeAnnotations(notes, *fused_, scenes);
    QVERIFY(layers[0].items.empty());
    const PlacedAnnotation& note = layers[1].items.at(0);
    QCOMPARE(scenes[1]->nodes()[note.nodes.at(0)].title(), "fused");
    QCOMPARE(note.lines, QStringList("b: Moved"));
  }

  void aPinOnWhatAPassMadeIsOnItsOriginBefore() {
    Annotation halo{.kind = Kind::Highlight};
    pinTo(halo, *fused_, std::array{idOf(*fused_->after.module, "again")});
    QVERIFY(halo.pins == std::vector<Pin>({{"again", "by-hand#1"}}));
    QCOMPARE(followPins(halo, *fused_, Side::Before),
             std::vector{idOf(*fused_->before.module, "a")});
    QCOMPARE(checkPins(fused_->branch(), {&halo, 1}).size(), 0U);
    halo.pins = {{"nobody"}, {"a", "no-pass"}};
    QCOMPARE(checkPins(fused_->branch(), {&halo, 1}).size(), 2U);
  }

  void aStepsNameOutlastsANewPassBeforeIt() {
    const auto branchOf = [&](std::initializer_list<const char*> passes, bool complete) {
      auto branch = std::make_shared<Branch>();
      for (const char* pass : passes)
        branch->steps.push_back(std::make_shared<const Step>(Step{.pass = pass}));
      branch->complete = complete;
      return branch;
    };
    const BranchPtr later = branchOf({"input", "new", "cse", "dce", "cse", "fusion"}, true);
    for (const bool complete : {false, true}) {
      const BranchPtr now = branchOf({"input", "cse", "dce", "cse", "fusion"}, complete);
      for (size_t index = 1; index < now->steps.size(); ++index)
        QCOMPARE(findStep(*later, nameOfStep({now, index})), index + 1);
    }
    for (const char* name : {"cse#3", "cse#0", "cse#", "#1"}) QVERIFY(!findStep(*later, name));
  }

  void stepsAndBranchesHideIt() {
    const auto shows = [&](const Annotation& each) { return isShown(each, *fused_, Side::Before); };
    QVERIFY(shows({}) && shows({.from = "by-hand", .until = "1"}));
    QVERIFY(!shows({.until = "0"}) && !shows({.from = "2"}) && !shows({.branch = "Veto a, b"}));
  }

  void noTextCoversANodeOrAnotherText() {
    std::mt19937 random(10);
    size_t placed = 0;
    for (const Workload& workload : workloads()) {
      const ComparisonPtr given = asGiven(parseFile(workload.path("full.hlo")));
      std::vector<std::string> names;
      for (const InstrId id : given->after.module->entry().instructions)
        names.push_back((*given->after.module)[id].name);
      // Most of them crowd around the same few nodes.
      names.resize(std::min<size_t>(names.size(), 4 + random() % 30));
      Annotations all(24);
      for (Annotation& each : all) each = randomAnnotation(random, names);
      const std::vector<ScenePtr> scenes = scenesOf(given, {});
      const Room room{.tight = random() % 4 == 0};
      const AnnotationLayer layer = placeAnnotations(all, *given, scenes, room).at(0);
      QCOMPARE(layer.items.size(), all.size());
      for (const PlacedAnnotation& item : layer.items) {
        ++placed;
        QVERIFY(layer.bounds.contains(item.label));
        QVERIFY(widestOf(item.lines, item.face) < item.label.width());
        for (const SceneNode& node : scenes[0]->nodes()) QVERIFY(!node.box.intersects(item.label));
        for (const PlacedAnnotation& other : layer.items)
          QVERIFY(&other == &item || !other.label.intersects(item.label));
      }
    }
    QVERIFY(placed > 200);
  }

  void aPinInAClosedGroupIsOnTheGroup() {
    const ComparisonPtr given = asGiven(parse(chainText(1200)));
    const Module& module = *given->after.module;
    const std::string name = module[module.entry().instructions[600]].name;
    const std::vector<ScenePtr> scenes = scenesOf(given, {.grouped = true});
    const Annotations notes{{.pins = {{name}}, .text = "Inside"}};
    const PlacedAnnotation note = placeAnnotations(notes, *given, scenes).at(0).items.at(0);
    const SceneNode& group = scenes[0]->nodes()[note.nodes.at(0)];
    QVERIFY(group.isGroup() && !group.open && !group.box.intersects(note.label));
    QVERIFY(note.lines.front().startsWith(QString::fromStdString(name)));
  }

  void wrappingLosesNothing() {
    const QString text = "a bb " + QString(90, 'c') + " 😀😀😀😀😀😀😀😀\n\nd";
    const QStringList lines = wrapText(text, Face::Body, 60);
    QCOMPARE(lines.join(""), QString(text).remove(' ').remove('\n').insert(1, ' '));
    for (const QString& line : lines) QVERIFY(line.isValidUtf16());
    QVERIFY(lines.contains("") && widestOf(lines, Face::Body) <= 68);
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::AnnotationTest)
#include "annotation_test.moc"
