#include "views/xla/xla_sheets.h"

#include <QPainter>
#include <algorithm>

#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

constexpr double kRangeWidth = 64;

QString fileName(const std::string& path) { return shown(path.substr(path.rfind('/') + 1)); }

std::vector<InstrId> known(InstrId id) {
  return id == InstrId::None ? std::vector<InstrId>() : std::vector{id};
}

const char* roleOf(const xla::Allocation& allocation) {
  return allocation.donated()   ? "donated"
         : allocation.parameter ? "parameter"
         : allocation.output    ? "output"
         : allocation.constant  ? "constant"
         : allocation.temporary ? "temporary"
                                : "other";
}

QString nameOf(const xla::Allocation& allocation) {
  return QString("#%1, %2").arg(allocation.number).arg(roleOf(allocation));
}

// The layout would crowd out the rest.
QString plainShape(const std::string& shape) {
  return shown(shape.starts_with('(') ? shape : shape.substr(0, shape.find('{')));
}

// XLA ends what outlives the module one past its last instruction.
QString rangeText(const xla::Buffers& buffers, int64_t from, int64_t to) {
  if (from < 0) return {};
  return QString("%1–%2").arg(from).arg(to >= std::ssize(buffers.sequence) ? "end"
                                                                           : QString::number(to));
}

// The range in words, and then as a bar along the schedule. Returns the bar's track.
QRectF paintLife(QPainter& painter, const QRectF& box, const xla::Buffers& buffers, int64_t from,
                 int64_t to) {
  const QRectF track(box.left() + kRangeWidth, box.center().y() - 3,
                     std::max(box.width() - kRangeWidth, 1.0), 6);
  if (from < 0 || buffers.sequence.empty()) return track;
  drawLabel(painter, {box.left(), box.top(), kRangeWidth - 4, box.height()},
            rangeText(buffers, from, to), Face::Small, theme().ink);
  const double unit = track.width() / static_cast<double>(buffers.sequence.size());
  painter.fillRect(track, tint(theme().rule, 0.6));
  const QRectF bar(track.left() + unit * static_cast<double>(from), track.top(),
                   std::max(unit * (static_cast<double>(to - from) + 1), 2.0), track.height());
  painter.fillRect(bar.intersected(track), theme().accent);
  return track;
}

}  // namespace

QString ThunkSheet::title() const {
  const xla::Kernels& kernels = report_->kernels;
  if (inferred()) return counted(rowCount(), "instruction") + " that do work, in XLA's order";
  std::vector<std::string_view> names;
  for (const xla::Thunk& thunk : kernels.thunks)
    if (thunk.launch) names.push_back(thunk.kernel);
  const int64_t launches = std::ssize(names);
  std::ranges::sort(names);
  return QString("XLA runs %1, with %2 of %3")
      .arg(counted(rowCount(), "thunk"),
           numberText(launches) + (launches == 1 ? " launch" : " launches"),
           counted(std::unique(names.begin(), names.end()) - names.begin(), "kernel"));
}

QString ThunkSheet::subtitle() const {
  if (inferred())
    return "Inferred from the final module: the dump has no thunks, and XLA writes none for a CPU.";
  return "Equal fusions share a kernel, and a loop's body is listed once. Read from " +
         fileName(report_->kernels.file);
}

std::vector<RowSheet::Column> ThunkSheet::columns() const {
  if (inferred())
    return {{"", 30, 0, true},
            {"Instruction", 0, 3},
            {"Operation", 0, 2},
            {"Code in the dump", 0, 2},
            {"Source", 0, 3}};
  return {{"Thunk", 38, 0, true},  {"Instruction", 0, 6.5},  {"Kernel, or kind", 0, 5},
          {"Blocks", 56, 0, true}, {"Threads", 52, 0, true}, {"Shared", 58, 0, true},
          {"Source", 0, 4}};
}

