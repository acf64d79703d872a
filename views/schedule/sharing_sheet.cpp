#include "views/schedule/sharing_sheet.h"

#include <fmt/format.h>
#include <QPainter>

#include "core/analysis/ordering.h"
#include "views/common/paragraph.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

constexpr double kTop = 32, kRowHeight = 36, kQuestionWidth = 200, kVerdictWidth = 52;
constexpr int64_t kMaxArrays = 4;  // of each tuple

// For tuples, the reason is that of the first two arrays that may not share, if there are any.
SharingSheet::Answer ask(const Ordering& ordering, QString question, InstrId a, InstrId b) {
  const Module& module = ordering.module();
  const int64_t ofA = std::min(leafCount(module[a].shape), kMaxArrays);
  const int64_t ofB = std::min(leafCount(module[b].shape), kMaxArrays);
  const auto nameOf = [&](InstrId id, int64_t leaf) {
    return module[id].shape.isTuple() ? fmt::format("{}{{{}}}", module[id].name, leaf)
                                      : module[id].name;
  };
  Decision decision;
  std::string ofFirst, ofSecond;
  int64_t allowed = 0;
  for (int64_t pair = 0; pair < ofA * ofB; ++pair) {
    Decision next = mayShareMemory(ordering, {a, pair / ofB}, {b, pair % ofB});
    allowed += next.accepted ? 1 : 0;
    if (pair > 0 && (next.accepted || !decision.accepted)) continue;
    decision = std::move(next);
    ofFirst = nameOf(a, pair / ofB);
    ofSecond = nameOf(b, pair % ofB);
  }
  const QString reason = shown(describe(decision, [&](InstrId id) -> std::string_view {
    return id == a ? ofFirst : id == b ? ofSecond : module[id].name;
  }));
  std::vector<InstrId> evidence = decision.instructions;
  evidence.insert(evidence.begin() + 1, decision.evidence.begin(), decision.evidence.end());
  evidence.erase(std::unique(evidence.begin(), evidence.end()), evidence.end());
  return {std::move(question),
          decision.accepted,
          allowed,
          ofA * ofB,
          shown(decision.rule->id),
          reason,
          evidence};
}

}  // namespace

SharingSheet::SharingSheet(const Comparison& comparison, Sides sides, InstrId first,
                           InstrId second) {
  std::vector<Side> asked = comparison.visible(sides);
  std::erase_if(asked, [&](Side side) {
    const Module& module = *comparison.side(side).module;
    return std::ranges::any_of(std::array{first, second}, [&](InstrId id) {
      return !module.contains(id) || leafCount(module[id].shape) == 0;
    });
  });
  if (asked.empty()) return;
  const Module& last = *comparison.side(asked.back()).module;
  title_ = "May " + shown(last[first].name, 80) + " and " + shown(last[second].name, 80) +
           " share a buffer?";
  answers_.push_back(ask(Ordering::dependency(last), "In every legal order", first, second));
  for (const Side side : asked) {
    const Module& module = *comparison.side(side).module;
    const char* question = !comparison.changed()  ? "In this order"
                           : side == Side::Before ? "In the order before"
                                                  : "In the order after";
    if (const Result<Ordering> listed = Ordering::sequential(module, listedSequences(module)))
      answers_.push_back(ask(*listed, question, first, second));
  }
}

double SharingSheet::height() const {
  return kTop + static_cast<double>(answers_.size()) * kRowHeight + 2;
}

void SharingSheet::paint(QPainter& painter, const Exposure& exposure) const {
  const double width = exposure.visible.width();
  painter.fillRect(QRectF(0, 0, width, height()), theme().panel);
  painter.fillRect(QRectF(0, 0, width, 1), theme().rule);
  QRectF line(kSheetMargin, 9, width - 2 * kSheetMargin, 16);
  drawLabel(painter, line, title_, Face::Bold, theme().ink);
  line.moveTop(kTop);
  for (const Answer& answer : answers_) {
    drawLabel(painter, line, answer.question, Face::Body, theme().ink);
    drawLabel(painter, line.translated(0, 15),
              &answer == &answers_.front() ? "dependency ordering" : "sequential ordering",
              Face::Small, theme().muted);
    const QRectF verdict = line.adjusted(kQuestionWidth - kVerdictWidth, 0, 0, 0);
    if (answer.yes || answer.allowed == 0) {
      drawLabel(painter, verdict, answer.yes ? "✓ Yes" : "✗ No", Face::Bold,
                answer.yes ? theme().good : theme().bad);
    } else {
      drawLabel(painter, verdict, "Partly", Face::Bold, theme().warning);
      drawLabel(painter, verdict.translated(0, 15),
                QString("%1 of %2").arg(answer.allowed).arg(answer.tried), Face::Small,
                theme().muted);
    }
    drawParagraph(painter, verdict.adjusted(kVerdictWidth, 0, 0, -1), answer.reason, 2, Face::Body,
                  theme().ink);
    line.translate(0, kRowHeight);
  }
}

QString SharingSheet::tipAt(const QPointF& point, double /*width*/) const {
  const std::optional<int64_t> row = rowAt(point.y(), kTop, kRowHeight, std::ssize(answers_));
  return row ? answers_[*row].reason + " [" + answers_[*row].rule + "]" : QString();
}

}  // namespace hloscope::views
