#include "views/export/sheet_picture.h"

#include <QPainter>
#include <algorithm>

#include "views/export/engine_device.h"
#include "views/fusions/fusion_sheet.h"
#include "views/kernels/kernel_sheet.h"
#include "views/kernels/roofline_sheet.h"
#include "views/layouts/layout_sheet.h"
#include "views/schedule/lifetime_sheet.h"
#include "views/schedule/memory_chart.h"
#include "views/schedule/order_sheet.h"
#include "views/text/listing_sheet.h"
#include "views/text/text_diff.h"
#include "views/xla/buffer_chart.h"
#include "views/xla/xla_sheets.h"

namespace hloscope::views {
namespace {

using Sheets = std::vector<SheetPtr>;

constexpr double kUsualWidth = 1100, kLeastWidth = 560, kWidthStep = 50;
constexpr double kLeastListingWidth = 740, kWidestListing = 1900;
// Beyond both of these, smaller type is worse than a few shortened labels.
constexpr double kAmpleWidth = 660, kMostShrinking = 1.3;
constexpr double kSlightShrinking = 1.15;
constexpr double kLeastTableHeight = 190, kProbedHeight = 2000;
constexpr double kRooflineHeight = 400, kSlideRooflineHeight = 300;
constexpr double kCutNoteHeight = 20;
constexpr double kSideMargin = kSheetMargin - 2, kTopMargin = 6;  // that the page does without

// Notes where the lines of text are, and how many of them a narrow page has spoilt.
class TextProbe final : public IdleEngine {
 public:
  void drawTextItem(const QPointF& point, const QTextItem& item) override {
    const QPointF start = painter()->transform().map(point);
    baselines.push_back(start.y());
    const QRectF box(start.x() + 1, start.y() - 7, std::max(item.width() - 2, 0.0), 7);
    const auto overlaps = [&](const QRectF& other) { return other.intersects(box); };
    if (item.text().contains(u'…') || box.right() > width || std::ranges::any_of(recent_, overlaps))
      ++spoilt;
    recent_[baselines.size() % recent_.size()] = box;
  }

  double width = 0;
  std::vector<double> baselines;
  int spoilt = 0;

