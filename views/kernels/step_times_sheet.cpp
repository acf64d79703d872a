#include "views/kernels/step_times_sheet.h"

#include <QPainter>

#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/kernels/kernel_sheet.h"

namespace hloscope::views {
namespace {

constexpr double kTop = kHeadingHeight + 36, kRowHeight = 24;

enum Column : uint8_t { Pass, Launches, Time, Noise, Change };

QRectF cell(const QRectF& line, Column column) {
  constexpr std::array kEdges{0.0, 0.28, 0.37, 0.68, 0.79, 1.0};
  return {line.left() + kEdges[column] * line.width(), line.top(),
          (kEdges[column + 1] - kEdges[column]) * line.width(), line.height()};
}

}  // namespace

StepTimesSheet::StepTimesSheet(std::vector<StepTime> steps, size_t current)
    : steps_(std::move(steps)), current_(current) {
  for (const StepTime& step : steps_) {
    if (!step.timings) continue;
    slowestUs_ = std::max(slowestUs_, step.timings->total->medianUs);
    sources_ << shown(step.timings->device) + ": " + whoseCode(*step.timings);
  }
  sources_.removeDuplicates();
}

const Timings* StepTimesSheet::above(size_t row) const {
  if (!steps_[row].timings) return nullptr;
  while (row-- > 0)
    if (steps_[row].timings) return steps_[row].timings.get();
  return nullptr;
}

QString StepTimesSheet::changeIn(size_t row) const {
  const Timings* before = above(row);
  return before != nullptr ? describeDifference(*before, *steps_[row].timings) : QString();
}

double StepTimesSheet::height() const {
  return kTop + static_cast<double>(steps_.size()) * kRowHeight + kSheetMargin;
}

void StepTimesSheet::paint(QPainter& painter, const Exposure& exposure) const {
  const double width = exposure.visible.width();
  drawKernelHeading(
      painter, width, "A whole run after each step that was timed",
      {sources_.empty() ? "No run finished." : "Measured on " + sources_.join("; ") + ".",
       "A change is against the row above. One inside the noise is no difference."});
  QRectF line(kSheetMargin, kTop - kRowHeight - 2, width - 2 * kSheetMargin, kRowHeight);
  for (const auto& [column, title] : {std::pair(Pass, "Step"),
                                      {Launches, "Launches"},
                                      {Time, "Measured median"},
                                      {Noise, "Noise"},
                                      {Change, "Change"}})
    drawLabel(painter, cell(line, column), title, Face::Bold, theme().muted,
              column == Pass ? Qt::AlignLeft : Qt::AlignRight);
  painter.fillRect(QRectF(line.left(), kTop - 2, line.width(), 1), theme().rule);
  const auto [first, last] = visibleRows(exposure.visible, kTop, kRowHeight, std::ssize(steps_));
  for (int64_t row = first; row < last; ++row) {
    line.moveTop(kTop + static_cast<double>(row) * kRowHeight);
    if (steps_[row].index == current_)
      painter.fillRect(line.adjusted(-6, 0, 6, 0), tint(theme().selected, 0.6));
    paintRow(painter, line, row);
  }
}

void StepTimesSheet::paintRow(QPainter& painter, const QRectF& line, size_t row) const {
  const StepTime& step = steps_[row];
  const auto figure = [&](const QRectF& box, const QString& text, const QColor& ink) {
    drawLabel(painter, box, text, Face::Body, ink, Qt::AlignRight);
  };
  figure({line.topLeft(), QSizeF(24, kRowHeight)}, QString::number(step.index), theme().muted);
  drawLabel(painter, cell(line, Pass).adjusted(32, 0, 0, 0), step.pass, Face::Body, theme().ink);
  if (!step.timings)
    return figure({cell(line, Launches).topLeft(), line.bottomRight()}, "Failed: " + step.failure,
                  theme().bad);
  const Timings& timings = *step.timings;
  int64_t launches = 0;
  for (const KernelTiming& kernel : timings.kernels) launches += kernel.calls;
  figure(cell(line, Launches), numberText(launches), theme().muted);
  drawTimeBar(painter, cell(line, Time), slowestUs_ > 0 ? timings.total->medianUs / slowestUs_ : 0,
              true);
  figure(cell(line, Time), microsText(timings.total->medianUs), theme().ink);
  figure(cell(line, Noise), timings.repeats > 1 ? "±" + microsText(timings.total->noiseUs) : "±?",
         theme().muted);
  if (const Timings* before = above(row))
    figure(cell(line, Change).adjusted(8, 0, 0, 0), changeIn(row),
           colorOfChange(signOfDifference(*before, timings)));
}

const StepTime* StepTimesSheet::stepAt(const QPointF& point) const {
  const std::optional<int64_t> row = rowAt(point.y(), kTop, kRowHeight, std::ssize(steps_));
  return row ? &steps_[*row] : nullptr;
}

QString StepTimesSheet::tipAt(const QPointF& point, double /*width*/) const {
  const StepTime* step = stepAt(point);
  if (step == nullptr) return {};
  return step->timings ? changeIn(step - steps_.data()) : step->failure;
}

}  // namespace hloscope::views
