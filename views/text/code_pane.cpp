#include "views/text/code_pane.h"

#include <QPainter>
#include <QScopedValueRollback>
#include <QTextBlock>

#include "views/common/theme.h"
#include "views/text/line_style.h"

namespace hloscope::views {
namespace {

constexpr int kCaptionHeight = 28;

}  // namespace

CodePane::CodePane(QWidget* parent) : QPlainTextEdit(parent), margins_(new QWidget(this)) {
  setFrameShape(NoFrame);
  setLineWrapMode(NoWrap);
  setAcceptDrops(false);
  setTabChangesFocus(true);
  // Lets any line be scrolled to the top, whatever size the pane ends up with.
  setCenterOnScroll(true);
  setFont(fontOf(Face::Mono));
  viewport()->setAutoFillBackground(false);
  margins_->lower();
  margins_->installEventFilter(this);
  connect(this, &QPlainTextEdit::updateRequest, margins_, qOverload<>(&QWidget::update));
}

CodePane::~CodePane() { adopt(nullptr); }

void CodePane::adopt(std::shared_ptr<QTextDocument> text) {
  if (text_) text_->disconnect(this);
  if (text) {
    text->setDefaultFont(font());
    text->setDocumentLayout(new QPlainTextDocumentLayout(text.get()));
    connect(text.get(), &QTextDocument::contentsChange, this, [this](int at, int, int added) {
      if (highlighting_) return;
      forgetColours(at, added);
      Q_EMIT edited();
    });
  }
  const QScopedValueRollback guard(highlighting_, true);
  // The old document has to outlive the change.
  const auto old = std::exchange(text_, std::move(text));
  setDocument(text_.get());
  ++colouring_;
}

void CodePane::forgetColours(int position, int length) {
  for (QTextBlock block = document()->findBlock(position);
       block.isValid() && block.position() <= position + length; block = block.next())
    block.setUserState(-1);
}

void CodePane::setMargins(const QString& caption, int lastNumber) {
  caption_ = caption;
  setViewportMargins(qRound(gutterWidth(lastNumber)), caption.isEmpty() ? 0 : kCaptionHeight, 0, 0);
  margins_->setGeometry(rect());
  margins_->update();
}

void CodePane::repaintLines() {
  viewport()->update();
  margins_->update();
}

QColor CodePane::backgroundFor(const ListingLine& line) const { return backgroundOf(line); }

void CodePane::forEachVisibleLine(
    const std::function<void(QTextBlock&, const ListingLine&, const QRectF&)>& visit) {
  if (!text_) return;
  QTextBlock block = firstVisibleBlock();
  double top = blockBoundingGeometry(block).translated(contentOffset()).top();
  for (; block.isValid() && top < viewport()->height(); block = block.next()) {
    const QRectF bounds = blockBoundingRect(block);
    visit(block, lineOf(block),
          {0, top, static_cast<double>(width()), block.layout()->boundingRect().height()});
    top += bounds.height();
  }
}

void CodePane::changeEvent(QEvent* event) {
  QPlainTextEdit::changeEvent(event);
  if (event->type() == QEvent::PaletteChange) ++colouring_;
}

void CodePane::paintEvent(QPaintEvent* event) {
  {
    const QScopedValueRollback guard(highlighting_, true);
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().paper);
    forEachVisibleLine([&](QTextBlock& block, const ListingLine& line, const QRectF& box) {
      painter.fillRect(box, backgroundFor(line));
      if (block.userState() == colouring_) return;
      block.setUserState(colouring_);
      block.layout()->setFormats(formatsOf(line));
      document()->markContentsDirty(block.position(), block.length());
    });
  }
  QPlainTextEdit::paintEvent(event);
}

void CodePane::paintMargins() {
  QPainter painter(margins_);
  painter.fillRect(margins_->rect(), theme().paper);
  const QMarginsF margins = viewportMargins();
  forEachVisibleLine([&](QTextBlock& /*block*/, const ListingLine& line, const QRectF& box) {
    const QRectF cell(0, box.top() + margins.top(), margins.left(), box.height());
    painter.fillRect(cell, backgroundFor(line));
    drawGutter(painter, {cell.topLeft(), QSizeF(cell.width(), QFontMetricsF(font()).height())},
               line);
  });
  if (caption_.isEmpty()) return;
  const QRectF caption(0, 0, width(), kCaptionHeight);
  painter.fillRect(caption, theme().paper);
  painter.fillRect(caption.adjusted(0, kCaptionHeight - 1, 0, 0), theme().rule);
  drawLabel(painter, caption.adjusted(12, 0, -16, 0), caption_, Face::Bold, theme().ink);
}

bool CodePane::eventFilter(QObject* watched, QEvent* event) {
  if (watched != margins_ || event->type() != QEvent::Paint)
    return QPlainTextEdit::eventFilter(watched, event);
  paintMargins();
  return true;
}

void CodePane::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  margins_->setGeometry(rect());
}

}  // namespace hloscope::views