QStringList ThunkSheet::cells(int64_t row) const {
  const xla::Thunk& thunk = report_->kernels.thunks[row];
  const QString number = QString::number(thunk.id), source = report_->sourceOf(thunk.instruction);
  if (inferred())
    return {number, shown(thunk.instruction), shown(thunk.kind),
            xla::findCode(report_->code, thunk.instruction) != nullptr ? "LLVM IR" : "none",
            source};
  constexpr int kDeepestIndent = 8;
  const QString name = QString(4 * std::min(thunk.depth, kDeepestIndent), ' ') +
                       (thunk.branch.empty() ? "" : shown(thunk.branch) + ": ") +
                       shown(thunk.instruction);
  if (!thunk.launch)
    return {number, name, shown(thunk.kind + " " + thunk.detail), "", "", "", source};
  return {number,
          name,
          shown(thunk.kernel),
          shown(xla::toString(thunk.launch->grid)),
          shown(xla::toString(thunk.launch->threads)),
          bytesText(thunk.launch->sharedBytes),
          source};
}

std::vector<InstrId> ThunkSheet::instructionsOf(int64_t row) const {
  return known(report_->idOf(report_->kernels.thunks[row].instruction));
}

LiveSheet::LiveSheet(XlaReportPtr report, int64_t time)
    : report_(std::move(report)), time_(time), slots_(xla::slotsAt(report_->buffers, time)) {}

// Choosing a time selects its instruction, which should not scroll the largest values away.
std::optional<double> LiveSheet::locate(InstrId id) const {
  return id == report_->idOf(report_->buffers.sequence[time_]) ? std::nullopt
                                                               : RowSheet::locate(id);
}

QString LiveSheet::title() const {
  const xla::Buffers& buffers = report_->buffers;
  return QString("Live at %1, position %2%3")
      .arg(shown(buffers.sequence[time_]), QString::number(time_),
           time_ == buffers.peakTime ? ": XLA's peak" : "");
}

QString LiveSheet::subtitle() const {
  int64_t values = 0;
  for (const xla::Slot& slot : slots_) values += std::ssize(slot.values);
  return QString("%1 (%2) in %3 (%4). Values that share a buffer are one row.")
      .arg(counted(values, "value"), bytesText(report_->summed[time_]),
           counted(rowCount(), "buffer"), bytesText(report_->occupied[time_]));
}

std::vector<RowSheet::Column> LiveSheet::columns() const {
  return {{"Size", 62, 0, true},        {"Values", 0, 14},
          {"Allocation", 104},          {"Offset", 62, 0, true},
          {"Lifetime", kRangeWidth, 2}, {"Source", 0, 8}};
}

std::pair<int64_t, int64_t> LiveSheet::lifeOf(const xla::Slot& slot) const {
  std::pair<int64_t, int64_t> life(time_, time_);
  for (const size_t index : slot.values) {
    const xla::BufferValue& value = report_->buffers.values[index];
    life = {std::min(life.first, value.from), std::max(life.second, value.to)};
  }
  return life;
}

QStringList LiveSheet::cells(int64_t row) const {
  const xla::Buffers& buffers = report_->buffers;
  const xla::Slot& slot = slots_[row];
  QStringList names, sources;
  for (const size_t index : slot.values) {
    names << shown(buffers.values[index].name());
    sources << report_->sourceOf(buffers.values[index].instruction);
  }
  sources.removeAll("");
  sources.removeDuplicates();
  const xla::Allocation& allocation = buffers.allocations[slot.allocation];
  const auto [from, to] = lifeOf(slot);
  return {bytesText(slot.bytes),        names.join(" → "),
          nameOf(allocation),           bytesText(slot.offset),
          rangeText(buffers, from, to), sources.join("; ")};
}

std::vector<InstrId> LiveSheet::instructionsOf(int64_t row) const {
  // The last to take the buffer. Two would be taken for a pair to be fused.
  return known(report_->idOf(report_->buffers.values[slots_[row].values.back()].instruction));
}

bool LiveSheet::paintCell(QPainter& painter, const QRectF& box, int64_t row, size_t column) const {
  constexpr size_t kLifetime = 4;
  if (column != kLifetime) return false;
  const auto [from, to] = lifeOf(slots_[row]);
  const QRectF track = paintLife(painter, box, report_->buffers, from, to);
  const double now =
      (static_cast<double>(time_) + 0.5) / static_cast<double>(report_->buffers.sequence.size());
  painter.fillRect(QRectF(track.left() + track.width() * now, box.top() + 4, 1, box.height() - 8),
                   theme().ink);
  return true;
}

