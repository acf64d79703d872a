#include "views/layouts/layout_sheet.h"

#include <QPainter>
#include <algorithm>

#include "core/timeline/authority.h"
#include "core/timeline/explainer.h"
#include "views/common/paragraph.h"
#include "views/common/wording.h"
#include "views/layouts/memory_order.h"

namespace hloscope::views {
namespace {

using Kind = LayoutChange::Kind;

constexpr double kRowHeight = 104, kCopyHeight = 156, kLineHeight = 16;
// Each answer of the explainer goes through all the steps.
constexpr size_t kMaxExplained = 64;
constexpr qsizetype kMaxNames = 12;

// `links` begin with the constraint.
LayoutCause causeOf(const Step& step, std::span<const Decision* const> links) {
  const Decision& first = *links.front();
  LayoutCause cause{shown(first.rule->id), shown(step.describe(first)),
                    authorityOf(first) == Authority::Inferred};
  // An inference is one decision, whose evidence leads back to the constraint.
  if (cause.inferred) cause.chain.assign(first.evidence.rbegin(), first.evidence.rend());
  for (const Decision* link : links)
    if (!link->instructions.empty()) cause.chain.push_back(link->instructions.front());
  cause.chain.erase(std::unique(cause.chain.begin(), cause.chain.end()), cause.chain.end());
  QStringList names;
  for (const InstrId id : cause.chain) names << shown(step.nameOf(id), 60);
  if (names.size() > kMaxNames) {
    names.remove(kMaxNames / 2, names.size() - kMaxNames);
    names.insert(kMaxNames / 2, "…");
  }
  if (names.size() > 1) cause.way = "It spreads: " + names.join(" → ");
  return cause;
}

LayoutCause causeEndingAt(const Step& step, size_t last) {
  std::vector<const Decision*> links{&step.decisions[last]};
  while (!links.back()->because.empty()) links.push_back(&step.decisions[links.back()->because[0]]);
  std::ranges::reverse(links);
  return causeOf(step, links);
}

std::vector<LayoutCause> askExplainer(const Comparison& comparison, InstrId id) {
  const Branch& branch = comparison.branch();
  std::vector<LayoutCause> causes;
  for (const ConstraintChain& chain : branch.explainer->explain({comparison.index, id}).layouts) {
    const bool elsewhere = comparison.span == Span::Step && chain.step != comparison.index;
    if (elsewhere || chain.links.empty() || causes.size() == 2) continue;
    std::vector<const Decision*> links;
    links.reserve(chain.links.size());
    for (const Decision& link : chain.links) links.push_back(&link);
    causes.push_back(causeOf(*branch.steps[chain.step], links));
  }
  return causes;
}

}  // namespace

LayoutSheet::LayoutSheet(ComparisonPtr comparison, DiffStyle style, const std::stop_token& stop)
    : comparison_(std::move(comparison)),
      style_(style),
      copies_(std::ranges::count(changes(), Kind::CopyInserted, &LayoutChange::kind)) {
  if (!comparison_->branch().explainer || comparison_->rewrites ||
      comparison_->origin == Origin::Xla)
    return;
  for (size_t index = 0; index < changes().size() && explained_.size() < kMaxExplained; ++index)
    if (const LayoutChange& change = changes()[index];
        !change.decision && change.kind != Kind::Normalized && !stop.stop_requested())
      explained_[index] = askExplainer(*comparison_, change.instruction);
}

SheetPtr LayoutSheet::make(const ComparisonPtr& comparison, DiffStyle style,
                           const std::stop_token& stop) {
  if (comparison->layouts.empty()) return nullptr;
  return std::make_shared<LayoutSheet>(comparison, style, stop);
}

std::vector<LayoutCause> LayoutSheet::causesOf(size_t index) const {
  if (const auto found = explained_.find(index); found != explained_.end()) return found->second;
  const std::optional<size_t> own = changes()[index].decision;
  if (!own) return {};
  const Step& step = *comparison_->step;
  const std::vector<size_t>& because = step.decisions[*own].because;
  if (index >= copies_ || because.size() < 2) return {causeEndingAt(step, *own)};
  return {causeEndingAt(step, because[0]), causeEndingAt(step, because[1])};
}

std::vector<InstrId> LayoutSheet::evidenceFor(InstrId id) const {
  std::vector<InstrId> longest;
  if (const size_t index = rowOf(id); index < changes().size())
    for (LayoutCause& cause : causesOf(index))
      if (cause.chain.size() >= longest.size()) longest = std::move(cause.chain);
  if (!longest.empty() && longest.back() != id) longest.push_back(id);
  return longest;
}

double LayoutSheet::topOf(size_t index) const {
  return kHeadingHeight + static_cast<double>(index) * kRowHeight +
         static_cast<double>(std::min(index, copies_)) * (kCopyHeight - kRowHeight);
}

size_t LayoutSheet::indexAt(double y) const {
  if (y < topOf(copies_)) return static_cast<size_t>(std::max(y - topOf(0), 0.0) / kCopyHeight);
  return copies_ + static_cast<size_t>((y - topOf(copies_)) / kRowHeight);
}

size_t LayoutSheet::rowOf(InstrId id) const {
  return std::ranges::find(changes(), id, &LayoutChange::instruction) - changes().begin();
}

void LayoutSheet::paint(QPainter& painter, const Exposure& exposure) const {
  const double width = exposure.visible.width();
  QStringList findings;
  for (const auto& [kind, noun, verb] : {std::tuple(Kind::CopyInserted, "copy", " inserted"),
                                         {Kind::Reordered, "layout", " changed"},
                                         {Kind::Normalized, "array", " renumbered as row-major"}})
    if (const int64_t count = std::ranges::count(changes(), kind, &LayoutChange::kind); count > 0)
      findings << counted(count, noun) + verb;
  drawHeading(painter, width, findings.join(", "),
              QString("A layout lists dimensions from minor to major. The arrows follow memory "
                      "across two of them") +
                  (style_.overlaid && style_.sides == Sides::Both ? ", dotted for before." : "."));

  for (size_t index = indexAt(exposure.visible.top());
       index < changes().size() && topOf(index) < exposure.visible.bottom(); ++index) {
    const QRectF row(QPointF(kSheetMargin, topOf(index)),
                     QPointF(width - kSheetMargin, topOf(index + 1)));
    if (exposure.isSelected(changes()[index].instruction))
      painter.fillRect(row.adjusted(-kSheetMargin, 0, kSheetMargin, 0),
                       tint(theme().selected, 0.6));
    painter.fillRect(QRectF(row.topLeft(), QSizeF(row.width(), 1)), theme().rule);
    paintRow(painter, row, index);
  }
}

void LayoutSheet::paintRow(QPainter& painter, const QRectF& row, size_t index) const {
  const LayoutChange& change = changes()[index];
  const Module& module = *comparison_->after.module;
  const Instruction& instruction = module[change.instruction];
  const bool copy = change.kind == Kind::CopyInserted;
  QString what =
      copy ? "copy of " + shown(module.operand(instruction, 0).name) : operationText(instruction);
  if (instruction.shape.isTuple()) what += QString(", array %1").arg(change.leaf);
  const QRectF line(row.left() + 24, row.top() + 12, std::min(row.width() * 0.22, 260.0) - 24, 17);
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
  drawMemoryOrders(painter, {line.right() + 4, row.top() + 10}, change, style_);
  paintCauses(painter,
              {QPointF(line.right() + memoryOrdersWidth(style_) + 14, line.top()),
               QPointF(row.right(), line.top() + kLineHeight)},
              index);
}

void LayoutSheet::paintCauses(QPainter& painter, QRectF line, size_t index) const {
  const LayoutChange& change = changes()[index];
  std::vector<LayoutCause> causes = causesOf(index);
  if (causes.empty()) {
    const bool xla = comparison_->origin == Origin::Xla && comparison_->span != Span::Branches;
    drawParagraph(painter, line,
                  change.kind == Kind::Normalized ? "Its dimensions are renumbered; no data moves."
                  : xla ? "XLA logs no reason for a layout, and none could be inferred."
                  : explained_.contains(index) ? "No decision names it."
                                               : "Select it, and the inspector tells its history.",
                  2, Face::Body, theme().muted);
  }
  if (index >= copies_ && causes.size() > 1) causes.erase(causes.begin());
  const bool two = causes.size() == 2;
  for (const LayoutCause& cause : causes) {
    const bool written = two && &cause == &causes.front();
    QString title = (written           ? "Written as "
                     : index < copies_ ? "Wanted as "
                                       : "Forced to ") +
                    shown(layoutToString((written ? change.from : change.to).layout));
    if (change.kind == Kind::Normalized) title = "Renumbered";
    if (cause.inferred) title += ", inferred";
    const double taken = drawLabel(painter, line, title, Face::Bold, theme().ink);
    drawLabel(painter, line.adjusted(taken + 10, 0, 0, 0), cause.rule, Face::Small, theme().muted);
    line.translate(0, kLineHeight);
    const int room = (two ? 3 : index < copies_ ? 7 : 4) - (cause.way.isEmpty() ? 0 : 1);
    line.translate(0, kLineHeight * drawParagraph(painter, line, cause.sentence, room, Face::Body,
                                                  theme().ink));
    if (drawLabel(painter, line, cause.way, Face::Small, theme().muted) > 0)
      line.translate(0, kLineHeight);
    line.translate(0, 6);
  }
}

std::vector<InstrId> LayoutSheet::instructionsAt(const QPointF& point, double /*width*/) const {
  const size_t index = indexAt(point.y());
  if (point.y() < topOf(0) || index >= changes().size()) return {};
  return {changes()[index].instruction};
}

QString LayoutSheet::tipAt(const QPointF& point, double width) const {
  if (instructionsAt(point, width).empty()) return {};
  QStringList parts;
  for (const LayoutCause& cause : causesOf(indexAt(point.y())))
    parts << (cause.sentence + "\n" + cause.way).trimmed();
  return parts.join("\n\n");
}

std::optional<double> LayoutSheet::locate(InstrId id) const {
  const size_t index = rowOf(id);
  return index < changes().size() ? std::optional(topOf(index)) : std::nullopt;
}

}  // namespace hloscope::views
