#include "views/xla/xla_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QSplitter>
#include <QStackedWidget>

#include "views/common/notice.h"
#include "views/common/wording.h"
#include "views/kernels/code_view.h"
#include "views/xla/buffer_chart.h"
#include "views/xla/xla_sheets.h"

namespace hloscope::views {

XlaView::XlaView(Selection& selection, const QString& program)
    : selection_(selection),
      notice_(new Notice),
      pages_(new QStackedWidget),
      thunks_(addSheetView("XLA's thunks")),
      code_(new CodeView(selection, program)),
      chart_(addSheetView("XLA's memory curve")),
      live_(addSheetView("What is live in XLA's schedule")),
      allocations_(addSheetView("XLA's allocations")),
      options_(addSheetView("XLA's options")) {
  code_->setAccessibleName("The thunk's code");
  code_->hlo().setAccessibleName("The thunk's HLO");
  code_->code().setAccessibleName("XLA's code");
  auto* split = new QSplitter(Qt::Vertical);
  split->setChildrenCollapsible(false);
  split->addWidget(thunks_);
  split->addWidget(code_);
  split->setSizes({5500, 4500});
  split->setFocusProxy(thunks_);
  auto* memory = new QWidget;
  stackParts(memory, {chart_, live_}, live_);
  memory->setFocusProxy(live_);
  for (QWidget* page : std::initializer_list<QWidget*>{split, memory, allocations_, options_})
    pages_->addWidget(page);
  stackParts(this, {buildCommands(), notice_, pages_}, pages_);
  setFocusProxy(split);
  connect(notice_, &Notice::buttonClicked, this, &XlaView::finalStepWanted);
  connect(&selection, &Selection::changed, this, &XlaView::followSelection);
}

QWidget* XlaView::buildCommands() {
  QList<QAction*> pages;
  for (const QString title : {"Thunks", "Memory", "Allocations", "Options"}) {
    const auto page = static_cast<int>(pages.size());
    pages << addCommand("XLA's &" + title, qPrintable("showXla" + title),
                        qPrintable(QString("Ctrl+%1").arg(page + 1)), [this, page] {
                          pages_->setCurrentIndex(page);
                          languageBar_->setVisible(page == 0);
                          setFocusProxy(pages_->currentWidget());
                          setFocus();
                        });
    pages.back()->setIconText(title);
  }
  makeExclusive(pages);
  for (const auto& [language, text, name, keys] :
       {std::tuple(Language::Ptx, "PTX", "showXlaPtx", "Ctrl+5"),
        {Language::Llvm, "LLVM IR", "showXlaLlvm", "Ctrl+6"}}) {
    QAction* action = addCommand(QString("XLA's ") + text, name, keys,
                                 [thunks = pages.front()] { thunks->trigger(); });
    action->setIconText(text);
    connect(action, &QAction::toggled, this, [this, its = language](bool on) {
      if (on) code_->setLanguage(its);
    });
    languages_ << action;
  }
  makeExclusive(languages_);

  QWidget* bar = makeButtonBar(pages);
  languageBar_ = makeButtonBar(languages_);
  languageBar_->layout()->setContentsMargins({});
  auto& row = static_cast<QBoxLayout&>(*bar->layout());
  row.addStretch();
  row.addWidget(languageBar_);
  return bar;
}

SheetView* XlaView::addSheetView(const char* name) {
  auto* view = new SheetView(selection_, this);
  view->setAccessibleName(name);
  view->installEventFilter(this);
  view->viewport()->installEventFilter(this);
  return view;
}

void XlaView::setComparison(ComparisonPtr comparison, DiffStyle /*style*/) {
  comparison_ = std::move(comparison);
  const Branch* branch = comparison_ ? &comparison_->branch() : nullptr;
  const bool isDump = branch != nullptr && branch->compilation;
  const ModulePtr last = isDump && branch->complete ? branch->steps.back()->module : nullptr;
  if (!last || last != last_) {
    last_ = last;
    report_.reset();
    job_.cancel();
    showEmpty("Reading the dump…", "");
    if (last)
      job_.run(
          [compilation = branch->compilation, last](const std::stop_token&) {
            return destroyedInBackground(readXlaReport(compilation, last));
          },
          [this](XlaReportPtr report) { showReport(std::move(report)); });
    else if (isDump)
      Q_EMIT stepsWanted();
  }
  showPlace();
}

void XlaView::showEmpty(const QString& title, const QString& hint) {
  for (SheetView* view : {thunks_, chart_, live_, allocations_, options_})
    view->setEmpty(title, hint);
  chart_->hide();
}

void XlaView::showReport(XlaReportPtr report) {
  report_ = std::move(report);
  showEmpty("The dump has no such report",
            "XLA writes its thunks, buffer assignment and live ranges when a compilation ends.");
  const xla::Buffers& buffers = report_->buffers;
  if (!report_->kernels.thunks.empty()) thunks_->setSheet(std::make_shared<ThunkSheet>(report_));
  if (report_->compilation->backend == "cpu") languages_.back()->setChecked(true);
  if (!buffers.allocations.empty())
    allocations_->setSheet(std::make_shared<AllocationSheet>(report_));
  options_->setSheet(std::make_shared<OptionSheet>(report_));
  if (!buffers.sequence.empty()) {
    showTime(std::max<int64_t>(buffers.peakTime, 0));
    chart_->setFixedHeight(static_cast<int>(chart_->sheet()->height()));
    chart_->show();
  }
  showPlace();
}

bool XlaView::atFinalStep() const { return comparison_->after.module == last_; }

void XlaView::showPlace() {
  // Of an earlier step the code would be ours.
  const bool hasCode = thunks_->sheet() && atFinalStep();
  code_->setSubject(hasCode ? comparison_ : nullptr, Side::After);
  code_->setVisible(hasCode);
  if (report_ && !report_->problems.empty())
    notice_->post(Notice::Tone::Warning, shown(fmt::format("Part of this may be missing: {}.",
                                                           fmt::join(report_->problems, "; ")),
                                               400));
  else if (report_ && !atFinalStep())
    notice_->post(Notice::Tone::Information,
                  "This is about XLA's final module, not the step in view.", "Go There");
  else
    notice_->hide();
}

void XlaView::showTime(int64_t time) {
  time_ = time;
  chart_->setSheet(std::make_shared<BufferChart>(report_, time));
  live_->setSheet(std::make_shared<LiveSheet>(report_, time));
}

void XlaView::chooseTime(int64_t time) {
  const InstrId id = report_->idOf(report_->buffers.sequence[time]);
  selection_.select(id == InstrId::None ? std::vector<InstrId>() : std::vector{id}, chart_);
  showTime(time);
}

// The inspector and the other views can show what was chosen here only in the final module.
void XlaView::followSelection(const QObject* source) {
  const auto* widget = qobject_cast<const QWidget*>(source);
  if (report_ && widget != nullptr && isAncestorOf(widget) && !atFinalStep() &&
      last_->contains(selection_.primary()))
    Q_EMIT finalStepWanted();
}

// Several rows can stand for one instruction, and some for none.
bool XlaView::stepThroughRows(SheetView& view, int by) {
  const auto* sheet = dynamic_cast<const RowSheet*>(view.sheet().get());
  if (sheet == nullptr) return false;
  const std::vector<InstrId> current{selection_.primary()};
  int64_t row = 0;
  while (row < sheet->rowCount() && sheet->instructionsOf(row) != current) ++row;
  if (row == sheet->rowCount()) row = by > 0 ? 0 : row - 1;
  for (; row >= 0 && row < sheet->rowCount(); row += by)
    if (std::vector<InstrId> ids = sheet->instructionsOf(row); !ids.empty() && ids != current) {
      selection_.select(std::move(ids), pages_);
      return true;
    }
  return false;
}

bool XlaView::eventFilter(QObject* watched, QEvent* event) {
  if (!report_) return false;
  const auto chart = std::static_pointer_cast<const BufferChart>(chart_->sheet());
  if (event->type() == QEvent::MouseButtonPress && chart && watched == chart_->viewport()) {
    const QPointF point = static_cast<QMouseEvent*>(event)->position();
    if (const auto time = chart->timeAt(point, chart_->viewport()->width())) chooseTime(*time);
    return true;
  }
  auto* view = qobject_cast<SheetView*>(watched);
  if (event->type() != QEvent::KeyPress || view == nullptr) return false;
  const int key = static_cast<QKeyEvent*>(event)->key();
  if (key == Qt::Key_Up || key == Qt::Key_Down)
    return stepThroughRows(*view, key == Qt::Key_Up ? -1 : 1);
  if ((key != Qt::Key_Left && key != Qt::Key_Right) || !chart || (view != chart_ && view != live_))
    return false;
  chooseTime(std::clamp<int64_t>(time_ + (key == Qt::Key_Left ? -1 : 1), 0,
                                 std::ssize(report_->summed) - 1));
  return true;
}

std::vector<SheetPtr> XlaView::sheets() const {
  std::vector<SheetPtr> shown;
  for (const SheetView* view : {thunks_, chart_, live_, allocations_, options_})
    if (const QWidget* page = pages_->currentWidget();
        view->sheet() && (page == view || page->isAncestorOf(view)))
      shown.push_back(view->sheet());
  return shown;
}

}  // namespace hloscope::views
