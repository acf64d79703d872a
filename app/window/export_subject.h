#pragma once

#include "app/commands/commands.h"
#include "views/export/walkthrough.h"

// From the flags of `export` to what is to be drawn.

namespace hloscope {

struct ExportSubject {
  views::PictureRequest picture;
  views::WalkthroughRequest walkthrough;
};

bool isWalkthrough(const ExportArguments& arguments);
bool isSession(const ExportArguments& arguments);
views::PictureKind kindNamed(std::string_view view);  // the graph, for a name that is no other's

// A session file gives its saved view, and the flags change that. Prints what is wrong.
std::optional<ExportSubject> openExportSubject(const ExportArguments& arguments);

}  // namespace hloscope
