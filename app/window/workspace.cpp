#include "app/window/workspace.h"

#include <QActionGroup>
#include <QSplitter>
#include <QTabBar>

#include "views/common/sheet_pane.h"
#include "views/common/wording.h"
#include "views/compare/compare_view.h"
#include "views/fusions/fusion_sheet.h"
#include "views/layouts/layout_sheet.h"
#include "views/schedule/schedule_view.h"
#include "views/source/source_view.h"
#include "views/text/dump_file_view.h"
#include "views/text/listing_sheet.h"
#include "views/text/text_editor.h"
#include "views/xla/xla_view.h"

namespace hloscope {

using views::Comparison;
using views::Sides;

namespace {

QWidget* sideBySide(QWidget* main, QWidget* aside) {
  auto* splitter = new QSplitter;
  splitter->setChildrenCollapsible(false);
  splitter->addWidget(main);
  splitter->addWidget(aside);
  splitter->setSizes({6000, 4000});
  splitter->setFocusProxy(main);
  aside->hide();
  return splitter;
}

bool hasTwoDumps(const Comparison& comparison) {
  const auto &before = comparison.before.branch->compilation,
             &after = comparison.branch().compilation;
  return before && after && before != after;
}

// As when only more steps have arrived.
bool showsTheSame(const Comparison& a, const Comparison& b) {
  return a.before.module == b.before.module && a.after.module == b.after.module &&
         a.branch().id == b.branch().id && a.title() == b.title();
}

}  // namespace

Workspace::Workspace(views::Selection& selection, views::LayoutServicePtr layouts,
                     const QString& program)
    : selection_(selection),
      sideActions_(new QActionGroup(this)),
      graph_(new views::GraphView(selection, std::move(layouts))),
      source_(new views::SourceView(selection)),
      text_(new views::TextView(selection)),
      fusions_(new views::SheetPane(selection, views::FusionSheet::make, "kernel",
                                    "Step to a fusion pass to see what joined which kernel.")),
      layouts_(new views::SheetPane(
          selection, views::LayoutSheet::make, "layout",
          "Step to layout-assignment to see which layouts it chose, and why.")),
      schedule_(new views::ScheduleView(selection)),
      kernels_(new views::KernelView(selection, program)),
      xla_(new views::XlaView(selection, program)),
      compare_(new views::CompareView(selection)),
      editor_(new views::TextEditor),
      dumpFile_(new views::DumpFileView) {
  setAccessibleName("Views");
  tabBar()->setAccessibleName("Tabs");
  graph_->setAccessibleName("Graph");
  addPage({"Graph", sideBySide(graph_, source_)});
  addOwn("Text", text_);
  addOwn("Fusions", fusions_);
  addOwn("Layouts", layouts_);
  addOwn("Schedule", schedule_);
  addOwn("Kernels", kernels_);
  addOwn("XLA", xla_);
  pages_.back().applies = [](const Comparison& each) {
    return each.branch().compilation != nullptr;
  };
  // Tabs that only some comparisons have go here, each with addPane().
  addPane("Compare", compare_,
          [](const Comparison& each) { return each.span == views::Span::Branches; });
  addPage({"Editor", editor_});
  addPage({"File", dumpFile_, {}, [this]() -> std::vector<views::SheetPtr> {
             if (!dumpFile_->listing()) return {};
             return {std::make_shared<views::ListingSheet>(std::vector{dumpFile_->listing()})};
           }});
  setTabVisible(indexOf(dumpFile_), false);
  pages_[Text].overlaid = true;  // HLO's lines are too long for half the width

  buildActions();
  connectEditor();
  showTabs();
  connect(this, &QTabWidget::currentChanged, this, &Workspace::presentCurrent);
  connect(graph_, &views::GraphView::wanted, this, [this] { setCurrentIndex(Graph); });
  connect(&selection, &views::Selection::changed, this, [this](const QObject* origin) {
    if (origin == &layouts_->view()) showLayoutEvidence();
  });
}

void Workspace::addPage(Page page) {
  page.widget->setAccessibleName(page.title);
  const Page& added = pages_.emplace_back(std::move(page));
  addTab(added.widget, added.title);
}

void Workspace::addOwn(const QString& title, views::Pane* pane) {
  addPage({title, pane, std::bind_front(&views::Pane::setComparison, pane),
           std::bind_front(&views::Pane::sheets, pane)});
  connect(pane, &views::Pane::wanted, this, [this, pane] { setCurrentWidget(pane); });
}

views::SheetView& Workspace::fusions() const { return fusions_->view(); }
views::SheetView& Workspace::layouts() const { return layouts_->view(); }

void Workspace::setComparison(views::ComparisonPtr comparison, views::SourceTextPtr source) {
  const views::ComparisonPtr old = std::exchange(comparison_, std::move(comparison));
  const bool same = old && showsTheSame(*old, *comparison_);
  sourceText_ = std::move(source);
  text_->setSource(sourceText_);
  if (!same) {
    // The runs of other modules must not be taken for those of these.
    runs_.before = runs_.after = nullptr;
    kernels_->setRuns(runs_);
    graph_->setRun(nullptr);
    source_->setComparison(comparison_);
    for (Page& page : pages_) page.stale = true;
  } else if (old->branch().explainer != comparison_->branch().explainer ||
             old->before.branch->explainer != comparison_->before.branch->explainer) {
    for (int tab = Layouts; tab < count(); ++tab) pages_[tab].stale |= tab != Schedule;
  }
  graph_->setComparison(comparison_, graphSides());
  showTabs();
  if (hasTwoDumps(*comparison_) && !(old && hasTwoDumps(*old))) setCurrentWidget(compare_);
  presentCurrent();
}

void Workspace::setRuns(views::Runs runs) {
  if (runs == runs_) return;
  if (runs.after != runs_.after) graph_->setRun(runs.after);
  runs_ = std::move(runs);
  kernels_->setRuns(runs_);
  pages_[Kernels].stale = true;
  presentCurrent();
}

void Workspace::forgetFile() {
  comparison_.reset();
  sourceText_.reset();
  setRuns({});
  graph_->clear();
  source_->setComparison(nullptr);
  text_->setSource(nullptr);
  for (const Page& page : pages_)
    if (page.present) page.present(nullptr, {});
  dumpFile_->forget();
  if (currentWidget() == dumpFile_) setCurrentIndex(Graph);
  setTabVisible(indexOf(dumpFile_), false);
  enableActions();
}

// A new order is no change to a graph, so that needs no second picture.
Sides Workspace::graphSides() const { return comparison_->diff.empty() ? Sides::After : sides_; }

void Workspace::restyle() {
  if (!comparison_) return;
  for (int tab = Text; tab <= Kernels; ++tab) pages_[tab].stale = true;
  graph_->setComparison(comparison_, graphSides());
  presentCurrent();
}

void Workspace::presentCurrent() {
  enableActions();
  if (currentIndex() < 0 || !comparison_ || !isTabEnabled(currentIndex())) return;
  Page& page = pages_[currentIndex()];
  if (page.present && std::exchange(page.stale, false))
    page.present(comparison_, {sides_, page.overlaid});
}

void Workspace::showTabs() {
  const bool verified = !comparison_ || comparison_->verified();
  const auto needsAnalyses = [](int tab) { return tab >= Fusions && tab <= Kernels; };
  const auto isThere = [&](int tab) { return comparison_ && pages_[tab].applies(*comparison_); };
  const int current = currentIndex();
  if (pages_[current].applies ? !isThere(current) : needsAnalyses(current) && !verified)
    setCurrentIndex(Graph);
  for (int tab = 0; tab < count(); ++tab) {
    if (pages_[tab].applies && isTabVisible(tab) != isThere(tab)) setTabVisible(tab, isThere(tab));
    if (!needsAnalyses(tab)) continue;
    setTabEnabled(tab, verified);
    setTabToolTip(tab, verified ? "" : "Needs a whole, well-typed module");
  }
  if (!comparison_) return;
  for (const auto& [tab, changes] : {std::pair(Fusions, std::ssize(comparison_->fusions)),
                                     {Layouts, std::ssize(comparison_->layouts)},
                                     {Schedule, comparison_->schedule.moves}})
    setTabText(tab, pages_[tab].title + (changes > 0 ? " · " + views::numberText(changes) : ""));
}

void Workspace::showSource(const std::string& file, int line) {
  setCurrentIndex(Graph);
  sourceChosen_ = true;
  showSource_->setChecked(true);
  source_->showLine(file, line);
}

void Workspace::showDumpFile(const std::string& file) {
  if (!comparison_ || !comparison_->branch().compilation) return;
  // By the name that the selection had in that snapshot.
  const Instruction* subject = comparison_->find(selection_.primary());
  for (const StepPtr& step : comparison_->branch().steps)
    if (step->file == file && subject != nullptr && step->find(subject->id) != nullptr)
      subject = step->find(subject->id);
  dumpFile_->open(comparison_->branch().compilation, file,
                  subject != nullptr ? views::shown(subject->name) : QString());
  setTabVisible(indexOf(dumpFile_), true);
  setCurrentWidget(dumpFile_);
}

void Workspace::showLayoutEvidence() {
  if (const auto* sheet = dynamic_cast<const views::LayoutSheet*>(layouts().sheet().get()))
    selection_.setEvidence(sheet->evidenceFor(selection_.primary()));
}

std::optional<views::PictureRequest> Workspace::pictureRequest() const {
  using views::PictureKind;
  if (!comparison_) return std::nullopt;
  views::PictureRequest request{PictureKind::Graph, comparison_, graphSides(), graph_->options(),
                                runs_.after};
  if (const Page& page = pages_[currentIndex()]; page.sheets) request.sheets = page.sheets();
  return request;
}

}  // namespace hloscope
