#pragma once

#include <QWidget>

class QLabel;

namespace hloscope {

class Session;
namespace views {
class ChoiceList;
}

// The branches of the module, each with how it ends, and how the two in view compare.
class BranchPanel : public QWidget {
  Q_OBJECT

 public:
  explicit BranchPanel(Session& session);

  void advance(int direction);  // to the next (+1) or previous (-1) branch
  void addButtons(const QList<QAction*>& actions);
  QString verdict() const;

 Q_SIGNALS:
  void judged();  // the verdict has changed, and with it the room that is needed

 private:
  void list();
  void judge();

  Session& session_;
  views::ChoiceList* list_;
  QLabel* verdict_;
  QWidget* buttons_;
};

}  // namespace hloscope
