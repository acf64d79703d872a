#include "views/common/notice.h"

#include <QBoxLayout>
#include <QLabel>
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
  connect(button_, &QPushButton::clicked, this, &Notice::buttonClicked);
  hide();
}

void Notice::post(Tone tone, const QString& message, const QString& button) {
  const QColor hue = tone == Tone::Error     ? theme().bad
                     : tone == Tone::Warning ? theme().warning
                                             : theme().accent;
  setStyleSheet(QString("#notice { background: %1; border-bottom: 1px solid %2; }")
                    .arg(tint(hue, 0.08).name(), tint(hue, 0.3).name()));
  label_->setText(message);
  button_->setText(QString(button).replace("&", "&&"));
  button_->setVisible(!button.isEmpty());
  show();
}

QString Notice::message() const { return label_->text(); }

QLabel* makePlainLabel(QWidget* parent) {
  auto* label = new QLabel(parent);
  label->setTextFormat(Qt::PlainText);
  label->setMinimumWidth(1);
  return label;
}

}  // namespace hloscope::views
