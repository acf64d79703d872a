#include "app/window/document_view.h"

#include <QAction>
#include <QActionGroup>
#include <QTimer>

#include "app/document/names.h"
#include "app/window/main_window.h"
#include "app/window/search_box.h"
#include "app/window/workspace.h"
#include "views/decisions/decision_view.h"

namespace hloscope {
namespace {

using document::SavedView;

constexpr double kLeastZoom = 1e-4, kMostZoom = 100, kFarthest = 1e8;

struct TabPage {
  const char *tab, *page, *action;
};

// The first of a tab's is the one that it starts with.
constexpr std::array kPages{TabPage{"kernels", "table", "showKernelTable"},
                            TabPage{"kernels", "roofline", "showRoofline"},
                            TabPage{"kernels", "steps", "showStepTimes"},
                            TabPage{"schedule", "order", "showOrder"},
                            TabPage{"schedule", "lifetimes", "showLifetimes"},
                            TabPage{"schedule", "peak", "showPeak"},
                            TabPage{"xla", "thunks", "showXlaThunks"},
                            TabPage{"xla", "memory", "showXlaMemory"},
                            TabPage{"xla", "allocations", "showXlaAllocations"},
                            TabPage{"xla", "options", "showXlaOptions"}};

// As --tab takes it.
std::string nameOfTab(const Workspace& workspace, int tab) {
  return workspace.tabText(tab).section(' ', 0, 0).toLower().toStdString();
}

bool isChecked(const Workspace& workspace, const char* name) {
  const auto* action = workspace.findChild<QAction*>(name);
  return action != nullptr && action->isChecked();
}

// As the user would, so that all that hangs on the action follows.
void setChecked(Workspace& workspace, const char* name, bool checked) {
  if (auto* action = workspace.findChild<QAction*>(name);
      action != nullptr && action->isChecked() != checked)
    action->trigger();
}

}  // namespace

ViewKeeper::ViewKeeper(MainWindow& window, QObject* parent) : QObject(parent), window_(window) {
  connect(&window.session(), &Session::compared, this, &ViewKeeper::arrive);
  for (const auto signal : {&Session::opened, &Session::closed})
    connect(&window.session(), signal, this, [this] { awaited_.reset(); });
}

void ViewKeeper::arrangeOnArrival(SavedView view) { awaited_ = std::move(view); }

void ViewKeeper::arrive() {
  Session& session = window_.session();
  const views::Comparison& comparison = *session.comparison();
  if (!awaited_ || session.seeking() || comparison.index != session.currentStep() ||
      comparison.branch().id != session.whereabouts().branch)
    return;
  // The scrubber selects what it stops at, so it goes first.
  if (const auto rewrites = std::exchange(awaited_->rewrites, std::nullopt);
      rewrites && *rewrites < std::ssize(comparison.after.step().rewriteEnds)) {
    window_.decisions_->showRewrites(*rewrites);
    return session.scrub(*rewrites);
  }
  const SavedView view = *std::exchange(awaited_, std::nullopt);
  document::Names missing;
  const document::InstructionNames names(comparison);
  showTab(view);
  window_.selection().select(names.find(view.select, missing));
  window_.selection().setEvidence(names.find(view.evidence, missing));
  window_.search_->setText(QString::fromStdString(view.search));
  showGraph(view.graph, missing);
  if (!missing.empty() &&
      document::findStepName(comparison.branch().steps, true, view.step) == comparison.index)
    Q_EMIT session.refused({.message = fmt::format("the saved view names what its step lacks: {}",
                                                   fmt::join(missing, ", "))});
  Q_EMIT arrived();
}

void ViewKeeper::showTab(const SavedView& view) {
  Workspace& workspace = window_.workspace();
  if (view.source) setChecked(workspace, "showSource", *view.source);
  int wanted = Workspace::Graph;
  for (int tab = 0; tab < workspace.count(); ++tab)
    if (workspace.isTabEnabled(tab) && workspace.isTabVisible(tab) &&
        nameOfTab(workspace, tab) == view.tab)
      wanted = tab;
  workspace.setCurrentIndex(wanted);
  const auto page = std::ranges::find_if(kPages, [&](const TabPage& each) {
    return each.tab == nameOfTab(workspace, wanted) &&
           (view.page.empty() || view.page == each.page);
  });
  if (page != kPages.end()) setChecked(workspace, page->action, true);
  workspace.setDiffStyle({view.sides, view.overlaid.value_or(wanted == Workspace::Text)});
}

void ViewKeeper::showGraph(const document::SavedGraph& graph, document::Names& missing) {
  const views::Comparison& comparison = *window_.session().comparison();
  views::GraphState state{document::sceneOptionsOf(graph, comparison, missing)};
  if (const auto& camera = graph.camera) {
    document::Names lost;
    const std::vector<InstrId> landmark =
        document::InstructionNames(comparison).find({&camera->landmark, 1}, lost);
    if (!landmark.empty()) state.landmark = landmark.front();
    if (!landmark.empty() || camera->landmark.empty())
      state.zoom = std::clamp(camera->zoom, kLeastZoom, kMostZoom);
    state.centre = {std::clamp(camera->x, -kFarthest, kFarthest),
                    std::clamp(camera->y, -kFarthest, kFarthest)};
  }
  window_.workspace().graph().restore(state);
}

SavedView ViewKeeper::current() const {
  if (awaited_) return *awaited_;
  SavedView view;
  savePlace(view);
  saveTab(view);
  view.search = window_.search_->text().toStdString();
  if (const views::ComparisonPtr& comparison = window_.session().comparison()) {
    const document::InstructionNames names(*comparison);
    view.select = names.of(window_.selection().ids());
    view.evidence = names.of(window_.selection().evidence());
    view.graph = saveGraph();
    if (comparison->index == window_.session().currentStep()) view.rewrites = comparison->rewrites;
  }
  return view;
}

void ViewKeeper::savePlace(SavedView& view) const {
  const Session& session = window_.session();
  const std::vector<RunPtr> runs = session.branches();
  const auto numberOf = [&](int id) {
    return std::ranges::find(runs, id, &BranchRun::id) - runs.begin() + 1;
  };
  const auto nameIn = [&](int64_t number, size_t step) {
    const views::Branch& branch = runs[number - 1]->branch();
    return step < branch.steps.size() ? document::stepName(branch.steps, step, branch.origin)
                                      : "last";
  };
  const Whereabouts here = session.whereabouts();
  view.branch = numberOf(here.branch);
  view.step = here.step == 0 ? "input" : nameIn(view.branch, here.step);
  const int64_t other = here.baseline ? numberOf(here.baseline->branch) : INT64_MAX;
  if (other > std::ssize(runs)) return;
  view.compare = document::SavedBaseline();
  if (other != view.branch) view.compare->branch = other;
  if (here.baseline->step) view.compare->step = nameIn(other, *here.baseline->step);
}

// The editor's text and a dump's file are no part of a session.
void ViewKeeper::saveTab(SavedView& view) const {
  const Workspace& workspace = window_.workspace();
  const int tab = workspace.currentIndex();
  if (const std::string name = nameOfTab(workspace, tab); name != "editor" && name != "file")
    view.tab = name;
  const views::DiffStyle style = workspace.diffStyle();
  view.sides = style.sides;
  if (tab != Workspace::Graph && style.overlaid != (tab == Workspace::Text))
    view.overlaid = style.overlaid;
  view.source = isChecked(workspace, "showSource");
  for (const TabPage& each : kPages)
    if (each.tab == view.tab && isChecked(workspace, each.action)) view.page = each.page;
}

document::SavedGraph ViewKeeper::saveGraph() const {
  const views::Comparison& comparison = *window_.session().comparison();
  const views::GraphState state = window_.workspace().graph().state();
  document::SavedGraph graph = document::savedGraphOf(state.options, comparison);
  const document::Names landmark = document::InstructionNames(comparison).of({&state.landmark, 1});
  // Behind another tab, the picture may be of an earlier step.
  if (state.zoom > 0 && window_.workspace().currentIndex() == Workspace::Graph &&
      (!landmark.empty() || state.landmark == InstrId::None))
    graph.camera = {state.zoom, landmark.empty() ? "" : landmark.front(),
                    std::round(state.centre.x()), std::round(state.centre.y())};
  return graph;
}

}  // namespace hloscope
