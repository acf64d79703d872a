#pragma once

#include <QString>
#include <string>
#include <string_view>

#include "views/graph/scene.h"

// What the tests and the benchmark ask of a graph's picture.

namespace hloscope::test {

const views::SceneNode& nodeNamed(const views::Scene& scene,
                                  std::string_view name);  // or around it
QStringList titlesIn(const views::Scene& scene);

// Empty if boxes are apart or nested, and every edge runs down from one box to the other without
// passing through a third.
QString faultIn(const views::Scene& scene);

struct Steadiness {
  int64_t pairs = 0, kept = 0;

  void operator+=(const Steadiness& other) {
    pairs += other.pairs;
    kept += other.kept;
  }
};

// The pairs are the unchanged instructions that stand next to each other in a row of `before`, if
// `after` has a box for both. One is kept if the left one is still to the left.
Steadiness steadiness(const views::Scene& before, const views::Scene& after,
                      const views::Comparison& comparison);

enum class Names : uint8_t {
  None,
  Flat,    // only jvp() and transpose(jvp()), as from plain JAX
  Scoped,  // layer_3/attention, as from Flax
};

// A training step: each layer forwards, each backwards, then each weight's update.
std::string trainingText(int layers, Names names);

}  // namespace hloscope::test
