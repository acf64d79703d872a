#include <QAction>
#include <QActionGroup>
#include <QBoxLayout>
#include <QComboBox>
#include <QContextMenuEvent>
#include <QGuiApplication>
#include <QMenu>
#include <QSpinBox>
#include <QToolButton>

#include "views/common/wording.h"
#include "views/graph/graph_bars.h"
#include "views/graph/graph_view.h"

// A graph view's actions, bars and context menu.

namespace hloscope::views {
namespace {

constexpr int kMaxRadius = 99;

QString nameOf(Coloring coloring) { return shown(kColoringNames[static_cast<size_t>(coloring)]); }

QHBoxLayout* makeRow(const char* name) {
  auto* bar = new QWidget;
  bar->setObjectName(name);
  bar->setAutoFillBackground(true);
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(12, 2, 8, 2);
  row->setSpacing(8);
  return row;
}

}  // namespace

QAction* GraphView::addCommand(const char* name, const QString& text,
                               const QList<QKeySequence>& keys, std::function<void()> act) {
  auto* action = new QAction(text, this);
  action->setObjectName(name);
  action->setShortcuts(keys);
  connect(action, &QAction::triggered, this, [this, act = std::move(act)] {
    act();
    Q_EMIT wanted();
  });
  menuActions_ << action;
  return action;
}

QAction& GraphView::command(const char* name) const {
  return *findChild<QAction*>(name, Qt::FindDirectChildrenOnly);
}

void GraphView::buildActions() {
  using Opened = SceneOptions::Opened;
  const auto separate = [this] { addCommand("", {}, {}, [] {})->setSeparator(true); };
  addCommand("graph-fit", "&Fit", {{"Space"}}, [this] { fit(); });
  addCommand("graph-zoom-in", "Zoom &In", {{"+"}, {"="}}, [this] { zoomBy(1.25); });
  addCommand("graph-zoom-out", "Zoom &Out", {{"-"}}, [this] { zoomBy(0.8); });
  separate();
  addCommand("graph-toggle", "Open or Clos&e", {},
             [this] { leader().toggle(leader().currentNode()); });
  addCommand("graph-close-enclosing", "Close What Is Aroun&d It", {{"Backspace"}},
             [this] { closeEnclosing(); });
  addCommand("graph-open-all", "Open &All Fusions", {{"O"}}, [this] { openFusions(Opened::All); });
  addCommand("graph-open-changed", "Open C&hanged Fusions", {{"Shift+O"}},
             [this] { openFusions(Opened::Changed); });
  addCommand("graph-close-all", "&Close All", {{"C"}}, [this] { openFusions(Opened::None); });
  addCommand("graph-groups", "&Group Large Graphs", {{"Shift+C"}}, [this] {
    options_.grouped = !options_.grouped;
    options_.revealed = selection_.ids();
    layOut(Aim::Frame);
  })->setCheckable(true);
  separate();
  QAction* changes = addCommand("graph-only-changes", "Only &What Changed", {{"Shift+U"}},
                                [this] { narrowTo({}, false, !options_.onlyChanges); });
  changes->setCheckable(true);
  changes->setIconText("Only what changed");
  changes->setToolTip("Hide all but the step's changes and their neighbours (Shift+U)");
  addCommand("graph-isolate", "Only the &Neighbourhood", {{"U"}}, [this] {
    toggleIsolation();
  })->setCheckable(true);
  addCommand("graph-widen", "Widen the Neigh&bourhood", {{"]"}},
             [this] { setRadius(options_.radius + 1); });
  addCommand("graph-narrow", "Na&rrow the Neighbourhood", {{"["}},
             [this] { setRadius(options_.radius - 1); });
  addCommand("graph-paths", "Only the &Paths Between Two", {{"Shift+P"}}, [this] {
    narrowTo(options_.paths ? std::vector<InstrId>() : selection_.ids(), !options_.paths, false);
  })->setCheckable(true);
  separate();
  auto* colorings = new QActionGroup(this);
  for (size_t index = 0; index < kColoringNames.size(); ++index) {
    const auto coloring = static_cast<Coloring>(index);
    const QString name = nameOf(coloring);
    QAction* action = addCommand(qPrintable("graph-color-" + name),
                                 "Colour by " + name.left(1).toUpper() + name.mid(1), {},
                                 [this, coloring] { setColoring(coloring); });
    colorings->addAction(action)->setCheckable(true);
  }
  addCommand("graph-next-color", "Ne&xt Colouring", {{"M"}}, [this] {
    setColoring(static_cast<Coloring>((static_cast<size_t>(options_.coloring) + 1) %
                                      kColoringNames.size()));
  });
  separate();
  addCommand("graph-afresh", "&Lay Out Afresh", {{"Y"}}, [this] {
    afresh_ = true;
    layOut(Aim::Hold);
  });
  QAction* animate = addCommand("graph-animate", "Ani&mate Changes", {}, [] {});
  animate->setCheckable(true);
  // With no screen there is nobody to watch, and a screenshot must not catch a box in flight.
  animate->setChecked(QGuiApplication::platformName() != "offscreen");
}

QWidget* GraphView::buildTopBar() {
  breadcrumb_ = new Breadcrumb;
  connect(breadcrumb_, &Breadcrumb::chosen, this, [this](int crumb) {
    const std::vector<int> trail = leader().trail();
    if (crumb == 0 || crumb > std::ssize(trail)) return fit();
    leader().fitNode(trail[crumb - 1]);
  });
  radius_ = new QSpinBox;
  radius_->setAccessibleName("Radius of the neighbourhood");
  radius_->setPrefix("Radius ");
  radius_->setRange(0, kMaxRadius);
  radius_->setFocusPolicy(Qt::TabFocus);
  connect(radius_, &QSpinBox::valueChanged, this, &GraphView::setRadius);
  auto* changes = new QToolButton;
  changes->setDefaultAction(&command("graph-only-changes"));
  changes->setAccessibleName(changes->text());
  QHBoxLayout* row = makeRow("graph-top-bar");
  row->addWidget(breadcrumb_, 1);
  row->addWidget(radius_);
  row->addWidget(changes);
  return row->parentWidget();
}

QWidget* GraphView::buildBottomBar() {
  coloring_ = new QComboBox;
  coloring_->setAccessibleName("Colour by");
  coloring_->setFocusPolicy(Qt::TabFocus);
  for (size_t index = 0; index < kColoringNames.size(); ++index)
    coloring_->addItem("Colour by " + nameOf(static_cast<Coloring>(index)));
  connect(coloring_, &QComboBox::currentIndexChanged, this,
          [this](int index) { setColoring(static_cast<Coloring>(index)); });
  legend_ = new LegendStrip;
  QHBoxLayout* row = makeRow("graph-bottom-bar");
  row->addWidget(legend_, 1);
  row->addWidget(coloring_);
  return row->parentWidget();
}

void GraphView::updateControls() {
  const bool open = comparison_ != nullptr;
  const bool isolated = !options_.focus.empty() && !options_.paths;
  for (QAction* action : menuActions_) action->setEnabled(open);
  const auto set = [&](const char* name, bool enabled, bool checked = false) {
    command(name).setEnabled(open && (enabled || checked));
    command(name).setChecked(checked);
  };
  set("graph-groups", true, options_.grouped);
  set("graph-only-changes", open && !comparison_->diff.empty(), options_.onlyChanges);
  set("graph-isolate", !selection_.ids().empty(), isolated);
  set("graph-widen", isolated);
  set("graph-narrow", isolated && options_.radius > 0);
  set("graph-paths", selection_.ids().size() == 2, options_.paths);
  command(qPrintable("graph-color-" + nameOf(options_.coloring))).setChecked(true);
  coloring_->setCurrentIndex(static_cast<int>(options_.coloring));
  radius_->setValue(options_.radius);
  radius_->setVisible(isolated);

  QStringList names;
  for (const InstrId id : options_.focus)
    if (const Instruction* found = open ? comparison_->find(id) : nullptr;
        found && names.size() < 2)
      names << shown(found->name, 48);
  if (names.empty()) names << "the instruction in focus";
  if (options_.focus.empty())
    narrowed_->hide();
  else
    narrowed_->post(Notice::Tone::Information,
                    options_.paths ? "Only the paths between " + names.join(" and ") + "."
                                   : QString("Only what is within %1 of %2.")
                                         .arg(counted(options_.radius, "edge"), names.join(" or ")),
                    "Show All");
  updateBreadcrumb();
}

void GraphView::updateBreadcrumb() {
  const GraphCanvas& pane = leader();
  const Scene* scene = pane.scene().get();
  QStringList crumbs;
  if (scene != nullptr) {
    // A focus may lie in a loop's body, which is then all that is drawn.
    const Member* first = scene->nodes().empty() ? nullptr : &scene->nodes()[0].members[0];
    crumbs << shown(first != nullptr ? scene->moduleOf(*first)[first->instruction->parent].name
                                     : scene->module()->entry().name,
                    40);
    for (const int node : pane.trail())
      crumbs << shown(scene->nodes()[node].title().toStdString(), 40);
  }
  breadcrumb_->setCrumbs(crumbs);
  const int current = scene != nullptr && comparison_ ? pane.currentNode() : -1;
  command("graph-toggle").setEnabled(current >= 0 && scene->nodes()[current].openable);
}

void GraphView::toggleIsolation() {
  const bool isolated = !options_.focus.empty() && !options_.paths;
  if (isolated || !selection_.ids().empty())
    narrowTo(isolated ? std::vector<InstrId>() : selection_.ids(), false, false);
}

// A part of a graph reads better laid out for itself than in its places in the whole.
void GraphView::narrowTo(std::vector<InstrId> focus, bool paths, bool onlyChanges) {
  options_.focus = std::move(focus);
  options_.paths = paths;
  options_.onlyChanges = onlyChanges;
  options_.revealed = selection_.ids();
  afresh_ = true;
  layOut(Aim::Frame);
}

void GraphView::setRadius(int radius) {
  radius = std::clamp(radius, 0, kMaxRadius);
  if (std::exchange(options_.radius, radius) != radius) layOut(Aim::Frame);
}

void GraphView::setColoring(Coloring coloring) {
  if (std::exchange(options_.coloring, coloring) != coloring) layOut(Aim::Hold);
}

void GraphView::closeEnclosing() {
  GraphCanvas& pane = leader();
  const std::vector<int> trail = pane.trail();
  const auto innermost = std::find_if(trail.rbegin(), trail.rend(), [&](int node) {
    return pane.scene()->nodes()[node].open && pane.scene()->nodes()[node].openable;
  });
  if (innermost != trail.rend()) pane.toggle(*innermost);
}

void GraphView::contextMenuEvent(QContextMenuEvent* event) {
  auto* menu = new QMenu(this);
  menu->setAccessibleName("Graph");
  menu->setAttribute(Qt::WA_DeleteOnClose);
  const auto offer = [&](QAction* action) {
    if (action->isEnabled()) menu->addAction(action);
  };
  std::ranges::for_each(contextActions_, offer);
  menu->addSeparator();
  for (const char* name : {"graph-toggle", "graph-close-enclosing", "graph-close-all"})
    offer(&command(name));
  menu->addSeparator();
  for (const char* name :
       {"graph-isolate", "graph-widen", "graph-narrow", "graph-paths", "graph-only-changes"})
    offer(&command(name));
  menu->addSeparator();
  menu->addMenu("Colour")->addActions(command("graph-color-op").actionGroup()->actions());
  for (const char* name : {"graph-fit", "graph-afresh"}) offer(&command(name));
  menu->popup(event->globalPos());
}

}  // namespace hloscope::views
