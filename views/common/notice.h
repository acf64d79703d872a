#pragma once

#include <QFrame>

class QLabel;
class QPushButton;

namespace hloscope::views {

// A strip with one message and, if there is something to do about it, a button. Hidden at first.
class Notice : public QFrame {
  Q_OBJECT

 public:
  enum class Tone : uint8_t { Information, Warning, Error };

  explicit Notice(QWidget* parent = nullptr);

  void post(Tone tone, const QString& message, const QString& button = {});
  QString message() const;

 Q_SIGNALS:
  void buttonClicked();

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Tone tone_ = Tone::Information;
  QLabel* label_;
  QPushButton* button_;
};

// A label that never reads its text as HTML, and never widens its window.
QLabel* makePlainLabel(QWidget* parent = nullptr);

}  // namespace hloscope::views
