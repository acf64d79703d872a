#pragma once

#include <QStringList>

#include "views/common/sheet.h"

namespace hloscope::views {

// A heading over a table, whose columns share the width. Each row stands for some instructions.
class RowSheet : public Sheet {
 public:
  static constexpr double kRowHeight = 22;

  double height() const override;
  void paint(QPainter& painter, const Exposure& exposure) const override;
  std::vector<InstrId> instructionsAt(const QPointF& point, double width) const override;
  std::optional<double> locate(InstrId id) const override;
  QString tipAt(const QPointF& point, double width) const override;

  virtual QString title() const = 0;
  virtual QString subtitle() const = 0;
  virtual int64_t rowCount() const = 0;
  virtual QStringList cells(int64_t row) const = 0;
  virtual std::vector<InstrId> instructionsOf(int64_t /*row*/) const { return {}; }
  static double middleOf(int64_t row);

 protected:
  struct Column {
    QString title;
    double width = 0;  // in pixels, or
    double share = 0;  // a share of what those leave
    bool right = false;
  };
  virtual std::vector<Column> columns() const = 0;
  // Returns whether it drew the cell, which is otherwise plain text.
  virtual bool paintCell(QPainter& /*painter*/, const QRectF& /*box*/, int64_t /*row*/,
                         size_t /*column*/) const {
    return false;
  }

 private:
  std::vector<QRectF> boxes(double width) const;  // of the titles
};

}  // namespace hloscope::views
