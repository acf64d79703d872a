#include "views/schedule/schedule_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QMouseEvent>

#include "core/timeline/lineage.h"
#include "views/common/notice.h"
#include "views/schedule/lifetime_sheet.h"
#include "views/schedule/order_sheet.h"
#include "views/schedule/sharing_sheet.h"

namespace hloscope::views {

ScheduleView::ScheduleView(Selection& selection)
    : selection_(selection),
      chart_(new SheetView(selection)),
      list_(new SheetView(selection)),
      sharing_(new SheetView(selection)) {
  order_ = addCommand("Schedule's &Order", "showOrder", "Shift+S", [this] { refresh(); });
  lifetimes_ = addCommand("Buffer &Lifetimes", "showLifetimes", "Shift+T", [this] { refresh(); });
  alive_ = addCommand("Alive at &the Peak", "showPeak", "T", [this] {
    moment_.reset();
    refresh();
  });
  order_->setIconText("Order");
  lifetimes_->setIconText("Lifetimes");
  alive_->setIconText("Alive");
  makeExclusive(menuActions());
  QWidget* bar = makeButtonBar(menuActions());
  addCommand("Ali&ve at the Selection", "showAlive", "L", [this] { showAliveAtSelection(); });
  QLabel* hint = makePlainLabel();
  hint->setText("Click a curve for what is alive; Ctrl+click two values to ask about sharing.");
  hint->setForegroundRole(QPalette::PlaceholderText);
  hint->setContentsMargins(12, 0, 0, 0);
  static_cast<QBoxLayout*>(bar->layout())->addWidget(hint, 1);

  chart_->setAccessibleName("Memory curves");
  list_->setAccessibleName("Order and lifetimes");
  sharing_->setAccessibleName("Whether the two may share a buffer");
  for (SheetView* fixed : {chart_, sharing_}) {
    fixed->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    fixed->viewport()->installEventFilter(this);
  }
  sharing_->hide();
  stackParts(this, {chart_, bar, list_, sharing_}, list_);
  setFocusProxy(list_);
  connect(&selection, &Selection::changed, this, &ScheduleView::askAboutPair);
}

void ScheduleView::setComparison(ComparisonPtr comparison, DiffStyle style) {
  comparison_ = std::move(comparison);
  style_ = style;
  moment_.reset();
  refresh();
  askAboutPair();
}

std::vector<SheetPtr> ScheduleView::sheets() const {
  std::vector<SheetPtr> all{chart_->sheet(), list_->sheet(), sharing_->sheet()};
  std::erase(all, nullptr);
  return all;
}

Moment ScheduleView::peak() const {
  const Side side = comparison_->visible(style_.sides).back();
  return {side, profileOf(*comparison_, side).peakStep};
}

void ScheduleView::showAlive(Moment moment) {
  moment_ = moment;
  alive_->setChecked(true);
  refresh();
}

void ScheduleView::showAliveAtSelection() {
  if (!comparison_) return;
  const Side side = peak().side;
  const Module& module = *comparison_->side(side).module;
  const std::vector<InstrId>& order = profileOf(*comparison_, side).order;
  const std::vector<InstrId> ids = comparison_->counterparts(selection_.ids(), side);
  const auto at = ids.empty()
                      ? order.end()
                      : std::ranges::find(order, outermost(module, findFusions(module), ids[0]));
  showAlive(at == order.end() ? peak() : Moment{side, at - order.begin()});
}

void ScheduleView::refresh() {
  listJob_.cancel();
  if (!comparison_) {
    for (SheetView* view : {chart_, list_}) view->setSheet(nullptr);
    return;
  }
  const auto moment = alive_->isChecked() ? std::optional(moment_.value_or(peak())) : std::nullopt;
  auto chart = std::make_shared<MemoryChart>(comparison_, style_.sides, style_.overlaid, moment);
  chart_->setFixedHeight(static_cast<int>(chart->height()));
  chart_->setSheet(std::move(chart));
  listJob_.run(
      [comparison = comparison_, style = style_, moment,
       order = order_->isChecked()](const std::stop_token&) -> SheetPtr {
        if (order) return std::make_shared<OrderSheet>(comparison, style.sides, style.overlaid);
        return std::make_shared<LifetimeSheet>(comparison, style, moment);
      },
      [this](SheetPtr sheet) { list_->setSheet(std::move(sheet)); });
}

void ScheduleView::askAboutPair() {
  sharingJob_.cancel();
  const std::vector<InstrId>& ids = selection_.ids();
  if (!comparison_ || !isVisible() || ids.size() != 2) {
    sharing_->setSheet(nullptr);
    return sharing_->hide();
  }
  sharingJob_.run(
      [comparison = comparison_, sides = style_.sides, ids](const std::stop_token&) {
        return std::make_shared<const SharingSheet>(*comparison, sides, ids[0], ids[1]);
      },
      [this](const std::shared_ptr<const SharingSheet>& sheet) {
        const bool answered = !sheet->answers().empty();
        sharing_->setFixedHeight(static_cast<int>(sheet->height()));
        sharing_->setSheet(answered ? sheet : nullptr);
        sharing_->setVisible(answered);
      });
}

void ScheduleView::showEvent(QShowEvent* /*event*/) { askAboutPair(); }

bool ScheduleView::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseButtonDblClick)
    return false;
  const auto& click = static_cast<const QMouseEvent&>(*event);
  // A click on the answer must not take the question away.
  if (watched == sharing_->viewport()) {
    if (const auto* sheet = dynamic_cast<const SharingSheet*>(sharing_->sheet().get()))
      selection_.setEvidence(sheet->answers().back().evidence);
    return true;
  }
  const auto chart = std::dynamic_pointer_cast<const MemoryChart>(chart_->sheet());
  if (chart && click.button() == Qt::LeftButton && click.modifiers() == Qt::NoModifier)
    if (const auto moment = chart->momentAt(click.position(), chart_->viewport()->width()))
      showAlive(*moment);
  return false;
}

}  // namespace hloscope::views
