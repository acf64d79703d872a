#include "views/common/notice.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>

#include "views/common/theme.h"

namespace hloscope::views {

Notice::Notice(QWidget* parent)
    : QFrame(parent), label_(makePlainLabel()), button_(new QPushButton) {
  label_->setWordWrap(true);
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(12, 7, 10, 7);
  row->addWidget(label_, 1);
  row->addWidget(button_);
  setObjectName("notice");
  setAccessibleName("Message");
  button_->setAccessibleName("Act on the message");
  connect(button_, &QPushButton::clicked, this, &Notice::buttonClicked);
  hide();
}

void Notice::post(Tone tone, const QString& message, const QString& button) {
  tone_ = tone;
  label_->setText(message);
  button_->setText(QString(button).replace("&", "&&"));
  button_->setVisible(!button.isEmpty());
  button_->setAccessibleName(button.isEmpty() ? "Act on the message" : button);
  setAccessibleDescription(message);
  show();
  update();
}

void Notice::paintEvent(QPaintEvent* /*event*/) {
  const QColor hue = tone_ == Tone::Error     ? theme().bad
                     : tone_ == Tone::Warning ? theme().warning
                                              : theme().accent;
  QPainter painter(this);
  painter.fillRect(rect(), tint(hue, theme().dark ? 0.16 : 0.08));
  painter.fillRect(0, height() - 1, width(), 1, tint(hue, 0.3));
}

QString Notice::message() const { return label_->text(); }

QLabel* makePlainLabel(QWidget* parent) {
  auto* label = new QLabel(parent);
  label->setTextFormat(Qt::PlainText);
  label->setMinimumWidth(1);
  return label;
}

}  // namespace hloscope::views
