#include "views/graph/arrangement.h"

#include <fmt/format.h>
#include <cmath>
#include <sstream>

namespace hloscope::views {
namespace {

// Whole numbers of tenths, which read the same in every locale.
void put(std::string& line, double x, double y) {
  line += fmt::format("{} {} ", std::llround(x * 10), std::llround(y * 10));
}

template <typename Pair>
Pair take(std::istream& in) {
  int64_t x = 0;
  int64_t y = 0;
  in >> x >> y;
  return {static_cast<double>(x) / 10, static_cast<double>(y) / 10};
}

}  // namespace

std::string encode(const BoxGraph& graph) {
  std::string line = fmt::format("{} {} ", graph.boxes.size(), graph.edges.size());
  for (const QSizeF& box : graph.boxes) put(line, box.width(), box.height());
  for (const auto& [from, to] : graph.edges) line += fmt::format("{} {} ", from, to);
  return line;
}

std::string encode(const Arrangement& arrangement) {
  std::string line;
  put(line, arrangement.size.width(), arrangement.size.height());
  for (const QPointF& centre : arrangement.centres) put(line, centre.x(), centre.y());
  for (const std::vector<QPointF>& spline : arrangement.splines) {
    line += fmt::format("{} ", spline.size());
    for (const QPointF& point : spline) put(line, point.x(), point.y());
  }
  return line;
}

std::optional<BoxGraph> decodeBoxGraph(const std::string& line) {
  std::istringstream in(line);
  int boxes = 0;
  int edges = 0;
  in >> boxes >> edges;
  BoxGraph graph;
  for (int i = 0; in && i < boxes; ++i) graph.boxes.push_back(take<QSizeF>(in));
  for (int i = 0; in && i < edges; ++i) {
    auto& [from, to] = graph.edges.emplace_back();
    in >> from >> to;
    if (std::min(from, to) < 0 || std::max(from, to) >= boxes) return std::nullopt;
  }
  return in ? std::optional(std::move(graph)) : std::nullopt;
}

std::optional<Arrangement> decodeArrangement(const std::string& line, const BoxGraph& request) {
  std::istringstream in(line);
  Arrangement arrangement{.size = take<QSizeF>(in)};
  for (size_t i = 0; i < request.boxes.size(); ++i)
    arrangement.centres.push_back(take<QPointF>(in));
  arrangement.splines.resize(request.edges.size());
  for (std::vector<QPointF>& spline : arrangement.splines) {
    int points = 0;
    in >> points;
    if (points != 0 && (points < 4 || points % 3 != 1)) return std::nullopt;
    for (int i = 0; in && i < points; ++i) spline.push_back(take<QPointF>(in));
  }
  return in ? std::optional(std::move(arrangement)) : std::nullopt;
}

}  // namespace hloscope::views
