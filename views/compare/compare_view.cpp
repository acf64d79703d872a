#include "views/compare/compare_view.h"

#include <QMouseEvent>
#include <QScrollBar>
#include <QTabBar>
#include <QTabWidget>

#include "views/common/notice.h"
#include "views/common/pane.h"
#include "views/compare/compare_sheets.h"

namespace hloscope::views {
namespace {

// Many options scroll, and leave the room to the kernels.
constexpr int kTallestFigures = 280;

}  // namespace

struct CompareView::Pages {
  BranchDiffPtr diff;
  SheetPtr figures = std::make_shared<FigureSheet>(diff);
  SheetPtr kernels = std::make_shared<KernelPairSheet>(diff);
  std::shared_ptr<const PassPairSheet> passes = std::make_shared<PassPairSheet>(diff);
};

CompareView::CompareView(Selection& selection)
    : figures_(new SheetView(selection)),
      parting_(new Notice),
      tabs_(new QTabWidget),
      kernels_(new SheetView(selection)),
      passes_(new SheetView(selection)) {
  figures_->setAccessibleName("Options and figures of both");
  kernels_->setAccessibleName("Kernels in pairs");
  passes_->setAccessibleName("Passes in pairs");
  tabs_->setAccessibleName("Pairs");
  tabs_->tabBar()->setAccessibleName("Kernels or passes");
  tabs_->setDocumentMode(true);
  tabs_->tabBar()->setDrawBase(false);
  tabs_->addTab(kernels_, "Kernels");
  tabs_->addTab(passes_, "Passes");
  stackParts(this, {figures_, parting_, tabs_}, tabs_);
  setFocusProxy(tabs_);
  figures_->setEmpty("Comparing…", "");
  passes_->viewport()->installEventFilter(this);
  connect(parting_, &Notice::buttonClicked, this, [this] { Q_EMIT stepChosen(partingStep_); });
}

void CompareView::setComparison(ComparisonPtr comparison) {
  job_.run(
      [comparison = std::move(comparison)](const std::stop_token&) {
        return Pages{destroyedInBackground(std::make_shared<const BranchDiff>(comparison))};
      },
      [this](const Pages& pages) { present(pages); });
}

void CompareView::present(const Pages& pages) {
  figures_->setSheet(pages.figures);
  const auto height = static_cast<int>(pages.figures->height());
  figures_->setFixedHeight(std::min(kTallestFigures, height));
  figures_->setVerticalScrollBarPolicy(height > kTallestFigures ? Qt::ScrollBarAsNeeded
                                                                : Qt::ScrollBarAlwaysOff);
  if (pages.diff->comparison->verified())
    kernels_->setSheet(pages.kernels);
  else
    kernels_->setEmpty("No kernels to pair", "That needs two whole, well-typed modules.");
  passes_->setSheet(passSheet_ = pages.passes);
  const std::optional<size_t> parting = pages.diff->course.parting;
  partingStep_ = pages.diff->stepToShow(parting.value_or(0));
  parting_->post(Notice::Tone::Information, passSheet_->title() + ".", parting ? "Go There" : "");
}

std::vector<SheetPtr> CompareView::sheets() const {
  std::vector<SheetPtr> all{figures_->sheet(),
                            (tabs_->currentWidget() == kernels_ ? kernels_ : passes_)->sheet()};
  std::erase(all, nullptr);
  return all;
}

bool CompareView::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() != QEvent::MouseButtonPress || !passSheet_)
    return QWidget::eventFilter(watched, event);
  const double y = static_cast<QMouseEvent*>(event)->position().y();
  if (const std::optional<size_t> step =
          passSheet_->stepAt(y + passes_->verticalScrollBar()->value()))
    Q_EMIT stepChosen(*step);
  return true;
}

}  // namespace hloscope::views
