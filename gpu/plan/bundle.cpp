#include "gpu/plan/bundle.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

namespace hloscope::gpu {

using Json = nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Region, offset, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Array, type, dims, layout, region)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelCall, symbol, arguments, blocks, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Matrix, region, transposed, leading, batchStride)
NLOHMANN_JSON_SERIALIZE_ENUM(MatrixType, {{MatrixType::F16, "f16"},
                                          {MatrixType::BF16, "bf16"},
                                          {MatrixType::F32, "f32"},
                                          {MatrixType::F64, "f64"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MatrixProduct, operandType, resultType, batch, m, n, k, lhs, rhs,
                                   result)

namespace {

constexpr std::string_view kMagic = "hloscope bundle\n";

std::string toLine(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

// Takes consecutive pieces off the bytes that follow a line of JSON.
class Payload {
 public:
  explicit Payload(std::string_view data) : rest_(data) {}

  Result<Json> takeLine() {
    const size_t end = rest_.find('\n');
    if (end == rest_.npos) return fail("it ends too early");
    return Json::parse(HLO_TRY(take(end + 1)));
  }

  Result<std::string> take(size_t bytes) {
    if (bytes > rest_.size()) return fail("it ends too early");
    std::string piece(rest_.substr(0, bytes));
    rest_.remove_prefix(bytes);
    return piece;
  }

 private:
  std::string_view rest_;
};

Json launchToJson(const Launch& launch) {
  Json json{{"name", launch.name},   {"instruction", launch.instruction},
            {"kind", launch.kind},   {"bytes", launch.bytes},
            {"flops", launch.flops}, {"estimateUs", launch.estimateUs}};
  if (const auto* call = std::get_if<KernelCall>(&launch.work))
    json["kernel"] = *call;
  else
    json["product"] = std::get<MatrixProduct>(launch.work);
  return json;
}

Launch launchFromJson(const Json& json) {
  Launch launch{json.at("name"),  json.at("instruction"), json.at("kind"),
                json.at("bytes"), json.at("flops"),       json.at("estimateUs")};
  if (json.contains("kernel"))
    launch.work = json.at("kernel").get<KernelCall>();
  else
    launch.work = json.at("product").get<MatrixProduct>();
  return launch;
}

Status checkBundle(const Bundle& bundle) {
  const Plan& plan = bundle.plan;
  std::vector<Region> regions;
  for (const auto* arrays : {&plan.arguments, &plan.results}) {
    for (const Array& array : *arrays) {
      if (!std::ranges::is_permutation(array.layout,
                                       std::views::iota(int64_t{0}, std::ssize(array.dims))))
        return fail("an array's layout does not fit its dimensions");
      regions.push_back(array.region);
    }
  }
  for (const Constant& constant : plan.constants)
    regions.push_back({constant.offset, std::ssize(constant.data)});
  for (const Launch& launch : plan.launches) {
    if (const auto* call = std::get_if<KernelCall>(&launch.work)) {
      if (!bundle.ptx.contains(call->symbol)) return fail("{} has no code", launch.name);
      regions.insert(regions.end(), call->arguments.begin(), call->arguments.end());
    } else {
      const auto& product = std::get<MatrixProduct>(launch.work);
      regions.insert(regions.end(),
                     {product.lhs.region, product.rhs.region, product.result.region});
    }
  }
  for (const Region& region : regions)
    if (region.offset < 0 || region.bytes < 0 || region.offset > plan.memoryBytes ||
        region.bytes > plan.memoryBytes - region.offset)
      return fail("a buffer lies outside the plan's {} bytes", plan.memoryBytes);
  return {};
}

Result<Bundle> readBundle(const Json& header, Payload& payload) {
  Bundle bundle{.plan = {.module = header.at("module"),
                         .estimateDevice = header.at("estimateDevice"),
                         .memoryBytes = header.at("memoryBytes"),
                         .arguments = header.at("arguments"),
                         .results = header.at("results")},
                .computeCapability = header.at("computeCapability")};
  for (const Json& launch : header.at("launches"))
    bundle.plan.launches.push_back(launchFromJson(launch));
  for (const Json& code : header.at("ptx"))
    bundle.ptx[code.at("symbol")] = HLO_TRY(payload.take(code.at("bytes")));
  for (const Json& constant : header.at("constants")) {
    std::string data = HLO_TRY(payload.take(constant.at("bytes")));
    bundle.plan.constants.push_back({constant.at("offset"), std::move(data)});
  }
  if (header.at("hasInputs")) {
    bundle.inputs.emplace();
    for (const Array& argument : bundle.plan.arguments)
      bundle.inputs->push_back(HLO_TRY(payload.take(argument.region.bytes)));
  }
  HLO_CHECK(checkBundle(bundle));
  return bundle;
}

}  // namespace

std::string encodeBundle(const Bundle& bundle) {
  const Plan& plan = bundle.plan;
  Json header{{"version", kBundleVersion},
              {"module", plan.module},
              {"estimateDevice", plan.estimateDevice},
              {"computeCapability", bundle.computeCapability},
              {"memoryBytes", plan.memoryBytes},
              {"arguments", plan.arguments},
              {"results", plan.results},
              {"launches", Json::array()},
              {"ptx", Json::array()},
              {"constants", Json::array()},
              {"hasInputs", bundle.inputs.has_value()}};
  for (const Launch& launch : plan.launches) header["launches"].push_back(launchToJson(launch));
  for (const auto& [symbol, text] : bundle.ptx)
    header["ptx"].push_back({{"symbol", symbol}, {"bytes", text.size()}});
  for (const Constant& constant : plan.constants)
    header["constants"].push_back(Region{constant.offset, std::ssize(constant.data)});

  std::string data = std::string(kMagic) + toLine(header);
  for (const auto& [symbol, text] : bundle.ptx) data += text;
  for (const Constant& constant : plan.constants) data += constant.data;
  if (bundle.inputs)
    for (const std::string& input : *bundle.inputs) data += input;
  return data;
}

Result<Bundle> decodeBundle(std::string_view data) {
  if (!data.starts_with(kMagic))
    return fail("this is not a bundle; make one with `hloscope compile`");
  const auto damaged = [](std::string_view why) { return fail("the bundle is damaged: {}", why); };
  try {
    Payload payload(data.substr(kMagic.size()));
    const Result<Json> header = payload.takeLine();
    if (!header) return damaged(header.error().message);
    if (const int version = header->at("version"); version != kBundleVersion)
      return fail("the bundle has format version {}, and this runner reads version {}", version,
                  kBundleVersion);
    Result<Bundle> bundle = readBundle(*header, payload);
    if (!bundle) return damaged(bundle.error().message);
    return bundle;
  } catch (const Json::exception& error) {
    return damaged(error.what());
  }
}

std::string encodeReply(const Plan& plan, const RunnerReply& reply) {
  Json json{{"target", "cuda"},
            {"device", reply.device},
            {"compute_capability", reply.computeCapability},
            {"outputs", Json::array()}};
  if (reply.copyBytesPerSecond) json["copy_bytes_per_second"] = *reply.copyBytesPerSecond;
  if (reply.measurements) {
    const Measured& total = reply.measurements->total;
    json["estimate_device"] = plan.estimateDevice;
    json["repeats"] = reply.measurements->repeats;
    json["total_us"] = {{"median", total.medianUs}, {"min", total.minUs}, {"p90", total.p90Us}};
    json["kernels"] = Json::array();
    for (size_t i = 0; i < plan.launches.size(); ++i) {
      const Launch& launch = plan.launches[i];
      const Measured& time = reply.measurements->launches[i];
      json["kernels"].push_back({{"name", launch.name},
                                 {"kind", launch.kind},
                                 {"bytes", launch.bytes},
                                 {"flops", launch.flops},
                                 {"median_us", time.medianUs},
                                 {"min_us", time.minUs},
                                 {"p90_us", time.p90Us},
                                 {"estimate_us", launch.estimateUs}});
    }
  }
  for (size_t i = 0; i < reply.outputs.size(); ++i) {
    const Array& result = plan.results[i];
    json["outputs"].push_back({{"type", result.type},
                               {"dims", result.dims},
                               {"layout", result.layout},
                               {"bytes", reply.outputs[i].size()}});
  }
  std::string data = toLine(json);
  for (const std::string& output : reply.outputs) data += output;
  return data;
}

std::string encodeReply(const Error& error) { return toLine({{"error", error.message}}); }

Result<RunnerReply> decodeReply(std::string_view data) {
  // A remote shell may greet before the runner speaks.
  data.remove_prefix(std::min(data.find("{\""), data.size()));
  const auto unreadable = [](std::string_view why) {
    return fail("the runner's reply cannot be read: {}", why);
  };
  try {
    Payload payload(data);
    const Result<Json> line = payload.takeLine();
    if (!line) return unreadable(line.error().message);
    const Json& json = *line;
    if (json.contains("error")) return fail("{}", json.at("error").get<std::string>());
    RunnerReply reply{.device = json.at("device"),
                      .computeCapability = json.at("compute_capability")};
    if (json.contains("total_us")) {
      const Json& total = json.at("total_us");
      Measurements& measured = reply.measurements.emplace();
      measured.repeats = json.at("repeats");
      measured.total = {total.at("median"), total.at("min"), total.at("p90")};
      for (const Json& time : json.at("kernels"))
        measured.launches.push_back({time.at("median_us"), time.at("min_us"), time.at("p90_us")});
    }
    for (const Json& output : json.at("outputs")) {
      Result<std::string> bytes = payload.take(output.at("bytes"));
      if (!bytes) return unreadable(bytes.error().message);
      reply.outputs.push_back(std::move(*bytes));
    }
    return reply;
  } catch (const Json::exception& error) {
    return unreadable(error.what());
  }
}

}  // namespace hloscope::gpu
