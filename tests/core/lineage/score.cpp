#include "tests/core/lineage/score.h"

#include <algorithm>
#include <set>

#include "core/text/parser.h"
#include "core/text/printer.h"
#include "core/timeline/lineage.h"
#include "core/xla_dump/lineage.h"
#include "passes/pipeline.h"
#include "tests/core/lineage/scrambler.h"

namespace hloscope::test {
namespace {

using Ids = std::set<InstrId>;
using Kind = LineageLink::Kind;
using Complain = std::function<void(const std::string&)>;

bool isWrapper(const Instruction& each) {
  return each.op == Op::Copy || each.op == Op::Bitcast || facts(each.op).kind == OpKind::Tuple;
}

// What one of our steps recorded, between its two modules.
class Truth {
 public:
  explicit Truth(const Step& step) : step_(step) {
    for (const LineageLink& link : step.lineage) {
      const Ids from = sourcesOf(link.from);
      sources_[link.to].insert(from.begin(), from.end());
      if (link.kind == Kind::Replaced) continue;
      // A new copy or bitcast is linked to the value that it reads, which is not a former self.
      const Instruction* made = step.find(link.to);
      if (made == nullptr || made->op == Op::Fusion ||
          (isWrapper(*made) && step.module->contains(link.from)))
        continue;
      const Ids older = originsOf(link.from);
      origins_[link.to].insert(older.begin(), older.end());
    }
    // A fusion carries on its members, and the fusions that they were in.
    const std::vector<InstrId> was = findFusions(*step.before), is = findFusions(*step.module);
    for (const CompId body : step.module->computations())
      if (const InstrId fusion = is[indexOf(body)]; fusion != InstrId::None)
        for (const InstrId member : (*step.module)[body].instructions)
          for (const InstrId origin : originsOf(member))
            sources_[fusion].insert({origin, outermost(*step.before, was, origin)});
  }

  // Whatever it was made from or took the place of: a claim of any of these is right.
  Ids sourcesOf(InstrId id) const { return lookUp(sources_, id); }
  // Whatever it is or was made from: each of these has to be found.
  Ids originsOf(InstrId id) const { return lookUp(origins_, id); }

 private:
  Ids lookUp(const std::map<InstrId, Ids>& table, InstrId id) const {
    Ids ids = table.contains(id) ? table.at(id) : Ids();
    if (step_.before->contains(id)) ids.insert(id);
    return ids;
  }

  const Step& step_;
  std::map<InstrId, Ids> sources_, origins_;
};

class Judge {
 public:
  Judge(const Step& ours, const Step& matched, const Scrambler& scrambler, Tally& tally,
        Score& score, const Complain& complain)
      : ours_(ours),
        matched_(matched),
        scrambler_(scrambler),
        truth_(ours),
        tally_(tally),
        score_(score),
        complain_(complain) {}

  void run() {
    const Module& after = *matched_.module;
    for (const CompId computation : after.computations())
      for (const InstrId id : after[computation].instructions)
        if (matched_.before->contains(id))
          judge({id, id, Kind::Derived, !std::ranges::binary_search(matched_.guessed, id)});
    for (const LineageLink& link : matched_.lineage) judge(link);
    findMissed();
  }

 private:
  void judge(const LineageLink& link) {
    const Instruction &was = (*matched_.before)[link.from], &is = (*matched_.module)[link.to];
    const InstrId from = scrambler_.idOf(was.name), to = scrambler_.idOf(is.name);
    if (!claimed_[to].insert(from).second) return;
    followed_.insert(from);
    const Ids sources = truth_.sourcesOf(to);
    if (sources.empty() && is.op == Op::Parameter) {
      ++score_.unjudged;
      return;
    }
    Tally& tally = was.name == is.name ? score_.keptName : tally_;
    tally.certain += link.certain;
    if (sources.contains(from)) {
      ++tally.right;
      return;
    }
    ++tally.wrong;
    tally.wrongYetCertain += link.certain;
    report(fmt::format("wrong {}{}", link.kind == Kind::Replaced ? "replacement" : "origin",
                       link.certain ? " yet certain" : ""),
           from, to);
  }

