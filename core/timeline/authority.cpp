#include "core/timeline/authority.h"

#include <algorithm>
#include <array>

namespace hloscope {
namespace {

std::string textOf(const Decision& decision, std::string_view name) {
  const auto found = std::ranges::find(decision.facts, name, &Fact::name);
  return found == decision.facts.end() ? "" : toString(*found);
}

}  // namespace

Authority authorityOf(const Decision& decision) {
  const std::string_view id = decision.rule->id;
  if (id.starts_with("xla.")) return Authority::Xla;
  if (id.starts_with("dump.")) return Authority::Observed;
  return id.starts_with("inferred.") ? Authority::Inferred : Authority::Hloscope;
}

std::string_view spelling(Authority authority) {
  constexpr std::array kSpellings{"hloscope", "xla", "observed", "inferred"};
  return kSpellings[static_cast<size_t>(authority)];
}

std::string_view label(Authority authority) {
  constexpr std::array kLabels{"hloscope's pass", "XLA's record", "read from the dump", "inferred"};
  return kLabels[static_cast<size_t>(authority)];
}

std::string fileOf(const Decision& decision) { return textOf(decision, "file"); }

std::string passOf(const Step& step, const Decision& decision) {
  const std::string own =
      authorityOf(decision) == Authority::Hloscope ? "" : textOf(decision, "pass");
  return own.empty() ? step.pass : own;
}

}  // namespace hloscope
