#include "views/decisions/decision_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QToolButton>
#include <algorithm>

#include "views/common/icons.h"
#include "views/common/notice.h"
#include "views/common/table.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

// Time to see the graph move and to read a short reason.
constexpr int kPlayIntervalMs = 1100;
constexpr int kCellPadding = 20, kMostLines = 4;

// The chosen decision is given in full.
class SentenceDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    option->features.setFlag(QStyleOptionViewItem::WrapText,
                             option->state.testFlag(QStyle::State_Selected));
  }
};

}  // namespace

DecisionView::DecisionView(Selection& selection, QWidget* parent)
    : QWidget(parent),
      selection_(selection),
      words_(new QLineEdit),
      verdict_(new QComboBox),
      replay_(new QWidget),
      progress_(new QLabel),
      scrubber_(new QSlider(Qt::Horizontal)),
      table_(makeTable(&model_, "Decisions")),
      empty_(makePlainLabel()) {
  setAccessibleName("Decisions of the step");
  setFocusProxy(table_);
  buildActions();
  buildLayout();
  connect(words_, &QLineEdit::textChanged, this, &DecisionView::refilter);
  connect(verdict_, &QComboBox::activated, this, &DecisionView::refilter);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& rows, const QItemSelection& left) {
            if (!left.empty()) fitRow(left.front().top());
            if (!rows.empty()) choose(rows.front().top());
          });
  connect(table_->horizontalHeader(), &QHeaderView::sectionResized, this,
          [this] { fitRow(table_->currentIndex().row()); });
  connect(table_, &QTableView::activated, this,
          [this](const QModelIndex& index) { replayTo(index.row() + 1); });
  connect(scrubber_, &QSlider::valueChanged, this, &DecisionView::replayTo);
  connect(scrubber_, &QSlider::sliderPressed, play_, [this] { play_->setChecked(false); });
  connect(&selection, &Selection::changed, this, [this](const QObject* source) {
    if (source != this) table_->clearSelection();
  });
  setStep(nullptr, origin_);
}

void DecisionView::buildActions() {
  const auto make = [this](const char* name, const char* text, const char* key) {
    auto* action = new QAction(text, this);
    action->setObjectName(name);
    action->setShortcut({key});
    return action;
  };
  next_ = make("nextDecision", "Next &Decision", "Shift+J");
  previous_ = make("previousDecision", "Previous D&ecision", "Shift+K");
  play_ = make("playDecisions", "Pla&y the Decisions", ".");
  play_->setCheckable(true);
  play_->setIcon(icon("run", &Theme::accent));
  play_->setIconVisibleInMenu(false);
  play_->setToolTip("Play the decisions (.)");
  connect(next_, &QAction::triggered, this, [this] { advance(+1); });
  connect(previous_, &QAction::triggered, this, [this] { advance(-1); });
  connect(play_, &QAction::toggled, this, [this](bool playing) {
    play_->setIcon(icon(playing ? "pause" : "run", &Theme::accent));
    if (!playing) return player_.stop();
    player_.start(kPlayIntervalMs);
    replayTo(scrubber_->value() % std::max(scrubber_->maximum(), 1) + 1);
  });
  connect(&player_, &QTimer::timeout, this, [this] { replayTo(scrubber_->value() + 1); });
}

void DecisionView::buildLayout() {
  words_->setPlaceholderText("Filter by rule, name or word");
  words_->setAccessibleName("Filter the decisions");
  words_->setClearButtonEnabled(true);
  words_->setMaximumWidth(260);
  verdict_->addItems({"All", "Yes", "No"});
  verdict_->setAccessibleName("Verdict");
  verdict_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  scrubber_->setAccessibleName("Decisions made");
  scrubber_->setToolTip("Replay the pass one decision at a time");
  scrubber_->setPageStep(1);
  progress_->setForegroundRole(QPalette::PlaceholderText);
  table_->horizontalHeader()->hide();
  table_->horizontalHeader()->setStretchLastSection(true);
  table_->setItemDelegateForColumn(DecisionModel::Sentence, new SentenceDelegate(this));
  empty_->setAlignment(Qt::AlignCenter);
  empty_->setForegroundRole(QPalette::PlaceholderText);
  (new QVBoxLayout(table_->viewport()))->addWidget(empty_);

  auto* play = new QToolButton;
  play->setDefaultAction(play_);
  play->setAccessibleName("Play the decisions");
  auto* replay = new QHBoxLayout(replay_);
  replay->setContentsMargins(16, 0, 0, 0);
  replay->addWidget(play);
  replay->addWidget(scrubber_, 1);
  replay->addWidget(progress_);
  auto* bar = new QHBoxLayout;
  bar->setContentsMargins(10, 0, 12, 6);
  bar->setSpacing(8);
  bar->addWidget(words_, 1);
  bar->addWidget(verdict_);
  bar->addWidget(replay_, 3);
  bar->addStretch();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addLayout(bar);
  column->addWidget(table_, 1);
}

