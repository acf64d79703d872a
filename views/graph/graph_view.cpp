#include "views/graph/graph_view.h"

#include <QBoxLayout>
#include <QSplitter>

#include "views/common/wording.h"

namespace hloscope::views {

GraphView::GraphView(Selection& selection, LayoutServicePtr layouts, QWidget* parent)
    : QWidget(parent),
      selection_(selection),
      layouts_(std::move(layouts)),
      failure_(new Notice),
      isolation_(new Notice),
      canvases_{new GraphCanvas(selection, Side::Before), new GraphCanvas(selection, Side::After)} {
  auto* splitter = new QSplitter;
  splitter->setChildrenCollapsible(false);
  for (GraphCanvas* pane : canvases_) {
    splitter->addWidget(pane);
    connect(pane, &GraphCanvas::toggleRequested, this, [this](InstrId id, bool open) {
      options_.toggled[id] = open;
      layOut(id);
    });
  }
  splitter->setSizes({10000, 10000});
  canvases_[0]->setPartner(canvases_[1]);
  canvases_[1]->setPartner(canvases_[0]);
  canvas(Side::Before).hide();
  setFocusProxy(&canvas(Side::After));

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(failure_);
  column->addWidget(isolation_);
  column->addWidget(splitter, 1);

  connect(failure_, &Notice::buttonClicked, this, [this] { layOut(selection_.primary()); });
  connect(isolation_, &Notice::buttonClicked, this, &GraphView::toggleIsolation);
  slow_.setSingleShot(true);
  slow_.setInterval(250);
  connect(&slow_, &QTimer::timeout, this, [this] {
    for (GraphCanvas* pane : canvases_) pane->setPending("Laying out…");
  });
}

void GraphView::setComparison(ComparisonPtr comparison, Sides sides) {
  comparison_ = std::move(comparison);
  sides_ = sides;
  layOut(selection_.primary());
}

void GraphView::clear() {
  job_.cancel();
  comparison_.reset();
  options_ = {};
  isolation_->hide();
  for (GraphCanvas* pane : canvases_) pane->setScene(nullptr, nullptr);
  slow_.start();
}

void GraphView::openFusions(SceneOptions::Opened which) {
  options_.fusions = which;
  options_.toggled.clear();
  layOut(selection_.primary());
}

void GraphView::toggleIsolation() {
  const Instruction* subject = comparison_ ? comparison_->find(selection_.primary()) : nullptr;
  if (options_.focus.empty() && subject != nullptr) {
    options_.focus = selection_.ids();
    isolation_->post(Notice::Tone::Information,
                     QString("Only what is within %1 of %2.")
                         .arg(counted(options_.radius, "edge"), shown(subject->name, 60)),
                     "Show All");
  } else if (!options_.focus.empty()) {
    options_.focus.clear();
    isolation_->hide();
  } else {
    return;
  }
  layOut(InstrId::None);
}

void GraphView::fit() {
  for (GraphCanvas* pane : canvases_) pane->fit();
}

void GraphView::zoomBy(double factor) {
  for (GraphCanvas* pane : canvases_) pane->zoomBy(factor);
}

void GraphView::showEvent(QShowEvent* /*event*/) {
  if (!stale_) return;
  for (GraphCanvas* pane : canvases_) pane->setScene(nullptr, nullptr);
  layOut(InstrId::None);
}

void GraphView::layOut(InstrId anchor) {
  job_.cancel();
  stale_ = !isVisible();
  if (!comparison_ || stale_) return;
  failure_->hide();
  if (!slow_.isActive()) slow_.start();
  job_.run(
      [comparison = comparison_, sides = sides_, options = options_,
       layouts = layouts_](const std::stop_token& stop) {
        LayoutClient client(*layouts, stop);
        return buildScenes(*comparison, sides, options, client);
      },
      [this, anchor](const Result<std::vector<ScenePtr>>& scenes) { present(scenes, anchor); });
}

void GraphView::present(const Result<std::vector<ScenePtr>>& scenes, InstrId anchor) {
  slow_.stop();
  if (!scenes)
    failure_->post(Notice::Tone::Error,
                   "The graph could not be laid out: " + shown(scenes.error().message), "Retry");
  const std::vector<Side> sides = comparison_->visible(sides_);
  for (const Side side : {Side::Before, Side::After}) {
    const auto position = std::ranges::find(sides, side);
    const bool wanted = position != sides.end();
    canvas(side).setVisible(wanted);
    canvas(side).setScene(comparison_,
                          wanted && scenes ? (*scenes)[position - sides.begin()] : nullptr, anchor);
  }
  for (GraphCanvas* pane : canvases_) pane->reframe();
}

}  // namespace hloscope::views
