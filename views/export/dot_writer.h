#pragma once

#include <string>

#include "views/export/graph_picture.h"

namespace hloscope::views {

// The same boxes, edges and annotations, for Graphviz to lay out anew. Each side, open fusion and
// open group is a cluster.
std::string toDot(const GraphPicture& graphs, const QString& caption, const QString& footer);

}  // namespace hloscope::views
