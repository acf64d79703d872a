#include "views/fusions/fusion_sheet.h"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>
#include <map>

#include "core/analysis/kernel_shape.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

constexpr double kSourceHeight = 38, kSourceGap = 5, kKernelHeight = 76, kRowPadding = 12;
constexpr double kColumnTitleHeight = 24, kInset = 11;
constexpr size_t kInsideColumns = 3, kMaxNames = 40;
constexpr size_t kMaxSources = 6;  // boxes; the last stands for all the rest

size_t sourceBoxes(const KernelChange& change) {
  return std::clamp<size_t>(change.sources.size(), 1, kMaxSources);
}

double sourcesHeight(const KernelChange& change, size_t columns) {
  const size_t lines = (sourceBoxes(change) + columns - 1) / columns;
  return static_cast<double>(lines) * (kSourceHeight + kSourceGap) - kSourceGap;
}

double enclosingHeight(const KernelChange& change) {
  return kKernelHeight + sourcesHeight(change, kInsideColumns) + kInset;
}

// "4 × reduce, divide", with the work that sets a kernel apart first.
QString tally(const Module& module, std::span<const InstrId> ids) {
  std::map<std::string_view, std::pair<int, int64_t>> counts;
  for (const InstrId id : ids) {
    const OpKind kind = facts(module[id].op).kind;
    auto& [rank, count] = counts[module[id].opcode()];
    rank = kind == OpKind::Reduction || kind == OpKind::Contraction ? 0
           : kind == OpKind::Elementwise                            ? 1
           : kind == OpKind::Source                                 ? 3
                                                                    : 2;
    ++count;
  }
  std::vector<std::pair<std::string_view, std::pair<int, int64_t>>> sorted(counts.begin(),
                                                                           counts.end());
  std::ranges::stable_sort(sorted, {}, [](const auto& entry) { return entry.second.first; });
  QStringList parts;
  for (const auto& [opcode, entry] : sorted)
    parts << (entry.second > 1 ? numberText(entry.second) + " × " : "") + shown(opcode, 40);
  return parts.join(", ");
}

void drawAbsent(QPainter& painter, const QRectF& box, const QString& text) {
  painter.setPen(QPen(theme().faint, 1, Qt::DashLine));
  painter.setBrush(theme().paper);
  painter.drawRoundedRect(box, 4, 4);
  drawLabel(painter,
            {box.left() + 8, box.top(), box.width() - 16, std::min(box.height(), kKernelHeight)},
            text, Face::Small, theme().muted, Qt::AlignHCenter);
}

void drawLink(QPainter& painter, const QRectF& from, const QRectF& to, bool dashed) {
  const QPointF tip(to.left() - 1, to.center().y());
  QPainterPath path({from.right(), from.center().y()});
  const double bend = (from.right() + tip.x() - 8) / 2;
  path.cubicTo({bend, from.center().y()}, {bend, tip.y()}, tip - QPointF(6, 0));
  painter.strokePath(path, QPen(theme().faint, 1.2, dashed ? Qt::DashLine : Qt::SolidLine));
  drawArrowHead(painter, tip - QPointF(1, 0), tip, theme().faint);
}

// Returns the ink for the box's text.
QColor drawKernelBox(QPainter& painter, const QRectF& box, const Instruction& kernel,
                     bool selected) {
  const QColor fill = fillOf(kernel);
  drawBox(painter, box, fill, theme().faint);
  if (selected) drawBox(painter, box.adjusted(-1, -1, 1, 1), {}, theme().accent, 2.5);
  return inkOn(fill);
}

}  // namespace

struct FusionSheet::Row {
  const KernelChange& change;
  size_t columns;  // of the sources
  QRectF sources, kernel, traffic;

  QRectF source(size_t index) const {
    const size_t line = index / columns;
    const double pitch = (sources.width() + kSourceGap) / static_cast<double>(columns);
    return {sources.left() + std::round(static_cast<double>(index % columns) * pitch),
            sources.top() + static_cast<double>(line) * (kSourceHeight + kSourceGap),
            std::round(pitch) - kSourceGap, kSourceHeight};
  }
  // If not all fit, those that account for the traffic come first.
  std::vector<KernelSource> shownSources() const {
    std::vector<KernelSource> all = change.sources;
    if (all.size() > kMaxSources)
      std::ranges::stable_sort(all, std::greater(), [](const KernelSource& each) {
        return each.duplicated ? 0 : each.bytes;
      });
    return all;
  }
  bool isOverflow(size_t index) const {
    return index + 1 == kMaxSources && change.sources.size() > kMaxSources;
  }
};

