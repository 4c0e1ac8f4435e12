#include "tightmc/techniques/conditioning.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tightmc {
namespace {

// Past these, the closed form would cost more than the paths that it saves.
constexpr std::size_t kMostStretches = 4;
constexpr std::size_t kMostProductTerms = 4096;

constexpr double kFlat = 1e-10;  // Slopes this close count as equal.

std::size_t count_terms(const Piecewise& function) {
  std::size_t terms = 0;
  for (const Piece& piece : function) terms += piece.terms.size();
  return terms;
}

// The one term of a function that has no other, anywhere.
const Term* only_term(const Piecewise& function) {
  const bool single = function.size() == 1 && function[0].where.is_whole() && function[0].terms.size() == 1;
  return single && function[0].terms[0].growth ? function[0].terms.data() : nullptr;
}

// Fixed extremes are taken in plain doubles: ties among slopes are common, and must not count as a change of
// shape.
Real extreme_slope(std::span<const Exponential> terms, double sign) {
  Real extreme = terms.front().slope;
  for (const Exponential& term : terms.subspan(1)) {
    if (extreme.fixed() && term.slope.fixed()) {
      extreme = sign * std::max(sign * extreme.value(), sign * term.slope.value());
    } else {
      extreme = sign > 0 ? max(extreme, term.slope) : min(extreme, term.slope);
    }
  }
  return extreme;
}

}  // namespace

Conditioner::Conditioner(Real normal, bool may_approximate)
    : graph_(&Graph::current()),
      typical_(*graph_),
      bounds_(*graph_),
      may_approximate_(may_approximate),
      forms_(graph_->size()),
      approximate_(forms_.size()) {
  const Ref source = normal.node();
  const PerRef<char> depends = downstream(*graph_, {&source, 1});
  readers_.resize(forms_.size());
  for (Ref ref = 0; ref < graph_->size(); ++ref) {
    if (depends[ref] == 0) forms_[ref] = Free{};
    for (const Ref operand : graph_->operands(ref)) {
      if (!is_input(operand)) ++readers_[operand];
    }
  }
  forms_[source] = Linear{0.0, 1.0};
}

std::optional<Real> Conditioner::mean(Real value, bool on_trust) {
  if (value.fixed() || is_free(value.node())) return value;
  readers_[value.node()] += 3;  // It is read again here and by pieces(), so no node may take its form.
  worst_.reset();
  read(value.node());
  const std::optional<Piecewise> function = piecewise(value.node());
  if (!function || (!on_trust && (worst_ || is_approximate(value)))) return std::nullopt;
  const Real mean = mean_over_normal(*function);
  return worst_ ? splice(Mask(*worst_ + kFlat), mean, std::numeric_limits<double>::quiet_NaN()) : mean;
}

Piecewise Conditioner::pieces(Real value) {
  return value.fixed() ? Piecewise{} : piecewise(value.node()).value_or(Piecewise{});
}

void Conditioner::read(Ref output) {
  std::vector<Ref> unread;
  for (std::vector<Ref> found{output}; !found.empty();) {
    const Ref ref = found.back();
    found.pop_back();
    if (is_input(ref) || !std::holds_alternative<Unread>(forms_[ref])) continue;
    forms_[ref] = Unsupported{};
    unread.push_back(ref);
    found.insert(found.end(), graph_->operands(ref).begin(), graph_->operands(ref).end());
  }
  std::sort(unread.begin(), unread.end());
  for (const Ref ref : unread) {
    for (const Ref operand : graph_->operands(ref)) {
      if (!is_input(operand) && approximate_[operand] != 0) approximate_[ref] = 1;
    }
    forms_[ref] = rewrite(ref);
  }
}