  void findMissed() {
    const Module& after = *ours_.module;
    for (const CompId computation : after.computations())
      for (const InstrId id : after[computation].instructions) {
        Ids wanted = truth_.originsOf(id);
        // An element is recorded as made from whichever fusion it read at that moment, and not
        // from the one whose result it gives. Either will do.
        if (after[id].op == Op::GetTupleElement && !claimed_[id].empty() &&
            !ours_.before->contains(id))
          wanted.clear();
        // A fusion's members have links of their own, so one is enough for the fusion.
        if (const Ids sources = truth_.sourcesOf(id);
            after[id].op == Op::Fusion && claimed_[id].empty() && !sources.empty())
          wanted.insert(*sources.begin());
        for (const InstrId origin : wanted)
          if (!claimed_[id].contains(origin)) miss(origin, id);
      }
    for (const LineageLink& link : ours_.lineage)
      if (link.kind == Kind::Replaced && ours_.before->contains(link.from) &&
          !after.contains(link.from) && after.contains(link.to) &&
          (*ours_.before)[link.from].op != Op::Parameter && !followed_.contains(link.from))
        miss(link.from, link.to);
  }

  void miss(InstrId from, InstrId to) {
    ++tally_.missed;
    followed_.insert(from);
    report("missed", from, to);
  }

  void report(std::string_view fault, InstrId from, InstrId to) const {
    if (!complain_) return;
    const PrintOptions brief{.metadata = false, .maxConstantElements = 4};
    complain_(fmt::format("{}: {}: {} => {}", ours_.pass, fault,
                          printInstruction(*ours_.before, (*ours_.before)[from], brief),
                          printInstruction(*ours_.module, (*ours_.module)[to], brief)));
  }

  const Step& ours_;
  const Step& matched_;
  const Scrambler& scrambler_;
  Truth truth_;
  Tally& tally_;
  Score& score_;
  const Complain& complain_;
  std::map<InstrId, Ids> claimed_;  // in our ids: for each instruction after, its claimed sources
  Ids followed_;
};

std::string row(std::string_view label, const Tally& tally) {
  return fmt::format("{:<28}{:>9}{:>9.2f}%{:>8}{:>8}{:>9.1f}%{:>8} ({:.3f}%)\n", label,
                     tally.links(), 100 * tally.shareRight(), tally.wrong, tally.missed,
                     100.0 * tally.certain / std::max<int64_t>(1, tally.links()),
                     tally.wrongYetCertain, 100 * tally.shareWrongYetCertain());
}

}  // namespace

Tally& Tally::operator+=(const Tally& more) {
  for (const auto field :
       {&Tally::right, &Tally::wrong, &Tally::wrongYetCertain, &Tally::missed, &Tally::certain})
    this->*field += more.*field;
  return *this;
}

Tally Score::allRewritten() const {
  Tally sum;
  for (const auto& [pass, tally] : rewritten) sum += tally;
  return sum;
}

Tally Score::all() const { return (allRewritten() += keptName) += onlyRenamed; }

void scoreLineage(const ModulePtr& module, uint32_t seed, Score& score, const Complain& complain) {
  using Renaming = Scrambler::Renaming;
  Scrambler scrambler(seed);
  auto matched = std::make_shared<const Module>(parseModule(scrambler.write(*module)).value());
  const auto follow = [&](const Step& ours, Renaming renaming, Tally& tally) {
    const Module snapshot = parseModule(scrambler.write(*ours.module, renaming)).value();
    const Step step = xla::followSnapshot(matched, snapshot, ours.pass);
    if (step.changed()) Judge(ours, step, scrambler, tally, score, complain).run();
    matched = step.module;
  };
  const auto rename = [&](const ModulePtr& same, std::string pass, Renaming renaming) {
    follow({.pass = std::move(pass), .before = same, .module = same}, renaming, score.onlyRenamed);
  };

  rename(module, "shardy-xla", Renaming::Everything);
  const std::unique_ptr<StepSource> pipeline = makePipeline(module).value();
  while (const StepPtr step = pipeline->next()) {
    if (step->pass == "layout-assignment")
      rename(step->before, "simplify-while-loops", Renaming::LoopBodies);
    if (step->pass == "priority-fusion")
      rename(step->before, "rename-instructions", Renaming::Everything);
    if (step->changed()) follow(*step, Renaming::AsNeeded, score.rewritten[step->pass]);
  }
}

std::string toString(const Score& score) {
  std::string text = fmt::format("{:<28}{:>9}{:>10}{:>8}{:>8}{:>10}{:>19}\n", "", "links", "right",
                                 "wrong", "missed", "certain", "wrong yet certain");
  text += row("all", score.all()) + row("name kept", score.keptName) +
          row("only renamed", score.onlyRenamed) + row("rewritten", score.allRewritten());
  for (const auto& [pass, tally] : score.rewritten)
    if (tally.links() > 0) text += row("  " + pass, tally);
  return text + fmt::format("Not judged: {} links to new parameters of fusions.\n", score.unjudged);
}

}  // namespace hloscope::test
