#include "gpu/plan/executor.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/support/run_limits.h"
#include "core/timeline/samples.h"
#include "gpu/plan/random_data.h"

namespace hloscope::gpu {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int64_t kFewestRepeats = 5, kFewestSlowRepeats = 3, kMostRepeats = 1000;
constexpr double kLeastSeconds = 0.25, kMostSeconds = 2;
constexpr double kSteadyNoise = 0.01;  // as a share of the median

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Follows a plan's loops and branches, and hands each launch that comes up to `perform`.
class Walk {
 public:
  using Perform = std::function<Status(size_t launch)>;

  Walk(Backend& backend, double loopSeconds, Perform perform)
      : backend_(backend), loopSeconds_(loopSeconds), perform_(std::move(perform)) {}

  Status run(const Steps& steps) {
    for (const Step& step : steps) {
      switch (step.kind) {
        case Step::Kind::Launch: HLO_CHECK(perform_(step.number)); break;
        case Step::Kind::Branch: HLO_CHECK(branch(step)); break;
        case Step::Kind::While:
        case Step::Kind::Repeat: HLO_CHECK(loop(step)); break;
      }
    }
    return {};
  }

 private:
  Result<int32_t> readSelector(const Step& step) {
    int32_t value = 0;
    HLO_CHECK(
        backend_.read(step.selector.offset,
                      std::as_writable_bytes(std::span(&value, 1)).first(step.selector.bytes)));
    return value;
  }

  Status branch(const Step& step) {
    const int32_t value = HLO_TRY(readSelector(step));
    const auto chosen =
        static_cast<uint32_t>(step.selector.bytes == 1 ? (value != 0 ? 0 : 1) : value);
    return run(step.blocks[std::min<size_t>(chosen, step.blocks.size() - 1)]);
  }

  Result<bool> goesOn(const Step& step, int64_t done) {
    if (step.kind == Step::Kind::Repeat) return done < step.number;
    HLO_CHECK(run(step.blocks.front()));
    return HLO_TRY(readSelector(step)) != 0;
  }

  Status loop(const Step& step) {
    const Clock::time_point start = Clock::now();
    for (int64_t done = 0; HLO_TRY(goesOn(step, done)); ++done) {
      if (secondsSince(start) > loopSeconds_)
        return tl::unexpected(endlessLoop({}, step.name, done, loopSeconds_));
      HLO_CHECK(run(step.blocks.back()));
    }
    return {};
  }

  Backend& backend_;
  double loopSeconds_;
  Perform perform_;
};

// Whether the device never has to be asked what comes next, and a recording stays small.
bool isRecordable(const Steps& steps, int64_t repeats, int64_t& launches) {
  constexpr int64_t kMostLaunches = 1 << 16;
  return std::ranges::all_of(steps, [&](const Step& step) {
    if (step.kind == Step::Kind::Launch) return (launches += repeats) <= kMostLaunches;
    return step.kind == Step::Kind::Repeat && step.number <= kMostLaunches / repeats &&
           isRecordable(step.blocks.front(), repeats * std::max<int64_t>(step.number, 1), launches);
  });
}

// The ways to run a plan once. Each starts from the same arguments.
class Runs {
 public:
  struct Each {
    std::vector<double> us;
    std::vector<int64_t> calls;
    double totalUs = 0;
  };

  Runs(const Plan& plan, Backend& backend, const MeasureOptions& options)
      : plan_(plan), backend_(backend), options_(options) {}

  Status queueAll() {
    return Walk(backend_, options_.loopSeconds, [&](size_t number) { return launch(number); })
        .run(plan_.steps);
  }

  Result<double> timeWhole(const std::function<Status()>& queue) {
    HLO_CHECK(prepare());
    if (options_.coldCache) HLO_CHECK(backend_.flushCache());
    HLO_CHECK(backend_.mark());
    HLO_CHECK(queue());
    HLO_CHECK(backend_.mark());
    return HLO_TRY(backend_.takeMarks()).back();
  }

  // With a mark at each launch's start and end.
  // The first run waits for each, so that a fault can be put down to its launch.
  Result<Each> timeEach() {
    const size_t mostPending = hasRun_ ? 4096 : 1;
    HLO_CHECK(prepare());
    Each each{std::vector<double>(plan_.launches.size()),
              std::vector<int64_t>(plan_.launches.size())};
    std::vector<size_t> pending;
    const auto collect = [&]() -> Status {
      const Result<std::vector<double>> marks = backend_.takeMarks();
      if (!marks && pending.size() == 1) return blame(pending.front(), marks.error());
      if (!marks) return tl::unexpected(marks.error());
      for (size_t i = 0; i < pending.size(); ++i)
        each.us[pending[i]] += (*marks)[2 * i + 1] - (*marks)[2 * i];
      pending.clear();
      return {};
    };
    const auto perform = [&](size_t number) -> Status {
      if (options_.coldCache) HLO_CHECK(backend_.flushCache());
      HLO_CHECK(backend_.mark());
      HLO_CHECK(launch(number));
      HLO_CHECK(backend_.mark());
      ++each.calls[number];
      pending.push_back(number);
      return pending.size() < mostPending ? Status() : collect();
    };
    const Clock::time_point start = Clock::now();
    HLO_CHECK(Walk(backend_, options_.loopSeconds, perform).run(plan_.steps));
    each.totalUs = 1e6 * secondsSince(start);
    HLO_CHECK(collect());
    return each;
  }

