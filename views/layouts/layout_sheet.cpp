#include "views/layouts/layout_sheet.h"

#include <QPainter>
#include <algorithm>

#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

using Kind = LayoutChange::Kind;

constexpr double kRowHeight = 104, kCell = 13, kPictureWidth = 104, kArrowWidth = 26;
constexpr int kCells = 4;

// The two dimensions to draw, as rows and columns: the most minor pair that swaps places.
std::pair<int64_t, int64_t> swappedDims(const Layout& from, const Layout& to) {
  const auto [was, is] = std::ranges::mismatch(from, to);
  return {std::min(*was, *is), std::max(*was, *is)};
}

// A corner of the array. Shade and arrows follow rising addresses.
void drawMemoryOrder(QPainter& painter, const QPointF& corner, const Shape& shape,
                     std::pair<int64_t, int64_t> dims, const QColor& hue) {
  const auto [rowDim, columnDim] = dims;
  const bool alongRows =
      std::ranges::find(shape.layout, columnDim) < std::ranges::find(shape.layout, rowDim);
  const QRectF grid(corner + QPointF(26, 15), QSizeF(kCells * kCell, kCells * kCell));
  const auto cell = [&](int run, int step) {
    const QPointF place = alongRows ? QPointF(step, run) : QPointF(run, step);
    return QRectF(grid.topLeft() + place * kCell, QSizeF(kCell - 1, kCell - 1));
  };
  for (int run = 0; run < kCells; ++run) {
    for (int step = 0; step < kCells; ++step)
      painter.fillRect(cell(run, step), tint(hue, 0.08 + 0.03 * (run * kCells + step)));
    const QPointF start = cell(run, 0).center();
    const QPointF end = cell(run, kCells - 1).center();
    painter.setPen(QPen(theme().ink, 1));
    painter.drawLine(start, end);
    drawArrowHead(painter, start, end + (end - start) / 10, theme().ink);
  }
  drawLabel(painter, {grid.left(), corner.y(), grid.width(), 14}, QString("d%1").arg(columnDim),
            Face::Small, theme().muted, Qt::AlignHCenter);
  drawLabel(painter, {corner.x(), grid.top(), 22, grid.height()}, QString("d%1").arg(rowDim),
            Face::Small, theme().muted, Qt::AlignRight);
  drawLabel(painter, {corner.x(), grid.bottom() + 2, kPictureWidth, 16},
            shown(layoutToString(shape.layout)), Face::Mono, theme().ink, Qt::AlignHCenter);
}

void drawPictures(QPainter& painter, const QPointF& corner, const LayoutChange& change) {
  const auto dims = swappedDims(change.from.layout, change.to.layout);
  const auto minorPair = [](const Layout& layout) -> std::pair<int64_t, int64_t> {
    return {layout[1], layout[0]};
  };
  // Normalising moves no data: the same picture has other numbers on its sides.
  const bool renumbered = change.kind == Kind::Normalized;
  drawMemoryOrder(painter, corner, change.from, renumbered ? minorPair(change.from.layout) : dims,
                  theme().muted);
  drawLabel(painter, {corner.x() + kPictureWidth - 6, corner.y() + 15, kArrowWidth, kCells * kCell},
            "→", Face::Title, theme().faint, Qt::AlignHCenter);
  drawMemoryOrder(painter, corner + QPointF(kPictureWidth + kArrowWidth - 6, 0), change.to,
                  renumbered ? minorPair(change.to.layout) : dims, theme().accent);
}

// Up to `lines` lines, broken at spaces.
void drawWrapped(QPainter& painter, QRectF line, const QString& text, int lines) {
  QStringList words = text.split(' ');
  for (; lines > 0 && !words.empty(); --lines, line.translate(0, line.height())) {
    QString taken = words.takeFirst();
    while (!words.empty() &&
           (lines == 1 || textWidth(taken + " " + words.front(), Face::Body) <= line.width()))
      taken += " " + words.takeFirst();
    drawLabel(painter, line, taken, Face::Body, theme().ink);
  }
}

}  // namespace

double LayoutSheet::height() const {
  return kHeadingHeight + static_cast<double>(changes().size()) * kRowHeight + kSheetMargin;
}

