#include "views/timeline/timeline_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QMenu>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTreeView>

#include "views/common/notice.h"
#include "views/common/trace.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

int directionOf(const QKeyEvent& event) {
  if (event.key() == Qt::Key_Down || event.key() == Qt::Key_Right) return +1;
  return event.key() == Qt::Key_Up || event.key() == Qt::Key_Left ? -1 : 0;
}

// A dump's file names are too long for one line, and have no spaces to wrap at.
QString breakable(QString name) { return name.replace('.', QString(u'\u200b') + '.'); }

class BackgroundOnly : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    if (index.flags().testFlag(Qt::ItemIsSelectable)) option->text = " ";
  }
};

// XLA's passes have long names, which may run on up to the first figure in their row.
class StepTree : public QTreeView {
 public:
  StepTree() { setItemDelegateForColumn(TimelineModel::Pass, new BackgroundOnly(this)); }

 protected:
  void drawRow(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
    QTreeView::drawRow(painter, option, index);
    if (!index.flags().testFlag(Qt::ItemIsSelectable)) return;
    QRect box(10, option.rect.top(), viewport()->width() - 20, option.rect.height());
    for (int column = TimelineModel::kColumnCount - 1; column > TimelineModel::Pass; --column)
      if (const QString figure = index.siblingAtColumn(column).data().toString(); !figure.isEmpty())
        box.setRight(columnViewportPosition(column) + columnWidth(column) -
                     fontMetrics().horizontalAdvance(figure) - 18);
    const QModelIndex pass = index.siblingAtColumn(TimelineModel::Pass);
    painter->setPen(selectionModel()->isSelected(pass)
                        ? palette().highlightedText().color()
                        : pass.data(Qt::ForegroundRole).value<QColor>());
    painter->setFont(font());
    painter->drawText(
        box, Qt::AlignVCenter,
        fontMetrics().elidedText(pass.data().toString(), Qt::ElideRight, box.width()));
  }

  // The panes around it come and go as the steps arrive.
  void resizeEvent(QResizeEvent* event) override {
    QTreeView::resizeEvent(event);
    if (event->size().height() < event->oldSize().height()) scrollTo(currentIndex());
  }
};

}  // namespace

TimelineView::TimelineView(TimelineModel& model, QWidget* parent)
    : QWidget(parent),
      model_(model),
      subject_(makePlainLabel()),
      tree_(new StepTree),
      notice_(new Notice),
      file_(makePlainLabel()),
      showIdle_(new QAction("Show Steps That Changed Not&hing", this)),
      idleBox_(new QCheckBox) {
  setAccessibleName("Timeline");
  setFocusProxy(tree_);
  showIdle_->setObjectName("showIdleSteps");
  showIdle_->setCheckable(true);
  showIdle_->setShortcut({"Ctrl+Shift+J"});
  buildTree();
  buildLayout();

  connect(&model, &TimelineModel::modelReset, this, [this] {
    listed_.clear();
    current_ = 0;
    fold();
  });
  connect(&model, &TimelineModel::rowsInserted, this, &TimelineView::fold);
  connect(&model, &TimelineModel::dataChanged, this, &TimelineView::fold);
  connect(showIdle_, &QAction::toggled, idleBox_, &QCheckBox::setChecked);
  connect(idleBox_, &QCheckBox::toggled, showIdle_, &QAction::setChecked);
  connect(showIdle_, &QAction::toggled, this, &TimelineView::fold);
  connect(tree_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& rows) {
            const auto step = rows.empty() ? std::nullopt : model_.stepAt(rows.front().topLeft());
            if (step && *step != current_) Q_EMIT stepChosen(*step);
          });
  fold();
}

void TimelineView::buildTree() {
  tree_->setModel(&model_);
  tree_->setAccessibleName("Steps");
  tree_->setFrameShape(QFrame::NoFrame);
  tree_->setRootIsDecorated(false);
  tree_->setItemsExpandable(false);
  tree_->setIndentation(0);
  tree_->setUniformRowHeights(true);
  tree_->setAllColumnsShowFocus(true);
  // Qt's own menu of actions runs an event loop, which never ends if the menu fails to appear.
  tree_->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(tree_, &QWidget::customContextMenuRequested, this, [this](const QPoint& point) {
    auto* menu = new QMenu(this);
    menu->setAccessibleName("Step");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(tree_->actions());
    menu->popup(tree_->viewport()->mapToGlobal(point));
  });
  tree_->installEventFilter(this);
  tree_->viewport()->installEventFilter(this);
  QHeaderView& header = *tree_->header();
  header.setStretchLastSection(false);
  header.setSectionsMovable(false);
  header.setSectionResizeMode(QHeaderView::Fixed);
  // Wide enough for any figure, so that columns stay put while steps arrive.
  for (const auto& [column, widest] : {std::pair(TimelineModel::Instructions, "+00,000"),
                                       {TimelineModel::Kernels, "−00,000"},
                                       {TimelineModel::Traffic, "−0.00 MiB"},
                                       {TimelineModel::Peak, "−0.00 MiB "}})
    header.resizeSection(column, fontMetrics().horizontalAdvance(widest) + 14);
  header.setSectionResizeMode(TimelineModel::Pass, QHeaderView::Stretch);
}

