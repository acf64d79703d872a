#include "views/lesson/choice_button.h"

#include <QBoxLayout>
#include <QPainter>

#include "views/common/theme.h"
#include "views/lesson/prose.h"

namespace hloscope::views {

ChoiceButton::ChoiceButton(QChar letter, const QString& markdown, Verdict verdict)
    : letter_(letter), verdict_(verdict) {
  auto* words = new Prose(markdown);
  words->setAttribute(Qt::WA_TransparentForMouseEvents);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(40, 6, 10, 6);
  column->addWidget(words);
  setAccessibleName(words->toPlainText());
  setAccessibleDescription(verdict == Verdict::Right   ? "Right"
                           : verdict == Verdict::Wrong ? "Wrong"
                                                       : "");
  setAttribute(Qt::WA_Hover);
  setFocusPolicy(verdict == Verdict::Open ? Qt::TabFocus : Qt::NoFocus);
  if (verdict == Verdict::Open) setCursor(Qt::PointingHandCursor);
}

// A tick or a cross, so that colour is never the only sign.
void ChoiceButton::paintEvent(QPaintEvent* /*event*/) {
  const bool judged = verdict_ == Verdict::Right || verdict_ == Verdict::Wrong;
  const bool active = verdict_ == Verdict::Open && (underMouse() || hasFocus());
  const QColor hue = verdict_ == Verdict::Right   ? theme().good
                     : verdict_ == Verdict::Wrong ? theme().bad
                     : verdict_ == Verdict::Open  ? theme().accent
                                                  : theme().faint;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  drawBox(painter, QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5),
          judged || active ? tint(hue, 0.1) : theme().paper, judged || active ? hue : theme().rule);
  const QRectF badge(10, 7, 21, 21);
  painter.setPen(Qt::NoPen);
  painter.setBrush(judged ? hue : tint(hue, 0.16));
  painter.drawEllipse(badge);
  drawLabel(painter, badge,
            !judged                      ? QString(letter_)
            : verdict_ == Verdict::Right ? "✓"
                                         : "✗",
            Face::Bold, judged ? theme().paper : hue, Qt::AlignHCenter);
}

}  // namespace hloscope::views
