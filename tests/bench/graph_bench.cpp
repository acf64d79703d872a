#include <fmt/format.h>
#include <QAction>
#include <QApplication>
#include <QMouseEvent>
#include <algorithm>
#include <ctime>

#include "passes/pipeline.h"
#include "tests/support/fixtures.h"
#include "tests/views/scene_checks.h"
#include "views/graph/graph_view.h"

// The measurements behind window.py that need the graph's own code. Prints lines of numbers.
//
//   graph_bench pan FILE        CPU ms a frame: in the overview, in an open layer, ungrouped
//   graph_bench order FILE...   for each: pairs and those kept, stepping; the same, each afresh

namespace hloscope::test {
namespace {

using namespace views;

constexpr int kFrames = 200;
constexpr double kReadingZoom = 0.75;

LayoutServicePtr layouts() {
  return std::make_shared<LayoutService>(QString::fromStdString(programPath("hloscope")));
}

double threadMs() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

void settle(const GraphView& view) {
  while (hasBusyJobs(view)) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  QApplication::processEvents();
}

// The mean of a drag in a circle around one instruction, from the mouse event to the pixels.
double frameMs(GraphCanvas& canvas, InstrId around) {
  Camera camera{kReadingZoom};
  const Scene& scene = *canvas.scene();
  camera.pin(scene.nodes().at(scene.nodeOf(around)).box.center(), canvas.stage().center());
  canvas.setCamera(camera);
  const auto send = [&](QEvent::Type type, int frame) {
    const double angle = 4 * M_PI * frame / kFrames;
    const QPointF at =
        canvas.stage().center() + 150 * QPointF(std::sin(angle), 1 - std::cos(angle));
    QMouseEvent event(type, at, at, Qt::LeftButton, Qt::LeftButton, {});
    QApplication::sendEvent(&canvas, &event);
    QApplication::processEvents();
  };
  send(QEvent::MouseButtonPress, 0);
  const double start = threadMs();
  for (int frame = 1; frame <= kFrames; ++frame) send(QEvent::MouseMove, frame);
  const double spent = threadMs() - start;
  send(QEvent::MouseButtonRelease, kFrames);
  return spent / kFrames;
}

void measurePanning(const std::string& path) {
  const ModulePtr module = loadFile(path).modules.at(0);
  // The middle one of the layers' activations, which every size of the model has.
  std::vector<InstrId> marks = module->entry().instructions;
  std::erase_if(marks, [&](InstrId id) { return (*module)[id].op != Op::Tanh; });
  const InstrId around = marks.at(marks.size() / 2);
  Selection selection;
  GraphView view(selection, layouts());
  view.resize(1200, 900);
  view.show();
  view.setComparison(compare(inputStep(module), 0, Origin::Hloscope, h100()), Sides::After);
  for (const SceneOptions& options :
       {SceneOptions{.grouped = true}, {.grouped = true, .revealed = {around}}, {}}) {
    view.restore({options});
    settle(view);
    fmt::print("{:.3f} ", frameMs(view.canvas(Side::After), around));
  }
  fmt::print("\n");
}

// As the window steps, but with no instruction hidden in a group.
void measureOrder(const std::string& path) {
  const LayoutServicePtr service = layouts();
  LayoutClient client(*service, {});
  Timeline timeline(makePipeline(parseFile(path)).value());
  std::array<ScenePtr, 2> last;
  std::array<Steadiness, 2> totals;
  for (size_t index = 0; const StepPtr step = timeline.step(index); ++index) {
    const ComparisonPtr comparison = compare(step, index, Origin::Hloscope, h100());
    if (index > 0 && !comparison->changed()) continue;
    for (const bool afresh : {false, true}) {
      SceneRequest request{comparison};
      if (!afresh && last[afresh]) request.guides = {last[afresh]};
      const ScenePtr scene = buildScenes(request, client).value().front();
      if (!comparison->diff.empty())
        totals[afresh] += steadiness(*last[afresh], *scene, *comparison);
      last[afresh] = scene;
    }
  }
  fmt::print("{} {} {} {}\n", totals[0].pairs, totals[0].kept, totals[1].pairs, totals[1].kept);
}

}  // namespace
}  // namespace hloscope::test

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  std::setlocale(LC_NUMERIC, "C");
  const bool panning = argc > 1 && std::string_view(argv[1]) == "pan";
  for (int argument = 2; argument < argc; ++argument)
    (panning ? hloscope::test::measurePanning : hloscope::test::measureOrder)(argv[argument]);
  return hloscope::views::waitForBackgroundWork(std::chrono::minutes(1)) ? 0 : 1;
}
