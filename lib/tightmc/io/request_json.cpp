#include "tightmc/io/request_json.hpp"

#include <fmt/core.h>

#include "tightmc/io/cells.hpp"
#include "tightmc/io/field.hpp"
#include "tightmc/spelling.hpp"

// The overloads of read() are static, not in an unnamed namespace, so that Field finds them by argument.
namespace tightmc {

// The market and the model.

static void read(const Field& field, Rate& rate) {
  if (field.is_object()) {
    auto& curve = rate.emplace<ZeroCurve>();
    field.unpack({need("times", curve.times), need("zero_rates", curve.zero_rates)});
  } else {
    rate = field.as<double>();
  }
}

static void read(const Field& field, Volatility& volatility) {
  if (field.is_object()) {
    auto& curve = volatility.emplace<VolatilityCurve>();
    field.unpack({need("times", curve.times), need("vols", curve.vols)});
  } else {
    volatility = field.as<double>();
  }
}

template <class T>
static void read(const Field& field, PerAsset<T>& values) {
  values = field.is_array() ? field.as<std::vector<T>>() : std::vector<T>{field.as<T>()};
}

static void read(const Field& field, ForwardCurve& curve) {
  field.unpack({need("times", curve.times), need("prices", curve.prices)});
}

static void read(const Field& field, Dividend& dividend) {
  field.unpack({need("time", dividend.time), need("amount", dividend.amount)});
}

void read(const Field& field, Market& market) {
  field.unpack({need("spot", market.spot), may("rate", market.rate),
                may("dividend_yield", market.dividend_yield), may("forwards", market.forwards),
                may("dividends", market.dividends), may("underlying", market.underlying),
                may("currency", market.currency), may("date", market.date),
                may("day_count", market.day_count)});
}

static void read(const Field& field, Gbm& gbm) {
  field.unpack({allow("type"), need("volatility", gbm.volatility), may("correlation", gbm.correlation)});
}

static void read(const Field& field, Heston& heston) {
  field.unpack({allow("type"), need("v0", heston.v0), need("kappa", heston.kappa),
                need("theta", heston.theta), need("sigma", heston.sigma), need("rho", heston.rho)});
}

// The products.

static void read(const Field& field, Schedule& schedule) {
  if (field.is_number()) {
    schedule = field.as<int>();
  } else if (field.is_array()) {
    schedule = field.as<std::vector<Time>>();
  } else if (field.is_object()) {
    auto& rule = schedule.emplace<DateRule>();
    field.unpack({need("start", rule.start), need("end", rule.end), need("frequency", rule.frequency),
                  may("calendar", rule.calendar)});
  } else if (field.is("continuous")) {
    schedule = Continuous{};
  } else {
    field.refuse(
        "use a count, a list of times, a rule with start, end, frequency and calendar, or continuous");
  }
}

static void read(const Field& field, Strike& strike) {
  if (!field.is_number() && !field.is("floating")) field.refuse("use a number, or floating");
  strike = field.is_number() ? Strike(field.as<double>()) : Floating{};
}

static void read(const Field& field, PastFixings& past) {
  if (field.is_array()) {
    past = field.as<std::vector<double>>();
  } else if (!field.is_object()) {
    field.refuse("use a list of values, values by date, or a count and an average");
  } else if (field.find("count") || field.find("average")) {
    auto& summary = past.emplace<FixingSummary>();
    field.unpack({need("count", summary.count), need("average", summary.average)});
  } else {
    auto& dated = past.emplace<DatedFixings>();
    for (const auto& [key, value] : field.members()) {
      const std::optional<Date> date = read_iso_date(key, field.path());
      if (!date || !dated.emplace(*date, value.as<double>()).second) {
        throw InputError(fmt::format("{} has the key {}; use each date once, written as 2027-03-31",
                                     field.path(), quote(key)));
      }
    }
  }
}

static void read(const Field& field, Barrier::Level& barrier) {
  field.unpack({need("kind", barrier.kind), need("level", barrier.level), may("rebate", barrier.rebate),
                may("monitoring", barrier.monitoring), may("hit", barrier.hit)});
}

static void read(const Field& field, DoubleBarrier::Corridor& barrier) {
  field.unpack({need("kind", barrier.kind), need("lower", barrier.lower), need("upper", barrier.upper),
                may("monitoring", barrier.monitoring), may("hit", barrier.hit)});
}

/// Reads the keys that every option has, and its `own`.
template <class Option, class... Keys>
static void unpack_option(const Field& field, Option& option, Keys... own) {
  field.unpack({allow("type"), need("right", option.right), need("expiry", option.expiry), own...,
                may("payment", option.payment)});
}

static void read(const Field& field, European& option) {
  unpack_option(field, option, need("strike", option.strike));
}

static void read(const Field& field, Digital& option) {
  unpack_option(field, option, need("strike", option.strike), may("payout", option.payout),
                may("amount", option.amount));
}

static void read(const Field& field, Asian& option) {
  unpack_option(field, option, need("strike", option.strike), need("fixings", option.fixings),
                may("average", option.average), may("past_fixings", option.past_fixings));
}

static void read(const Field& field, Barrier& option) {
  unpack_option(field, option, need("strike", option.strike), need("barrier", option.barrier));
}

static void read(const Field& field, DoubleBarrier& option) {
  unpack_option(field, option, need("strike", option.strike), need("barrier", option.barrier));
}

static void read(const Field& field, Lookback& option) {
  unpack_option(field, option, need("strike", option.strike), may("monitoring", option.monitoring),
                may("extreme", option.extreme));
}

static void read(const Field& field, ForwardStart& option) {
  unpack_option(field, option, need("start", option.start), may("moneyness", option.moneyness));
}

static void read(const Field& field, Basket& option) {
  unpack_option(field, option, need("strike", option.strike), may("on", option.on),
                may("weights", option.weights));
}

static void read(const Field& field, Bermudan& option) {
  unpack_option(field, option, need("strike", option.strike), need("exercise", option.exercise),
                may("on", option.on), may("weights", option.weights));
}

static void read(const Field& field, American& option) {
  unpack_option(field, option, need("strike", option.strike), may("on", option.on),
                may("weights", option.weights));
}

static void read(const Field& field, std::map<std::string, Parameter>& parameters) {
  for (const auto& [name, value] : field.members()) {
    Parameter& parameter = parameters[std::string(name)];
    if (value.is_flag()) {
      parameter = value.as<bool>() ? 1 : 0;
    } else if (value.is_array()) {
      parameter = value.as<std::vector<Time>>();
    } else if (value.is_object()) {
      parameter = std::get<DateRule>(value.as<Schedule>());
    } else {
      parameter = value.is_text() ? Parameter(value.as<Date>()) : value.as<double>();
    }
  }
}

static void read(const Field& field, Script& script) {
  field.unpack({allow("type"), may("source", script.source), may("file", script.file),
                need("expiry", script.expiry), may("parameters", script.parameters),
                may("payment", script.payment)});
}

/// A value of the key `type`, and the alternative of a variant that it stands for.
template <class Alternative>
struct Typed {
  std::string_view name;
};

template <class Variant, class... Alternatives>
static void read_typed(const Field& field, Variant& value, Typed<Alternatives>... types) {
  const auto names = name_list(types.name...);
  const std::string_view name = names.at(field.at("type").choice(names));
  ((types.name == name ? read(field, value.template emplace<Alternatives>()) : void()), ...);
}

static void read(const Field& field, Model& model) {
  read_typed(field, model, Typed<Gbm>{"gbm"}, Typed<Heston>{"heston"});
}

static void read(const Field& field, Product& product) {
  read_typed(field, product, Typed<European>{"european"}, Typed<Digital>{"digital"}, Typed<Asian>{"asian"},
             Typed<Barrier>{"barrier"}, Typed<DoubleBarrier>{"double_barrier"}, Typed<Lookback>{"lookback"},
             Typed<ForwardStart>{"forward_start"}, Typed<Basket>{"basket"}, Typed<Bermudan>{"bermudan"},
             Typed<American>{"american"}, Typed<Script>{"script"});
}

// The method.

void read(const Field& field, Coefficients& coefficients) {
  coefficients = field.is_array() ? Coefficients(field.as<std::vector<double>>()) : field.as<Fit>();
}

void read(const Field& field, std::optional<std::vector<Technique>>& techniques) {
  if (field.is_null() || field.is("auto")) return;
  if (!field.is_array()) field.refuse("use auto, or a list of techniques");
  techniques = field.as<std::vector<Technique>>();
}

static void read(const Field& field, std::map<Greek, double>& tolerances) {
  for (const auto& [key, value] : field.members()) {
    tolerances[static_cast<Greek>(key_among(key, field, kNames<Greek>))] = value.as<double>();
  }
}

static void read(const Field& field, Method& method) {
  field.unpack({may("tolerance", method.tolerance), may("relative_tolerance", method.relative_tolerance),
                may("time_limit", method.time_limit), may("paths", method.paths),
                may("confidence", method.confidence), may("seed", method.seed),
                may("techniques", method.techniques), may("allow_exact", method.allow_exact),
                may("coefficients", method.coefficients), may("allocation", method.allocation),
                may("construction", method.construction), may("steps_per_year", method.steps_per_year),
                may("greek_method", method.greek_method), may("greek_tolerance", method.greek_tolerance),
                may("greek_relative_tolerance", method.greek_relative_tolerance)});
}

static void read(const Field& field, std::vector<Greek>& greeks) {
  if (field.is_array()) {
    for (const Field& item : field.items()) greeks.push_back(item.as<Greek>());
  } else if (!field.is_flag()) {
    field.refuse("use true, or a list of Greeks");
  } else if (field.as<bool>()) {
    greeks = {Greek::all};
  }
}

Request request_from_json(const Json& value) {
  const Field field(value);
  Request request;
  field.unpack({allow("id"), need("market", request.market), need("model", request.model),
                need("product", request.product), may("method", request.method),
                may("greeks", request.greeks), may("quantity", request.quantity), allow("tags")});
  if (const auto id = field.find("id"); id && !id->is_null()) {
    request.id = id->is_number() ? to_text(id->json()) : id->as<std::string>();
  }
  if (const auto tags = field.find("tags"); tags && tags->members().size() > kMostTags) {
    tags->refuse(fmt::format("use at most {} keys", kMostTags));
  }
  return request;
}

Model model_from_json(const Json& value, const std::string& path) { return Field(value, path).as<Model>(); }

void check_settings(const Json& value) {
  Request request;
  Field(value).unpack({may("method", request.method), may("greeks", request.greeks)});
}

void check_market(const Json& value) {
  const Field field(value);
  field.unpack({allow("market"), allow("model")});
  Request request;
  for (const Key& key : {may("market", request.market), may("model", request.model)}) {
    try {
      key.read(field.at(key.name), key.target);
    } catch (const MissingKey&) {
      continue;  // Each trade may give it.
    }
  }
}

}  // namespace tightmc
