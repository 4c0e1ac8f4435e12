#include "tightmc/engine/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tightmc/errors.hpp"
#include "tightmc/graph/analysis.hpp"
#include "tightmc/paths/gbm.hpp"
#include "tightmc/paths/heston.hpp"
#include "tightmc/payoffs/common_controls.hpp"
#include "tightmc/payoffs/term_sheet.hpp"
#include "tightmc/random/coarsening.hpp"

namespace tightmc {
namespace {

// The fewest steps to try first, and the same where the path between a contract's times matters.
constexpr double kFirstSteps = 16;
constexpr double kFirstWatchedSteps = 32;
constexpr double kStepsToSpare = 4;  // Times the first: a grid on which the bias falls at its full order.
constexpr std::size_t kLeastStepsToCoarsen = 2 * kCoarsening;
constexpr std::size_t kMostRefinedSteps = 8192;

PathGenerator::Pointer make_generator(const PathGenerator::Pointer& own, const Clock& /*clock*/,
                                      std::size_t /*assets*/) {
  if (!own) throw InputError("model is a null pointer; give a path generator");
  return own;
}

Problem from_request(const Request& request) {
  const Clock clock(request.market.date, request.market.day_count);
  MarketState market = resolve(request.market, clock);
  const std::size_t assets = market.assets.size();
  auto model =
      std::visit([&](const auto& terms) { return make_generator(terms, clock, assets); }, request.model);
  auto payoff =
      std::visit([&](const auto& terms) { return make_payoff(terms, clock, assets); }, request.product);
  return {std::move(market), std::move(model), std::move(payoff), request.method.steps_per_year};
}

// The payoff's times, the dividends', and where the path between times matters, those at which a curve bends.
std::vector<double> anchor_times(const Observations& observations, const MarketState& market,
                                 const PathGenerator& model) {
  std::vector<double> times = observations.times;
  for (const double time : times) check_range("a time that the payoff observes", time, 0, kMostYears);
  const double horizon = times.empty() ? 0 : *std::max_element(times.begin(), times.end());
  const auto add = [&](const std::vector<double>& more) {
    times.insert(times.end(), more.begin(), more.end());
  };
  for (const auto& dividend : market.dividends) times.push_back(dividend.time);
  if (observations.extremes || observations.average) add(market.nodes(horizon));
  if (observations.extremes || observations.average || market.assets.size() > 1) add(model.nodes());
  std::erase_if(times, [&](double time) { return time <= 0 || time > horizon; });
  std::sort(times.begin(), times.end());
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

// Closed forms can be slow, and planning asks for each several times.
void remember_means(std::vector<Control>& controls,
                    const std::shared_ptr<std::map<std::string, Exact>>& known) {
  for (Control& control : controls) {
    control.mean = [known, name = control.name, mean = std::move(control.mean)] {
      const auto found = known->find(name);
      return found != known->end() ? found->second : (*known)[name] = mean();
    };
  }
}

}  // namespace

Problem::Problem(const Request& request) : Problem(from_request(request)) {}

Problem::Problem(MarketState state, PathGenerator::Pointer generator, std::shared_ptr<const Payoff> payoff,
                 std::optional<double> steps_per_year)
    : market(std::move(state)),
      model(std::move(generator)),
      payoff_(std::move(payoff)),
      observations_(payoff_->observations()),
      is_fixed_(steps_per_year) {
  if (steps_per_year) check_positive("method.steps_per_year", *steps_per_year);
  timeline_.anchors = anchor_times(observations_, market, *model);
  const double horizon = timeline_.horizon();
  const double natural = horizon > 0 ? model->steps_per_year(horizon) : 0;
  is_discretised_ = natural > 0 || (observations_.average && horizon > 0);
  // Exact steps are few, which suits Sobol points well enough.
  if (observations_.noise == Observations::Noise::if_sharp && natural == 0)
    observations_.noise = Observations::Noise::none;
  timeline_.watched = observations_.extremes || observations_.average;
  const double first = std::max(natural, (timeline_.watched ? kFirstWatchedSteps : kFirstSteps) / horizon);
  divide(is_discretised_ ? steps_per_year.value_or(std::min(first, kMostRefinedSteps / horizon)) : 0);
  const bool too_coarse = is_fixed_ &&
                          timeline_.longest_step() * std::min(0.9 * natural, 1000 / horizon) > 1 &&
                          kCoarsening * timeline_.steps() <= kMostSteps;
  if (is_discretised_ && (too_coarse || timeline_.steps() < kLeastStepsToCoarsen)) {
    // Still longer steps would say nothing about these, so they become the coarse grid of a finer one.
    coarser_ = timeline_;
    for (std::size_t& parts : timeline_.divisions) parts *= kCoarsening;
  }
  if (natural > 0) judge_tail();
}

void Problem::divide(double steps_per_year) {
  timeline_.divisions.clear();
  double start = 0;
  double steps = 0;
  for (const double end : timeline_.anchors) {
    const double by_variance =
        (model->variance(end, 0) - model->variance(start, 0)) / observations_.most_variance;
    const double wanted = std::max((end - start) * steps_per_year,
                                   std::min(is_discretised_ ? 16 * by_variance : by_variance, 1000.0));
    // Whole multiples of the coarsening line the two grids up, which makes their difference sharp.
    const bool aligned =
        is_discretised_ && (timeline_.watched ||
                            (!is_fixed_ && (wanted > 2 || timeline_.anchors.size() < kLeastStepsToCoarsen)));
    const double multiple = aligned ? kCoarsening : 1;
    const double parts = multiple * std::max(1.0, std::ceil(wanted / multiple - 1e-9));
    if ((steps += parts) > kMostSteps) {
      throw InputError(fmt::format(
          "a path would take over {} steps; lower method.steps_per_year or use fewer dates", kMostSteps));
    }
    timeline_.divisions.push_back(static_cast<std::size_t>(parts));
    start = end;
  }
}

// An error bar needs more than a finite variance to be near the truth, so the bounded form starts at the
// third moment.
void Problem::judge_tail() {
  const std::optional<Law> law = model->law();
  if (!law) return;
  const double horizon = timeline_.horizon();
  const auto has_moment = [&](double power) {
    return std::isfinite(mean_of_exp(*law, {0, {{model->law_time(market, horizon), power}}}).value);
  };
  if (has_moment(3)) return;
  Graph graph;
  const Graph::Recorder recorder(graph);
  const Grid grid = timeline_.grid(0);
  const std::vector<Real> normals(timeline_.steps() + 2 * grid.times.size(), graph.argument(0));
  const Path path(market, *model, grid, normals, normals);
  CashFlows flows(market);
  payoff_->pay(path, flows);
  const Range bounds = range(graph, flows.present_value());
  if (bounds.high - bounds.low < 1e100) return;
  tail_ = payoff_->asymptote(path) && !path.has_dividends() ? Tail::bounded_form
          : has_moment(2)                                   ? Tail::tame
                                                            : Tail::infinite;
}

// Small beside a spot that has fallen by two standard deviations.
bool Problem::has_mild_dividends() const {
  const double horizon = timeline_.horizon();
  double total = 0;
  for (const auto& [time, amount] : market.dividends)
    total += time <= horizon ? amount * std::exp(-market.carry(time)) : 0;
  return total > 0 &&
         total < market.assets[0].spot / 2 * std::exp(-2 * std::sqrt(model->variance(horizon, 0)));
}

bool Problem::can_refine() const {
  return is_discretised_ && !is_fixed_ && 2 * timeline_.steps() <= kMostRefinedSteps;
}

bool Problem::refine(double by) {
  if (!can_refine()) return false;
  const auto steps = static_cast<double>(timeline_.steps());
  const double factor = std::clamp(std::exp2(std::ceil(std::log2(by) / order())), 2.0, 8.0);
  coarser_.reset();
  divide(std::min(factor * steps, static_cast<double>(kMostRefinedSteps)) / timeline_.horizon());
  return true;
}

// The trapezoid rule is of second order; a little less leaves room for noise.
double Problem::order() const {
  // Between its times, a path whose variance nears 0 is far from a Brownian bridge, and the order falls to a
  // half.
  if (observations_.extremes && !observations_.average) return 1.2 * model->order() - 0.34;
  return model->steps_per_year(timeline_.horizon()) > 0 ? model->order() : 1.6;
}

// Where close dates force far more steps than the model needs, a longer pair of steps shows the bias as well,
// for less work and with less noise.
std::optional<Problem::Probe> Problem::probe() const {
  if (!is_discretised_) return std::nullopt;
  Probe probe{std::nullopt, *this, !observations_.average, 0};
  auto reference_steps = static_cast<double>(steps());
  if (coarser_) {
    probe.other.coarser_.reset();
  } else {
    const double horizon = timeline_.horizon();
    const double enough = kStepsToSpare * std::max(kFirstSteps, model->steps_per_year(horizon) * horizon);
    std::size_t longer = 1;
    const double spare =
        std::min(static_cast<double>(timeline_.anchors.size()), horizon / timeline_.longest_step()) / enough;
    while (2 * static_cast<double>(longer) <= spare) longer *= 2;
    const Timeline thinned = timeline_.thinned(longer * kCoarsening);
    probe.other.coarser_ = thinned.coarsened(longer * kCoarsening);
    if (thinned.is_thinned) {
      probe.reference.emplace(*this).coarser_ = thinned.coarsened(longer);
      reference_steps = static_cast<double>(probe.reference->steps());
    }
  }
  const auto relative_bias = [&](double count) {
    return std::pow(static_cast<double>(steps()) / count, order());
  };
  const double gap = relative_bias(static_cast<double>(probe.other.steps())) - relative_bias(reference_steps);
  probe.factor = gap == 0 ? 1 : 1 / std::abs(gap);
  return probe;
}

std::vector<Driver> Problem::drivers(const Grid& grid) const {
  std::vector<Driver> all = model->drivers(grid);
  const Observations::Noise noise = observations_.noise;
  const std::size_t size = noise == Observations::Noise::one ? 1 : grid.times.size();
  all.push_back({.size = noise == Observations::Noise::none ? 0 : size, .linear = false});
  return all;
}

Integrand Problem::integrand() const {
  // Normals are drawn for the unmoved grid, so that they mean the same in every scenario.
  Integrand integrand{.drivers = drivers(timeline_.grid(0)),
                      .scale = market.assets[0].spot,
                      .is_nearly_linear = has_mild_dividends()};
  std::vector<Driver> fine = coarser_ ? integrand.drivers : std::vector<Driver>();
  std::vector<Driver> coarse = coarser_ ? drivers(coarser_->grid(0)) : std::vector<Driver>();
  const std::size_t noise = (coarser_ ? coarse : integrand.drivers).back().size;
  integrand.sample = [problem = std::make_shared<Problem>(*this), grid = simulated().grid(market.elapsed),
                      noise, fine = std::move(fine), coarse = std::move(coarse),
                      known = std::make_shared<std::map<std::string, Exact>>()](std::span<const Real> normals,
                                                                                bool want_controls) {
    const std::vector<Real> gathered = coarsen(fine, normals, coarse);
    Sample sample = problem->sample(grid, fine.empty() ? normals : gathered, noise, want_controls);
    remember_means(sample.controls, known);
    return sample;
  };
  return integrand;
}

Sample Problem::sample(const Grid& grid, std::span<const Real> normals, std::size_t noise,
                       bool want_controls) const {
  const Path path(market, *model, grid, normals.first(normals.size() - noise), normals.last(noise));
  CashFlows flows(market);
  payoff_->pay(path, flows);
  Sample sample{flows.present_value()};
  if (observations_.noise == Observations::Noise::if_sharp) {
    CashFlows sharp(market);
    payoff_->pay_sharply(path, sharp);
    sample.sharp = sharp.present_value();
  }
  if (want_controls && !grid.times.empty()) {
    sample.controls = payoff_->controls(path);
    for (Control& control : sample.controls) control.value = control.identical ? sample.value : control.value;
    const CommonControls common{&path, model.get(), &grid, tail_ == Tail::tame};
    const bool has_average = std::ranges::count(sample.controls, "average", &Control::name) > 0;
    common.add_final_spots(sample.controls);
    if (const auto companion = model->companion(grid, normals)) {
      const Path other(market, *companion->model, grid, companion->normals, normals.last(noise));
      for (Control& control : payoff_->controls(other)) {
        if (!control.value.fixed())
          sample.controls.push_back(
              {"black_scholes_" + control.name, control.value, std::move(control.mean)});
      }
    }
    if (!has_average) common.add_average(sample.controls);
  }
  if (const std::optional<Control> growth =
          tail_ == Tail::bounded_form ? payoff_->asymptote(path) : std::nullopt) {
    sample.value = sample.value - growth->value + growth->mean().value;
    if (sample.sharp) sample.sharp = *sample.sharp - growth->value + growth->mean().value;
    // The others would bring the infinite variance back.
    std::erase_if(sample.controls, [](const Control& control) {
      return !control.identical && !control.name.starts_with("vanilla");
    });
  }
  return sample;
}

}  // namespace tightmc
