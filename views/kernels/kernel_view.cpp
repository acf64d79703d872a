#include "views/kernels/kernel_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QProgressBar>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSplitter>
#include <QStackedWidget>
#include <QStyledItemDelegate>
#include <QTableView>

#include "views/common/table.h"
#include "views/common/theme.h"
#include "views/kernels/code_view.h"
#include "views/kernels/kernel_sheet.h"
#include "views/kernels/roofline_sheet.h"
#include "views/text/listing_sheet.h"

namespace hloscope::views {
namespace {

constexpr int kMaxColumnWidth = 280, kLeastNamesWidth = 130, kProgressSteps = 1000;

class BarDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    if (const QVariant share = index.data(KernelModel::kShareRole); share.isValid())
      drawTimeBar(*painter, option.rect, share.toDouble(), index.column() == KernelReport::Median);
  }
};

}  // namespace

KernelView::KernelView(Selection& selection, const QString& program)
    : selection_(selection),
      notice_(new Notice),
      progress_(new QProgressBar),
      headline_(makePlainLabel()),
      notes_(makePlainLabel()),
      table_(makeTable(&model_, "Kernels")),
      chart_(new SheetView(selection)),
      pages_(new QStackedWidget),
      code_(new CodeView(selection, program)) {
  progress_->setAccessibleName("Progress of the run");
  progress_->setRange(0, kProgressSteps);
  progress_->setTextVisible(false);
  progress_->setFixedHeight(5);
  progress_->hide();
  chart_->setAccessibleName("Roofline, or the times of the steps");
  chart_->viewport()->installEventFilter(this);
  pages_->addWidget(buildTable());
  pages_->addWidget(chart_);
  auto* halves = new QSplitter(Qt::Vertical);
  halves->setChildrenCollapsible(false);
  halves->addWidget(pages_);
  halves->addWidget(code_);
  halves->setSizes({4500, 5500});
  code_->hide();
  stackParts(this, {notice_, progress_, halves, buildCommands()}, halves);
  setFocusProxy(table_);

  connect(&model_, &KernelModel::modelReset, this, &KernelView::showSelection);
  connect(&selection, &Selection::changed, this, [this](const QObject* source) {
    if (source != this && isVisible()) showSelection();
  });
}

QWidget* KernelView::buildTable() {
  headline_->setFont(fontOf(Face::Title));
  headline_->setContentsMargins(10, 13, 10, 3);
  headline_->setWordWrap(true);
  notes_->setFont(fontOf(Face::Small));
  notes_->setForegroundRole(QPalette::PlaceholderText);
  notes_->setContentsMargins(10, 0, 10, 10);
  notes_->setWordWrap(true);
  table_->setTextElideMode(Qt::ElideMiddle);  // names often differ only at the end
  table_->setItemDelegate(new BarDelegate(this));
  table_->viewport()->installEventFilter(this);
  // The model puts the arrow in the title, where it cannot cover any text.
  connect(table_->horizontalHeader(), &QHeaderView::sectionClicked, this, [this](int column) {
    model_.sortBy(column);
    fitColumns();
  });
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& rows) {
            if (!following_ && !rows.empty())
              selection_.select({model_.instructionAt(rows.front().top())}, this);
          });
  auto* page = new QWidget;
  page->setAutoFillBackground(true);
  page->setBackgroundRole(QPalette::Base);
  stackParts(page, {headline_, notes_, table_}, table_);
  return page;
}

QWidget* KernelView::buildCommands() {
  for (const auto& [text, label, name, keys] :
       {std::array{"Kernel &Table", "Table", "showKernelTable", "Q"},
        {"&Roofline", "Roofline", "showRoofline", "Shift+R"},
        {"Times of the St&eps", "Steps", "showStepTimes", "Shift+Q"}}) {
    pageActions_ << addCommand(text, name, keys, [this] { refreshPage(); });
    pageActions_.back()->setIconText(label);
  }
  makeExclusive(pageActions_);
  codeAction_ = addCommand("Kernel's &Code", "showCode", "Shift+Z", [this] {
    if (codeAction_->isChecked()) return showCode();
    code_->hide();
  });
  codeAction_->setIconText("Code");
  codeAction_->setCheckable(true);
  QList<QAction*> languages;
  for (const auto& [language, text, name, keys] :
       {std::tuple(Language::Ptx, "PT&X", "showPtx", "Shift+I"),
        {Language::Llvm, "LLVM &IR", "showLlvm", "I"}})
    languages << addCommand(text, name, keys, [this, wanted = language] {
      code_->setLanguage(wanted);
      showCode();
    });
  makeExclusive(languages);

  QWidget* bar = makeButtonBar(pageActions_);
  QWidget* languageBar = makeButtonBar(languages);
  languageBar->hide();
  connect(codeAction_, &QAction::toggled, languageBar, &QWidget::setVisible);
  auto& row = static_cast<QBoxLayout&>(*bar->layout());
  row.addStretch();
  for (QWidget* part : {languageBar, makeButtonBar({codeAction_})}) {
    part->layout()->setContentsMargins(12, 0, 0, 0);
    row.addWidget(part);
  }
  return bar;
}

