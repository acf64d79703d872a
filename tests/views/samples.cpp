#include "tests/views/samples.h"

#include <QApplication>

#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace hloscope::test {
namespace {

[[maybe_unused]] const bool kHasWidgets =
    registerApplication([](int& argc, char** argv) -> std::unique_ptr<QCoreApplication> {
      qputenv("QT_QPA_PLATFORM", "offscreen");
      return std::make_unique<QApplication>(argc, argv);
    });

}  // namespace

InstrId idOf(const Module& module, std::string_view name) {
  return module.findInstruction(name).value();
}

Step stepFrom(const ModulePtr& module, const std::function<void(Editor&)>& edit) {
  Editor editor(*module);
  edit(editor);
  return {.pass = "by-hand",
          .pipeline = "tests",
          .before = module,
          .module = std::make_shared<const Module>(editor.snapshot()),
          .lineage = editor.lineage(),
          .edits = editor.edits(),
          .rewriteEnds = {editor.edits().size()}};
}

views::ComparisonPtr compared(Step step) {
  return views::compare(std::make_shared<const Step>(std::move(step)), 1, Origin::Hloscope, h100());
}

views::ComparisonPtr asGiven(const ModulePtr& module) {
  return views::compare(inputStep(module), 0, Origin::Hloscope, h100());
}

ModulePtr diamond() {
  return parse(R"(HloModule diamond
ENTRY main {
  x = f32[256] parameter(0)
  a = f32[256] exponential(x), metadata={op_name="jit(f)/<b>exp</b>"}
  b = f32[256] negate(a)
  ROOT out = f32[256] add(a, b)
})");
}

void fuseNegate(Editor& editor) {
  const CompId entry = editor.module().header.entry;
  const InstrId x = idOf(editor.module(), "x");
  const InstrId a = idOf(editor.module(), "a");
  const InstrId b = idOf(editor.module(), "b");
  const Shape shape = editor[x].shape;
  const CompId body = editor.addComputation("body");
  const InstrId input = editor.add(body, {.op = Op::Parameter, .name = "input", .shape = shape});
  const InstrId again = editor.add(
      body, {.op = Op::Exponential, .name = "again", .shape = shape, .operands = {input}}, a);
  const InstrId fused = editor.add(
      entry,
      {.op = Op::Fusion, .name = "fused", .shape = shape, .operands = {x}, .callees = {body}}, b);
  editor.replaceUses(b, fused);
  editor.update(b, [&](Instruction& moved) {
    moved.parent = body;
    moved.operands = {again};
  });
  editor.setRoot(body, b);
}

std::string chainText(int length) {
  std::string text =
      "HloModule chain\nENTRY main {\n  p = f32[4] parameter(0)\n  one = f32[] constant(1)\n"
      "  ones = f32[4] broadcast(one), dimensions={}\n  v0 = f32[4] add(p, ones)\n";
  for (int link = 1; link < length; ++link)
    text += fmt::format("  v{} = f32[4] clamp(v0, v{}, ones)\n", link, link - 1);
  return text + "}\n";
}

views::LayoutServicePtr layoutService(const QString& fault, std::chrono::milliseconds deadline) {
  return std::make_shared<views::LayoutService>(
      QString::fromStdString(programPath("layout_worker")), QStringList{fault}, deadline);
}

}  // namespace hloscope::test