Conditioner::Form Conditioner::rewrite(Ref ref) {
  const Op op = (*graph_)[ref].op;
  const std::span<const Ref> operands = graph_->operands(ref);
  const Ref a = operands.front();
  const Ref b = operands[std::min<std::size_t>(1, operands.size() - 1)];
  const Ref c = operands.back();
  const auto form_of = [](std::optional<Truth> truth) {
    return truth ? Form(std::move(*truth)) : Unsupported{};
  };
  switch (op) {
    case Op::compare:
      return form_of(above(a, b, graph_->real(c).value()));
    case Op::flip: {
      std::optional<Truth> flipped = truth(a);
      if (flipped) flipped->inverted = !flipped->inverted;
      return form_of(flipped);
    }
    case Op::both:
    case Op::either: {
      const std::optional<Truth> left = truth(a);
      const std::optional<Truth> right = truth(b);
      if (!left || !right) return Unsupported{};
      const bool inverted = op == Op::either;  // By De Morgan's law.
      const auto region = [&](const Truth& side) {
        return side.inverted == inverted ? side.region : complement(side.region);
      };
      Region common = intersect(region(*left), region(*right));
      return common.size() > kMostStretches ? Form(Unsupported{}) : Truth{std::move(common), inverted};
    }
    case Op::select:
    case Op::splice: {
      std::optional<Piecewise> if_true = piecewise(b);
      return rewrite_choice(truth(a), std::move(if_true), piecewise(c));
    }
    default:
      if (linear(a) && linear(b)) return rewrite_linear(op, a, b, ref);
      if (const auto* hinge = is_input(a) ? nullptr : std::get_if<Hinge>(&forms_[a]))
        return op == Op::multiply && !hinge->factor && linear(b) ? Form(Hinge{hinge->line, linear(b)})
                                                                 : Unsupported{};
      return rewrite_piecewise(op, a, b, ref);
  }
}

Conditioner::Form Conditioner::rewrite_linear(Op op, Ref a, Ref b, Ref ref) {
  const Linear left = linear(a).value_or(Linear{});
  const Linear right = linear(b).value_or(Linear{});
  switch (op) {
    case Op::add:
      return Linear{left.base + right.base, is_free(a)   ? right.slope
                                            : is_free(b) ? left.slope
                                                         : left.slope + right.slope};
    case Op::subtract:
      return Linear{left.base - right.base, is_free(b) ? left.slope : left.slope - right.slope};
    case Op::negate:
      return Linear{-left.base, -left.slope};
    case Op::multiply:
      if (!is_free(a) && !is_free(b)) return Unsupported{};
      return Linear{left.base * right.base, is_free(a) ? right.slope * left.base : left.slope * right.base};
    case Op::max:
      return is_input(b) && right.base.value() == 0 ? Form(Hinge{left}) : Unsupported{};
    case Op::exp:
      return Piecewise{{.terms = {{1.0, Term::Growth{ref, left.base, left.slope, exp(left.base)}}}}};
    default:
      return Unsupported{};
  }
}

Conditioner::Form Conditioner::rewrite_piecewise(Op op, Ref a, Ref b, Ref ref) {
  const bool unary = op == Op::negate || op == Op::log;
  std::optional<Piecewise> left = piecewise(a);
  std::optional<Piecewise> right = unary ? Piecewise{} : piecewise(b);
  if (!left || !right) return Unsupported{};
  switch (op) {
    case Op::add:
      return add(std::move(*left), std::move(*right));
    case Op::subtract:
      return add(std::move(*left), scale(std::move(*right), -1.0));
    case Op::negate:
      return scale(std::move(*left), -1.0);
    case Op::multiply:
      if (is_free(a) || is_free(b))
        return scale(std::move(is_free(a) ? *right : *left), graph_->real(is_free(a) ? a : b));
      if (count_terms(*left) * count_terms(*right) > kMostProductTerms) return Unsupported{};
      return multiply(*left, *right);
    case Op::divide: {
      if (is_free(b)) return scale(std::move(*left), 1.0 / graph_->real(b));
      const Term* term = only_term(*right);
      if (term == nullptr || !term->growth) return Unsupported{};
      const Term::Growth inverse{~b - 1, -term->growth->base, -term->growth->slope, exp(-term->growth->base)};
      return multiply(*left, {{.terms = {{1.0 / term->factor, inverse}}}});
    }
    case Op::log: {
      const Term* term = only_term(*left);
      if (term != nullptr && term->growth)
        return Linear{term->growth->base + log(term->factor), term->growth->slope};
      if (!may_approximate_) return Unsupported{};
      approximate_[ref] = 1;
      const auto [base, slope] = log_tangent(*left);
      return Linear{base, slope};
    }
    case Op::max:
    case Op::min: {
      const Piecewise gap = add(*left, scale(*right, -1.0));
      const std::optional<Truth> greater =
          gap.size() == 2 ? where_positive(gap[0], gap[1]) : where_positive(gap);
      return op == Op::max ? rewrite_choice(greater, left, right) : rewrite_choice(greater, right, left);
    }
    default:
      return Unsupported{};
  }
}

