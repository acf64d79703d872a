#include "app/commands/answers.h"
#include "app/commands/json.h"
#include "core/timeline/authority.h"

namespace hloscope {
namespace {

std::string_view originOf(const Explainer& explainer) {
  return explainer.origin() == Origin::Xla ? "xla" : "hloscope";
}

Json linesToJson(const std::vector<SourceLine>& lines) {
  Json list = Json::array();
  for (const SourceLine& line : lines) list.push_back({{"file", line.file}, {"line", line.line}});
  return list;
}

// Only what XLA itself logged has the origin "xla".
Json reasonToJson(const Step& step, size_t index, const Decision& decision) {
  const Authority authority = authorityOf(decision);
  Json json = {{"origin", authority == Authority::Xla ? "xla" : "hloscope"},
               {"pass", passOf(step, decision)},
               {"step", index}};
  json.update(toJson(step, decision));
  if (authority != Authority::Hloscope)
    json.update({{"basis", spelling(authority)}, {"file", fileOf(decision)}});
  return json;
}

Json reasonsToJson(const std::vector<StepPtr>& steps, const std::vector<Reason>& reasons) {
  Json list = Json::array();
  for (const Reason& reason : reasons)
    list.push_back(reasonToJson(*steps[reason.step], reason.step, reason.decision));
  return list;
}

Json eventToJson(const Step& step, const Event& event) {
  const std::string_view name = step.nameOf(event.instruction);
  Json json = {{"step", event.step},
               {"pass", step.pass},
               {"name", name},
               {"event", spelling(event.kind)},
               {"certain", event.certain},
               {"message", fmt::format("{} {}", name, event.text)}};
  if (!step.file.empty()) json["file"] = step.file;
  if (event.decision) json["decision"] = reasonToJson(step, event.step, *event.decision);
  return json;
}

Json chainToJson(const Step& step, const ConstraintChain& chain) {
  Json links = Json::array();
  for (const Decision& link : chain.links) links.push_back(toJson(step, link));
  return {{"step", chain.step}, {"name", step.nameOf(chain.subject)}, {"links", std::move(links)}};
}

}  // namespace

std::string asJson(const Explainer& explainer, const Biography& biography) {
  const std::vector<StepPtr>& steps = explainer.steps();
  Json history = Json::array(), chains = Json::array();
  for (const Event& event : biography.history)
    history.push_back(eventToJson(*steps[event.step], event));
  for (const ConstraintChain& chain : biography.layouts)
    chains.push_back(chainToJson(*steps[chain.step], chain));
  const Step& birth = *steps[biography.createdAt];
  Json creator = {
      {"pass", birth.pass}, {"step", biography.createdAt}, {"certain", biography.certain}};
  if (explainer.origin() == Origin::Xla)
    creator.update({{"name", birth.nameOf(biography.place.id)}, {"file", birth.file}});
  return dump({{"name", steps[biography.place.step]->nameOf(biography.place.id)},
               {"step", biography.place.step},
               {"origin", originOf(explainer)},
               {"created_by", creator},
               {"history", std::move(history)},
               {"source", linesToJson(biography.source)},
               {"callers", linesToJson(biography.callers)},
               {"findings", reasonsToJson(steps, biography.findings)},
               {"layout_chains", std::move(chains)},
               {"ends_in", namesOf(*steps.back(), biography.endsIn)}}) +
         '\n';
}

std::string asJson(const Explainer& explainer, const FusionAnswer& answer) {
  const std::vector<StepPtr>& steps = explainer.steps();
  const Json endsIn = Json::array(
      {namesOf(*steps.back(), answer.firstEndsIn), namesOf(*steps.back(), answer.secondEndsIn)});
  Json json = {{"fused", answer.fused()},
               {"reasons", reasonsToJson(steps, answer.reasons)},
               {"ends_in", endsIn}};
  if (answer.fused()) json["kernel"] = steps.back()->nameOf(answer.sharedKernel);
  return dump(json) + '\n';
}

std::string asJson(const Explainer& explainer, const LineAnswer& answer) {
  return dump({{"instructions", namesOf(*explainer.steps()[answer.step], answer.instructions)},
               {"step", answer.step},
               {"in_input", answer.inInput}}) +
         '\n';
}

}  // namespace hloscope
