#include "views/graph/graph_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QSplitter>

#include "views/common/wording.h"
#include "views/graph/graph_bars.h"

namespace hloscope::views {

// What a layout job makes, by side.
struct GraphView::Pictures {
  std::array<ScenePtr, 2> scenes;
  std::array<NodeMatch, 2> changes;       // from what that canvas showed
  std::array<std::vector<int>, 2> pairs;  // each node's like on the other side
};

GraphView::GraphView(Selection& selection, LayoutServicePtr layouts, QWidget* parent)
    : QWidget(parent),
      selection_(selection),
      layouts_(std::move(layouts)),
      failure_(new Notice),
      narrowed_(new Notice),
      canvases_{new GraphCanvas(selection, Side::Before), new GraphCanvas(selection, Side::After)} {
  auto* splitter = new QSplitter;
  splitter->setChildrenCollapsible(false);
  for (GraphCanvas* pane : canvases_) {
    splitter->addWidget(pane);
    connect(pane, &GraphCanvas::toggleRequested, this,
            [this, pane](int node) { toggle(*pane, node); });
    connect(pane, &GraphCanvas::trailChanged, this, &GraphView::updateBreadcrumb);
  }
  splitter->setSizes({10000, 10000});
  canvas(Side::Before).hide();
  setFocusProxy(&canvas(Side::After));
  buildActions();

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(failure_);
  column->addWidget(narrowed_);
  column->addWidget(buildTopBar());
  column->addWidget(splitter, 1);
  column->addWidget(buildBottomBar());

  connect(failure_, &Notice::buttonClicked, this, [this] { layOut(Aim::Hold); });
  connect(narrowed_, &Notice::buttonClicked, this, [this] { narrowTo({}, false, false); });
  connect(&selection, &Selection::changed, this, [this](const QObject* source) {
    if (source == canvases_[0] || source == canvases_[1])
      leader_ = source == canvases_[0] ? Side::Before : Side::After;
    else
      reveal(selection_.ids(), true);
    updateControls();
  });
  connect(&selection, &Selection::evidenceChanged, this, [this] {
    if (!selection_.evidence().empty()) reveal(selection_.evidence(), false);
  });
  slow_.setSingleShot(true);
  slow_.setInterval(250);
  connect(&slow_, &QTimer::timeout, this, [this] {
    for (GraphCanvas* pane : canvases_) pane->setPending("Laying out…");
  });
  updateControls();
}

void GraphView::setComparison(ComparisonPtr comparison, Sides sides) {
  const ComparisonPtr old = std::exchange(comparison_, std::move(comparison));
  const bool sameModules = old && old->before.module == comparison_->before.module &&
                           old->after.module == comparison_->after.module;
  const bool samePicture = sameModules && old->visible(sides_) == comparison_->visible(sides) &&
                           old->diff.empty() == comparison_->diff.empty() &&
                           options_.coloring != Coloring::Time;
  sides_ = sides;
  if (samePicture) {
    if (!job_.busy()) showCaptions();
    return updateControls();
  }
  if (!sameModules) {
    keepRevealed();
    options_.revealed = selection_.ids();
  }
  layOut(Aim::Hold);
}

void GraphView::setRun(std::shared_ptr<const Timings> run) {
  if (run == run_) return;
  run_ = std::move(run);
  if (options_.coloring == Coloring::Time) layOut(Aim::Hold);
}

void GraphView::clear() {
  job_.cancel();
  comparison_.reset();
  run_.reset();
  options_ = {.radius = options_.radius,
              .overlaid = options_.overlaid,
              .grouped = true,
              .coloring = options_.coloring};
  for (GraphCanvas* pane : canvases_) pane->setScene(nullptr);
  legend_->setLegend({}, nullptr);
  updateControls();
  slow_.start();
}

void GraphView::setOverlaid(bool overlaid) {
  if (std::exchange(options_.overlaid, overlaid) != overlaid) layOut(Aim::Hold);
}

void GraphView::openFusions(SceneOptions::Opened which) {
  keepRevealed();
  options_.fusions = which;
  options_.toggled.clear();
  if (which == SceneOptions::Opened::None) options_.groups.clear();
  // Asked for by hand, they open however many they are.
  if (which == SceneOptions::Opened::Changed && comparison_)
    for (const KernelChange& change : comparison_->fusions)
      if (change.kernel != InstrId::None) options_.toggled[change.kernel] = true;
  layOut(Aim::Hold);
}

void GraphView::addHeadline(QWidget* headline) {
  auto* column = static_cast<QBoxLayout*>(layout());
  column->insertWidget(column->indexOf(findChild<QSplitter*>()), headline);
}

void GraphView::fit() { leader().fit(); }

void GraphView::zoomBy(double factor) { leader().zoomBy(factor); }

GraphCanvas& GraphView::leader() const {
  if (canvas(leader_).scene()) return canvas(leader_);
  return canvas(canvas(Side::Before).scene() ? Side::Before : Side::After);
}

std::vector<ScenePtr> GraphView::scenes() const {
  std::vector<ScenePtr> shown;
  for (const GraphCanvas* pane : canvases_)
    if (pane->scene()) shown.push_back(pane->scene());
  return shown;
}

GraphState GraphView::state() const {
  GraphState state{options_};
  const GraphCanvas& pane = leader();
  if (!pane.scene()) return state;
  state.zoom = pane.zoom();
  const QRectF view = pane.camera().toScene(pane.stage());
  state.centre = view.center();
  for (const int index : pane.scene()->nodesNear(view)) {
    const SceneNode& node = pane.scene()->nodes()[index];
    const QPointF away = view.center() - node.box.topLeft();
    if (node.isGroup() || (state.landmark != InstrId::None &&
                           away.manhattanLength() >= state.centre.manhattanLength()))
      continue;
    state.landmark = node.id;
    state.centre = away;
  }
  return state;
}

void GraphView::restore(const GraphState& state) {
  options_ = state.options;
  restoring_ = state;
  layOut(Aim::Frame);
}

// From now on, what is open stays open whatever is selected.
void GraphView::keepRevealed() {
  for (const ScenePtr& scene : scenes())
    for (const SceneNode& node : scene->nodes())
      if (node.revealed)
        (node.isGroup() ? options_.groups[node.group] : options_.toggled[node.id]) = true;
  options_.revealed.clear();
  options_.revealInFusions = false;
}

void GraphView::toggle(GraphCanvas& canvas, int node) {
  keepRevealed();
  const SceneNode& subject = canvas.scene()->nodes()[node];
  if (subject.isGroup()) {
    options_.groups[subject.group] = !subject.open;
  } else {
    for (const InstrId id : {subject.id, comparison_->diff.beforeOf(subject.id),
                             comparison_->diff.afterOf(subject.id)})
      if (id != InstrId::None) options_.toggled[id] = !subject.open;
  }
  leader_ = &canvas == canvases_[0] ? Side::Before : Side::After;
  layOut(Aim::Toggled);
}

// Opens the way to those that are hidden in closed nodes. What was open only for an earlier
// selection closes again, so that going through a search's matches does not open everything.
void GraphView::reveal(const std::vector<InstrId>& ids, bool inFusions) {
  // Beyond a few, as for a line of source, the closed groups show better where they are.
  constexpr size_t kMostRevealed = 24;
  const std::vector<InstrId> few(ids.begin(),
                                 ids.size() > kMostRevealed ? ids.begin() + 1 : ids.end());
  const auto hides = [&](const ScenePtr& scene) {
    return std::ranges::any_of(few, [&](InstrId id) {
      const int index = scene->nodeOf(id);
      if (index < 0) return false;
      const SceneNode& node = scene->nodes()[index];
      return node.id != id && node.openable && !node.open && (inFusions || node.isGroup());
    });
  };
  const bool pending = stale_ || job_.busy() || !leader().scene();
  if (few.empty() || (!pending && std::ranges::none_of(scenes(), hides))) return;
  if (!inFusions) keepRevealed();
  options_.revealed = few;
  options_.revealInFusions = inFusions;
  layOut(inFusions ? Aim::Selection : Aim::Hold);
}

void GraphView::showEvent(QShowEvent* /*event*/) {
  if (stale_) layOut(Aim::Hold);
}

void GraphView::layOut(Aim aim) {
  job_.cancel();
  if (aim != Aim::Hold) aim_ = aim;
  updateControls();
  stale_ = !isVisible();
  if (!comparison_ || stale_) return;
  failure_->hide();
  if (!slow_.isActive()) slow_.start();
  SceneRequest request{comparison_, sides_, options_, run_};
  if (!afresh_) request.guides = scenes();
  job_.run(
      [request, layouts = layouts_, old = std::array{canvases_[0]->scene(), canvases_[1]->scene()}](
          const std::stop_token& stop) -> Result<Pictures> {
        LayoutClient client(*layouts, stop);
        const std::vector<ScenePtr> scenes = HLO_TRY(buildScenes(request, client));
        Pictures pictures;
        for (const ScenePtr& scene : scenes) {
          const auto side = static_cast<size_t>(scene->side());
          pictures.scenes[side] = scene;
          if (old[side]) pictures.changes[side] = matchNodes(old[side], *scene);
        }
        if (scenes.size() == 2) {
          pictures.pairs = {matchNodes(scenes[0], *scenes[1]).targets,
                            matchNodes(scenes[1], *scenes[0]).targets};
        }
        return pictures;
      },
      [this](const Result<Pictures>& pictures) { present(pictures); });
}

void GraphView::present(const Result<Pictures>& pictures) {
  slow_.stop();
  if (!pictures) {
    failure_->post(Notice::Tone::Error,
                   "The graph could not be laid out: " + shown(pictures.error().message), "Retry");
    for (GraphCanvas* pane : canvases_) pane->setScene(nullptr);
    legend_->setLegend({}, nullptr);
    return;
  }
  const bool hadFocus = canvases_[0]->hasFocus() || canvases_[1]->hasFocus();
  // A canvas that comes into view has no place of its own to hold.
  if (!canvas(leader_).scene() || !pictures->scenes[static_cast<size_t>(leader_)])
    leader_ =
        leader().scene() && leader().scene()->side() == Side::Before ? Side::Before : Side::After;
  for (size_t side = 0; side < 2; ++side) canvases_[side]->setVisible(!!pictures->scenes[side]);
  // The canvases need their new widths before their cameras are aimed.
  layout()->activate();
  findChild<QSplitter*>()->refresh();
  placeCameras(*pictures);
  setFocusProxy(&leader());
  if (hadFocus) leader().setFocus();
  legend_->setLegend(leader().scene()->legend(), leader().scene());
  showCaptions();
  updateControls();
  Q_EMIT presented();
}

void GraphView::placeCameras(const Pictures& pictures) {
  const Aim aim = std::exchange(aim_, Aim::Hold);
  afresh_ = false;
  for (GraphCanvas* pane : canvases_) pane->setPartner(nullptr, {});
  for (size_t side = 0; side < 2; ++side)
    canvases_[side]->setScene(pictures.scenes[side], pictures.changes[side], aim);
  if (pictures.scenes[0] && pictures.scenes[1])
    for (size_t side = 0; side < 2; ++side)
      canvases_[side]->setPartner(canvases_[1 - side], pictures.pairs[side]);
  GraphCanvas& pane = leader();
  pane.reframe();
  pane.leadPartner();
  if (const std::optional<GraphState> state = std::exchange(restoring_, std::nullopt);
      state && state->zoom > 0) {
    const int node = pane.scene()->nodeOf(state->landmark);
    Camera camera{state->zoom};
    camera.pin(state->centre + (node < 0 ? QPointF() : pane.scene()->nodes()[node].box.topLeft()),
               pane.stage().center());
    pane.setCamera(camera);
  }
  if (command("graph-animate").isChecked())
    for (size_t side = 0; side < 2; ++side) canvases_[side]->animate(pictures.changes[side]);
}

void GraphView::showCaptions() {
  for (GraphCanvas* pane : canvases_)
    if (pane->scene()) pane->setCaption(captionOf(*comparison_, *pane->scene()));
}

}  // namespace hloscope::views