Conditioner::Form Conditioner::rewrite_choice(std::optional<Truth> truth, std::optional<Piecewise> if_true,
                                              std::optional<Piecewise> if_false) {
  if (!truth || !if_true || !if_false) return Unsupported{};
  if (truth->inverted) std::swap(if_true, if_false);
  Piecewise result = confine(*if_true, truth->region);
  if (!if_false->empty()) result = add(std::move(result), confine(*if_false, complement(truth->region)));
  return result.size() > kMostProductTerms ? Form(Unsupported{}) : result;
}

std::optional<Conditioner::Linear> Conditioner::linear(Ref ref) const {
  if (is_free(ref)) return Linear{graph_->real(ref), 0.0};
  const auto* line = std::get_if<Linear>(&forms_[ref]);
  return line != nullptr ? std::optional(*line) : std::nullopt;
}

std::optional<Piecewise> Conditioner::piecewise(Ref ref) {
  if (is_free(ref)) {
    const Real value = graph_->real(ref);
    return value.fixed() && value.value() == 0 ? Piecewise{} : Piecewise{{.terms = {{value, std::nullopt}}}};
  }
  auto* function = std::get_if<Piecewise>(&forms_[ref]);
  if (function == nullptr) return std::nullopt;
  if (--readers_[ref] > 0) return *function;
  Piecewise taken = std::move(*function);
  forms_[ref] = Unsupported{};
  return taken;
}

std::optional<Conditioner::Truth> Conditioner::truth(Ref ref) {
  if (is_free(ref))
    return Truth{{{.low = select(Mask(graph_->real(ref)), -kFarthestNormal, kFarthestNormal)}}};
  const auto* truth = std::get_if<Truth>(&forms_[ref]);
  return truth != nullptr ? std::optional(*truth) : std::nullopt;
}

std::optional<Conditioner::Truth> Conditioner::above(Ref a, Ref b, double tie) {
  if (const auto* hinge = is_input(a) ? nullptr : std::get_if<Hinge>(&forms_[a]))
    return hinge->factor && is_free(b) && tie < 0 ? where_above(hinge->line, *hinge->factor, graph_->real(b))
                                                  : std::nullopt;
  const std::optional<Linear> high = linear(a);
  const std::optional<Linear> low = linear(b);
  if (high && low)
    return where_positive(
        Linear{high->base - low->base + tie, is_free(b) ? high->slope : high->slope - low->slope});
  std::optional<Piecewise> left = piecewise(a);
  std::optional<Piecewise> right = piecewise(b);
  if (!left || !right) return std::nullopt;
  return where_positive(add(std::move(*left), scale(std::move(*right), -1.0)));
}

std::optional<Conditioner::Truth> Conditioner::where_positive(const Linear& line) {
  const Range slopes = bounds_(line.slope);
  if (std::max(-slopes.low, slopes.high) < kFlat)
    return Truth{{{.low = select(Mask(line.base), -kFarthestNormal, kFarthestNormal)}}};
  // A slope may be exactly 0 on some paths, and the root must then lie on the side that the base gives.
  const auto steepness = [](Real size) { return size + 1e-100; };
  if (Graph::decide(slopes.low >= 0)) return Truth{{{.low = line.base / -steepness(line.slope)}}};
  if (Graph::decide(slopes.high <= 0)) return Truth{{{.high = line.base / steepness(-line.slope)}}};
  const Mask rising(line.slope);
  const Real inside = min(max(line.base / steepness(abs(line.slope)), -kFarthestNormal), kFarthestNormal);
  return Truth{{{splice(rising, -inside, -kFarthestNormal), splice(rising, kFarthestNormal, inside)}}};
}

