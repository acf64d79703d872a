#include "views/lesson/prose.h"

#include <QEvent>
#include <QTextBlock>
#include <QUrl>
#include <cmath>

#include "views/common/theme.h"

namespace hloscope::views {
namespace {

constexpr int kTextPixels = 14, kCodePixels = 13, kListingPixels = 12;
constexpr int kLineHeight = 21, kListingLineHeight = 18, kParagraphGap = 10;

bool isListing(const QTextBlock& block) {
  return block.isValid() && block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
}

void styleBlock(const QTextBlock& block) {
  const bool listing = isListing(block);
  const bool runsOn = listing
                          ? isListing(block.previous())
                          : block.textList() != nullptr && block.previous().textList() != nullptr;
  QTextBlockFormat format;
  format.setTopMargin(!block.previous().isValid() ? 0 : !runsOn ? kParagraphGap : listing ? 0 : 3);
  format.setBottomMargin(0);
  format.setLineHeight(listing ? kListingLineHeight : kLineHeight, QTextBlockFormat::FixedHeight);
  format.setNonBreakableLines(false);
  if (listing) format.setLeftMargin(12);
  QTextCursor(block).mergeBlockFormat(format);
}

QTextCharFormat styled(const QTextFragment& fragment, bool listing, const Prose::NameTest& isName) {
  const QTextCharFormat given = fragment.charFormat();
  QTextCharFormat format;
  format.setFontWeight(given.fontWeight());
  format.setFontItalic(given.fontItalic());
  if (!listing && !given.fontFixedPitch()) return format;
  format.setFontFamilies({fontOf(Face::Mono).family()});
  format.setProperty(QTextFormat::FontPixelSize, listing ? kListingPixels : kCodePixels);
  if (!listing && isName && isName(fragment.text())) {
    format.setAnchor(true);
    format.setAnchorHref("name:" + QUrl::toPercentEncoding(fragment.text()));
    format.setForeground(theme().accent);
  }
  return format;
}

}  // namespace

Prose::Prose(QString markdown, NameTest isName)
    : markdown_(std::move(markdown)), isName_(std::move(isName)) {
  setStyleSheet("QTextBrowser { border: none; background: transparent; }");
  setOpenLinks(false);
  setFocusPolicy(Qt::NoFocus);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Preferred);
  policy.setHeightForWidth(true);
  setSizePolicy(policy);
  connect(this, &QTextBrowser::anchorClicked, this,
          [this](const QUrl& url) { Q_EMIT nameChosen(url.path()); });
  typeset();
}

// An empty answer would have Qt look for the file itself.
QVariant Prose::loadResource(int /*type*/, const QUrl& /*name*/) {
  return QImage(1, 1, QImage::Format_Mono);
}

void Prose::typeset() {
  QTextDocument& text = *document();
  QFont font = fontOf(Face::Body);
  font.setPixelSize(kTextPixels);
  font.setKerning(true);
  setFont(font);
  text.setDefaultFont(font);
  text.setDocumentMargin(0);
  text.setIndentWidth(20);
  text.setMarkdown(markdown_,
                   {QTextDocument::MarkdownDialectCommonMark, QTextDocument::MarkdownNoHTML});
  std::vector<std::tuple<int, int, QTextCharFormat>> runs;
  for (QTextBlock block = text.begin(); block.isValid(); block = block.next()) {
    styleBlock(block);
    for (auto each = block.begin(); !each.atEnd(); ++each)
      runs.emplace_back(each.fragment().position(), each.fragment().length(),
                        styled(each.fragment(), isListing(block), isName_));
  }
  QTextCursor cursor(&text);
  for (const auto& [start, length, format] : runs) {
    cursor.setPosition(start);
    cursor.setPosition(start + length, QTextCursor::KeepAnchor);
    cursor.setCharFormat(format);
  }
  setAccessibleName(text.toPlainText().left(80));
  updateGeometry();
}

int Prose::heightForWidth(int width) const {
  const std::unique_ptr<QTextDocument> trial(document()->clone());
  trial->setDocumentMargin(0);
  trial->setTextWidth(width);
  return static_cast<int>(std::ceil(trial->size().height())) + 2;
}

void Prose::changeEvent(QEvent* event) {
  QTextBrowser::changeEvent(event);
  if (event->type() == QEvent::PaletteChange) typeset();
}

}  // namespace hloscope::views
