#include "tightmc/techniques/conditioning.hpp"

#include <algorithm>

namespace tightmc {
namespace {

// Past these, the closed form would cost more than the paths that it saves.
constexpr std::size_t kMostStretches = 4;
constexpr std::size_t kMostProductTerms = 4096;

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

}  // namespace

Conditioner::Conditioner(Real normal, bool may_approximate)
    : graph_(&Graph::current()),
      signs_(*graph_),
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
  signs_.forget_assumptions();
  read(value.node());
  const std::optional<Piecewise> function = piecewise(value.node());
  if (!function || (!on_trust && (signs_.has_assumptions() || is_approximate(value)))) return std::nullopt;
  return signs_.if_assumptions_hold(mean_over_normal(*function));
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
      Region common = intersect(left->where_is(!inverted), right->where_is(!inverted));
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
      const auto tangent = may_approximate_ ? log_tangent(*left) : std::nullopt;
      if (!tangent) return Unsupported{};
      approximate_[ref] = 1;
      return Linear{tangent->first, tangent->second};
    }
    case Op::max:
    case Op::min: {
      const Piecewise gap = add(*left, scale(*right, -1.0));
      const std::optional<Truth> greater =
          gap.size() == 2 ? signs_.where_positive(gap[0], gap[1]) : signs_.where_positive(gap);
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

std::optional<Linear> Conditioner::linear(Ref ref) const {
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

std::optional<Truth> Conditioner::truth(Ref ref) {
  if (is_free(ref))
    return Truth{{{.low = select(Mask(graph_->real(ref)), -kFarthestNormal, kFarthestNormal)}}};
  const auto* truth = std::get_if<Truth>(&forms_[ref]);
  return truth != nullptr ? std::optional(*truth) : std::nullopt;
}

std::optional<Truth> Conditioner::above(Ref a, Ref b, double tie) {
  if (const auto* hinge = is_input(a) ? nullptr : std::get_if<Hinge>(&forms_[a]))
    return hinge->factor && is_free(b) && tie < 0
               ? signs_.where_above(hinge->line, *hinge->factor, graph_->real(b))
               : std::nullopt;
  const std::optional<Linear> high = linear(a);
  const std::optional<Linear> low = linear(b);
  if (high && low)
    return signs_.where_positive(
        Linear{high->base - low->base + tie, is_free(b) ? high->slope : high->slope - low->slope});
  std::optional<Piecewise> left = piecewise(a);
  std::optional<Piecewise> right = piecewise(b);
  if (!left || !right) return std::nullopt;
  return signs_.where_positive(add(std::move(*left), scale(std::move(*right), -1.0)));
}

}  // namespace tightmc