void LayoutSheet::paint(QPainter& painter, const Exposure& exposure) const {
  const double width = exposure.visible.width();
  QStringList findings;
  for (const auto& [kind, noun, verb] : {std::tuple(Kind::Reordered, "layout", " changed"),
                                         {Kind::CopyInserted, "copy", " inserted"},
                                         {Kind::Normalized, "array", " renumbered as row-major"}})
    if (const int64_t count = std::ranges::count(changes(), kind, &LayoutChange::kind); count > 0)
      findings << counted(count, noun) + verb;
  drawHeading(painter, width, findings.join(", "),
              "A layout lists dimensions from minor to major. The arrows follow memory across two "
              "of them.");

  const auto [first, last] =
      visibleRows(exposure.visible, kHeadingHeight, kRowHeight, std::ssize(changes()));
  for (int64_t index = first; index < last; ++index) {
    const QRectF row(kSheetMargin, kHeadingHeight + static_cast<double>(index) * kRowHeight,
                     width - 2 * kSheetMargin, kRowHeight);
    if (exposure.isSelected(changes()[index].instruction))
      painter.fillRect(row.adjusted(-kSheetMargin, 0, kSheetMargin, 0),
                       tint(theme().selected, 0.6));
    painter.fillRect(QRectF(row.topLeft(), QSizeF(row.width(), 1)), theme().rule);
    paintRow(painter, row, changes()[index]);
  }
}

void LayoutSheet::paintRow(QPainter& painter, const QRectF& row, const LayoutChange& change) const {
  const Module& module = *comparison_->after.module;
  const Instruction& instruction = module[change.instruction];
  const bool copy = change.kind == Kind::CopyInserted;
  QString what =
      copy ? "copy of " + shown(module.operand(instruction, 0).name) : operationText(instruction);
  if (instruction.shape.isTuple()) what += QString(", array %1").arg(change.leaf);
  const QRectF line(row.left() + 24, row.top() + 16, std::min(row.width() * 0.22, 260.0) - 24, 17);
  drawBadge(painter, {row.left() + 8, line.center().y()}, copy ? Mark::Added : Mark::Changed);
  drawLabel(painter, line, shown(instruction.name), Face::Bold, theme().ink);
  drawLabel(painter, line.translated(0, 18), what, Face::Small, theme().ink);
  drawLabel(painter, line.translated(0, 35), shown(toString(change.from, false)), Face::Small,
            theme().muted);
  if (copy || change.kind == Kind::Normalized)
    drawLabel(painter, line.translated(0, 52),
              copy ? "moves " + bytesText(change.to.byteSize())
                   : "→ " + shown(toString(change.to, false)),
              Face::Small, theme().muted);
  drawPictures(painter, {line.right() + 4, row.top() + 10}, change);

  QRectF why = line.translated(0, -6);
  why.setLeft(line.right() + 2 * kPictureWidth + kArrowWidth + 10);
  why.setRight(row.right());
  if (change.decision) {
    drawLabel(painter, why, shown(comparison_->step->decisions[*change.decision].rule->id),
              Face::Mono, theme().muted);
    why.translate(0, 17);
  }
  drawWrapped(painter, why, reasonFor(change), 4);
}

QString LayoutSheet::reasonFor(const LayoutChange& change) const {
  const Step& step = *comparison_->step;
  return change.decision ? shown(step.describe(step.decisions[*change.decision]))
                         : "No decision of this step names it.";
}

const LayoutChange* LayoutSheet::changeAt(const QPointF& point) const {
  const auto row = rowAt(point.y(), kHeadingHeight, kRowHeight, std::ssize(changes()));
  return row ? &changes()[*row] : nullptr;
}

std::vector<InstrId> LayoutSheet::instructionsAt(const QPointF& point, double /*width*/) const {
  const LayoutChange* change = changeAt(point);
  return {change != nullptr ? change->instruction : InstrId::None};
}

QString LayoutSheet::tipAt(const QPointF& point, double /*width*/) const {
  const LayoutChange* change = changeAt(point);
  return change != nullptr ? reasonFor(*change) : QString();
}

std::optional<double> LayoutSheet::locate(InstrId id) const {
  const auto found = std::ranges::find(changes(), id, &LayoutChange::instruction);
  if (found == changes().end()) return std::nullopt;
  return kHeadingHeight + static_cast<double>(found - changes().begin()) * kRowHeight;
}

}  // namespace hloscope::views