 private:
  // The first run puts the donated arguments aside, and later ones get them back.
  Status prepare() {
    for (const auto& [argument, spare] : plan_.donations)
      HLO_CHECK(hasRun_ ? backend_.copy(spare, argument) : backend_.copy(argument, spare));
    hasRun_ = true;
    return {};
  }

  Status launch(size_t number) {
    const Status launched = backend_.launch(plan_.launches[number]);
    return launched ? launched : blame(number, launched.error());
  }

  Status blame(size_t number, const Error& error) const {
    return fail("{}: {}", plan_.launches[number].name, error.message);
  }

  const Plan& plan_;
  Backend& backend_;
  const MeasureOptions& options_;
  bool hasRun_ = false;
};

double shareDone(const std::vector<double>& totals, double seconds, const MeasureOptions& options) {
  const auto count = static_cast<double>(totals.size());
  if (options.repeats) return count / static_cast<double>(*options.repeats);
  return std::min({1.0, count / kFewestSlowRepeats, seconds / kMostSeconds});
}

bool isEnough(const std::vector<double>& totals, double seconds, const MeasureOptions& options) {
  const int64_t count = std::ssize(totals);
  if (options.repeats) return count >= *options.repeats;
  if (count >= kMostRepeats || (count >= kFewestSlowRepeats && seconds > kMostSeconds)) return true;
  if (count < kFewestRepeats || seconds < kLeastSeconds) return false;
  const Measured sofar = summarizeSamples(totals);
  return sofar.noiseUs <= kSteadyNoise * sofar.medianUs;
}

}  // namespace

Status writeConstants(const Plan& plan, Backend& backend) {
  for (const Constant& constant : plan.constants)
    HLO_CHECK(backend.write(constant.offset, std::as_bytes(std::span(constant.data))));
  return {};
}

Status writeRandomArguments(const Plan& plan, Backend& backend) {
  // In pieces, so that a large argument is never held twice.
  constexpr int64_t kPieceBytes = 1 << 20;
  std::vector<std::byte> piece;
  for (size_t number = 0; number < plan.arguments.size(); ++number) {
    const Array& argument = plan.arguments[number];
    RandomData random(argument, number);
    for (int64_t done = 0; done < argument.region.bytes; done += kPieceBytes) {
      piece.resize(std::min(kPieceBytes, argument.region.bytes - done));
      random.fill(piece);
      HLO_CHECK(backend.write(argument.region.offset + done, piece));
    }
  }
  return {};
}

Result<std::vector<int64_t>> execute(const Plan& plan, Backend& backend, double loopSeconds) {
  const MeasureOptions options{.loopSeconds = loopSeconds};
  return HLO_TRY(Runs(plan, backend, options).timeEach()).calls;
}

Result<Measurements> measure(const Plan& plan, Backend& backend, const MeasureOptions& options) {
  Runs runs(plan, backend, options);
  // The first run pays for page faults, lazy loading and the libraries' own set-up.
  Measurements result{.calls = HLO_TRY(runs.timeEach()).calls};
  const auto queueAll = [&] { return runs.queueAll(); };
  int64_t launches = 0;
  const bool recorded =
      isRecordable(plan.steps, 1, launches) && launches > 0 && HLO_TRY(backend.record(queueAll));
  const auto replay = [&] { return backend.replay(); };
  if (recorded) HLO_CHECK(runs.timeWhole(replay));

  const bool oneRunGivesBoth = backend.marksAreFree() && !options.coldCache;
  std::vector<double> totals, replays;
  std::vector<std::vector<double>> samples(plan.launches.size());
  for (const auto start = Clock::now(); !isEnough(totals, secondsSince(start), options);) {
    if (options.progress)
      options.progress(std::ssize(totals), shareDone(totals, secondsSince(start), options));
    const Runs::Each each = HLO_TRY(runs.timeEach());
    for (size_t i = 0; i < samples.size(); ++i) samples[i].push_back(each.us[i]);
    totals.push_back(oneRunGivesBoth ? each.totalUs : HLO_TRY(runs.timeWhole(queueAll)));
    if (recorded) replays.push_back(HLO_TRY(runs.timeWhole(replay)));
  }

  result.repeats = std::ssize(totals);
  result.total = summarizeSamples(std::move(totals));
  if (recorded) result.graph = summarizeSamples(std::move(replays));
  for (std::vector<double>& own : samples)
    result.launches.push_back(summarizeSamples(std::move(own)));
  return result;
}

Measured summarizeSamples(std::vector<double> samplesUs) { return spreadOf(std::move(samplesUs)); }

}  // namespace hloscope::gpu
