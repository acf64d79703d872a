#pragma once

#include <span>

#include "views/graph/grouping.h"
#include "views/graph/scene.h"

// The boxes of a graph with their text, before any has a place.

namespace hloscope::views {

// `fusion` is the open fusion around it, if any, whose operands its parameters then name.
SceneNode instructionNode(const Comparison& comparison, const Flow& flow, int member,
                          const Instruction* fusion);
SceneNode groupNode(const Comparison& comparison, const Flow& flow, const Group& group,
                    std::string key);

// For a picture with little room. It keeps its name, and with `more` its shape or its operation.
void abridge(SceneNode& node, bool more, bool shape);

// Names the other ends of edges that are not drawn: the first few, and how many more there are.
void addStubs(SceneNode& node, std::span<const Member> ends, bool incoming);

}  // namespace hloscope::views
