#pragma once

#include <QAbstractItemModel>
#include <optional>
#include <set>
#include <vector>

#include "core/analysis/cost.h"
#include "core/timeline/timeline.h"

namespace hloscope::views {

struct TimelineRow {
  StepPtr step;
  ModuleSummary summary;
  bool timed = false;
};

// The steps as a tree: the input, then one group for each run of steps with the same pipeline.
// The first row has the module's figures, and every other row its change in them.
class TimelineModel : public QAbstractItemModel {
 public:
  enum Column : uint8_t { Pass, Instructions, Kernels, Traffic, Peak, kColumnCount };

  using QAbstractItemModel::QAbstractItemModel;

  // Empties the tree. Steps that are `announced` are listed at once, and filled in as they arrive.
  void clear(Origin origin = Origin::Hloscope, const std::vector<StepHeading>& announced = {});
  void append(TimelineRow row);
  void markTimed(size_t step);
  void markBaseline(std::optional<size_t> step);  // the one that the step in view is compared with

  Origin origin() const { return origin_; }
  const std::vector<TimelineRow>& rows() const { return rows_; }  // those that have arrived
  size_t stepCount() const { return headings_.size(); }           // with those announced
  std::optional<size_t> baseline() const { return baseline_; }
  // Whether the step has anything new to show: a change, a failure, a note, or a pass's first
  // decisions. A later round that changes nothing only repeats the refusals of an earlier one.
  // For a step still to arrive, whether it may have.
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

  bool startsGroup(const StepHeading& heading) const;
  void list(StepHeading heading);
  void refresh(size_t step);
  const std::string& pipelineOf(const Group& group) const;
  QVariant groupData(const Group& group, Column column, int role) const;
  QVariant passData(size_t step, int role) const;
  QVariant figureData(size_t step, Column column, int role) const;

  Origin origin_ = Origin::Hloscope;
  std::vector<StepHeading> headings_;
  std::vector<TimelineRow> rows_;
  std::vector<bool> eventful_;         // for each row
  std::set<std::string> haveDecided_;  // passes
  std::vector<Group> groups_;
  std::optional<size_t> baseline_;
};

}  // namespace hloscope::views
