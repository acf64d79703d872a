#pragma once

#include <QPointF>
#include <QSizeF>
#include <optional>
#include <string>
#include <vector>

// What the window and its Graphviz worker say to each other: one line of numbers each way. No
// text of the user's ever reaches Graphviz.

namespace hloscope::views {

struct BoxGraph {
  std::vector<QSizeF> boxes;
  std::vector<std::pair<int, int>> edges;  // from, to
};

// Where Graphviz put them, with the origin at the top left.
struct Arrangement {
  QSizeF size;
  std::vector<QPointF> centres;
  std::vector<std::vector<QPointF>> splines;  // cubic: a start, then three points a segment
};

std::string encode(const BoxGraph& graph);
std::string encode(const Arrangement& arrangement);
std::optional<BoxGraph> decodeBoxGraph(const std::string& line);
std::optional<Arrangement> decodeArrangement(const std::string& line, const BoxGraph& request);

}  // namespace hloscope::views
