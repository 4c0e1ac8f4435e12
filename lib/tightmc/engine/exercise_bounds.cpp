#include "tightmc/engine/exercise_bounds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tightmc/engine/valuation.hpp"

namespace tightmc {
namespace {

constexpr double kFirstAmericanSteps = 32;
constexpr double kMostAmericanSteps = 2048;
constexpr double kFirstTraining = 16384;  // Paths. One lognormal asset needs fewer, the more steps it has.
constexpr double kFirstTrainingSteps = 65536;
constexpr double kTrainingStepsASecond = 2e6;  // On one lognormal asset, with time to spare for the rest.
constexpr double kCertainSteps = 1024;
constexpr double kMostTrainingNumbers = 4e7;  // Held in memory at once.
constexpr double kBiasShareOfGoal = 0.7;
constexpr double kStalled = 0.7;  // A step that leaves this share of the gap is not the one to take again.
constexpr double kNestingForTraining = 8;  // Nesting may take this many fits' work before a longer fit.

std::uint64_t points_in(double paths) {
  return std::bit_floor(static_cast<std::uint64_t>(std::clamp(paths / kReplicates, 1.0, Ladder().most)));
}

// A goal of some per cent can start from less than the usual effort.
bool is_loose(const Course& course, const Goal& goal) {
  constexpr double kLooseShare = 0.02;
  const double about = std::max(course.european().value_or(0), course.payoff_today());
  return about > 0 && goal.half_width(about) >= kLooseShare * about;
}

}  // namespace

ExerciseBounds::ExerciseBounds(const Request& request, Problem held, ExerciseRight right,
                               const Sampling& sampling, Budget& budget)
    : request_(&request),
      held_(std::move(held)),
      right_(std::move(right)),
      sampling_(&sampling),
      budget_(&budget),
      model_is_exact_(held_.model->steps_per_year(right_.expiry) == 0) {
  choose_first_effort();
  if (settle_if_certain()) return;
  if (!sampling.techniques) tilt_ = course(held_).suitable_tilt();
  fit(true);
}

// A request for so many paths spends up to a quarter on the rule, and gets a finer grid with more.
void ExerciseBounds::choose_first_effort() {
  const double years = held_.market.remaining(right_.expiry);
  const bool by_paths = !sampling_->goal.has_tolerance();
  const double share = budget_->paths_left() / 4;
  const double fineness = by_paths ? std::clamp(std::sqrt(share / 4096), 1.0, 4.0) : 1;
  const double natural = std::min(held_.model->steps_per_year(right_.expiry) * years, kMostAmericanSteps / 8);
  const bool is_simple = model_is_exact_ && held_.market.assets.size() == 1;
  wanted_steps_ = fineness * std::max(natural, right_.any_time ? kFirstAmericanSteps : 0);
  stops_are_fixed_ = model_is_exact_ ? !right_.any_time : request_->method.steps_per_year.has_value();
  if (!model_is_exact_ && stops_are_fixed_)
    wanted_steps_ = request_->method.steps_per_year.value_or(0) * years;
  stops_.emplace(right_, held_.market, *held_.model, wanted_steps_);

  const auto steps = static_cast<double>(stops_->steps());
  const double enough = is_simple
                            ? std::clamp(kFirstTrainingSteps / steps, kFirstTraining / 8, kFirstTraining)
                            : kFirstTraining;
  const double fits_in_time =
      request_->method.time_limit.value_or(HUGE_VAL) * kTrainingStepsASecond / steps / (is_simple ? 1 : 5);
  const double numbers_a_step = is_simple ? 6 : held_.market.assets.size() > 2 ? 25 : 8;
  const double fits_in_memory = kMostTrainingNumbers / steps / numbers_a_step;
  training_points_ = points_in(
      std::min({share, by_paths ? 8 * enough : enough, fits_in_memory, std::max(fits_in_time, 512.0)}));
  if (!is_simple || !is_loose(course(held_), sampling_->goal)) return;
  training_points_ = std::min(training_points_, points_in(enough / 4));
  stops_.emplace(right_, held_.market, *held_.model, wanted_steps_ *= 3.0 / 8);
}

// With no noise the best of a fine grid's times is the answer, and a coarser grid shows its error.
bool ExerciseBounds::settle_if_certain() {
  const Course first = course(held_);
  today_ = first.payoff_today();
  std::optional<double> value = certain_value(first);
  if (!value) return false;
  certain_ = *value;
  for (const double steps :
       right_.any_time ? std::vector{kCertainSteps / 5, kCertainSteps} : std::vector<double>{}) {
    stops_.emplace(right_, held_.market, *held_.model, steps);
    const double finer = certain_value(course(held_)).value_or(certain_);
    grid_bias_ = std::max(grid_bias_ / 16, std::abs(std::max(finer, today_) - std::max(certain_, today_)));
    certain_ = finer;
  }
  return true;
}

void ExerciseBounds::fit(bool on_new_stops) {
  gap_.reset();
  lower_.reset();
  is_nested_ = nesting_stalled_ = false;
  if (on_new_stops) {
    design_.emplace(course(held_), *sampling_, *budget_);
    if (is_negligible()) return;
    model_bias_ = model_bias();
  }
  if (!design_) return;
  lower_ = std::make_unique<LowerBound>(course(held_), *design_, training_points_, *sampling_, *budget_);
  const std::uint64_t points = std::min(std::max<std::uint64_t>(training_points_ / 8, 32), training_points_);
  gap_.emplace(lower_->course(), lower_->rule(), design_->gap_plan, std::min<std::uint64_t>(points, 256),
               sampling_->confidence, *budget_);
  grid_bias_ = gap_->doubt() + model_bias_;
}

// What steps of this length do to the option held to expiry stands for what they do to this one.
double ExerciseBounds::model_bias() const {
  constexpr double kMostPaths = 8192;
  if (model_is_exact_) return 0;
  Request request = *request_;
  request.greeks.clear();
  request.method = {.steps_per_year = std::max(wanted_steps_, 1.0) / held_.market.remaining(right_.expiry)};
  Problem problem(request);
  problem.market = held_.market;
  problem.model = held_.model;
  const auto paths =
      static_cast<std::uint64_t>(std::clamp<double>(budget_->paths_left() / 8, kReplicates, kMostPaths));
  return Valuation(request, std::move(problem),
                   {.goal = {.paths = paths}, .key = split_mix(sampling_->key, 4), .allow_exact = false},
                   *budget_)
      .result()
      .bias;
}

bool ExerciseBounds::affords(double work, double paths, double most_work) const {
  return work <= std::min(most_work, budget_->work_left() / 2) && paths <= budget_->paths_left() / 2;
}

bool ExerciseBounds::add_stops(double by, double most_work) {
  if (stops_are_fixed_) return false;
  const auto paths = static_cast<double>(training_points_ * kReplicates);
  const double most =
      std::min({kMostAmericanSteps / wanted_steps_, 0.9 * kMostStops / static_cast<double>(stops_->steps()),
                kMostTrainingNumbers / paths / static_cast<double>(lower_->rule().columns())});
  double growth = std::min(std::clamp(std::pow(by, 0.75), 1.5, 8.0), most);
  while (growth > 1 && !affords(2 * growth * lower_->rule().work(), 2 * paths, most_work)) growth /= 1.5;
  if (growth < 1.2) return false;
  wanted_steps_ *= growth;
  training_stalled_ = false;
  stops_.emplace(right_, held_.market, *held_.model, wanted_steps_);
  fit(true);
  return true;
}

bool ExerciseBounds::nest(double most_work) {
  const std::uint64_t inner = is_nested_ ? 4 * inner_paths_ : inner_paths_;
  const auto each = static_cast<double>(inner);
  if (!gap_ || nesting_stalled_ ||
      !affords(each * gap_->nested_work(), each * gap_->nested_paths(), most_work))
    return false;
  const double before = gap_->bound().value;
  gap_->nest(inner_paths_ = inner);
  is_nested_ = true;
  nesting_stalled_ = gap_->bound().value > kStalled * before;
  return true;
}

bool ExerciseBounds::train_longer(double most_work) {
  for (const std::uint64_t growth : {4, 2}) {
    const auto paths = static_cast<double>(growth * training_points_ * kReplicates);
    if (paths * static_cast<double>(lower_->rule().columns()) > kMostTrainingNumbers ||
        !affords(static_cast<double>(growth) * lower_->rule().work(), paths, most_work)) {
      continue;
    }
    const double before = gap_->own_bound();
    training_points_ *= growth;
    fit(false);
    training_stalled_ = gap_->own_bound() > kStalled * before;
    return true;
  }
  return false;
}

// The larger of the two biases goes first, and nesting comes before a longer fit unless it costs far more.
void ExerciseBounds::narrow(const Goal& goal, double most_work) {
  while (lower_ && gap_) {
    const std::uint64_t points = std::min(lower_->ladder().first, points_in(budget_->paths_left() / 4));
    const Measurement price = measure(points);
    const double room = kBiasShareOfGoal * goal.half_width(std::abs(price.value) + price.margin / 2);
    const double from_rule = rule_bias() + gap_->bound().margin;
    if (price.half_width() == 0 || from_rule + grid_bias_ <= room) return;
    if (grid_bias_ > 0.6 * room && add_stops(grid_bias_ / (0.45 * room), most_work)) continue;
    if (from_rule < grid_bias_ / 2) return;
    const bool is_unseen = rule_bias() > gap_->bound().value / 2 + gap_->bound().margin;
    if (is_unseen && train_longer(most_work)) continue;
    if (is_unseen) return;
    if (nest(std::min(most_work, kNestingForTraining * lower_->rule().work()))) continue;
    if (training_stalled_ && ((right_.any_time && add_stops(2.5, most_work)) || nest(most_work))) continue;
    if (!train_longer(most_work) && !nest(most_work)) return;
  }
}

Measurement ExerciseBounds::measure(std::uint64_t points) {
  if (!lower_ || !gap_)
    return {.value = std::max(today_, certain_), .bias = grid_bias_, .sure_bias = grid_bias_};
  Measurement price = lower_->measure(points);
  const Measurement& gap = gap_->bound();
  price.value += gap.value / 2;
  price.std_error = std::hypot(price.std_error, gap.std_error / 2);
  price.margin = std::hypot(price.margin, gap.margin);
  price.bias = price.sure_bias = rule_bias() + grid_bias_;
  if (price.value + gap.value / 2 + grid_bias_ + 6 * price.std_error < today_) return {.value = today_};
  price.value = std::max(price.value, today_);
  return price;
}

// Early exercise may pay only where no path has been, and then both bounds miss it.
double ExerciseBounds::rule_bias() const {
  if (!gap_) return 0;
  const double unseen = gap_->plain_mean() / static_cast<double>(4 * training_points_ * kReplicates);
  return std::max(gap_->bound().value / 2, unseen);
}

double ExerciseBounds::width() const {
  return (gap_ ? std::max(gap_->bound().value + gap_->bound().margin, rule_bias()) : 0) + grid_bias_;
}

ExerciseBounds::Moved::Moved(const ExerciseBounds& base, const Problem& problem) {
  Course course = base.course(problem);
  today_ = course.payoff_today();
  if (!base.lower_) certain_ = base.is_negligible() ? 0 : certain_value(course);
  if (certain_) return;
  // Beside a market with no noise there is no design to keep.
  const Design design = base.design_ ? *base.design_ : Design(course, *base.sampling_, *base.budget_);
  if (design.plan.answer == Plan::Answer::negligible) {
    certain_ = 0;
    return;
  }
  lower_ = std::make_unique<LowerBound>(std::move(course), design, base.lower_ ? base.training_points_ : 32,
                                        *base.sampling_, *base.budget_);
}

Replicates ExerciseBounds::Moved::levels(std::uint64_t points) {
  const Replicates holding = certain_ ? Replicates{} + *certain_ : lower_->levels(points);
  return mean(holding) < today_ ? Replicates{} + today_ : holding;
}

bool ExerciseBounds::Moved::is_exercised_today() { return today_ > 0 && mean(levels(32)) == today_; }

}  // namespace tightmc
