#pragma once

#include "views/xla/row_sheet.h"
#include "views/xla/xla_report.h"

namespace hloscope::views {

// What XLA runs, in order, with each launch's size.
class ThunkSheet : public RowSheet {
 public:
  explicit ThunkSheet(XlaReportPtr report) : report_(std::move(report)) {}

  QString title() const override;
  QString subtitle() const override;
  int64_t rowCount() const override { return std::ssize(report_->kernels.thunks); }
  QStringList cells(int64_t row) const override;
  std::vector<InstrId> instructionsOf(int64_t row) const override;

 private:
  std::vector<Column> columns() const override;
  bool inferred() const { return report_->kernels.file.empty(); }

  XlaReportPtr report_;
};

// What is live at one time of XLA's schedule. Values that share memory are one row.
class LiveSheet : public RowSheet {
 public:
  LiveSheet(XlaReportPtr report, int64_t time);

  std::optional<double> locate(InstrId id) const override;
  QString title() const override;
  QString subtitle() const override;
  int64_t rowCount() const override { return std::ssize(slots_); }
  QStringList cells(int64_t row) const override;
  std::vector<InstrId> instructionsOf(int64_t row) const override;

 private:
  std::vector<Column> columns() const override;
  bool paintCell(QPainter& painter, const QRectF& box, int64_t row, size_t column) const override;
  std::pair<int64_t, int64_t> lifeOf(const xla::Slot& slot) const;

  XlaReportPtr report_;
  int64_t time_;
  std::vector<xla::Slot> slots_;
};

// The whole buffer assignment: each allocation, and what lives in it over time.
class AllocationSheet : public RowSheet {
 public:
  explicit AllocationSheet(XlaReportPtr report);

  QString title() const override;
  QString subtitle() const override;
  int64_t rowCount() const override { return std::ssize(rows_); }
  QStringList cells(int64_t row) const override;
  std::vector<InstrId> instructionsOf(int64_t row) const override;

 private:
  struct Row {
    size_t allocation;
    const xla::BufferValue* value;  // null for the allocation's own row
  };
  std::vector<Column> columns() const override;
  bool paintCell(QPainter& painter, const QRectF& box, int64_t row, size_t column) const override;

  XlaReportPtr report_;
  std::vector<Row> rows_;
  int64_t threadLocals_ = 0;
};

// The device, and the flags that differ from XLA's defaults.
class OptionSheet : public RowSheet {
 public:
  explicit OptionSheet(XlaReportPtr report) : report_(std::move(report)) {}

  QString title() const override;
  QString subtitle() const override;
  int64_t rowCount() const override { return std::ssize(report_->options); }
  QStringList cells(int64_t row) const override;

 private:
  std::vector<Column> columns() const override;

  XlaReportPtr report_;
};

}  // namespace hloscope::views
