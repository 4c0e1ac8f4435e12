#include "tightmc/studies/study.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <utility>

#include "tightmc/errors.hpp"
#include "tightmc/studies/parallel.hpp"
#include "tightmc/techniques/sampling.hpp"

namespace tightmc {
namespace {

constexpr int kMostRuns = 100'000;
constexpr std::size_t kMostSweptValues = 1000;
constexpr double kLeastReferenceMultiple = 64;  // Of a run's paths.

Stack stack_of(std::vector<Technique> techniques) {
  std::sort(techniques.begin(), techniques.end());
  return techniques;
}

std::vector<Stack> stacks_to_study(const StudyOptions& options, const Request& request, bool main_only) {
  using enum Technique;
  std::vector<Stack> wanted = options.techniques;
  if (wanted.empty() && main_only) {
    wanted = {stack_of({control_variates}), stack_of({importance}), stack_of({sobol}), std::nullopt};
  } else if (wanted.empty()) {
    for (const Technique alone :
         {antithetic, control_variates, stratified, importance, latin_hypercube, sobol, conditioning}) {
      wanted.push_back(stack_of({alone}));
    }
    wanted.insert(wanted.end(), {stack_of({importance, stratified}), stack_of({control_variates, sobol}),
                                 stack_of({conditioning, sobol}), request.method.techniques, std::nullopt});
  }
  std::vector<Stack> stacks{stack_of({})};
  for (const Stack& each : wanted) {
    const Stack stack = each ? stack_of(*each) : each;
    if (std::find(stacks.begin(), stacks.end(), stack) == stacks.end()) stacks.push_back(stack);
  }
  return stacks;
}

// Unlike the wall clock, it stands still while other work has the core.
double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

// Of log rmse against the log of a cost, by least squares.
std::optional<double> fitted_slope(const std::vector<StudyRow*>& rows, double Audit::*cost) {
  const auto count = static_cast<double>(rows.size());
  double centre = 0;
  for (const StudyRow* row : rows) centre += std::log(row->audit.*cost) / count;
  double cross = 0;
  double square = 0;
  for (const StudyRow* row : rows) {
    const double distance = std::log(row->audit.*cost) - centre;
    cross += distance * std::log(row->audit.rmse);
    square += distance * distance;
  }
  return square > 1e-12 ? std::optional(cross / square) : std::nullopt;
}

void add_slopes(std::vector<StudyRow>& rows) {
  std::map<Stack, std::vector<StudyRow*>> lines;
  for (StudyRow& row : rows) {
    if (row.sweep == Swept::paths && row.audit.efficiency) lines[row.techniques].push_back(&row);
  }
  for (const auto& [stack, line] : lines) {
    for (StudyRow* row : line) {
      row->slope_by_paths = fitted_slope(line, &Audit::paths);
      row->slope_by_seconds = fitted_slope(line, &Audit::seconds);
    }
  }
}

// Of the Greek if there is one, and else of the price.
std::vector<SeededRun> seeded_runs(const std::vector<Result>& results,
                                   const std::optional<GreekTruth>& greek) {
  std::vector<SeededRun> runs;
  runs.reserve(results.size());
  for (const Result& result : results) {
    runs.push_back({greek ? Estimate(result.greek(greek->greek, greek->entry)) : result.estimate(),
                    static_cast<double>(result.paths), result.seconds,
                    greek ? std::nullopt : result.variance_reduction_factor, result.status == Status::ok});
  }
  return runs;
}

// A request, and the stacks to try on it.
struct StudyPoint {
  StudyCase where;
  Request request;
  std::vector<Stack> stacks;

  [[nodiscard]] double paths() const { return static_cast<double>(request.method.paths.value_or(0)); }
};

class Investigator {
 public:
  Investigator(const PricingEngine& engine, int runs, Progress progress, double total_paths)
      : engine_(&engine), runs_(runs), progress_(std::move(progress)), total_paths_(total_paths) {}

  void study_price(const StudyPoint& point) {
    Truth truth = price_truth(*engine_, long_run(point), advance(point));
    Request request = point.request;
    request.greeks.clear();
    for (const Stack& stack : point.stacks) {
      StudyRow row{{point.where.sweep, point.where.at, stack}};
      const std::vector<Result> results = run(request, row, advance(point));
      if (!results.empty()) add(std::move(row), results, truth, request);
    }
  }

  // Each Greek's factor is against its first row: plain paths and the adjoint.
  void study_greeks(const StudyPoint& point) {
    const std::vector<GreekTruth> greeks = greek_truths(*engine_, long_run(point), advance(point));
    std::vector<Truth> truths;
    truths.reserve(greeks.size());
    for (const GreekTruth& greek : greeks) truths.push_back({greek.value, greek.is_closed_form});
    for (const Stack& stack : {stack_of({}), Stack()}) {
      for (const GreekMethod method : {GreekMethod::adjoint, GreekMethod::bump}) {
        StudyRow row{{.techniques = stack, .greek_method = method}};
        const std::vector<Result> results = run(point.request, row, advance(point));
        for (std::size_t index = 0; index < greeks.size() && !results.empty(); ++index) {
          row.greek = greeks[index];
          add(row, results, truths[index], point.request);
        }
      }
    }
  }

