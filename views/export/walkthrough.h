#pragma once

#include <map>

#include "views/export/image_file.h"

// A whole timeline as one file to hand out.

namespace hloscope::views {

struct WalkthroughRequest {
  BranchPtr branch;  // complete
  Annotations annotations;
  std::map<ModulePtr, TimingsPtr> runs;
  Coloring coloring = Coloring::Op;
  bool dark = false;
  std::optional<PictureKind> lead;  // the view that every step shows first, in place of its changes
  std::vector<Pin> focus;           // if there are any, the graphs show only their neighbourhood
  int radius = 2;
  size_t start = 0;  // the step that a browser opens it at
};

// As HTML or PDF, by the name. Blocks on the layout worker, and stops when that is told to.
Status saveWalkthrough(const WalkthroughRequest& request, const std::string& path,
                       LayoutClient& layouts);

// The rest is what the two formats share.

// What a step's page says in words.
struct Chapter {
  struct Figure {
    QString name, value;
    int64_t change = 0;  // less is better
  };
  struct Remark {
    QString subject, text;
    Annotation::Ink ink;
  };
  struct Reason {
    bool accepted;
    QString sentence, credit;
  };

  ComparisonPtr comparison;
  QString title, caption;
  QString idleBefore;  // names the steps since the last chapter, if there are any
  std::vector<Figure> figures;
  QStringList problems;
  std::vector<Remark> remarks;
  std::vector<Reason> reasons;
  int64_t moreReasons = 0;
};

// The input, and each step that changed or decided something or that an annotation starts at.
std::vector<size_t> eventfulSteps(const WalkthroughRequest& request);
Chapter chapterOf(const WalkthroughRequest& request, size_t step, size_t stepBefore);
// Gives it so many of its step's reasons at most: what was done before what was not.
void chooseReasons(Chapter& chapter, size_t most);
// A graph of the chapter: its changes before and after, or the whole module after.
PictureRequest pictureOf(const WalkthroughRequest& request, const Chapter& chapter, bool changes);
// The view in the lead, if there is one and it has something to show at this step.
std::optional<PictureKind> leadIn(const WalkthroughRequest& request, const Comparison& comparison);
QString titleOf(const WalkthroughRequest& request);
QString footerOf(const WalkthroughRequest& request);

Result<std::string> walkthroughHtml(const WalkthroughRequest& request, LayoutClient& layouts);
Result<std::string> walkthroughPdf(const WalkthroughRequest& request, LayoutClient& layouts);

}  // namespace hloscope::views
