#pragma once

#include <QColor>
#include <QString>
#include <span>

#include "core/timeline/explainer.h"
#include "views/common/comparison.h"

// The inspector's pages are HTML, in which all of the user's text is escaped. A QTextDocument with
// pageStyle() draws one without any widget.

namespace hloscope::views {

struct Link {
  enum class Kind : uint8_t { Select, Step, Evidence, Source, DumpFile, Code, Veto, Force, Passes };
  Kind kind;
  std::vector<InstrId> ids;
  size_t number = 0;  // of a step or a line
  std::string file;
};

struct Page {
  QString html;
  std::vector<Link> links;        // href="link:3" is the fourth
  std::vector<InstrId> evidence;  // of its first reason that has any
};

QString pageStyle();

namespace html {

QString escaped(std::string_view text, qsizetype limit = 600);
QString coloured(const QColor& ink, const QString& content);
QString muted(const QString& content);
QString small(const QString& content);
// Each of these is empty if its content is.
QString paragraph(const QString& content);
QString section(const QString& title, const QString& content);
QString row(const QString& label, const QString& content);
QString table(const QString& rows);

}  // namespace html

// Where an instruction of a comparison is in a timeline.
struct Sighting {
  BranchPtr branch;  // null if no step has it
  Place place{0, InstrId::None};
};

Sighting findInTimeline(const Comparison& comparison, InstrId id);

// Writes the parts that pages share, and keeps their links.
class PageWriter {
 public:
  explicit PageWriter(const Comparison& comparison)
      : comparison_(comparison), branch_(&comparison.branch()) {}

  const Comparison& comparison() const { return comparison_; }
  const Branch& branch() const { return *branch_; }
  // From here on, steps are that branch's. Those of the other side cannot be gone to.
  void speakOf(const Branch& branch) { branch_ = &branch; }

  QString link(Link target, const QString& content);
  QString names(std::span<const InstrId> ids);  // of the comparison's instructions
  QString nameAt(Place place);                  // the link goes to its step too
  QString step(size_t index);                   // "priority-fusion, step 12"
  QString dumpFile(const std::string& file);    // empty for none
  // Its verdict, whose it is, its rule, its sentence, its file and its evidence.
  QString decision(const Step& step, const Decision& decision);
  QString reason(const Reason& reason);  // that, under its step
  QString awaitingPasses();

  Page finish(QString html);

 private:
  bool isInView() const { return branch_->id == comparison_.branch().id; }

  const Comparison& comparison_;
  const Branch* branch_;
  Page page_;
};

}  // namespace hloscope::views