// If both lines rise, their product passes a level that is not negative just once while they are above 0.
std::optional<Conditioner::Truth> Conditioner::where_above(const Linear& hinged, const Linear& factor,
                                                           Real level) {
  const Range first = bounds_(hinged.slope);
  const Range second = bounds_(factor.slope);
  const bool rising = Graph::decide(first.low >= 0 && second.low >= 0);
  if (first.low == 0 && first.is_point()) return std::nullopt;
  if (!rising && !Graph::decide(first.high <= 0 && second.high <= 0)) return std::nullopt;
  require_not_negative(level);
  const Real one_way = hinged.base * factor.slope;
  const Real other_way = factor.base * hinged.slope;
  const Real square = hinged.slope * factor.slope;
  const Real linear = rising ? one_way + other_way : -(one_way + other_way);
  const Real gap = one_way - other_way;
  const Real radical = sqrt(gap * gap + square * level * 4.0);
  // The larger root, in the form in which nothing cancels. The guards send it far off if a flat line is not
  // above 0.
  const Mask is_positive(linear);
  const Real half_root =
      splice(is_positive, level - hinged.base * factor.base, (radical - linear) * 0.25 + 1e-150) /
      splice(is_positive, linear + radical, square + 1e-200);
  return Truth{{rising ? Stretch{.low = half_root * 2.0} : Stretch{.high = half_root * -2.0}}};
}

// One piece that is everywhere and one that is not, as in an option less its cap. Their sum may be 0 on a
// whole stretch, so this is only for choices in which ties do not matter.
std::optional<Conditioner::Truth> Conditioner::where_positive(const Piece& first, const Piece& second) {
  const Piece& whole = first.where.is_whole() ? first : second;
  const Piece& part = first.where.is_whole() ? second : first;
  if (!whole.where.is_whole()) return std::nullopt;
  const std::optional<Truth> on = where_positive(add({whole}, {{.terms = part.terms}}));
  const std::optional<Truth> off = where_positive(Piecewise{whole});
  if (!on || !off) return std::nullopt;
  const auto region = [](const Truth& truth) {
    return truth.inverted ? complement(truth.region) : truth.region;
  };
  Region both = intersect(region(*on), {part.where});
  for (const Stretch& stretch : intersect(region(*off), complement({part.where}))) both.push_back(stretch);
  return Truth{both};
}

// By Descartes' rule of signs, a sum of exponentials whose positive terms all grow faster than its negative
// ones, or all more slowly, changes sign once.
std::optional<Conditioner::Truth> Conditioner::where_positive(const Piecewise& function) {
  if (function.size() != 1 || !function[0].where.is_whole()) return std::nullopt;
  std::array<std::vector<Exponential>, 2> sides;  // Negative terms, then positive.
  std::array<Real, 2> last_exponents;
  for (const Term& term : function[0].terms) {
    const double factor = typical_(term.factor);
    if (factor == 0 && term.factor.fixed()) continue;
    const bool positive = Graph::decide(factor > 0);
    const Real size = positive ? term.factor : -term.factor;
    if (!size.fixed()) require_not_negative(size);
    sides[positive ? 1 : 0].push_back(
        term.growth ? Exponential{term.growth->at_zero * size, term.growth->slope} : Exponential{size, 0.0});
    last_exponents[positive ? 1 : 0] = term.growth ? term.growth->base + log(size) : log(size);
  }
  const auto& [negative, positive] = sides;
  if (negative.empty() || positive.empty()) return Truth{{Stretch{}}, positive.empty()};
  if (negative.size() + positive.size() == 2) {
    return where_positive(
        Linear{last_exponents[1] - last_exponents[0], positive[0].slope - negative[0].slope});
  }
  for (const bool rising : {true, false}) {
    const auto& fast = rising ? positive : negative;
    const auto& slow = rising ? negative : positive;
    const Real lead = extreme_slope(fast, -1) - extreme_slope(slow, 1);
    if (typical_(lead) < -kFlat || typical_(extreme_slope(fast, 1) - extreme_slope(slow, -1)) < kFlat)
      continue;
    if (!lead.fixed()) require_not_negative(lead);
    const Real root = crossing(fast, slow);
    return Truth{{rising ? Stretch{.low = root} : Stretch{.high = root}}};
  }
  return std::nullopt;
}

void Conditioner::require_not_negative(Real value) {
  if (bounds_(value).low >= 0) return;
  worst_ = worst_ ? (Mask(*worst_) && Mask(value)).distance() : value;
}

}  // namespace tightmc
