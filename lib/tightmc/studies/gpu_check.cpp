#include "tightmc/studies/gpu_check.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>

#include "tightmc/io/request_json.hpp"
#include "tightmc/studies/gpu_peer.hpp"

namespace tightmc {
namespace {

constexpr std::string_view kGpuCases = R"({
"market": {"spot": 100, "rate": 0.05, "dividend_yield": 0.01},
"models": [{"type": "gbm", "volatility": 0.2},
           {"type": "heston", "v0": 0.04, "kappa": 1.5, "theta": 0.04, "sigma": 0.5, "rho": -0.7}],
"products": [
  {"type": "european", "right": "put", "strike": 80},
  {"type": "digital", "right": "call", "strike": 105},
  {"type": "asian", "right": "call", "strike": 100, "fixings": 3},
  {"type": "barrier", "right": "call", "strike": 100, "barrier": {"kind": "down_out", "level": 90, "rebate": 1, "monitoring": 2}},
  {"type": "double_barrier", "right": "put", "strike": 100, "barrier": {"kind": "out", "lower": 70, "upper": 130}},
  {"type": "lookback", "right": "call", "strike": "floating"},
  {"type": "forward_start", "right": "call", "start": 0.5},
  {"type": "script", "source": "pay if spot(0.5) > 100 then spot(expiry) else 0"},
  {"type": "bermudan", "right": "put", "strike": 100, "exercise": 2},
  {"type": "american", "right": "put", "strike": 100},
  {"type": "basket", "right": "call", "strike": 100, "on": "best"}],
"techniques": [["importance", "latin_hypercube"], ["antithetic", "stratified"], "auto", []]})";

std::vector<double> numbers_of(const Result& result) {
  std::vector<double> numbers{result.price};
  for (const auto& greek : result.greeks) {
    for (const Sensitivity& entry : greek.second) numbers.push_back(entry.value);
  }
  return numbers;
}

// Each is measured by a scale that is not 0 even where the Greek is.
double greeks_difference(const Result& expected, const Result& found) {
  double largest = 0;
  for (const auto& [name, entries] : expected.greeks) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const double scale = std::abs(entries[i].value) + entries[i].std_error + 1e-4 * expected.price;
      const double difference = std::abs(found.greek(name, i).value - entries[i].value) / scale;
      if (std::isnan(difference)) return difference;
      largest = std::max(largest, difference);
    }
  }
  return largest;
}

struct GpuTiming {
  Result result;
  double kernel_seconds = 0;
};

// The fastest of three calls, so that none of the time is a first call's compiling.
GpuTiming fastest_call(const PricingEngine& engine, const cuda::Gpu& gpu, const Request& request,
                       const Progress& progress) {
  GpuTiming best{{.seconds = std::numeric_limits<double>::infinity()}};
  for (int call = 0; call < 3; ++call) {
    const double before = gpu.usage().kernel_seconds;
    const Result result = engine.price(request, progress);
    if (result.seconds < best.result.seconds) best = {result, gpu.usage().kernel_seconds - before};
  }
  return best;
}

std::shared_ptr<cuda::Gpu> gpu_printing_from(double work) {
  return std::make_shared<cuda::Gpu>(cuda::GpuOptions{.work_to_print = work});
}

}  // namespace

std::vector<Request> gpu_check_cases() {
  const Json cases = Json::parse(kGpuCases);
  std::vector<Request> requests;
  for (const Json& model : cases["models"]) {
    std::size_t turn = 0;
    for (const Json& product : cases["products"]) {
      const Json& techniques = cases["techniques"][turn++ % cases["techniques"].size()];
      Json request{
          {"id", model["type"].get<std::string>() + '-' + product["type"].get<std::string>()},
          {"market", cases["market"]},
          {"model", model},
          {"product", product},
          {"method",
           {{"paths", 4096}, {"allow_exact", false}, {"steps_per_year", 2}, {"techniques", techniques}}},
          {"greeks", {"delta", "gamma", "vega"}}};
      request["product"]["expiry"] = 1;
      if (product["type"] == "basket") {
        if (model["type"] != "gbm") continue;
        request.merge_patch(R"({"market": {"spot": [100, 95], "dividend_yield": null},
          "model": {"volatility": [0.2, 0.3], "correlation": [[1, 0.5], [0.5, 1]]}})"_json);
      }
      requests.push_back(request_from_json(request));
    }
  }
  return requests;
}

GpuCheck::GpuCheck(unsigned threads, Sink sink, Progress progress)
    : sink_(std::move(sink)),
      progress_(std::move(progress)),
      table_gpu_(gpu_printing_from(HUGE_VAL)),
      printed_gpu_(gpu_printing_from(0)),
      cpu_({.threads = threads}),
      table_driven_(threads, std::bind_front(cuda::cuda_backend, table_gpu_)),
      printed_(threads, std::bind_front(cuda::cuda_backend, printed_gpu_)) {}