AllocationSheet::AllocationSheet(XlaReportPtr report) : report_(std::move(report)) {
  const xla::Buffers& buffers = report_->buffers;
  for (size_t index = 0; index < buffers.allocations.size(); ++index)
    rows_.push_back({index, nullptr});
  for (const xla::BufferValue& value : buffers.values) rows_.push_back({value.allocation, &value});
  std::erase_if(rows_,
                [&](const Row& row) { return buffers.allocations[row.allocation].threadLocal; });
  threadLocals_ = std::ranges::count_if(buffers.allocations, &xla::Allocation::threadLocal);
  std::ranges::stable_sort(rows_, {}, [&](const Row& row) {
    return std::tuple(-buffers.allocations[row.allocation].bytes, row.allocation,
                      row.value != nullptr ? row.value->offset : -1,
                      row.value != nullptr ? row.value->from : -1);
  });
}

QString AllocationSheet::title() const {
  return QString("XLA allocates %1 in %2")
      .arg(bytesText(report_->buffers.allocatedBytes.value_or(0)),
           counted(std::ssize(report_->buffers.allocations), "allocation"));
}

QString AllocationSheet::subtitle() const {
  return QString("Largest first%1. Read from %2")
      .arg(threadLocals_ > 0
               ? ", without the " + numberText(threadLocals_) + " that are local to a thread"
               : "",
           fileName(report_->buffers.assignmentFile));
}

std::vector<RowSheet::Column> AllocationSheet::columns() const {
  return {{"Size", 62, 0, true},   {"Allocation, and its values", 0, 8}, {"Shape", 0, 4},
          {"Offset", 62, 0, true}, {"Lifetime", kRangeWidth, 4},         {"Source", 0, 5}};
}

QStringList AllocationSheet::cells(int64_t row) const {
  const auto& [index, value] = rows_[row];
  const xla::Allocation& allocation = report_->buffers.allocations[index];
  if (value == nullptr) return {bytesText(allocation.bytes), nameOf(allocation), "", "", "", ""};
  return {bytesText(value->bytes),
          "    " + shown(value->name()),
          plainShape(value->shape),
          bytesText(value->offset),
          rangeText(report_->buffers, value->from, value->to),
          report_->sourceOf(value->instruction)};
}

std::vector<InstrId> AllocationSheet::instructionsOf(int64_t row) const {
  return known(rows_[row].value != nullptr ? report_->idOf(rows_[row].value->instruction)
                                           : InstrId::None);
}

bool AllocationSheet::paintCell(QPainter& painter, const QRectF& box, int64_t row,
                                size_t column) const {
  constexpr size_t kLifetime = 4;
  const xla::BufferValue* value = rows_[row].value;
  if (value == nullptr)
    drawLabel(painter, box, cells(row)[static_cast<qsizetype>(column)], Face::Bold, theme().ink,
              column == 0 ? Qt::AlignRight : Qt::AlignLeft);
  else if (column == kLifetime)
    paintLife(painter, box, report_->buffers, value->from, value->to);
  return value == nullptr || column == kLifetime;
}

QString OptionSheet::title() const {
  const std::string& backend = report_->compilation->backend;
  const QString target = report_->device   ? shown(report_->device->name)
                         : backend.empty() ? ""
                                           : "a " + shown(backend).toUpper();
  return shown(report_->compilation->id) + (target.isEmpty() ? "" : ", compiled for " + target);
}

QString OptionSheet::subtitle() const {
  const xla::File* file = report_->compilation->find(".debug_options");
  return file != nullptr
             ? "The flags that differ from XLA's defaults. Read from " + fileName(file->path)
             : "The dump does not say which flags were set.";
}

std::vector<RowSheet::Column> OptionSheet::columns() const {
  return {{"Flag", 0, 1}, {"Value", 0, 1}};
}

QStringList OptionSheet::cells(int64_t row) const {
  return {shown(report_->options[row].name), shown(report_->options[row].value)};
}

}  // namespace hloscope::views
