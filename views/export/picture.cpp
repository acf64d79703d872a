#include "views/export/picture.h"

#include <QPainter>
#include <cmath>

#include "core/xla_dump/compilation.h"
#include "views/annotations/pinning.h"
#include "views/common/wording.h"
#include "views/common/wrapping.h"
#include "views/export/dot_writer.h"
#include "views/export/graph_picture.h"
#include "views/export/key.h"
#include "views/export/sheet_picture.h"

namespace hloscope::views {
namespace {

constexpr double kSmallestType = 11;  // Face::Small, in units
constexpr double kGap = 6;
// The room for a caption, a legend and a footer, under a view that is narrower or far wider.
constexpr double kLeastTextWidth = 460, kMostTextWidth = 1100;

double unitOf(const Preset& preset) { return preset.leastType / kSmallestType; }

QString subjectOf(const PictureRequest& request) {
  const Comparison& comparison = *request.comparison;
  const QString module = shown(comparison.after.module->header.name, 60) + " · ";
  if (!comparison.verified()) return module + flawOf(*comparison.after.module) + ", as given";
  if (request.kind >= PictureKind::Thunks) return module + "XLA's final module";
  const bool given = comparison.index == 0 && !comparison.changed();
  return module + (given ? "as given, before any pass" : comparison.title());
}

// Where it is wider than that, it is broken between its clauses.
QString footerOf(const PictureRequest& request, double width = INFINITY) {
  const Comparison& comparison = *request.comparison;
  QString footer = subjectOf(request);
  const auto add = [&](const QString& clause) {
    const QString line = footer.section('\n', -1) + " · " + clause;
    footer += (textWidth(line, Face::Small) <= width ? " · " : "\n") + clause;
  };
  const QString whose = describeBranch(comparison.branch());
  if (comparison.verified()) add(whose);
  if (comparison.span == Span::Branches)
    if (const QString other = describeBranch(*comparison.before.branch); other != whose)
      add("before: " + other);
  const bool timed = !request.isGraph() || request.scene.coloring == Coloring::Time;
  if (request.run && timed) add("times measured on " + shown(request.run->device, 60));
  return footer;
}

QString captionOf(const PictureRequest& request) {
  const std::optional<size_t> index = captionIn(request.annotations, *request.comparison);
  return index ? shownLines(request.annotations[*index].text) : QString();
}

// The margins, the caption, the legend and the footer. Their type keeps the preset's size however
// much the view between them has to shrink.
class Frame {
 public:
  Frame(const PictureRequest& request, std::span<const ScenePtr> scenes, double bodyWidth)
      : preset_(request.style.preset),
        centred_(!scenes.empty()),
        margin_(preset_.width == 0    ? QSizeF(16, 14)
                : preset_.fillsHeight ? QSizeF(13, 8)
                                      : QSizeF(2, 2)) {
    const double width = preset_.width > 0 ? preset_.width / unitOf(preset_) - 2 * margin_.width()
                                           : std::clamp(bodyWidth, kLeastTextWidth, kMostTextWidth);
    if (request.style.legend && !scenes.empty()) foot_ = drawKey(scenes, width);
    if (request.style.bare) return;
    head_ = paragraph(captionOf(request), Face::Title, &Theme::ink, width);
    foot_ = join({foot_, paragraph(footerOf(request, width), Face::Small, &Theme::muted, width)},
                 Qt::Vertical, 1);
  }

  // What is left for the view. A caption of many lines could otherwise take it all.
  QSizeF room() const {
    const QSizeF page = QSizeF(preset_.width, preset_.height) / unitOf(preset_) - 2 * margin_;
    return {page.width(), std::max(page.height() - heightOf(head_) - heightOf(foot_), 60.0)};
  }

  double factorFor(const Part& body) const {
    if (preset_.width == 0) return 1;
    return std::min(fittingFactor(body.size, room()), preset_.mostType / preset_.leastType);
  }