  Study finish() {
    if (study_.rows.empty()) throw InputError(study_.refusals.front().reason);
    const auto place = [](const StudyRow& row) {
      return row.greek ? std::optional(std::pair(row.greek->greek, row.greek->entry)) : std::nullopt;
    };
    std::stable_sort(study_.rows.begin(), study_.rows.end(),
                     [&](const StudyRow& a, const StudyRow& b) { return place(a) < place(b); });
    add_slopes(study_.rows);
    return std::move(study_);
  }

 private:
  Progress advance(const StudyPoint& point) {
    const double from = std::exchange(done_, done_ + point.paths() / total_paths_);
    return part_of(progress_, from, done_);
  }

  // As long as all the runs together, on a seed of its own and with the engine's own choices.
  [[nodiscard]] Request long_run(const StudyPoint& point) const {
    Request request = point.request;
    const double paths =
        std::min(kMostPaths, point.paths() * std::max<double>(runs_, kLeastReferenceMultiple));
    request.method = {.paths = static_cast<std::uint64_t>(paths),
                      .seed = request.method.seed + static_cast<std::uint64_t>(runs_)};
    return request;
  }

  // Nothing if the engine refuses the case.
  std::vector<Result> run(Request request, StudyRow& row, const Progress& progress) {
    request.method.techniques = row.techniques;
    request.method.greek_method = row.greek_method.value_or(GreekMethod::adjoint);
    std::vector<Result> results(runs_);
    const auto price = [&](std::size_t index, const Progress& goes_on) {
      Request seeded = request;
      seeded.method.seed += index;
      const double start = thread_seconds();
      results[index] = one_thread_.price(seeded, goes_on);
      results[index].seconds = thread_seconds() - start;
      const std::vector<Technique>& applied = results[index].techniques;
      for (const Technique listed : row.techniques.value_or(std::vector<Technique>())) {
        if (!results[index].exact && std::find(applied.begin(), applied.end(), listed) == applied.end())
          throw InputError("it is not applied here, as there would be no variance left to measure");
      }
    };
    try {
      run_pieces(engine_->threads(), results.size(), price, progress);
    } catch (const InputError& refusal) {
      study_.refusals.push_back({row, refusal.what()});
      return {};
    }
    row.applied = results.front().techniques;
    for (const Result& result : results) row.note = row.note.empty() ? result.note : row.note;
    return results;
  }

  // Where the plain variance is not known otherwise, the plain runs, which come first, give it.
  void add(StudyRow row, const std::vector<Result>& results, Truth& truth, const Request& request) {
    const std::vector<SeededRun> runs = seeded_runs(results, row.greek);
    if (truth.plain_variance.value == 0 && row.techniques == stack_of({}))
      truth.plain_variance = variance_a_path(runs);
    row.moneyness = moneyness(request);
    row.truth = truth;
    row.audit = audit(runs, truth, request.method.confidence);
    study_.rows.push_back(std::move(row));
  }

  const PricingEngine* engine_;
  PricingEngine one_thread_{{.threads = 1}};
  int runs_;
  Progress progress_;
  double total_paths_;
  double done_ = 0;
  Study study_;
};

// The request with a fixed number of paths, and nothing else that would stop a run.
Request on_fixed_paths(Request request, const StudyOptions& options) {
  Method& method = request.method;
  const bool paths_are_a_cap = method.tolerance || method.relative_tolerance;
  if (paths_are_a_cap || !method.paths) method.paths = kDefaultStudyPaths;
  if (options.paths) method.paths = options.paths;
  method.tolerance = method.relative_tolerance = method.time_limit = std::nullopt;
  method.greek_tolerance.clear();
  method.greek_relative_tolerance.clear();
  method.allow_exact = false;
  checked_sampling(method, request.id, "method.");
  return request;
}

std::vector<StudyPoint> points_of(const Request& request, const StudyOptions& options) {
  closed_form(request);  // A bad request or sweep is refused before any run.
  std::vector<StudyPoint> points{{{}, request, stacks_to_study(options, request, false)}};
  Sweeps sweeps = options.sweeps;
  if (options.standard_sweeps) sweeps.merge(standard_sweeps(request));
  for (const auto& [input, values] : sweeps) {
    for (const double value : values) {
      points.push_back({{input, value},
                        swept(request, input, value),
                        stacks_to_study(options, request, !options.sweeps.contains(input))});
      closed_form(points.back().request);
    }
  }
  return points;
}

}  // namespace

void check_options(const StudyOptions& options) {
  check_range("runs", options.runs, 2, kMostRuns);
  if (options.paths) check_range("paths", static_cast<double>(*options.paths), kReplicates, kMostPaths);
  for (const auto& sweep : options.sweeps)
    check_range("the length of a sweep", static_cast<double>(sweep.second.size()), 0, kMostSweptValues);
}

Study study(const PricingEngine& engine, const Request& request, const StudyOptions& options,
            const Progress& progress) {
  check_options(options);
  const std::vector<StudyPoint> points = points_of(on_fixed_paths(request, options), options);
  constexpr double kGreekBatches = 5;  // The long run, and two methods on two stacks.
  double total_paths = request.greeks.empty() ? 0 : kGreekBatches * points.front().paths();
  for (const StudyPoint& point : points)
    total_paths += point.paths() * static_cast<double>(point.stacks.size() + 1);

  Investigator investigator(engine, options.runs, progress, total_paths);
  if (!request.greeks.empty()) investigator.study_greeks(points.front());
  for (const StudyPoint& point : points) investigator.study_price(point);
  return investigator.finish();
}

}  // namespace tightmc