 private:
  std::array<QRectF, 200> recent_;
};

double heightOf(const Sheets& sheets) {
  double height = 0;
  for (const SheetPtr& sheet : sheets) height += sheet->height();
  return height;
}

void paintSheets(QPainter& painter, const Sheets& sheets, QSizeF size) {
  for (const SheetPtr& sheet : sheets) {
    if (size.height() <= 0) break;
    sheet->paint(painter,
                 {.visible = {0, 0, size.width(), std::min(size.height(), sheet->height())}});
    painter.translate(0, sheet->height());
    size.rheight() -= sheet->height();
  }
}

void probe(TextProbe& engine, const Sheets& sheets, QSizeF size) {
  engine.width = size.width();
  EngineDevice device(engine);
  QPainter painter(&device);
  paintSheets(painter, sheets, size);
}

// The width at which a page of the room's proportions has the first sheet and some of the second.
double widthForBoth(const Sheets& sheets, QSizeF room) {
  return std::min(heightOf(sheets), sheets[0]->height() + kLeastTableHeight) * room.width() /
         room.height();
}

// The narrowest page that spoils hardly more than the widest. A listing wants its lines whole.
double widthFor(const Sheets& sheets, const std::optional<QSizeF>& room) {
  const bool listing = dynamic_cast<const ListingSheet*>(sheets.front().get()) != nullptr;
  if (!room && !listing) return kUsualWidth;
  const auto spoiltAt = [&](double width) {
    TextProbe engine;
    probe(engine, sheets, {width, std::min(room ? room->height() : INFINITY, kProbedHeight)});
    // A listing drops the words that are past its edge.
    return engine.spoilt - (listing ? static_cast<int>(engine.baselines.size()) : 0);
  };
  double width =
      room ? std::max(room->width() + 2 * kSideMargin, listing ? kLeastListingWidth : kLeastWidth)
           : kUsualWidth;
  if (room && sheets.size() > 1)
    width = std::max(width, widthForBoth(sheets, *room) + 2 * kSideMargin);
  const double widest =
      room ? std::clamp(kMostShrinking * room->width(), kAmpleWidth, kUsualWidth - kWidthStep)
           : kWidestListing;
  for (const int usual = spoiltAt(std::max(widest, kUsualWidth));
       width < widest && spoiltAt(width) > usual;)
    width += kWidthStep;
  return width;
}

// Sheets do not say where their rows end, but the wider gaps between two lines are such places.
double cutAbove(const Sheets& sheets, QSizeF limit) {
  constexpr double kRowGap = 19.5;  // more than between the lines of a paragraph
  TextProbe engine;
  probe(engine, sheets, limit + QSizeF(0, 200));
  std::vector<double>& lines = engine.baselines;
  std::ranges::sort(lines);
  double cut = limit.height(), widest = 0;
  for (size_t next = 1; next < lines.size(); ++next) {
    const double middle = (lines[next - 1] + lines[next]) / 2 - 4;
    const double gap = std::min(lines[next] - lines[next - 1], kRowGap);
    if (middle > limit.height() || middle < limit.height() / 2 || gap < widest - 0.5) continue;
    cut = middle;
    widest = gap;
  }
  return cut;
}

// Whether they are a chart and a table that only spells it out.
bool tableMayGo(const Sheets& sheets) {
  return sheets.size() == 2 && (dynamic_cast<const OrderSheet*>(sheets[1].get()) != nullptr ||
                                dynamic_cast<const LiveSheet*>(sheets[1].get()) != nullptr);
}

Result<Sheets> xlaSheets(PictureKind kind, const Branch& branch) {
  if (!branch.compilation) return fail("only one of XLA's dumps has this view");
  const XlaReportPtr report = readXlaReport(branch.compilation, branch.steps.back()->module);
  const xla::Buffers& buffers = report->buffers;
  const int64_t peak = std::max<int64_t>(buffers.peakTime, 0);
  if (kind == PictureKind::XlaOptions) return Sheets{std::make_shared<OptionSheet>(report)};
  if (kind == PictureKind::Thunks && !report->kernels.thunks.empty())
    return Sheets{std::make_shared<ThunkSheet>(report)};
  if (kind == PictureKind::XlaBuffers && !buffers.allocations.empty())
    return Sheets{std::make_shared<AllocationSheet>(report)};
  if (kind == PictureKind::XlaMemory && !buffers.sequence.empty())
    return Sheets{std::make_shared<BufferChart>(report, peak),
                  std::make_shared<LiveSheet>(report, peak)};
  return fail("the dump does not have the report that this view shows");
}

}  // namespace

Result<Sheets> sheetsOf(const PictureRequest& request, const TimingsPtr& earlier) {
  if (!request.sheets.empty()) return request.sheets;
  const ComparisonPtr& comparison = request.comparison;
  const DiffStyle style{request.sides, request.scene.overlaid};
  if (request.kind == PictureKind::Text) {
    const Listings listings =
        listComparison(*comparison, {style.sides, true}, request.scene.onlyChanges);
    return Sheets{std::make_shared<ListingSheet>(std::vector(listings.begin(), listings.end()))};
  }
  if (!comparison->verified()) return fail("this view needs a whole, well-typed module");
  const auto chart = [&](std::optional<Moment> cursor = std::nullopt) {
    return std::make_shared<MemoryChart>(comparison, style.sides, style.overlaid, cursor);
  };
  const Side last = comparison->visible(style.sides).back();
  const Moment peak{last, profileOf(*comparison, last).peakStep};
  const auto report = [&] { return KernelReport(comparison, request.run, style.sides, earlier); };
  switch (request.kind) {
    case PictureKind::Fusions:
      if (const SheetPtr sheet = FusionSheet::make(comparison, style, {})) return Sheets{sheet};
      return fail("no kernel changes at step {} ({})", comparison->index, comparison->step->pass);
    case PictureKind::Layouts:
      if (const SheetPtr sheet = LayoutSheet::make(comparison, style, {})) return Sheets{sheet};
      return fail("no layout changes at step {} ({})", comparison->index, comparison->step->pass);
    case PictureKind::Schedule:
      return Sheets{chart(), std::make_shared<OrderSheet>(comparison, style.sides, style.overlaid)};
    case PictureKind::Lifetimes:
      return Sheets{chart(), std::make_shared<LifetimeSheet>(comparison, style)};
    case PictureKind::Peak:
      return Sheets{chart(peak), std::make_shared<LifetimeSheet>(comparison, style, peak)};
    case PictureKind::Timings: return Sheets{std::make_shared<KernelSheet>(report())};
    case PictureKind::Roofline:
      return Sheets{std::make_shared<RooflineSheet>(
          report(), request.style.preset.fillsHeight ? kSlideRooflineHeight : kRooflineHeight)};
    default: return xlaSheets(request.kind, comparison->branch());
  }
}

SheetPicture drawSheets(const Sheets& sheets, std::optional<QSizeF> room) {
  // On a slide, both would be too small to read.
  if (room && tableMayGo(sheets) &&
      widthForBoth(sheets, *room) > kSlightShrinking * room->width()) {
    SheetPicture chart = drawSheets({sheets.front()}, room);
    chart.cut = true;
    return chart;
  }
  QSizeF size(widthFor(sheets, room), heightOf(sheets));
  const double width = size.width() - 2 * kSideMargin;
  const double tallest = room ? room->height() * width / room->width() : size.height();
  // To shrink a little is better than to lose a row or two.
  const bool cut = size.height() > kSlightShrinking * tallest;
  if (cut) size.setHeight(cutAbove(sheets, {size.width(), tallest - kCutNoteHeight}));
  const Part part{{width, size.height() - kTopMargin}, [=](QPainter& painter, double /*scale*/) {
                    painter.translate(-kSideMargin, -kTopMargin);
                    if (cut) painter.setClipRect(QRectF({0, 0}, size));
                    paintSheets(painter, sheets, size);
                  }};
  const Part note = paragraph(cut ? "… and more, which this page has no room for" : "", Face::Small,
                              &Theme::muted, width);
  return {join({part, note}, Qt::Vertical, 6), cut};
}

}  // namespace hloscope::views
