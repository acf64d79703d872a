#include "core/ir/entry_arrays.h"

namespace hloscope {
namespace {

void appendLeaves(const Shape& shape, std::vector<Shape>& all) {
  for (const Shape* leaf : leaves(shape)) all.push_back(*leaf);
}

}  // namespace

std::vector<Shape> argumentShapes(const Module& module) {
  std::vector<Shape> shapes;
  for (const InstrId parameter : module.entry().parameters)
    appendLeaves(module[parameter].shape, shapes);
  return shapes;
}

std::vector<Shape> resultShapes(const Module& module) {
  std::vector<Shape> shapes;
  appendLeaves(module.root(module.header.entry).shape, shapes);
  return shapes;
}

}  // namespace hloscope
