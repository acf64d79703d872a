#include "views/graph/graph_bars.h"

#include <QMouseEvent>
#include <QPainter>

#include "views/common/background_job.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

constexpr double kSeparatorWidth = 18, kEllipsisWidth = 12;

}  // namespace

Breadcrumb::Breadcrumb() {
  setAccessibleName("Breadcrumb");
  setMouseTracking(true);
  setMinimumSize(40, 24);
}

void Breadcrumb::setCrumbs(const QStringList& crumbs) {
  if (crumbs == crumbs_) return;
  crumbs_ = crumbs;
  setAccessibleDescription(crumbs.join(" › "));
  update();
}

// The innermost matter most, so the outer ones go first.
int Breadcrumb::firstShown() const {
  double room = width() + kSeparatorWidth;
  int first = static_cast<int>(crumbs_.size());
  for (; first > 0; --first) {
    room -= textWidth(crumbs_[first - 1], Face::Body) + kSeparatorWidth;
    if (first < crumbs_.size() && room < (first > 1 ? kEllipsisWidth + kSeparatorWidth : 0)) break;
  }
  return first;
}

QRectF Breadcrumb::placeOf(int crumb) const {
  const int first = firstShown();
  if (crumb < first) return {};
  double x = first > 0 ? kEllipsisWidth + kSeparatorWidth : 0;
  for (int at = first; at < crumb; ++at) x += textWidth(crumbs_[at], Face::Body) + kSeparatorWidth;
  return QRectF(x, 0, textWidth(crumbs_[crumb], Face::Body), height()) & QRectF(rect());
}

int Breadcrumb::crumbAt(const QPointF& point) const {
  for (int crumb = 0; crumb < crumbs_.size(); ++crumb)
    if (placeOf(crumb).contains(point)) return crumb;
  return -1;
}

void Breadcrumb::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  if (firstShown() > 0) drawLabel(painter, rect(), "…", Face::Body, theme().muted);
  for (int crumb = firstShown(); crumb < crumbs_.size(); ++crumb) {
    const QRectF place = placeOf(crumb);
    drawLabel(painter, place, crumbs_[crumb], Face::Body,
              crumb + 1 == crumbs_.size() ? theme().ink : theme().accent);
    if (crumb > 0)
      drawLabel(painter, {place.left() - kSeparatorWidth, 0, kSeparatorWidth, place.height()}, "›",
                Face::Body, theme().muted, Qt::AlignHCenter);
  }
}

void Breadcrumb::mouseMoveEvent(QMouseEvent* event) {
  setCursor(crumbAt(event->position()) >= 0 ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void Breadcrumb::mousePressEvent(QMouseEvent* event) {
  if (const int crumb = crumbAt(event->position()); crumb >= 0) Q_EMIT chosen(crumb);
}

LegendStrip::LegendStrip() {
  setAccessibleName("Legend");
  setMinimumSize(40, static_cast<int>(kLegendHeight));
}

void LegendStrip::setLegend(const Legend& legend, std::shared_ptr<const void> owner) {
  legend_ = legend;
  releaseInBackground(std::exchange(owner_, std::move(owner)));
  QStringList words{legend.title};
  if (!legend.high.isEmpty()) words << "from " + legend.low + " to " + legend.high;
  for (const auto& [name, shade] : legend.entries) words << name;
  words.removeAll("");
  setAccessibleDescription(words.join("; "));
  setToolTip(words.empty() ? QString() : plainTip(words.join('\n')));
  update();
}

void LegendStrip::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  legend_.paint(painter, QRectF(rect()).adjusted(1, 0, 0, 0));
}

}  // namespace hloscope::views
