#pragma once

#include <QAbstractButton>

namespace hloscope::views {

// One answer to a question, on as many lines as it needs.
class ChoiceButton : public QAbstractButton {
 public:
  enum class Verdict : uint8_t { Open, Right, Wrong, Neither };

  ChoiceButton(QChar letter, const QString& markdown, Verdict verdict);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QChar letter_;
  Verdict verdict_;
};

}  // namespace hloscope::views
