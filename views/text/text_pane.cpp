#include "views/text/text_pane.h"

#include <QPainter>
#include <QScrollBar>
#include <QTextBlock>
#include <algorithm>

#include "views/common/theme.h"
#include "views/text/syntax.h"

namespace hloscope::views {
namespace {

constexpr int kCaptionHeight = 28, kMarkWidth = 18;
constexpr int kHighlighted = 1;  // a block's user state

QColor colorOf(Severity severity) {
  return severity == Severity::Error ? theme().bad : theme().warning;
}

QList<QTextLayout::FormatRange> formatsOf(const QTextBlock& block, const ListingLine& line) {
  if (line.number != 0) return highlight(block.text());
  QTextCharFormat format;
  format.setForeground(line.severity ? colorOf(*line.severity) : theme().muted);
  format.setFontWeight(QFont::Bold);
  return {{0, block.length(), format}};
}

}  // namespace

TextPane::TextPane(QWidget* parent) : QPlainTextEdit(parent), margins_(new QWidget(this)) {
  setReadOnly(true);
  setFrameShape(NoFrame);
  setLineWrapMode(NoWrap);
  setAcceptDrops(false);
  // Lets any line be scrolled to the top, whatever size the pane ends up with.
  setCenterOnScroll(true);
  setFont(fontOf(Face::Mono));
  viewport()->setAutoFillBackground(false);
  margins_->lower();
  margins_->installEventFilter(this);
  connect(this, &QPlainTextEdit::updateRequest, margins_, qOverload<>(&QWidget::update));
}

TextPane::~TextPane() { setDocument(nullptr); }

void TextPane::setListing(ListingPtr listing) {
  QTextDocument* text = listing ? listing->document.get() : nullptr;
  if (text != nullptr) {
    text->setDefaultFont(font());
    text->setDocumentLayout(new QPlainTextDocumentLayout(text));
  }
  // The old document has to outlive the change.
  const ListingPtr old = std::exchange(listing_, std::move(listing));
  setDocument(text);
  if (!listing_) return;
  setAccessibleName(listing_->caption);
  placeMargins();
  verticalScrollBar()->setValue(listing_->firstOfInterest - 6);
}

void TextPane::emphasise(std::vector<InstrId> selected, std::vector<InstrId> matches) {
  selected_ = std::move(selected);
  matches_ = std::move(matches);
  std::ranges::sort(selected_);
  std::ranges::sort(matches_);
  viewport()->update();
  margins_->update();
}

void TextPane::reveal(InstrId id) {
  if (listing_ && id != InstrId::None)
    scrollTo(std::ranges::find(listing_->lines, id, &ListingLine::id));
}

void TextPane::revealLine(int number) {
  if (listing_) scrollTo(std::ranges::find(listing_->lines, number, &ListingLine::number));
}

void TextPane::scrollTo(std::vector<ListingLine>::const_iterator found) {
  if (found == listing_->lines.end()) return;
  const int line = static_cast<int>(found - listing_->lines.begin());
  QScrollBar& bar = *verticalScrollBar();
  if (line < bar.value() || line >= bar.value() + bar.pageStep())
    bar.setValue(line - bar.pageStep() / 3);
}

void TextPane::forEachVisibleLine(
    const std::function<void(QTextBlock&, const ListingLine&, const QRectF&)>& visit) {
  if (!listing_) return;
  QTextBlock block = firstVisibleBlock();
  double top = blockBoundingGeometry(block).translated(contentOffset()).top();
  for (; block.isValid() && top < viewport()->height(); block = block.next()) {
    const QRectF bounds = blockBoundingRect(block);
    visit(block, listing_->lines[block.blockNumber()],
          {0, top, static_cast<double>(width()), block.layout()->boundingRect().height()});
    top += bounds.height();
  }
}

QColor TextPane::backgroundOf(const ListingLine& line) const {
  if (line.severity) return tint(colorOf(*line.severity), 0.09);
  if (std::ranges::binary_search(selected_, line.id)) return theme().selected;
  if (std::ranges::binary_search(matches_, line.id)) return tint(theme().match, 0.35);
  return line.mark == Mark::None ? theme().paper : tint(colorOf(line.mark), 0.09);
}

void TextPane::paintEvent(QPaintEvent* event) {
  {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().paper);
    forEachVisibleLine([&](QTextBlock& block, const ListingLine& line, const QRectF& box) {
      painter.fillRect(box, backgroundOf(line));
      if (block.userState() == kHighlighted) return;
      block.setUserState(kHighlighted);
      block.layout()->setFormats(formatsOf(block, line));
      document()->markContentsDirty(block.position(), block.length());
    });
  }
  QPlainTextEdit::paintEvent(event);
}

void TextPane::paintMargins() {
  QPainter painter(margins_);
  painter.fillRect(margins_->rect(), theme().paper);
  const double gutter = viewportMargins().left();
  forEachVisibleLine([&](QTextBlock& /*block*/, const ListingLine& line, const QRectF& box) {
    const QRectF cell(0, box.top() + kCaptionHeight, gutter, box.height());
    painter.fillRect(cell, backgroundOf(line));
    if (line.number == 0) return;
    drawLabel(painter, cell.adjusted(0, 0, -kMarkWidth, 0), QString::number(line.number),
              Face::Mono, line.severity ? colorOf(*line.severity) : theme().faint, Qt::AlignRight);
    drawLabel(painter, cell.adjusted(gutter - kMarkWidth, 0, 0, 0), glyphOf(line.mark), Face::Bold,
              colorOf(line.mark), Qt::AlignHCenter);
  });
  const QRectF caption(0, 0, width(), kCaptionHeight);
  painter.fillRect(caption, theme().paper);
  painter.fillRect(caption.adjusted(0, kCaptionHeight - 1, 0, 0), theme().rule);
  if (listing_)
    drawLabel(painter, caption.adjusted(12, 0, -24, 0), listing_->caption, Face::Bold, theme().ink);
}

bool TextPane::eventFilter(QObject* watched, QEvent* event) {
  if (watched != margins_ || event->type() != QEvent::Paint)
    return QPlainTextEdit::eventFilter(watched, event);
  paintMargins();
  return true;
}

void TextPane::placeMargins() {
  const int last =
      listing_ ? std::ranges::max(listing_->lines, {}, &ListingLine::number).number : 0;
  const int gutter = qRound(textWidth(QString::number(last), Face::Mono)) + 12 + kMarkWidth;
  setViewportMargins(gutter, kCaptionHeight, 0, 0);
  margins_->setGeometry(rect());
}

void TextPane::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  margins_->setGeometry(rect());
}

void TextPane::mouseReleaseEvent(QMouseEvent* event) {
  QPlainTextEdit::mouseReleaseEvent(event);
  if (listing_ && event->button() == Qt::LeftButton && !textCursor().hasSelection())
    Q_EMIT clicked(listing_->lines[cursorForPosition(event->pos()).blockNumber()].id);
}

}  // namespace hloscope::views
