#pragma once

#include "views/common/comparison.h"
#include "views/common/sheet.h"

namespace hloscope::views {

// Whether two values may lie in the same memory: in every legal order, and in the listed ones.
class SharingSheet : public Sheet {
 public:
  struct Answer {
    QString question;                // "In every legal order"
    bool yes = false;                // for all that were tried
    int64_t allowed = 0, tried = 0;  // pairs of arrays
    QString rule, reason;
    std::vector<InstrId> evidence;
  };

  // This takes time in proportion to the module. Tuples are asked about array by array.
  SharingSheet(const Comparison& comparison, Sides sides, InstrId first, InstrId second);

  const std::vector<Answer>& answers() const { return answers_; }  // none unless a side has both

  double height() const override;
  void paint(QPainter& painter, const Exposure& exposure) const override;
  QString tipAt(const QPointF& point, double width) const override;

 private:
  QString title_;
  std::vector<Answer> answers_;
};

}  // namespace hloscope::views
