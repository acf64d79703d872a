#include "views/common/folding_corner.h"

#include <QBoxLayout>
#include <QEvent>
#include <QMenu>
#include <QTabBar>
#include <QTabWidget>
#include <QToolButton>

namespace hloscope::views {
namespace {

class FoldingCorner : public QWidget {
 public:
  FoldingCorner(QTabWidget& tabs, QWidget* bar, QWidget* folded)
      : tabs_(tabs), bar_(bar), folded_(folded) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(bar);
    row->addWidget(folded, 0, Qt::AlignTop);
    setMinimumHeight(bar->sizeHint().height());
    folded->hide();
    tabs.installEventFilter(this);
  }

 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest) {
      const bool fits =
          tabs_.tabBar()->sizeHint().width() + bar_->sizeHint().width() <= tabs_.width();
      bar_->setVisible(fits);
      folded_->setVisible(!fits);
    }
    return false;
  }

 private:
  QTabWidget& tabs_;
  QWidget *bar_, *folded_;
};

}  // namespace

void setFoldingCorner(QTabWidget& tabs, QWidget* bar, const QString& title,
                      const QList<QAction*>& actions) {
  auto* button = new QToolButton;
  button->setObjectName("folded");
  button->setText(title + " ▾");
  button->setAccessibleName(title);
  button->setPopupMode(QToolButton::InstantPopup);
  button->setMenu(new QMenu(button));
  button->menu()->addActions(actions);
  tabs.setCornerWidget(new FoldingCorner(tabs, bar, button));
}

}  // namespace hloscope::views