FusionSheet::FusionSheet(ComparisonPtr comparison, bool overlaid)
    : comparison_(std::move(comparison)),
      overlaid_(overlaid),
      tops_{kHeadingHeight + kColumnTitleHeight} {
  for (const KernelChange& change : changes()) {
    const double height =
        overlaid ? enclosingHeight(change) : std::max(sourcesHeight(change, 1), kKernelHeight);
    tops_.push_back(tops_.back() + height + 2 * kRowPadding);
    largestBytes_ = std::max({largestBytes_, change.bytesBefore, change.bytesAfter});
  }
}

SheetPtr FusionSheet::make(const ComparisonPtr& comparison, DiffStyle style,
                           const std::stop_token& /*stop*/) {
  if (comparison->fusions.empty()) return nullptr;
  return std::make_shared<FusionSheet>(comparison, style.overlaid);
}

FusionSheet::Row FusionSheet::rowOf(size_t index, double width) const {
  const KernelChange& change = changes()[index];
  const double middle = (tops_[index] + tops_[index + 1]) / 2;
  const double usable = std::min(width - 2 * kSheetMargin, 1200.0);
  const auto column = [&](double from, double to, double height) {
    return QRectF(std::round(kSheetMargin + from * usable) + 0.5,
                  std::round(middle - height / 2) + 0.5, std::round((to - from) * usable), height);
  };
  const QRectF traffic = column(0.76, 1, 60);
  if (!overlaid_)
    return {change, 1, column(0, 0.31, sourcesHeight(change, 1)), column(0.38, 0.73, kKernelHeight),
            traffic};
  const QRectF kernel = column(0, 0.73, enclosingHeight(change));
  return {change, kInsideColumns, kernel.adjusted(kInset, kKernelHeight, -kInset, -kInset), kernel,
          traffic};
}

size_t FusionSheet::indexAt(double y) const {
  return std::max<ptrdiff_t>(std::ranges::upper_bound(tops_, y) - tops_.begin() - 1, 0);
}

void FusionSheet::paint(QPainter& painter, const Exposure& exposure) const {
  const double width = exposure.visible.width();
  const ModuleSummary& was = comparison_->before.summary;
  const ModuleSummary& is = comparison_->after.summary;
  drawHeading(painter, width,
              QString("Kernels %1, memory traffic %2")
                  .arg(fromTo(numberText(was.kernels), numberText(is.kernels)),
                       fromTo(bytesText(was.trafficBytes), bytesText(is.trafficBytes))),
              "Traffic is the cost model's estimate of the bytes that the kernels read and write.");

  for (size_t index = indexAt(exposure.visible.top());
       index < changes().size() && tops_[index] < exposure.visible.bottom(); ++index) {
    const Row row = rowOf(index, width);
    painter.fillRect(QRectF(kSheetMargin, tops_[index], width - 2 * kSheetMargin, 1), theme().rule);
    if (index == 0) paintTitles(painter, row);
    paintKernel(painter, row, exposure);
    paintSources(painter, row, exposure);
    paintTraffic(painter, row);
  }
}

void FusionSheet::paintTitles(QPainter& painter, const Row& row) const {
  const auto above = [&](const QRectF& box, const QString& title) {
    drawLabel(painter, {box.left(), kHeadingHeight, box.width(), kColumnTitleHeight}, title,
              Face::Bold, theme().muted);
  };
  const bool oneStep = comparison_->span == Span::Step;
  if (!overlaid_)
    above(row.sources, oneStep ? "Kernels before" : comparison_->caption(Side::Before));
  const QString after = oneStep ? "Kernel after" : comparison_->caption(Side::After);
  above(row.kernel, overlaid_ ? after + ", around the kernels whose work it does" : after);
  above(row.traffic, "Estimated traffic");
}

void FusionSheet::paintSources(QPainter& painter, const Row& row, const Exposure& exposure) const {
  const Module& module = *comparison_->before.module;
  const std::vector<KernelSource> sources = row.shownSources();
  for (size_t index = 0; index < sourceBoxes(row.change); ++index) {
    const QRectF box = row.source(index);
    const bool single = !sources.empty() && !row.isOverflow(index);
    const bool duplicated = single && sources[index].duplicated;
    if (!overlaid_) drawLink(painter, box, row.kernel, duplicated);
    if (!single) {
      drawAbsent(painter, box,
                 sources.empty()
                     ? "no kernel"
                     : "and " + numberText(std::ssize(sources) + 1 - kMaxSources) + " more");
      continue;
    }
    const Instruction& kernel = module[sources[index].kernel];
    const QColor ink = drawKernelBox(painter, box, kernel, exposure.isSelected(kernel.id));
    QRectF line(box.left() + 9, box.top() + 4, box.width() - 18, 15);
    drawLabel(painter, line, shown(kernel.name), Face::Bold, ink);
    line.translate(0, 15);
    const double taken =
        drawLabel(painter, line, duplicated ? "duplicated" : bytesText(sources[index].bytes),
                  Face::Small, ink, Qt::AlignRight);
    drawLabel(painter, line.adjusted(0, 0, -taken - 8, 0),
              tally(module, kernelMembers(module, kernel.id)), Face::Small, ink);
  }
}

