#include "views/export/picture.h"

#include <QPainter>

#include "views/common/wording.h"
#include "views/fusions/fusion_sheet.h"
#include "views/graph/scene_painter.h"
#include "views/kernels/kernel_sheet.h"
#include "views/layouts/layout_sheet.h"
#include "views/schedule/memory_chart.h"
#include "views/schedule/order_sheet.h"

namespace hloscope::views {
namespace {

constexpr double kSheetWidth = 1100, kCaptionHeight = 34, kFooterHeight = 30;

// Side by side with a rule between them, or one under the other.
Picture join(std::vector<Picture> parts, Qt::Orientation direction) {
  const bool across = direction == Qt::Horizontal;
  QSizeF size(0, 0);
  for (const Picture& part : parts)
    size = part.size.expandedTo(
        size + (across ? QSizeF(part.size.width(), 0) : QSizeF(0, part.size.height())));
  return {size, [parts = std::move(parts), across, size](QPainter& painter, double scale) {
            painter.save();
            for (const Picture& part : parts) {
              if (across && &part != &parts.front())
                painter.fillRect(QRectF(0, 0, 1, size.height()), theme().rule);
              part.paint(painter, scale);
              painter.translate(across ? part.size.width() : 0, across ? 0 : part.size.height());
            }
            painter.restore();
          }};
}

Picture pictureOf(const SheetPtr& sheet) {
  const QSizeF size(kSheetWidth, sheet->height());
  return {size, [sheet, size](QPainter& painter, double /*scale*/) {
            sheet->paint(painter, {.visible = QRectF({0, 0}, size)});
          }};
}

Picture pictureOf(const QString& text, Face face, const QColor& ink, double height) {
  const double width = textWidth(text, face);
  return {{width + 2 * kSheetMargin, height}, [=](QPainter& painter, double /*scale*/) {
            drawLabel(painter, {kSheetMargin, 0, width, height}, text, face, ink);
          }};
}

Picture pictureOf(const ScenePtr& scene) {
  if (scene->nodes().empty())
    return pictureOf(scene->note(), Face::Body, theme().muted, kCaptionHeight);
  return {scene->bounds().size(), [scene](QPainter& painter, double scale) {
            paintScene(painter, *scene, scene->bounds(), scale);
          }};
}

Picture legendPicture(const ScenePtr& scene) {
  const double width = scene->legend().width();
  return {{width + 2 * kSheetMargin, kLegendHeight}, [=](QPainter& painter, double /*scale*/) {
            scene->legend().paint(painter, {kSheetMargin, 0, width, kLegendHeight});
          }};
}

Result<Picture> graphPicture(const PictureRequest& request, LayoutClient& layouts) {
  const std::vector<ScenePtr> scenes = HLO_TRY(buildScenes(
      {request.comparison, request.sides, request.scene, request.run, request.shown}, layouts));
  std::vector<Picture> panels;
  for (const ScenePtr& scene : scenes) {
    const Picture caption =
        pictureOf(captionOf(*request.comparison, *scene), Face::Title, theme().ink, kCaptionHeight);
    panels.push_back(join({caption, pictureOf(scene)}, Qt::Vertical));
  }
  Picture graphs = join(std::move(panels), Qt::Horizontal);
  if (scenes.front()->legend().empty()) return graphs;
  return join({std::move(graphs), legendPicture(scenes.front())}, Qt::Vertical);
}

Result<Picture> bodyOf(const PictureRequest& request, LayoutClient& layouts) {
  const ComparisonPtr& comparison = request.comparison;
  if (!request.sheets.empty()) {
    std::vector<Picture> parts;
    parts.reserve(request.sheets.size());
    for (const SheetPtr& sheet : request.sheets) parts.push_back(pictureOf(sheet));
    return join(std::move(parts), Qt::Vertical);
  }
  switch (request.kind) {
    case PictureKind::Fusions: return pictureOf(std::make_shared<FusionSheet>(comparison));
    case PictureKind::Layouts: return pictureOf(std::make_shared<LayoutSheet>(comparison));
    case PictureKind::Timings:
      return pictureOf(std::make_shared<KernelSheet>(KernelReport(comparison, request.run)));
    case PictureKind::Schedule:
      return join({pictureOf(std::make_shared<MemoryChart>(comparison, request.sides)),
                   pictureOf(std::make_shared<OrderSheet>(comparison, request.sides))},
                  Qt::Vertical);
    case PictureKind::Graph: break;
  }
  return graphPicture(request, layouts);
}

QString footerOf(const PictureRequest& request) {
  const Comparison& comparison = *request.comparison;
  const QString module = shown(comparison.after.module->header.name, 60);
  if (!comparison.verified())
    return module + " · " + flawOf(*comparison.after.module) + ", as given · drawn by hloscope";
  if (comparison.index == 0 && !comparison.changed())
    return module + " · as given, before any pass · drawn by hloscope";
  QString footer = module + " · " + comparison.title() + " · " + describeOrigin(comparison.origin);
  if (request.kind == PictureKind::Graph && request.sheets.empty() && !comparison.diff.empty())
    footer += " · + added, − removed, ~ changed";
  return footer;
}

}  // namespace

Result<Picture> composePicture(const PictureRequest& request, LayoutClient& layouts) {
  Picture body = HLO_TRY(bodyOf(request, layouts));
  return join(
      {std::move(body), pictureOf(footerOf(request), Face::Small, theme().muted, kFooterHeight)},
      Qt::Vertical);
}

}  // namespace hloscope::views
