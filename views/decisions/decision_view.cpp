#include "views/decisions/decision_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QTableView>
#include <algorithm>

#include "views/common/notice.h"
#include "views/common/table.h"
#include "views/common/wording.h"

namespace hloscope::views {

DecisionView::DecisionView(Selection& selection, QWidget* parent)
    : QWidget(parent),
      selection_(selection),
      words_(new QLineEdit),
      verdict_(new QComboBox),
      progress_(new QLabel),
      scrubber_(new QSlider(Qt::Horizontal)),
      table_(makeTable(&model_, "Decisions")),
      empty_(makePlainLabel()) {
  buildLayout();
  connect(words_, &QLineEdit::textChanged, this, &DecisionView::refilter);
  connect(verdict_, &QComboBox::activated, this, &DecisionView::refilter);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& rows) {
            if (!rows.empty()) choose(rows.front().top());
          });
  connect(table_, &QTableView::doubleClicked, this, [this](const QModelIndex& index) {
    const Decision& decision = model_.decisionAt(index.row());
    scrubber_->setValue(static_cast<int>(decision.rewritesBefore) + (decision.accepted ? 1 : 0));
  });
  connect(scrubber_, &QSlider::valueChanged, this, [this](int rewrites) {
    showScrubbing();
    if (scrubber_->hasFocus() || scrubber_->isSliderDown())
      table_->scrollTo(model_.index(std::max(model_.lastRowWithin(rewrites), 0), 0));
    Q_EMIT scrubbed(rewrites);
  });
  connect(&selection, &Selection::changed, this, [this](const QObject* source) {
    if (source != this) table_->clearSelection();
  });
}

void DecisionView::buildLayout() {
  words_->setPlaceholderText("Filter by rule, name or word");
  words_->setAccessibleName("Filter the decisions");
  words_->setClearButtonEnabled(true);
  words_->setMaximumWidth(260);
  verdict_->addItems({"All", "Yes", "No"});
  verdict_->setAccessibleName("Verdict");
  verdict_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  scrubber_->setAccessibleName("Rewrites made");
  scrubber_->setToolTip("Replay the pass one rewrite at a time");
  scrubber_->setPageStep(1);
  progress_->setForegroundRole(QPalette::PlaceholderText);
  table_->horizontalHeader()->hide();
  table_->horizontalHeader()->setStretchLastSection(true);
  empty_->setAlignment(Qt::AlignCenter);
  empty_->setForegroundRole(QPalette::PlaceholderText);
  (new QVBoxLayout(table_->viewport()))->addWidget(empty_);

  auto* bar = new QHBoxLayout;
  bar->setContentsMargins(10, 0, 12, 6);
  bar->setSpacing(8);
  bar->addWidget(words_, 1);
  bar->addWidget(verdict_);
  bar->addSpacing(16);
  bar->addWidget(scrubber_, 2);
  bar->addWidget(progress_);
  bar->addStretch();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addLayout(bar);
  column->addWidget(table_, 1);
}

void DecisionView::setStep(StepPtr step) {
  step_ = std::move(step);
  const int64_t all = std::ssize(step_->decisions);
  const int64_t accepted = std::ranges::count(step_->decisions, true, &Decision::accepted);
  verdict_->setItemText(0, "All (" + numberText(all) + ")");
  verdict_->setItemText(1, "Yes (" + numberText(accepted) + ")");
  verdict_->setItemText(2, "No (" + numberText(all - accepted) + ")");

  const QSignalBlocker quiet(scrubber_);
  const int rewrites = static_cast<int>(step_->rewriteEnds.size());
  scrubber_->setRange(0, rewrites);
  scrubber_->setValue(rewrites);
  scrubber_->setVisible(rewrites > 0);
  progress_->setVisible(rewrites > 0);
  // As wide as its longest text, so that the slider does not move under the pointer.
  progress_->setMinimumWidth(progress_->fontMetrics().horizontalAdvance(
      QString("%1 of %1 rewrites ").arg(numberText(rewrites))));
  model_.setDecisions(step_, {});
  empty_->hide();
  refilter();
}

void DecisionView::refilter() {
  if (!step_) return;
  DecisionFilter filter{.words = words_->text()};
  if (verdict_->currentIndex() > 0) filter.accepted = verdict_->currentIndex() == 1;
  job_.run([step = step_,
            filter](const std::stop_token& stop) { return filterDecisions(*step, filter, stop); },
           [this](std::vector<size_t> rows) { showRows(std::move(rows)); });
}

void DecisionView::showRows(std::vector<size_t> rows) {
  empty_->setText(!step_->decisions.empty() ? "No decision passes the filter."
                  : step_->pipeline.empty() ? "No pass has run at this step. Press j for the first."
                                            : "This pass had nothing to decide.");
  empty_->setVisible(rows.empty());
  model_.setDecisions(step_, std::move(rows));
  table_->resizeColumnToContents(DecisionModel::Verdict);
  table_->resizeColumnToContents(DecisionModel::RuleId);
  showScrubbing();
  table_->doItemsLayout();
  // What a pass did is often a few lines among many refusals.
  for (int row = 0; row < model_.rowCount(); ++row)
    if (model_.decisionAt(row).accepted)
      return table_->scrollTo(model_.index(row, 0), QTableView::PositionAtTop);
}

void DecisionView::advance(int direction) {
  const QModelIndexList chosen = table_->selectionModel()->selectedRows();
  const int row = chosen.empty() ? table_->rowAt(0) : chosen.front().row() + direction;
  if (row >= 0 && row < model_.rowCount()) table_->selectRow(row);
}

void DecisionView::choose(int row) {
  const Decision& decision = model_.decisionAt(row);
  std::vector<InstrId> ids = decision.instructions;
  ids.insert(ids.end(), decision.evidence.begin(), decision.evidence.end());
  selection_.select(std::move(ids), this);
}

bool DecisionView::scrubbing() const { return scrubber_->value() < scrubber_->maximum(); }

void DecisionView::showScrubbing() {
  progress_->setText(numberText(scrubber_->value()) + " of " +
                     counted(scrubber_->maximum(), "rewrite"));
  model_.setRewrites(scrubbing() ? std::optional<size_t>(scrubber_->value()) : std::nullopt);
}

}  // namespace hloscope::views