  Part around(const Part& view) const {
    const Part body = scaled(view, factorFor(view));
    QSizeF inner(std::max({head_.size.width(), body.size.width(), foot_.size.width()}),
                 body.size.height());
    if (preset_.width > 0) inner.setWidth(room().width());
    if (preset_.fillsHeight) inner.setHeight(room().height());
    const QPointF corner(margin_.width(), margin_.height());
    const QSizeF slack = (inner - body.size) / 2;
    inner.rheight() += heightOf(head_) + heightOf(foot_);
    return collage(
        inner + 2 * margin_,
        {{corner, head_},
         {corner + QPointF(slack.width(), heightOf(head_) + (centred_ ? slack.height() : 0)), body},
         {corner + QPointF(0, inner.height() - foot_.size.height()), foot_}});
  }

 private:
  double heightOf(const Part& part) const {
    if (part.size.isEmpty()) return 0;
    return part.size.height() + (preset_.fillsHeight ? kGap : 2 * kGap);
  }

  Preset preset_;
  bool centred_;  // a graph is, and a sheet starts at the top, where its heading is
  QSizeF margin_;
  Part head_, foot_;
};

void finish(Picture& picture, const Frame& frame, const Part& body, const QString& remedy) {
  const Preset& preset = picture.preset;
  picture.page = onPaper(frame.around(body), preset);
  if (const double factor = frame.factorFor(body); factor < 0.999)
    picture.warnings << QString("its smallest text is %1 pt, and this preset aims for %2; %3")
                            .arg(std::floor(factor * preset.leastType * 10) / 10)
                            .arg(preset.leastType)
                            .arg(remedy);
}

Status addGraphs(Picture& picture, const PictureRequest& request, LayoutClient& layouts) {
  GraphPicture graphs = HLO_TRY(drawGraphs(request, layouts));
  const Frame frame(request, graphs.scenes, graphs.part.size.width());
  if (picture.preset.width > 0)
    graphs = HLO_TRY(fitGraphs(request, std::move(graphs), frame.room(), layouts));
  QString remedy = request.scene.focus.empty() ? "a focus" : "a narrower focus";
  if (graphs.scenes.size() == 2) remedy += " or an overlay";
  finish(picture, frame, graphs.part, remedy + " makes it larger");
  picture.dot = [graphs, preset = picture.preset, caption = captionOf(request),
                 footer = footerOf(request)] {
    const ThemeScope scope(preset.dark ? darkTheme() : lightTheme());
    return toDot(graphs, caption, footer);
  };
  return {};
}

Status addSheets(Picture& picture, const PictureRequest& request) {
  const std::vector<SheetPtr> sheets = HLO_TRY(sheetsOf(request));
  const Frame frame(request, {}, kMostTextWidth);
  const SheetPicture drawn =
      drawSheets(sheets, picture.preset.width > 0 ? std::optional(frame.room()) : std::nullopt);
  finish(picture, frame, drawn.part,
         picture.preset.name == "column" ? "the preset for two columns has room for this view"
                                         : "this view needs a wider page");
  if (drawn.cut) picture.warnings << "it has room only for the top of this view";
  return {};
}

}  // namespace

double Picture::unit() const { return unitOf(preset); }

Result<Picture> composePicture(const PictureRequest& request, LayoutClient& layouts) {
  const ThemeScope scope(request.style.preset.dark ? darkTheme() : lightTheme());
  Picture picture{.preset = request.style.preset, .title = captionOf(request).simplified()};
  if (picture.title.isEmpty()) picture.title = footerOf(request);
  HLO_CHECK(request.isGraph() ? addGraphs(picture, request, layouts) : addSheets(picture, request));
  return picture;
}

QString describeBranch(const Branch& branch) {
  QString device = shown(branch.device.name, 60);
  if (const auto& compilation = branch.compilation;
      compilation && !xla::readTargetDevice(*compilation))
    device = compilation->backend == "cpu" ? "a CPU" : "a device that it does not describe";
  return describeOrigin(branch.origin) + " · for " + device;
}

Part onPaper(const Part& part, const Preset& preset) {
  return {part.size, [part, dark = preset.dark](QPainter& painter, double scale) {
            const ThemeScope scope(dark ? darkTheme() : lightTheme());
            painter.setRenderHint(QPainter::Antialiasing);
            // A file's page is a whole number of pixels or points, and so a little larger.
            painter.fillRect(QRectF({0, 0}, part.size + QSizeF(2, 2)), theme().paper);
            part.paint(painter, scale);
          }};
}

}  // namespace hloscope::views
