#include <algorithm>

#include "app/commands/answers.h"
#include "core/text/printer.h"
#include "core/timeline/authority.h"
#include "core/xla_dump/snapshots.h"
#include "passes/fusion/fusible.h"
#include "passes/pipeline.h"

namespace hloscope {
namespace {

constexpr size_t kWidth = 100;
// Of a longer chain only the two ends are shown, which say who asked and who paid.
constexpr size_t kChainEnds = 5;
constexpr size_t kMaxNames = 8;

// What XLA said stays on one line, to be found by a search.
std::string wrapped(std::string_view text, size_t indent, size_t width = kWidth) {
  std::string lines;
  while (!text.empty()) {
    size_t end = text.size() + indent <= width ? text.size() : text.rfind(' ', width - indent);
    if (end == text.npos) end = std::min(text.find(' '), text.size());
    lines += fmt::format("{:{}}{}\n", "", indent, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string label(const Explainer& explainer, size_t step) {
  if (explainer.steps()[step]->pass == "input") return "the input";
  return fmt::format("{} (step {})", explainer.steps()[step]->pass, step);
}

std::string sentence(const Step& step, const Decision& decision) {
  return fmt::format("{} [{}]", step.describe(decision), decision.rule->id);
}

std::string fileLine(std::string_view file, size_t indent) {
  return file.empty() ? "" : fmt::format("{:{}}in {}\n", "", indent, file);
}

std::string names(const Step& step, const std::vector<InstrId>& ids) {
  std::vector<std::string_view> list;
  for (size_t i = 0; i < std::min(ids.size(), kMaxNames); ++i) list.push_back(step.nameOf(ids[i]));
  return fmt::format(
      "{}{}", fmt::join(list, ", "),
      ids.size() > kMaxNames ? fmt::format(" and {} more", ids.size() - kMaxNames) : "");
}

std::string textOf(const Module& module, InstrId id) {
  return printInstruction(module, module[id], {.metadata = false, .maxConstantElements = 8});
}

std::string toString(const SourceLine& line) {
  return fmt::format("{}:{}{}{}", line.file, line.line, line.function.empty() ? "" : " in ",
                     line.function);
}

std::string footer(const Explainer& explainer) {
  if (explainer.origin() == Origin::Xla)
    return "\nThese are XLA's steps. Only what is marked [xla.*] is XLA's own record.\n";
  return explainer.steps().size() == 1
             ? ""
             : "\nThese are the decisions of hloscope's passes, not of XLA's.\n";
}

std::string describeSource(const Biography& biography) {
  if (biography.source.empty()) return "Its metadata names no source line.\n";
  std::string text = "\nSource\n";
  for (const SourceLine& line : biography.source) text += fmt::format("  {}\n", toString(line));
  for (const SourceLine& line : biography.callers)
    text += fmt::format("    called from {}\n", toString(line));
  return text;
}

std::string describeHistory(const Explainer& explainer, const std::vector<Event>& history) {
  std::string text = "\nHistory\n", lastReason;
  for (size_t last = SIZE_MAX; const Event& event : history) {
    const Step& step = *explainer.steps()[event.step];
    if (std::exchange(last, event.step) != event.step)
      text += fmt::format("  {}\n{}", label(explainer, event.step), fileLine(step.file, 2));
    text += wrapped(fmt::format("{} {}{}.", step.nameOf(event.instruction), event.text,
                                event.certain ? "" : " (guessed)"),
                    4);
    const std::string reason = event.decision ? sentence(step, *event.decision) : "";
    if (std::exchange(lastReason, reason) != reason) text += wrapped(reason, 6);
  }
  return text;
}

std::string describeChain(const Explainer& explainer, const ConstraintChain& chain) {
  const Step& step = *explainer.steps()[chain.step];
  const std::vector<Decision>& links = chain.links;
  const InstrId owner = links.back().instructions[0];
  const auto fact = [&](std::string_view name) {
    const auto found = std::ranges::find(links.back().facts, name, &Fact::name);
    return found == links.back().facts.end() ? "?" : toString(*found);
  };
  std::string text = fmt::format(
      "\n{}hy {} has {} as {}\n",
      owner == chain.subject ? "W" : fmt::format("Behind {}: w", step.nameOf(chain.subject)),
      step.nameOf(owner), fact("what"), fact("layout"));
  for (size_t i = 0; i < links.size(); ++i) {
    if (i < kChainEnds || i + kChainEnds >= links.size())
      text += fmt::format("{:>3}. {}", i + 1, wrapped(sentence(step, links[i]), 5).substr(5));
    else if (i == kChainEnds)
      text += "     ...\n";
  }
  return text;
}

std::string describeCreation(const Explainer& explainer, const Biography& biography) {
  const Step& step = *explainer.steps()[biography.createdAt];
  if (step.pass == "input") return "It is in the input.\n";
  const std::string_view then = step.nameOf(biography.place.id);
  const bool renamed = explainer.origin() == Origin::Xla &&
                       then != explainer.steps()[biography.place.step]->nameOf(biography.place.id);
  const std::string alias = renamed ? fmt::format(", as {}", then) : "";
  if (biography.createdAt > 0 && xla::isLost(*explainer.steps()[biography.createdAt - 1]))
    return fmt::format("First seen in step {}{}, after a snapshot that cannot be read.\n",
                       biography.createdAt, alias);
  if (step.pass == xla::kUnlistedStep || step.pass == xla::kFinalStep)
    return fmt::format("First seen in step {}{}. No pass that XLA dumped made it.\n",
                       biography.createdAt, alias);
  return fmt::format("Created by {}{}{}.\n", label(explainer, biography.createdAt), alias,
                     biography.certain ? "" : ", at a guess");
}

std::string describeEnd(const Explainer& explainer, Place place, const std::vector<InstrId>& ends) {
  const std::string_view name = explainer.steps()[place.step]->nameOf(place.id);
  if (ends.empty()) return fmt::format("Nothing is left of {} at the end.\n", name);
  if (ends == std::vector{place.id}) return {};
  return wrapped(fmt::format("{} ends up in {}.", name, names(*explainer.steps().back(), ends)), 0);
}

std::string headingOf(const Explainer& explainer, const Reason& reason) {
  const Step& step = *explainer.steps()[reason.step];
  const std::string pass = passOf(step, reason.decision);
  return fmt::format("\n{}\n", pass == step.pass ? label(explainer, reason.step) : pass);
}

bool canBothBeFused(const Module& module, const FusionAnswer& answer) {
  const Editor editor(module);
  const auto fits = [&](InstrId id) { return whyNeverFused(editor, module[id]) == nullptr; };
  return std::ranges::any_of(answer.firstEndsIn, fits) &&
         std::ranges::any_of(answer.secondEndsIn, fits);
}

bool mayBeForced(const Explainer& explainer, const FusionAnswer& answer) {
  bool byFusion = false, byRewrite = false;
  for (const Reason& reason : answer.reasons) {
    if (reason.decision.rule->kind == Rule::Legality) return false;
    if (reason.decision.rule->kind == Rule::Profit)
      (explainer.steps()[reason.step]->pipeline == kFusion ? byFusion : byRewrite) = true;
  }
  // No fusion holds a product, but a rewrite can make one product of two.
  return byRewrite || (byFusion && canBothBeFused(*explainer.steps().back()->module, answer));
}

// A veto stops a rewrite that names a pair, and cannot part a fusion from its own member.
bool mayBeVetoed(const Module& module, const FusionAnswer& answer) {
  const InstrId kernel = answer.sharedKernel;
  if (module[kernel].op == Op::Fusion && (kernel == answer.first.id || kernel == answer.second.id))
    return false;
  return std::ranges::any_of(answer.reasons, [](const Reason& reason) {
    return reason.decision.rule->kind == Rule::Yes && reason.decision.instructions.size() > 1;
  });
}

// The flag that asks "what if it had gone the other way?", where one could make a difference.
std::string suggestFlag(const Explainer& explainer, const FusionAnswer& answer) {
  const bool overridden = std::ranges::any_of(answer.reasons, [](const Reason& reason) {
    return reason.decision.rule->id.starts_with("override.") ||
           reason.decision.rule->id == "explain.not-neighbours";
  });
  const std::vector<StepPtr>& steps = explainer.steps();
  if (explainer.origin() == Origin::Xla || overridden ||
      !(answer.fused() ? mayBeVetoed(*steps.back()->module, answer)
                       : mayBeForced(explainer, answer)))
    return {};
  return fmt::format("\nIt may go the other way: try --{} {},{} with explain, steps, opt or run.\n",
                     answer.fused() ? "veto" : "force",
                     steps[answer.first.step]->nameOf(answer.first.id),
                     steps[answer.second.step]->nameOf(answer.second.id));
}

}  // namespace

std::string asText(const Explainer& explainer, const Biography& biography) {
  const Place place = biography.place;
  std::string text = textOf(*explainer.steps()[place.step]->module, place.id) + "\n\n";
  text += describeCreation(explainer, biography);
  for (const Reason& finding : biography.findings)
    text += wrapped(sentence(*explainer.steps()[finding.step], finding.decision), 0);
  text += describeEnd(explainer, place, biography.endsIn);
  text += describeSource(biography) + describeHistory(explainer, biography.history);
  for (const ConstraintChain& chain : biography.layouts) text += describeChain(explainer, chain);
  return text + footer(explainer);
}

std::string asText(const Explainer& explainer, const FusionAnswer& answer) {
  const std::vector<StepPtr>& steps = explainer.steps();
  const std::string pair =
      fmt::format("{} and {}", steps[answer.first.step]->nameOf(answer.first.id),
                  steps[answer.second.step]->nameOf(answer.second.id));
  std::string text = answer.fused()
                         ? fmt::format("{} are fused: both are in {}.\n", pair,
                                       steps.back()->nameOf(answer.sharedKernel))
                         : fmt::format("{} are not fused.\n", pair) +
                               describeEnd(explainer, answer.first, answer.firstEndsIn) +
                               describeEnd(explainer, answer.second, answer.secondEndsIn);
  std::string heading;
  for (const Reason& reason : answer.reasons) {
    const Rule& rule = *reason.decision.rule;
    const Authority authority = authorityOf(reason.decision);
    const bool isOverview =
        rule.id.starts_with("explain.") || (authority == Authority::Observed && !answer.fused());
    const std::string next = isOverview ? "\n" : headingOf(explainer, reason);
    if (std::exchange(heading, next) != next) text += next;
    const bool isRefusal = authority == Authority::Hloscope &&
                           (rule.kind == Rule::Legality || rule.kind == Rule::Profit);
    text +=
        wrapped(fmt::format("{} [{}{}{}]", steps[reason.step]->describe(reason.decision), rule.id,
                            isRefusal ? ", " : "", isRefusal ? spelling(rule.kind) : ""),
                isOverview ? 0 : 2, authority == Authority::Xla ? SIZE_MAX : kWidth);
    if (authority == Authority::Xla) text += fileLine(fileOf(reason.decision), 4);
  }
  return text + suggestFlag(explainer, answer) + footer(explainer);
}

std::string asText(const Explainer& explainer, const LineAnswer& answer) {
  const std::string where = label(explainer, answer.step);
  const std::string_view preposition = answer.step == 0 ? "in" : "after";
  if (answer.instructions.empty())
    return fmt::format(
        "Nothing {} {} is from {}.\n{}", preposition, where, answer.line,
        answer.inInput || answer.step == 0 ? "" : "That line is not in the input HLO.\n");
  std::string text = fmt::format("From {}, {} {}:\n", answer.line, preposition, where);
  const Module& module = *explainer.steps()[answer.step]->module;
  for (const InstrId id : answer.instructions)
    text += fmt::format(
        "  {} = {} {}{}\n", module[id].name, toString(module[id].shape), module[id].opcode(),
        module[id].parent == module.header.entry ? "" : ", in " + module[module[id].parent].name);
  return text + footer(explainer);
}

}  // namespace hloscope