void DecisionView::setStep(StepPtr step, Origin origin) {
  job_.cancel();
  step_ = step ? std::move(step) : std::make_shared<const Step>();
  origin_ = origin;
  wantedRewrites_.reset();
  rewrites_ = step_->rewriteEnds.size();
  const int64_t all = std::ssize(step_->decisions);
  const int64_t accepted = std::ranges::count(step_->decisions, true, &Decision::accepted);
  verdict_->setItemText(0, "All (" + numberText(all) + ")");
  verdict_->setItemText(1, "Yes (" + numberText(accepted) + ")");
  verdict_->setItemText(2, "No (" + numberText(all - accepted) + ")");
  showRows({});
  if (all == 0) return;
  empty_->hide();
  refilter();
}

void DecisionView::refilter() {
  DecisionFilter filter{.words = words_->text()};
  if (verdict_->currentIndex() > 0) filter.accepted = verdict_->currentIndex() == 1;
  job_.run([step = step_,
            filter](const std::stop_token& stop) { return filterDecisions(*step, filter, stop); },
           [this](std::vector<size_t> rows) {
             showRows(std::move(rows));
             if (wantedRewrites_) showRewrites(*wantedRewrites_);
           });
}

QString DecisionView::whyEmpty() const {
  if (!step_->module) return {};
  if (!step_->decisions.empty()) return "No decision passes the filter.";
  if (origin_ == Origin::Xla) return "XLA logged no reasons for this step.";
  return step_->pipeline.empty() ? "No pass has run at this step. Press j for the first."
                                 : "This pass had nothing to decide.";
}

void DecisionView::showRows(std::vector<size_t> rows) {
  const int count = static_cast<int>(rows.size());
  empty_->setText(whyEmpty());
  empty_->setVisible(count == 0);
  table_->clearSelection();  // or its row would keep its height
  model_.setDecisions(step_, std::move(rows));
  table_->resizeColumnToContents(DecisionModel::Verdict);
  table_->resizeColumnToContents(DecisionModel::RuleId);

  play_->setChecked(false);
  for (QAction* action : menuActions()) action->setEnabled(count > 0);
  replay_->setVisible(count > 0);
  const QSignalBlocker quiet(scrubber_);
  scrubber_->setRange(0, count);
  scrubber_->setValue(count);
  // As wide as its longest text, so that the slider does not move under the pointer.
  progress_->setMinimumWidth(progress_->fontMetrics().horizontalAdvance(
      QString("%1 of %1 decisions ").arg(numberText(count))));
  showProgress();

  table_->doItemsLayout();
  // What a pass did is often a few lines among many refusals.
  for (int row = 0; row < count; ++row)
    if (model_.decisionAt(row).accepted)
      return table_->scrollTo(model_.index(row, 0), QTableView::PositionAtTop);
}

void DecisionView::advance(int direction) {
  const QModelIndexList chosen = table_->selectionModel()->selectedRows();
  const int count = model_.rowCount();
  int decided = chosen.empty() ? scrubber_->value() : chosen.front().row() + 1;
  // With the whole step in view and no decision chosen, each direction starts at its own end.
  if (chosen.empty() && decided == count) decided = direction > 0 ? 0 : count + 1;
  play_->setChecked(false);
  replayTo(decided + direction);
}

void DecisionView::showRewrites(size_t rewrites) {
  wantedRewrites_ = rewrites;
  if (job_.busy()) return;
  wantedRewrites_.reset();
  int decided = 0;
  while (decided < model_.rowCount() && model_.rewritesAfter(decided) < rewrites) ++decided;
  replayTo(decided);
}

void DecisionView::replayTo(int decided) {
  decided = std::clamp(decided, 0, model_.rowCount());
  const QSignalBlocker quiet(scrubber_);
  scrubber_->setValue(decided);
  showProgress();
  if (decided == model_.rowCount()) play_->setChecked(false);
  if (decided > 0) {
    table_->selectRow(decided - 1);
    table_->scrollTo(model_.index(decided - 1, 0));
  } else {
    table_->clearSelection();
    table_->scrollToTop();
    selection_.select({}, this);
  }
}

void DecisionView::fitRow(int row) {
  if (row < 0 || row >= model_.rowCount()) return;
  int height = table_->verticalHeader()->defaultSectionSize();
  if (table_->selectionModel()->isRowSelected(row)) {
    const QFontMetrics metrics = table_->fontMetrics();
    const QRect text = metrics.boundingRect(
        QRect(0, 0, table_->columnWidth(DecisionModel::Sentence) - kCellPadding, 0),
        Qt::TextWordWrap, model_.index(row, DecisionModel::Sentence).data().toString());
    height += std::min(text.height(), kMostLines * metrics.lineSpacing()) - metrics.height();
  }
  table_->setRowHeight(row, height);
}

void DecisionView::choose(int row) {
  fitRow(row);
  const Decision& decision = model_.decisionAt(row);
  selection_.select(decision.instructions, this);
  selection_.setEvidence(decision.evidence);
}

void DecisionView::showProgress() {
  const int decided = scrubber_->value();
  progress_->setText(numberText(decided) + " of " + counted(model_.rowCount(), "decision"));
  model_.setDecided(decided);
  const size_t rewrites = model_.rewritesAfter(decided);
  if (std::exchange(rewrites_, rewrites) != rewrites) Q_EMIT scrubbed(rewrites);
}

}  // namespace hloscope::views