void KernelView::setRuns(Runs runs) { runs_ = std::move(runs); }

void KernelView::setComparison(ComparisonPtr comparison, DiffStyle style) {
  if (!comparison) {
    model_.setReport(std::nullopt);
    chart_->setSheet(nullptr);
    return code_->setSubject(nullptr, Side::After);
  }
  const bool before = comparison->visible(style.sides).back() == Side::Before;
  KernelReport report(comparison, before ? runs_.before : runs_.after,
                      comparison->changed() ? style.sides : Sides::After, runs_.before);
  headline_->setText(report.headline());
  notes_->setText(report.notes().join('\n'));
  code_->setSubject(std::move(comparison), report.side());
  model_.setReport(std::move(report));
  fitColumns();
  refreshPage();
}

std::vector<SheetPtr> KernelView::sheets() const {
  if (model_.report() == nullptr) return {};
  std::vector<SheetPtr> all{page() != Page::Table && chart_->sheet()
                                ? chart_->sheet()
                                : std::make_shared<KernelSheet>(*model_.report())};
  if (codeAction_->isChecked() && code_->code().listing())
    all.push_back(std::make_shared<ListingSheet>(
        std::vector{code_->hlo().listing(), code_->code().listing()}));
  return all;
}

void KernelView::setProgress(std::optional<double> done) {
  progress_->setVisible(done.has_value());
  progress_->setValue(qRound(done.value_or(0) * kProgressSteps));
}

KernelView::Page KernelView::page() const {
  return static_cast<Page>(std::ranges::find_if(pageActions_, &QAction::isChecked) -
                           pageActions_.begin());
}

void KernelView::showPage(Page page) { pageActions_[static_cast<int>(page)]->trigger(); }

void KernelView::showCode() {
  Q_EMIT wanted();
  if (selection_.ids().empty() && model_.rowCount() > 0) {
    // The first that has any code to show.
    int row = 0;
    while (row + 1 < model_.rowCount() &&
           model_.index(row, KernelReport::Kind).data().toString() == "library")
      ++row;
    table_->selectRow(row);
  }
  codeAction_->setChecked(true);
  code_->show();
}

void KernelView::refreshPage() {
  pages_->setCurrentIndex(page() == Page::Table ? 0 : 1);
  const KernelReport* report = model_.report();
  if (report == nullptr || page() == Page::Table) return;
  if (page() == Page::Roofline)
    chart_->setSheet(std::make_shared<RooflineSheet>(*report, chart_->height()));
  else if (runs_.steps.empty())
    chart_->setEmpty("No step has been timed", "Run Each Step gives every pass its price.");
  else
    chart_->setSheet(std::make_shared<StepTimesSheet>(runs_.steps, report->comparison().index));
}

void KernelView::fitColumns() {
  for (int index = 0; index < KernelReport::kColumnCount; ++index) {
    table_->setColumnHidden(index, !model_.report()->has(static_cast<KernelReport::Column>(index)));
    table_->resizeColumnToContents(index);
    table_->setColumnWidth(index, std::min(table_->columnWidth(index), kMaxColumnWidth));
  }
  namesWidth_ = table_->columnWidth(KernelReport::Name);
  widenBars();
}

// The bars get the width that is left. If there is none, the names give up some of theirs.
void KernelView::widenBars() {
  if (model_.report() == nullptr) return;
  const int bars = model_.report()->leading();
  const QHeaderView& header = *table_->horizontalHeader();
  const int others =
      header.length() - header.sectionSize(bars) - header.sectionSize(KernelReport::Name);
  const int room = table_->width() - table_->verticalScrollBar()->sizeHint().width() - others;
  const int least = header.sectionSizeHint(bars);
  const int names = std::min(namesWidth_, std::max(room - least, kLeastNamesWidth));
  table_->setColumnWidth(KernelReport::Name, names);
  table_->setColumnWidth(bars, std::max(least, room - names));
}

bool KernelView::eventFilter(QObject* watched, QEvent* event) {
  const bool onChart = watched == chart_->viewport();
  if (event->type() == QEvent::Resize && !onChart) widenBars();
  if (event->type() == QEvent::Resize && onChart && page() == Page::Roofline) refreshPage();
  const auto steps = std::dynamic_pointer_cast<const StepTimesSheet>(chart_->sheet());
  if (!onChart || !steps || event->type() != QEvent::MouseButtonPress) return false;
  const QPointF point = static_cast<QMouseEvent*>(event)->position();
  if (const StepTime* step =
          steps->stepAt(point + QPointF(0, chart_->verticalScrollBar()->value())))
    Q_EMIT stepChosen(step->index);
  return true;
}

void KernelView::showEvent(QShowEvent* /*event*/) { showSelection(); }

void KernelView::showSelection() {
  const QScopedValueRollback guard(following_, true);
  if (const int row = model_.rowOf(selection_.primary()); row >= 0)
    table_->selectRow(row);
  else
    table_->clearSelection();
}

}  // namespace hloscope::views
