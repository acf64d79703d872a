#include "app/window/status_line.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

#include "views/common/notice.h"

namespace hloscope {

StatusLine::StatusLine()
    : progress_(new QProgressBar),
      activity_(views::makePlainLabel()),
      cancel_(new QToolButton),
      place_(views::makePlainLabel()) {
  setSizeGripEnabled(false);
  setAccessibleName("Status");
  progress_->setAccessibleName("Progress");
  progress_->setTextVisible(false);
  progress_->setFixedWidth(110);
  cancel_->setObjectName("link");
  cancel_->setAccessibleName("Cancel the work in the background");
  place_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

  auto* left = new QWidget;
  left->setMinimumHeight(fontMetrics().height() + 7);
  auto* row = new QHBoxLayout(left);
  row->setContentsMargins(4, 0, 0, 0);
  row->addWidget(progress_);
  row->addWidget(cancel_);
  row->addWidget(activity_, 1);
  addWidget(left, 1);
  addPermanentWidget(place_);
}

void StatusLine::setCancelAction(QAction* cancel) { cancel_->setDefaultAction(cancel); }

void StatusLine::setActivity(const Activity& activity, const QString& otherwise) {
  const bool busy = !activity.text.isEmpty();
  if (busy) clearMessage();
  activity_->setText(busy ? activity.text : otherwise);
  progress_->setRange(0, busy ? activity.total : 1);
  progress_->setValue(activity.done);
  progress_->setVisible(busy);
  cancel_->setVisible(busy);
}

void StatusLine::setPlace(const views::Comparison* comparison) {
  if (comparison == nullptr) return place_->clear();
  const bool passes = comparison->verified() || comparison->origin == Origin::Xla;
  place_->setText(comparison->title() + "  ·  " +
                  (passes ? views::describeOrigin(comparison->origin) : "no passes run"));
  // If it must be cut short, it loses its start and keeps whose passes they are.
  place_->setMinimumWidth(std::min(place_->sizeHint().width(), 500));
}

}  // namespace hloscope
