#include "views/graph/scopes.h"

#include <algorithm>
#include <map>
#include <queue>
#include <set>
#include <unordered_map>

namespace hloscope::views {
namespace {

constexpr size_t kMaxScopeDepth = 24;

// Old versions of JAX print an operation's parameters, slashes and all, in brackets after it.
std::vector<std::string_view> splitAtSlashes(std::string_view text) {
  std::vector<std::string_view> parts;
  int depth = 0;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' || text[at] == '[') ++depth;
    if (text[at] == ')' || text[at] == ']') --depth;
    if (text[at] != '/' || depth != 0) continue;
    parts.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  parts.push_back(text.substr(start));
  return parts;
}

// Takes off jit(...), jvp(...) and their like, and returns the pass that they imply, if any.
std::string_view unwrap(std::string_view& part) {
  std::string_view pass;
  while (part.ends_with(')')) {
    const size_t open = part.find_first_not_of("abcdefghijklmnopqrstuvwxyz_");
    if (open == 0 || part[open] != '(') break;
    if (part.substr(0, open) == "transpose") pass = "backward";
    if (part.substr(0, open) == "jvp" && pass.empty()) pass = "forward";
    part = part.substr(open + 1, part.size() - open - 2);
  }
  return pass;
}

class ScopeGatherer {
 public:
  ScopeGatherer(const Flow& flow, std::span<const int> members, std::span<const int> scopes,
                const std::function<int(int)>& positionOf)
      : scopes_(scopes), users_(members.size()), waiting_(members.size()), late_(members.size()) {
    for (int at = static_cast<int>(members.size()) - 1; at >= 0; --at) {
      for (const FlowEdge& edge : flow.edgesFrom(members[at]))
        if (const int user = positionOf(edge.to); user >= 0) users_[at].push_back(user);
      late_[at] = scopes[at] == Scopes::kNone &&
                  std::ranges::all_of(users_[at], [&](int user) { return late_[user] != 0; });
      for (const int user : users_[at]) {
        ++waiting_[user];
        if (scopes[user] != scopes[at]) ++queues_[scopes[user]].awaited;
      }
    }
  }

  std::vector<int> run() {
    for (int at = 0; at < std::ssize(scopes_); ++at)
      if (waiting_[at] == 0) offer(at);
    while (true) {
      drain(Scopes::kNone);
      if (choices_.empty()) break;
      drain(std::get<2>(*choices_.begin()));
    }
    for (int at = 0; at < std::ssize(scopes_); ++at)
      if (late_[at] != 0) order_.push_back(at);
    return std::move(order_);
  }

 private:
  struct Queue {
    std::priority_queue<int, std::vector<int>, std::greater<>> ready;
    int awaited = 0;  // edges from members of other scopes that are still to come
  };

  // Keeps the scope's entry among the choices true while its queue changes.
  template <typename Change>
  void change(int scope, const Change& apply) {
    Queue& queue = queues_[scope];
    const auto choice = [&] { return std::tuple(queue.awaited > 0, queue.ready.top(), scope); };
    if (!queue.ready.empty()) choices_.erase(choice());
    apply(queue);
    if (!queue.ready.empty() && scope != Scopes::kNone) choices_.insert(choice());
  }

  void offer(int at) {
    if (late_[at] == 0) change(scopes_[at], [&](Queue& queue) { queue.ready.push(at); });
  }

  void drain(int scope) {
    for (const Queue& queue = queues_[scope]; !queue.ready.empty();) {
      const int at = order_.emplace_back(queue.ready.top());
      change(scope, [](Queue& own) { own.ready.pop(); });
      for (const int user : users_[at]) {
        if (scopes_[user] != scope) change(scopes_[user], [](Queue& its) { --its.awaited; });
        if (--waiting_[user] == 0) offer(user);
      }
    }
  }

  std::span<const int> scopes_;
  std::vector<std::vector<int>> users_;
  std::vector<int> waiting_;
  // Outside every scope, and needed by none: these go last, together, as an optimiser's update
  // does.
  std::vector<char> late_;
  std::unordered_map<int, Queue> queues_;
  // A scope that can be finished in one run comes first, and then the one that starts earliest.
  std::set<std::tuple<bool, int, int>> choices_;
  std::vector<int> order_;
};

}  // namespace

std::vector<std::string> scopesIn(std::string_view opName) {
  // XLA joins the names of merged instructions with semicolons.
  std::vector<std::string_view> parts = splitAtSlashes(opName.substr(0, opName.find(';')));
  std::vector<std::string> scopes;
  bool inPass = false;
  for (std::string_view& part : parts) {
    if (scopes.size() >= kMaxScopeDepth) break;
    if (const std::string_view pass = unwrap(part); !pass.empty() && !std::exchange(inPass, true))
      scopes.emplace_back(pass);
    if (!part.empty() && &part != &parts.back()) scopes.emplace_back(part);
  }
  return scopes;
}

Scopes::Scopes(const Flow& flow) : pathOf_(flow.size()) {
  std::unordered_map<std::string, int> known;
  std::map<std::pair<int, std::string>, int> numbers;
  const auto pathFor = [&](const std::string& opName) {
    std::vector<int> path;
    for (std::string& scope : scopesIn(opName)) {
      const auto [entry, added] = numbers.try_emplace({path.empty() ? kNone : path.back(), scope},
                                                      static_cast<int>(names_.size()));
      if (added) names_.push_back(std::move(scope));
      path.push_back(entry->second);
    }
    if (path.empty()) return 0;
    paths_.push_back(std::move(path));
    return static_cast<int>(paths_.size()) - 1;
  };
  for (int member = flow.size() - 1; member >= 0; --member) {
    if (const auto opName = flow.members()[member].instruction->metadataField("op_name")) {
      const auto [entry, added] = known.try_emplace(*opName);
      if (added) entry->second = pathFor(*opName);
      pathOf_[member] = entry->second;
    }
    for (const FlowEdge& edge : flow.edgesFrom(member))
      if (pathOf_[member] == 0) pathOf_[member] = pathOf_[edge.to];
  }
}

std::vector<int> gatherScopes(const Flow& flow, std::span<const int> members,
                              std::span<const int> scopes,
                              const std::function<int(int member)>& positionOf) {
  return ScopeGatherer(flow, members, scopes, positionOf).run();
}

}  // namespace hloscope::views
