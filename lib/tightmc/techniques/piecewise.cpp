#include "tightmc/techniques/piecewise.hpp"

#include <algorithm>

namespace tightmc {
namespace {

Stretch overlap(const Stretch& a, const Stretch& b) {
  if (a.is_whole() || b.is_whole()) return a.is_whole() ? b : a;
  Stretch both{a.low && b.low ? max(*a.low, *b.low)
               : a.low        ? a.low
                              : b.low,
               a.high && b.high ? min(*a.high, *b.high)
               : a.high         ? a.high
                                : b.high};
  if (both.low && both.high) both.high = max(*both.high, *both.low);
  return both;
}

Ref identity(const Term& term) { return term.growth ? term.growth->identity : -1; }

// Terms stay in order of identity. Sums are built mostly from the left, so most go on at the end.
void add_term(std::vector<Term>& terms, const Term& term) {
  const auto before = [](const Term& a, const Term& b) { return identity(a) < identity(b); };
  const auto place = std::lower_bound(terms.begin(), terms.end(), term, before);
  if (place != terms.end() && identity(*place) == identity(term)) {
    place->factor += term.factor;
  } else {
    terms.insert(place, term);
  }
}

Term product(const Term& a, const Term& b) {
  if (!a.growth || !b.growth) return {a.factor * b.factor, a.growth ? a.growth : b.growth};
  const Real base = a.growth->base + b.growth->base;
  const Real fresh = Graph::current().append(Op::negate, {base});  // Any new node gives a new identity.
  return {a.factor * b.factor,
          Term::Growth{fresh.node(), base, a.growth->slope + b.growth->slope, exp(base)}};
}

// The chance that z + shift lies on the stretch, always from the nearer tail, so that nothing cancels.
Real chance(const Stretch& where, Real shift) {
  if (!where.low) return where.high ? normal_cdf(*where.high - shift) : 1.0;
  if (!where.high) return normal_cdf(shift - *where.low);
  const Real low = *where.low - shift;
  const Real high = *where.high - shift;
  const Mask upper(low + high);
  return normal_cdf(splice(upper, -low, high)) - normal_cdf(splice(upper, -high, low));
}

}  // namespace

Region intersect(const Region& a, const Region& b) {
  Region both;
  for (const Stretch& first : a) {
    for (const Stretch& second : b) both.push_back(overlap(first, second));
  }
  return both;
}

Region complement(const Region& region) {
  Region rest{Stretch{}};
  for (const Stretch& stretch : region) {
    Region outside;
    if (stretch.low) outside.push_back({.high = stretch.low});
    if (stretch.high) outside.push_back({.low = stretch.high});
    rest = intersect(rest, outside);
  }
  return rest;
}

Piecewise add(Piecewise a, Piecewise b) {
  if (a.size() == 1 && b.size() == 1 && a[0].where.is_whole() && b[0].where.is_whole()) {
    if (a[0].terms.size() < b[0].terms.size()) std::swap(a, b);
    for (const Term& term : b[0].terms) add_term(a[0].terms, term);
    return a;
  }
  a.insert(a.end(), std::make_move_iterator(b.begin()), std::make_move_iterator(b.end()));
  return a;
}

Piecewise scale(Piecewise function, Real factor) {
  for (Piece& piece : function) {
    for (Term& term : piece.terms) term.factor *= factor;
  }
  return function;
}

Piecewise multiply(const Piecewise& a, const Piecewise& b) {
  Piecewise result;
  for (const Piece& first : a) {
    for (const Piece& second : b) {
      Piece& piece = result.emplace_back(Piece{overlap(first.where, second.where), {}});
      for (const Term& left : first.terms) {
        for (const Term& right : second.terms) add_term(piece.terms, product(left, right));
      }
    }
  }
  return result;
}

Piecewise confine(const Piecewise& function, const Region& region) {
  Piecewise result;
  for (const Piece& piece : function) {
    for (const Stretch& stretch : region) result.push_back({overlap(piece.where, stretch), piece.terms});
  }
  return result;
}

Real mean_of_growth(const Stretch& where, Real slope) {
  return chance(where, slope) * exp(slope * slope * 0.5);
}

Real value_at(const Piecewise& function, Real z) {
  Real total = 0.0;
  for (const auto& [where, terms] : function) {
    Real sum = 0.0;
    for (const Term& term : terms) {
      sum += term.growth ? exp(term.growth->slope * z + term.growth->base) * term.factor : term.factor;
    }
    const Mask above = where.low ? z > *where.low : Mask(true);
    total += splice(above && (where.high ? z <= *where.high : Mask(true)), sum, 0.0);
  }
  return total;
}

std::optional<std::pair<Real, Real>> log_tangent(const Piecewise& function) {
  constexpr double kSteepest = 0.7;  // Unless the exponential's own slope is more.
  std::optional<Term::Growth> growth;
  Real size;
  for (const Piece& piece : function) {
    for (const Term& term : piece.terms) {
      if (!term.growth) continue;
      if (growth) return std::nullopt;
      growth = term.growth;
      size = abs(term.factor) * term.growth->at_zero;
    }
  }
  if (!growth) return std::nullopt;
  const Real value = max(value_at(function, 0.0), 1e-300);
  const Real steepest = max(kSteepest / (abs(growth->slope) + 1e-9), 1.0);
  return std::pair(log(value), growth->slope * (size / max(value, size / steepest)));
}

Real heart(const Piecewise& function) {
  std::optional<Real> nearest;
  for (const auto& [where, terms] : function) {
    const bool grows = !where.high && !terms.empty() && terms.back().growth;
    Real z = grows ? terms.back().growth->slope * 1.5 : 0.0;
    if (where.low) z = max(z, *where.low);
    if (where.high) z = min(z, *where.high);
    nearest = nearest ? splice(z * z < *nearest * *nearest, z, *nearest) : z;
  }
  return min(max(nearest.value_or(0.0), -kFarthestNormal), kFarthestNormal);
}

Real mean_over_normal(const Piecewise& function) {
  Real total = 0.0;
  for (const Piece& piece : function) {
    for (const Term& term : piece.terms) {
      if (!term.growth) {
        total += chance(piece.where, 0.0) * term.factor;
        continue;
      }
      total += mean_of_growth(piece.where, term.growth->slope) * term.factor * term.growth->at_zero;
    }
  }
  return total;
}

}  // namespace tightmc