void TimelineView::buildLayout() {
  for (QLabel* label : {subject_, file_}) {
    label->setWordWrap(true);
    label->setForegroundRole(QPalette::PlaceholderText);
  }
  subject_->setContentsMargins(10, 0, 10, 6);
  file_->setContentsMargins(10, 6, 10, 0);
  file_->setObjectName("stepFile");
  idleBox_->setAccessibleName("Show the steps that changed nothing");

  auto* foot = new QWidget;
  auto* row = new QHBoxLayout(foot);
  row->setContentsMargins(10, 6, 10, 6);
  row->addWidget(idleBox_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(subject_);
  column->addWidget(notice_);
  column->addWidget(tree_, 1);
  column->addWidget(file_);
  column->addWidget(foot);
}

void TimelineView::setSubject(const QString& text) { subject_->setText(text); }

void TimelineView::addContextActions(const QList<QAction*>& actions) { tree_->addActions(actions); }

void TimelineView::setCurrent(size_t step) {
  current_ = step;
  fold();
  tree_->setCurrentIndex(model_.indexOfStep(step));
}

std::optional<size_t> TimelineView::neighbour(int direction) const {
  for (size_t step = current_ + direction; step < model_.rows().size(); step += direction)
    if (isListed(step)) return step;
  return std::nullopt;
}

QSize TimelineView::sizeHint() const { return {fontMetrics().horizontalAdvance('0') * 56, 400}; }

bool TimelineView::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::Paint && watched != tree_ && model_.stepCount() > 0)
    trace("step-list");
  // The tree's own arrows would stop on each group's heading.
  if (event->type() == QEvent::KeyPress)
    if (const int direction = directionOf(*static_cast<QKeyEvent*>(event))) {
      Q_EMIT neighbourWanted(direction);
      return true;
    }
  if (event->type() == QEvent::MouseButtonPress && watched != tree_) {
    const auto& click = *static_cast<QMouseEvent*>(event);
    if (!click.modifiers().testFlag(Qt::ControlModifier)) return false;
    if (const auto step = model_.stepAt(tree_->indexAt(click.pos()))) Q_EMIT baselineChosen(*step);
    return true;
  }
  return false;
}

bool TimelineView::isListed(size_t step) const {
  return step == current_ || step == model_.baseline() || model_.isEventful(step) ||
         showIdle_->isChecked();
}

void TimelineView::fold() {
  int64_t idle = 0;
  const size_t known = listed_.size();
  listed_.resize(model_.stepCount());
  // First, since each would lay out the whole tree again once a row has been hidden or shown.
  for (size_t step = known; step < listed_.size(); ++step)
    if (const QModelIndex index = model_.indexOfStep(step);
        index.row() == 0 && index.parent().isValid())
      tree_->setFirstColumnSpanned(index.parent().row(), {}, true);
  for (size_t step = 0; step < listed_.size(); ++step) {
    idle += step < model_.rows().size() && !model_.isEventful(step) ? 1 : 0;
    if (step < known && listed_[step] == isListed(step)) continue;
    listed_[step] = isListed(step);
    const QModelIndex index = model_.indexOfStep(step), group = index.parent();
    tree_->setRowHidden(index.row(), group, !listed_[step]);
    if (!group.isValid()) continue;
    const auto first = listed_.begin() + static_cast<int64_t>(step) - index.row();
    const auto last = first + model_.rowCount(group);
    tree_->setRowHidden(group.row(), {}, std::find(first, last, true) == last);
    tree_->expand(group);
  }
  idleBox_->setText("Show " + counted(idle, "more step") + " that changed nothing");
  idleBox_->parentWidget()->setVisible(idle > 0);
  showFile();
}

void TimelineView::showFile() {
  QStringList lines;
  if (model_.origin() == Origin::Xla && current_ < model_.rows().size()) {
    const Step& step = *model_.rows()[current_].step;
    for (const std::string& note : step.notes) lines << shown(note, 300);
    if (!step.file.empty()) lines << breakable(shown(step.file, 300));
  }
  file_->setText(lines.join('\n'));
  file_->setVisible(!lines.empty());
}

}  // namespace hloscope::views
