#pragma once

#include <QAbstractItemModel>
#include <optional>
#include <vector>

#include "core/analysis/cost.h"
#include "core/timeline/step.h"

namespace hloscope::views {

struct TimelineRow {
  StepPtr step;
  ModuleSummary summary;
  bool timed = false;
};

// The steps as a tree: the input, then one group for each run of steps with the same pipeline.
// The input's row has the module's figures, and every other row its change in them.
class TimelineModel : public QAbstractItemModel {
 public:
  enum Column : uint8_t { Pass, Instructions, Kernels, Traffic, Peak, kColumnCount };

  using QAbstractItemModel::QAbstractItemModel;

  void clear();
  void append(TimelineRow row);
  void markTimed(size_t step);

  const std::vector<TimelineRow>& rows() const { return rows_; }
  // Whether the step has anything new to show: a change, a failure, or a pass's first decisions.
  // A later round that changes nothing only repeats the refusals of an earlier one.
  bool isEventful(size_t step) const;
  QModelIndex indexOfStep(size_t step) const;
  std::optional<size_t> stepAt(const QModelIndex& index) const;  // empty for a group

  QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  QModelIndex parent(const QModelIndex& child) const override;
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& /*parent*/ = {}) const override { return kColumnCount; }
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  // A top-level row. One without a pipeline is a single step and has no children.
  struct Group {
    size_t first = 0, count = 0;
  };

  const std::string& pipelineOf(const Group& group) const;
  QVariant groupData(const Group& group, Column column, int role) const;
  QVariant stepData(size_t step, Column column, int role) const;

  std::vector<TimelineRow> rows_;
  std::vector<Group> groups_;
};

}  // namespace hloscope::views
