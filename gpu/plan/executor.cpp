#include "gpu/plan/executor.h"

#include <algorithm>
#include <cmath>

#include "gpu/plan/random_data.h"

namespace hloscope::gpu {
namespace {

constexpr double kMeasuringUs = 500'000;
constexpr double kFewestRepeats = 3, kMostRepeats = 200;

Status launchNamed(const Launch& launch, Backend& backend) {
  if (const Status launched = backend.launch(launch); !launched)
    return fail("{}: {}", launch.name, launched.error().message);
  return {};
}

Result<double> timeWhole(const Plan& plan, Backend& backend, bool coldCache) {
  if (coldCache) HLO_CHECK(backend.flushCache());
  HLO_CHECK(backend.mark());
  for (const Launch& launch : plan.launches) HLO_CHECK(launchNamed(launch, backend));
  HLO_CHECK(backend.mark());
  return HLO_TRY(backend.takeMarks()).back();
}

// Two marks for each launch: its start and its end.
Result<std::vector<double>> timeEach(const Plan& plan, Backend& backend, bool coldCache) {
  for (const Launch& launch : plan.launches) {
    if (coldCache) HLO_CHECK(backend.flushCache());
    HLO_CHECK(backend.mark());
    HLO_CHECK(launchNamed(launch, backend));
    HLO_CHECK(backend.mark());
  }
  return backend.takeMarks();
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

Status execute(const Plan& plan, Backend& backend) {
  HLO_CHECK(timeWhole(plan, backend, false));
  return {};
}

Result<Measurements> measure(const Plan& plan, Backend& backend, const MeasureOptions& options) {
  // The first run pays for page faults, lazy loading and the libraries' own set-up.
  HLO_CHECK(execute(plan, backend));

  const bool oneRunGivesBoth =
      backend.marksAreFree() && !options.coldCache && !plan.launches.empty();
  std::vector<double> totals;
  std::vector<std::vector<double>> each(plan.launches.size());
  int64_t repeats = options.repeats.value_or(1);
  while (std::ssize(totals) < repeats) {
    const std::vector<double> marks = HLO_TRY(timeEach(plan, backend, options.coldCache));
    for (size_t i = 0; i < each.size(); ++i) each[i].push_back(marks[2 * i + 1] - marks[2 * i]);
    totals.push_back(oneRunGivesBoth ? marks.back()
                                     : HLO_TRY(timeWhole(plan, backend, options.coldCache)));
    if (!options.repeats && totals.size() == 1) {
      const double roundUs = std::max(marks.empty() ? 0 : marks.back(), 1.0);
      repeats = std::lround(std::clamp(kMeasuringUs / roundUs, kFewestRepeats, kMostRepeats));
    }
  }

  Measurements result{.repeats = repeats, .total = summarizeSamples(std::move(totals))};
  for (std::vector<double>& samples : each)
    result.launches.push_back(summarizeSamples(std::move(samples)));
  return result;
}

Measured summarizeSamples(std::vector<double> samplesUs) {
  std::ranges::sort(samplesUs);
  const size_t count = samplesUs.size();
  return {.medianUs = (samplesUs[(count - 1) / 2] + samplesUs[count / 2]) / 2,
          .minUs = samplesUs.front(),
          .p90Us = samplesUs[(9 * count + 9) / 10 - 1]};
}

}  // namespace hloscope::gpu