void GpuCheck::run(std::uint64_t paths) {
  sink_({{"check", "device"}, {"id", cuda::Driver().name()}, {"cpu_threads", cpu_.threads().count()}});
  for (const Request& request : gpu_check_cases()) compare(request);
  time(Gbm{.volatility = 0.2}, paths);
  time(Heston{.v0 = 0.04, .kappa = 1.5, .theta = 0.04, .sigma = 0.5, .rho = -0.7}, paths);
}

void GpuCheck::compare(const Request& request) {
  constexpr double kRoundingInPrice = 1e-11;
  constexpr double kRoundingInGreeks = 1e-8;  // A difference of nearby sums magnifies their rounding.
  const Result expected = cpu_.price(request, progress_);
  const Result result = printed_.price(request, progress_);
  const double price = std::abs(result.price / expected.price - 1);
  const double greeks = greeks_difference(expected, result);
  const bool agrees = result.device == "cuda" && price <= kRoundingInPrice && greeks <= kRoundingInGreeks;
  const bool repeats = numbers_of(printed_.price(request, progress_)) == numbers_of(result);
  const bool kernels_match = numbers_of(table_driven_.price(request, progress_)) == numbers_of(result);
  report("agreement", request, agrees && repeats && kernels_match,
         {{"price_difference", price},
          {"greeks_difference", greeks},
          {"repeats", repeats},
          {"kernels_match", kernels_match}});
}

void GpuCheck::time(const Model& model, std::uint64_t paths) {
  const Request request{
      .id = std::holds_alternative<Gbm>(model) ? "gbm-asian" : "heston-asian",
      .market = {.spot = PeerAsian::kSpot, .rate = PeerAsian::kRate},
      .model = model,
      .product = Asian{.right = Right::call,
                       .strike = PeerAsian::kSpot,
                       .expiry = 1.0,
                       .fixings = PeerAsian::kFixings},
      .method = {
          .paths = paths, .techniques = std::vector<Technique>(), .steps_per_year = PeerAsian::kFixings}};
  race_peer(request);
  race_cpu(request);
}

void GpuCheck::race_peer(const Request& request) {
  const auto findings = [](const Estimate& price, std::uint64_t paths, double kernel, double call) {
    return Json{{"price", price.value},
                {"std_error", price.std_error},
                {"paths", paths},
                {"kernel_seconds", kernel},
                {"call_seconds", call},
                {"steps_per_second", static_cast<double>(paths) * PeerAsian::kFixings / kernel}};
  };
  const auto time_ours = [&](std::string_view check, const PricingEngine& engine, const cuda::Gpu& gpu) {
    const double compiled = gpu.usage().compile_seconds;
    const auto [result, kernel_seconds] = fastest_call(engine, gpu, request, progress_);
    Json record = findings({result.price, result.std_error}, result.paths, kernel_seconds, result.seconds);
    record["compile_seconds"] = gpu.usage().compile_seconds - compiled;
    report(check, request, true, record);
    return result;
  };
  time_ours("table_driven", table_driven_, *table_gpu_);
  const Result ours = time_ours("printed", printed_, *printed_gpu_);
  const PeerAsian peer = run_peer_asian(request.model, ours.paths);
  // Under Heston the two schemes differ, each with a bias of its own on this grid.
  const double allowed = 4 * std::hypot(ours.std_error, peer.price.std_error) + 4 * ours.bias +
                         (std::holds_alternative<Heston>(request.model) ? 1e-3 * ours.price : 0);
  report("curand", request, std::abs(peer.price.value - ours.price) <= allowed,
         findings(peer.price, peer.paths, peer.kernel_seconds, peer.call_seconds));
}

// On the table-driven kernel, which is what a job of a new shape gets.
void GpuCheck::race_cpu(Request request) {
  constexpr double kLongEnough = 1;  // Seconds on the CPU.
  const std::uint64_t most = *request.method.paths;
  Json overtakes;
  double cpu_seconds = 0;
  for (std::uint64_t paths = 1 << 10; paths <= most && cpu_seconds < kLongEnough; paths *= 2) {
    request.method.paths = paths;
    cpu_seconds = fastest_call(cpu_, *table_gpu_, request, progress_).result.seconds;
    const auto [result, kernel_seconds] = fastest_call(table_driven_, *table_gpu_, request, progress_);
    report("size", request, true,
           {{"paths", paths},
            {"kernel_seconds", kernel_seconds},
            {"call_seconds", result.seconds},
            {"cpu_seconds", cpu_seconds}});
    if (result.seconds >= cpu_seconds) overtakes = nullptr;
    if (result.seconds < cpu_seconds && overtakes.is_null()) overtakes = paths;
  }
  report("overtakes", request, true, {{"paths", overtakes}});
}

void GpuCheck::report(std::string_view check, const Request& request, bool passed, const Json& findings) {
  Json record{{"check", check}, {"id", request.id}, {"status", passed ? "ok" : "failed"}};
  record.update(findings);
  sink_(record);
  passed_ = passed_ && passed;
}

Layout gpu_check_layout() { return {.columns = {"check", "id", "status"}}; }

}  // namespace tightmc