void FusionSheet::paintKernel(QPainter& painter, const Row& row, const Exposure& exposure) const {
  if (row.change.kernel == InstrId::None)
    return drawAbsent(painter, overlaid_ ? row.kernel : row.kernel.adjusted(0, 19, 0, -19),
                      "no longer a kernel");
  const Module& module = *comparison_->after.module;
  const Instruction& kernel = module[row.change.kernel];
  const QColor ink = drawKernelBox(painter, row.kernel, kernel, exposure.isSelected(kernel.id));
  QString kind = shown(spelling(classifyKernel(module, kernel).kind)) + " kernel";
  if (kernel.shape.isTuple()) kind += ", " + counted(leafCount(kernel.shape), "output");
  const QString work = row.change.joined.empty() ? tally(module, kernelMembers(module, kernel.id))
                                                 : "Joined: " + tally(module, row.change.joined);
  const QRectF line(row.kernel.left() + 11, row.kernel.top() + 6, row.kernel.width() - 22, 16);
  drawLabel(painter, line, shown(kernel.name), Face::Bold, ink);
  drawLabel(painter, line.translated(0, 16), kind, Face::Small, ink);
  drawLabel(painter, line.translated(0, 32), shapeText(kernel.shape, 200), Face::Small, ink);
  drawLabel(painter, line.translated(0, 48), work, Face::Small, ink);
  drawBadge(painter, row.kernel.topLeft(), comparison_->after.markOf(kernel.id));
}

void FusionSheet::paintTraffic(QPainter& painter, const Row& row) const {
  const KernelChange& change = row.change;
  QRectF line(row.traffic.topLeft(), QSizeF(row.traffic.width(), 20));
  QString saving = change.bytesSaved() == 0 ? "No change" : signedBytes(-change.bytesSaved());
  if (change.bytesSaved() > change.bytesBefore / 100)
    saving += QString("  (%1%)").arg(
        100.0 * static_cast<double>(change.bytesSaved()) / static_cast<double>(change.bytesBefore),
        0, 'f', 0);
  drawLabel(painter, line, saving, Face::Bold, colorOfChange(-change.bytesSaved()));
  for (const Side side : {Side::Before, Side::After}) {
    line.translate(0, 19);
    const bool before = side == Side::Before;
    const int64_t bytes = before ? change.bytesBefore : change.bytesAfter;
    const double length = std::max(line.width() - 108, 0.0) * static_cast<double>(bytes) /
                          static_cast<double>(largestBytes_);
    const QRectF bar(line.left() + 44, line.top() + 5, std::max(length, 1.0), 10);
    drawLabel(painter, line, before ? "before" : "after", Face::Small, theme().muted);
    painter.fillRect(bar, before ? theme().faint : theme().accent);
    drawLabel(painter, {bar.right() + 6, line.top(), 64, line.height()}, bytesText(bytes),
              Face::Small, theme().ink);
  }
}

std::vector<InstrId> FusionSheet::instructionsAt(const QPointF& point, double width) const {
  const size_t index = indexAt(point.y());
  if (index >= changes().size() || point.y() < tops_.front()) return {};
  const Row row = rowOf(index, width);
  const std::vector<KernelSource> sources = row.shownSources();
  for (size_t box = 0; box < std::min(sources.size(), kMaxSources); ++box) {
    if (!row.source(box).contains(point)) continue;
    std::vector<InstrId> ids;
    for (size_t at = box; at < (row.isOverflow(box) ? sources.size() : box + 1); ++at)
      ids.push_back(sources[at].kernel);
    return ids;
  }
  return {row.change.kernel != InstrId::None ? row.change.kernel : sources.front().kernel};
}

QString FusionSheet::tipAt(const QPointF& point, double width) const {
  const std::vector<InstrId> ids = instructionsAt(point, width);
  if (ids.empty()) return {};
  const KernelChange& change = changes()[indexAt(point.y())];
  const bool isKernel = ids.front() == change.kernel;
  const std::vector<InstrId>& named = isKernel ? change.joined : ids;
  QStringList names;
  for (const InstrId id : std::span(named).first(std::min(named.size(), kMaxNames)))
    names << shown(comparison_->find(id)->name, 60);
  if (named.size() > kMaxNames) names << "…";
  return names.empty() ? QString() : (isKernel ? "Joined: " : "") + names.join(", ");
}

std::optional<double> FusionSheet::locate(InstrId id) const {
  if (id == InstrId::None) return std::nullopt;
  const auto found = std::ranges::find_if(changes(), [&](const KernelChange& change) {
    return change.kernel == id || std::ranges::count(change.sources, id, &KernelSource::kernel) > 0;
  });
  return found == changes().end() ? std::nullopt : std::optional(tops_[found - changes().begin()]);
}

}  // namespace hloscope::views
