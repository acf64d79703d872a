#include "views/common/sheet_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {

SheetView::SheetView(Selection& selection, QWidget* parent)
    : QAbstractScrollArea(parent), selection_(selection) {
  setFrameShape(NoFrame);
  verticalScrollBar()->setSingleStep(22);
  connect(&selection, &Selection::changed, this, [this](const QObject* source) {
    if (source != this) revealSelection();
    viewport()->update();
  });
}

void SheetView::setSheet(SheetPtr sheet) {
  sheet_ = std::move(sheet);
  updateScrollRange();
  verticalScrollBar()->setValue(0);
  revealSelection();
  viewport()->update();
}

void SheetView::setEmpty(const QString& title, const QString& hint) {
  emptyTitle_ = title;
  emptyHint_ = hint;
  setSheet(nullptr);
}

void SheetView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  const QRectF area = viewport()->rect();
  painter.fillRect(area, theme().paper);
  painter.setRenderHint(QPainter::Antialiasing);
  if (!sheet_) {
    const QRectF line(kSheetMargin, area.height() * 0.42, area.width() - 2 * kSheetMargin, 22);
    drawLabel(painter, line, emptyTitle_, Face::Title, theme().muted, Qt::AlignHCenter);
    drawLabel(painter, line.translated(0, 26), emptyHint_, Face::Body, theme().muted,
              Qt::AlignHCenter);
    return;
  }
  const int top = verticalScrollBar()->value();
  painter.translate(0, -top);
  sheet_->paint(painter, {area.translated(0, top), selection_.ids()});
}

void SheetView::resizeEvent(QResizeEvent* /*event*/) { updateScrollRange(); }

void SheetView::mousePressEvent(QMouseEvent* event) {
  if (!sheet_ || event->button() != Qt::LeftButton) return;
  std::vector<InstrId> ids =
      sheet_->instructionsAt(toSheet(event->position()), viewport()->width());
  if (event->modifiers().testFlag(Qt::ControlModifier)) {
    std::vector<InstrId> all = selection_.ids();
    for (const InstrId id : ids)
      if (std::erase(all, id) == 0) all.push_back(id);
    ids = std::move(all);
  }
  selection_.select(std::move(ids), this);
}

bool SheetView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip || !sheet_) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const QString tip = sheet_->tipAt(toSheet(help->pos()), viewport()->width());
  QToolTip::showText(help->globalPos(), tip.isEmpty() ? tip : plainTip(tip), this);
  return true;
}

void SheetView::updateScrollRange() {
  const int height = sheet_ ? static_cast<int>(sheet_->height()) : 0;
  verticalScrollBar()->setPageStep(viewport()->height());
  verticalScrollBar()->setRange(0, std::max(0, height - viewport()->height()));
}

void SheetView::revealSelection() {
  const std::optional<double> y = sheet_ ? sheet_->locate(selection_.primary()) : std::nullopt;
  const int top = verticalScrollBar()->value();
  if (y && (*y < top || *y > top + viewport()->height() - 40))
    verticalScrollBar()->setValue(static_cast<int>(*y) - viewport()->height() / 3);
}

QPointF SheetView::toSheet(const QPointF& point) const {
  return point + QPointF(0, verticalScrollBar()->value());
}

}  // namespace hloscope::views
