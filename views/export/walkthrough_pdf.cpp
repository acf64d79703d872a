#include <QPainter>

#include "views/annotations/annotation_painter.h"
#include "views/common/wording.h"
#include "views/export/walkthrough.h"

namespace hloscope::views {
namespace {

// A4 on its side, in units of which the smallest type has 11. A page is taller if it has to be.
constexpr Preset kSheet{.width = 842, .height = 595, .leastType = 7};
constexpr double kUnit = kSheet.leastType / 11;
constexpr double kMargin = 44, kGap = 26, kAsideWidth = 330;
constexpr double kWidth = kSheet.width / kUnit - 2 * kMargin;
constexpr double kHeight = kSheet.height / kUnit - 2 * kMargin;
constexpr size_t kMostReasons = 60;
// The least that a graph shrinks to, to save a taller page.
constexpr double kLeastShrinking = 0.7;

Part drawHead(const Chapter& chapter) {
  std::vector<Part> figures;
  figures.reserve(chapter.figures.size());
  for (const Chapter::Figure& figure : chapter.figures)
    figures.push_back(join({paragraph(figure.name, Face::Small, &Theme::muted, kAsideWidth),
                            paragraph(figure.value, Face::Bold,
                                      figure.change < 0   ? &Theme::good
                                      : figure.change > 0 ? &Theme::bad
                                                          : &Theme::ink,
                                      kAsideWidth)},
                           Qt::Vertical));
  return join({scaled(paragraph(chapter.title, Face::Title, &Theme::ink, kWidth / 1.7), 1.7),
               scaled(paragraph(chapter.caption, Face::Body, &Theme::ink, kWidth / 1.4), 1.4),
               join(std::move(figures), Qt::Horizontal, kGap), rule({kWidth, 1})},
              Qt::Vertical, 10);
}

Part drawRemark(const Chapter::Remark& remark) {
  const Part text = join({paragraph(remark.subject, Face::Bold, &Theme::ink, kAsideWidth - 12),
                          paragraph(remark.text, Face::Body, &Theme::ink, kAsideWidth - 12)},
                         Qt::Vertical);
  const QSizeF size(3, text.size.height());
  const Part bar{size, [size, ink = remark.ink](QPainter& painter, double /*scale*/) {
                   painter.fillRect(QRectF({0, 0}, size), colorOf(ink));
                 }};
  return join({bar, text}, Qt::Horizontal, 9);
}

Part drawReason(const Chapter::Reason& reason, double width) {
  const bool oneRow = width > 2 * kAsideWidth;
  const double creditWidth = oneRow ? kAsideWidth : width - 18;
  const Part sentence = paragraph(reason.sentence, Face::Body, &Theme::ink,
                                  width - 18 - (oneRow ? creditWidth + kGap : 0));
  const Part credit = paragraph(reason.credit, Face::Small, &Theme::muted, creditWidth);
  const Part text =
      oneRow ? collage({width - 18, std::max(sentence.size.height(), credit.size.height())},
                       {{{0, 0}, sentence}, {{width - 18 - creditWidth, 1}, credit}})
             : join({sentence, credit}, Qt::Vertical);
  const Part verdict = paragraph(reason.accepted ? "✓" : "✗", Face::Bold,
                                 reason.accepted ? &Theme::good : &Theme::bad, 18);
  return collage(text.size + QSizeF(18, 0), {{{0, 0}, verdict}, {{18, 0}, text}});
}

// Its page has no picture, and gives the room to the decisions.
bool hasNothingToDraw(const Chapter& chapter) {
  return !chapter.comparison->changed() && chapter.comparison->index > 0 && chapter.remarks.empty();
}

Part drawAside(const Chapter& chapter) {
  const double width = hasNothingToDraw(chapter) ? kWidth : kAsideWidth;
  std::vector<Part> parts;
  if (hasNothingToDraw(chapter))
    parts.push_back(paragraph("The module is unchanged.", Face::Body, &Theme::muted, width));
  for (const QString& problem : chapter.problems)
    parts.push_back(paragraph(problem, Face::Body, &Theme::warning, width));
  for (const Chapter::Remark& remark : chapter.remarks) parts.push_back(drawRemark(remark));
  if (!chapter.reasons.empty())
    parts.push_back(paragraph("Decisions", Face::Title, &Theme::ink, kAsideWidth));
  for (const Chapter::Reason& reason : chapter.reasons) parts.push_back(drawReason(reason, width));
  if (chapter.moreReasons > 0)
    parts.push_back(paragraph("… and " + numberText(chapter.moreReasons) + " more", Face::Body,
                              &Theme::muted, kAsideWidth));
  return join(std::move(parts), Qt::Vertical, 8);
}

// What shows the step best: its changes, or the new order, or else the module.
Result<Part> drawView(const WalkthroughRequest& request, const Chapter& chapter, QSizeF room,
                      LayoutClient& layouts) {
  const Comparison& comparison = *chapter.comparison;
  if (hasNothingToDraw(chapter)) return Part();
  const std::optional<PictureKind> lead = leadIn(request, comparison);
  const bool reordered = comparison.diff.empty() && comparison.schedule.moves > 0;
  const PictureKind kind = lead.value_or(reordered ? PictureKind::Schedule : PictureKind::Graph);
  PictureRequest view = pictureOf(
      request, chapter, kind != PictureKind::Graph || (!lead && !comparison.diff.empty()));
  view.kind = kind;
  view.style.labels = Labels::Full;
  view.style.preset = {
      .width = room.width(), .leastType = 11, .mostType = 13, .dark = request.dark};
  if (!view.isGraph()) view.style.preset.height = 2 * room.height();
  const Part part = HLO_TRY(composePicture(view, layouts)).page;
  const double factor = room.height() / part.size.height();
  return factor < 1 && factor >= kLeastShrinking ? scaled(part, factor) : part;
}

Result<Picture> drawPage(const WalkthroughRequest& request, Chapter chapter,
                         LayoutClient& layouts) {
  const Part head = drawHead(chapter);
  const Part foot = join(
      {paragraph(chapter.idleBefore, Face::Small, &Theme::muted, kWidth),
       paragraph(titleOf(request) + " · " + footerOf(request), Face::Small, &Theme::muted, kWidth)},
      Qt::Vertical, 2);
  chooseReasons(chapter, kMostReasons);
  Part aside = drawAside(chapter);
  const QSizeF room(aside.size.isEmpty() ? kWidth : kWidth - kAsideWidth - kGap,
                    std::max(kHeight - head.size.height() - foot.size.height() - kGap, 100.0));
  const Part view = HLO_TRY(drawView(request, chapter, room, layouts));
  double height = std::max(room.height(), view.size.height());
  // Reasons alone never make a page taller.
  while (aside.size.height() > height && !chapter.reasons.empty()) {
    chooseReasons(chapter, chapter.reasons.size() * 9 / 10);
    aside = drawAside(chapter);
  }
  height = std::max(height, aside.size.height());
  const double top = kMargin + head.size.height() + kGap / 2;
  const double bottom = top + height + kGap / 2;
  const double left = kMargin + (hasNothingToDraw(chapter) ? 0 : kWidth - kAsideWidth);
  Picture page{.preset = kSheet};
  page.preset.dark = request.dark;
  page.page = onPaper(collage({kWidth + 2 * kMargin, bottom + foot.size.height() + kMargin},
                              {{{kMargin, kMargin}, head},
                               {{kMargin, top}, view},
                               {{left, top}, aside},
                               {{kMargin, bottom}, foot}}),
                      page.preset);
  return page;
}

}  // namespace

Result<std::string> walkthroughPdf(const WalkthroughRequest& request, LayoutClient& layouts) {
  std::vector<Picture> pages;
  size_t before = 0;
  for (const size_t step : eventfulSteps(request)) {
    HLO_CHECK(layouts.stillWanted());
    pages.push_back(HLO_TRY(drawPage(request, chapterOf(request, step, before), layouts)));
    before = step;
  }
  return toPdf(pages, titleOf(request));
}

}  // namespace hloscope::views
