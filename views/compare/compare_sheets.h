#pragma once

#include "core/xla_dump/compare.h"
#include "views/common/comparison.h"
#include "views/xla/row_sheet.h"

namespace hloscope::views {

// Two branches as wholes, beside the two steps in view. Made off the window's thread.
struct BranchDiff {
  explicit BranchDiff(ComparisonPtr twoBranches);

  ComparisonPtr comparison;
  xla::CompilationDiff course;
  std::vector<xla::KernelPair> kernels;  // of the steps in view; those that differ come first

  const Step& stepOf(const xla::StepPair& pair) const;
  // The step after to show for an entry of `course.steps`: its own, or else the next.
  size_t stepToShow(size_t row) const;
  QString nameOf(Side side) const;
};

using BranchDiffPtr = std::shared_ptr<const BranchDiff>;

// The options that differ, and the change in launches, traffic and memory.
class FigureSheet final : public RowSheet {
 public:
  explicit FigureSheet(BranchDiffPtr diff);

  QString title() const override;
  QString subtitle() const override;
  int64_t rowCount() const override { return std::ssize(rows_); }
  QStringList cells(int64_t row) const override { return rows_[row].cells; }

 private:
  struct Row {
    QStringList cells;
    int64_t change = 0;
  };
  void addFigures();
  std::vector<Column> columns() const override;
  bool paintCell(QPainter& painter, const QRectF& box, int64_t row, size_t column) const override;

  BranchDiffPtr diff_;
  std::vector<Row> rows_;
};

class KernelPairSheet final : public RowSheet {
 public:
  explicit KernelPairSheet(BranchDiffPtr diff);

  QString title() const override;
  QString subtitle() const override;
  int64_t rowCount() const override { return std::ssize(rows_); }
  QStringList cells(int64_t row) const override { return rows_[row]; }
  std::vector<InstrId> instructionsOf(int64_t row) const override;

 private:
  std::vector<Column> columns() const override;
  bool paintCell(QPainter& painter, const QRectF& box, int64_t row, size_t column) const override;

  BranchDiffPtr diff_;
  std::vector<QStringList> rows_;
};

// The passes that changed something on either side, aligned by name.
class PassPairSheet final : public RowSheet {
 public:
  explicit PassPairSheet(BranchDiffPtr diff);

  QString title() const override;
  QString subtitle() const override;
  int64_t rowCount() const override { return std::ssize(listed_); }
  QStringList cells(int64_t row) const override;

  std::optional<size_t> stepAt(double y) const;  // of the branch after

 private:
  std::optional<int64_t> partingRow() const;
  std::vector<Column> columns() const override;
  bool paintCell(QPainter& painter, const QRectF& box, int64_t row, size_t column) const override;

  BranchDiffPtr diff_;
  std::vector<size_t> listed_;  // positions in `course.steps`
  int64_t alike_ = 0;           // left out before them
};

}  // namespace hloscope::views
