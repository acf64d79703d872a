#include "views/text/edit_pane.h"

#include <QTextBlock>

#include "views/text/line_style.h"

namespace hloscope::views {
namespace {

constexpr size_t kMaxMarked = 200;

}  // namespace

EditPane::EditPane() {
  setAccessibleName("HLO to edit");
  setCenterOnScroll(false);
  connect(this, &QPlainTextEdit::blockCountChanged, this,
          [this](int count) { setMargins({}, count); });
}

void EditPane::setText(std::shared_ptr<QTextDocument> text) {
  setDiagnostics({});
  adopt(std::move(text));
  setUndoRedoEnabled(true);
  setMargins({}, blockCount());
}

QString EditPane::text() const {
  return document()
      ->toRawText()
      .replace(QChar::ParagraphSeparator, '\n')
      .replace(QChar::LineSeparator, '\n');
}

void EditPane::setDiagnostics(std::vector<Diagnostic> diagnostics) {
  diagnostics_ = std::move(diagnostics);
  std::ranges::stable_partition(
      diagnostics_, [](const Diagnostic& each) { return each.severity == Severity::Error; });
  if (diagnostics_.size() > kMaxMarked) diagnostics_.resize(kMaxMarked);
  // What is missing at the end is reported on the line after the last.
  for (Diagnostic& each : diagnostics_) each.where.line = std::min(each.where.line, blockCount());
  underline();
}

// Columns count bytes.
QTextCursor EditPane::cursorOver(const SourceSpan& where) const {
  const QTextBlock block = document()->findBlockByNumber(where.line - 1);
  if (!block.isValid()) return textCursor();
  const QByteArray bytes = block.text().toUtf8();
  const auto positionOf = [&](qsizetype byte) {
    return block.position() + static_cast<int>(QString::fromUtf8(bytes.left(byte)).size());
  };
  const qsizetype start = std::max<qsizetype>(std::min<qsizetype>(where.column, bytes.size()), 1);
  QTextCursor cursor(block);
  cursor.setPosition(positionOf(start - 1));
  cursor.setPosition(positionOf(start - 1 + std::max(where.length, 1)), QTextCursor::KeepAnchor);
  return cursor;
}

void EditPane::underline() {
  QList<QTextEdit::ExtraSelection> marks;
  for (const Diagnostic& each : diagnostics_) {
    if (!each.where.known()) continue;
    QTextCharFormat format;
    format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
    format.setUnderlineColor(colorOf(each.severity));
    marks.push_back({cursorOver(each.where), format});
  }
  setExtraSelections(marks);
  repaintLines();
}

void EditPane::goTo(const SourceSpan& where) {
  QTextCursor cursor = cursorOver(where);
  cursor.setPosition(cursor.selectionStart());
  setTextCursor(cursor);
  centerCursor();
  setFocus();
}

ListingLine EditPane::lineOf(const QTextBlock& block) const {
  ListingLine line{block.text().left(kMaxLineLength), block.blockNumber() + 1};
  const auto fault = std::ranges::find(diagnostics_, line.number,
                                       [](const Diagnostic& each) { return each.where.line; });
  if (fault != diagnostics_.end()) line.severity = fault->severity;
  return line;
}

void EditPane::changeEvent(QEvent* event) {
  CodePane::changeEvent(event);
  if (event->type() == QEvent::PaletteChange) underline();
}

}  // namespace hloscope::views
