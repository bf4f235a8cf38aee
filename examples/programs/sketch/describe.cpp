#include "sketch/describe.hpp"

#include "common/text.hpp"

#include <sstream>

namespace programs {
namespace {

using Records = Report::Records;

class Describer {
 public:
  Describer(const Description& wanted, Report& report) : wanted_(&wanted), report_(&report) {}

  template <lode::Hasher H>
  Records operator()(const lode::BasicHyperLogLog<H>& sketch) {
    count("distinct", sketch);
    settings("HyperLogLog", {{"precision", static_cast<std::uint64_t>(sketch.precision())},
                             {"seed", sketch.seed()}});
    return {};
  }

  Records operator()(const lode::MinHash& sketch) {
    count("distinct", sketch);
    settings("MinHash", {{"slots", sketch.slots()}, {"seed", sketch.seed()}});
    return {};
  }

  Records operator()(const lode::LshIndex& index) {
    total("documents", index.size());
    report_->set("threshold", index.threshold());
    settings(formatted("LSH index at similarity {}", index.threshold()),
             {{"bands", index.bands()}, {"band_slots", index.band_slots()}});
    return {};
  }

  template <class Hasher>
  Records operator()(const lode::BasicGenomeSketch<Hasher>& sketch) {
    report_->set("name", sketch.name());
    report_->line("name: " + sketch.name());
    total("length", sketch.length());
    count("distinct", sketch);
    settings(formatted("genome under {}", Hasher::name),
             {{"k", sketch.k()}, {"size", sketch.size()}, {"seed", sketch.seed()}});
    return {};
  }

  Records operator()(const lode::AmsSketch& sketch) {
    measure("norm", sketch.norm(), 1 - sketch.delta());
    measure("second_moment", sketch.second_moment(), 1 - sketch.delta());
    settings(formatted("AMS, epsilon {}", sketch.epsilon()), {{"seed", sketch.seed()}});
    return {};
  }

  Records operator()(const lode::NormSketch& sketch) {
    measure("norm", sketch.norm(wanted_->confidence), wanted_->confidence);
    settings(formatted("{}-norm", sketch.p()),
             {{"projections", sketch.projections()}, {"seed", sketch.seed()}});
    return {};
  }

  Records operator()(const lode::CountSketch& sketch) {
    settings("Count Sketch",
             {{"width", sketch.width()}, {"depth", sketch.depth()}, {"seed", sketch.seed()}});
    if (sketch.recover() == 0) return {};
    Records entries{{"index", "value", "lower", "upper"}};
    for (const auto& [index, value] : sketch.largest(wanted_->items, wanted_->confidence)) {
      entries.rows.push_back({index, value.value, value.lower, value.upper});
    }
    return table("largest", entries);
  }

  Records operator()(const lode::CountMin& sketch) {
    total("total", sketch.total());
    settings("Count-Min",
             {{"width", sketch.width()}, {"depth", sketch.depth()}, {"seed", sketch.seed()}});
    return {};
  }

  Records operator()(const lode::BloomFilter& filter) {
    count("distinct", filter);
    report_->set("false_positive_rate", filter.false_positive_rate());
    report_->line(formatted("false positive rate: {:.3g}", filter.false_positive_rate()));
    settings("Bloom filter", {{"bits", filter.bits()}, {"seed", filter.seed()}});
    return {};
  }

  template <class T>
  Records operator()(const lode::QuantileSketch<T>& sketch) {
    total("total", sketch.total());
    report_->set("rank_error", sketch.rank_error(wanted_->confidence));
    settings("KLL", {{"k", sketch.k()}});
    Records quantiles{{"share", "value", "lower", "upper"}};
    for (const double share : sketch.empty() ? std::span<const double>() : wanted_->shares) {
      const lode::Estimate value = sketch.quantile_estimate(share, wanted_->confidence);
      quantiles.rows.push_back({share, value.value, value.lower, value.upper});
    }
    return table("quantiles", quantiles);
  }

  template <class Item>
  Records operator()(const lode::FrequentItems<Item>& sketch) {
    total("total", sketch.total());
    total("max_error", sketch.max_error());
    settings("frequent items", {{"capacity", sketch.capacity()}});
    Records items{{"lower", "upper", "item"}};
    for (const auto& [item, bounds] : sketch.top(wanted_->items)) {
      items.rows.push_back({static_cast<std::uint64_t>(bounds.lower),
                            static_cast<std::uint64_t>(bounds.upper), item});
    }
    return table("top", items);
  }

 private:
  static std::string in_words(std::string key) {
    std::ranges::replace(key, '_', ' ');
    return key;
  }

  void count(const std::string& key, const auto& sketch) {
    const lode::Estimate estimate = sketch.estimate(wanted_->confidence);
    report_->set(key, estimate);
    report_->set("confidence", wanted_->confidence);
    report_->line(formatted("{}: {}", key, describe_count(estimate, wanted_->confidence)));
  }

  void measure(const std::string& key, const lode::Estimate& estimate, double confidence) {
    report_->set(key, estimate);
    report_->set("confidence", confidence);
    report_->line(formatted("{}: {}", in_words(key), describe_measure(estimate, confidence)));
  }

  void total(const std::string& key, std::uint64_t value) {
    report_->set(key, value);
    report_->line(formatted("{}: {}", in_words(key), with_commas(static_cast<double>(value))));
  }

  void settings(std::string text,
                std::initializer_list<std::pair<const char*, std::uint64_t>> values) {
    for (const auto& [key, value] : values) {
      report_->set(key, value);
      text += formatted(", {} {}", in_words(key), value);
    }
    report_->line("sketch: " + text);
  }

  Records table(const std::string& key, const Records& records) {
    report_->set(key, records);
    report_->table(records);
    return records;
  }

  const Description* wanted_;
  Report* report_;
};

template <std::size_t Kind = 0>
AnySketch load_kind(std::istream& in, const lode::SavedType& type) {
  if constexpr (Kind == std::variant_size_v<AnySketch>) {
    lode::detail::fail("this holds a ", lode::detail::excerpt(type.kind),
                       type.hasher.empty() ? "" : " under the hasher ", type.hasher,
                       ", which is not a sketch that lode-sketch knows");
  } else {
    using Sketch = std::variant_alternative_t<Kind, AnySketch>;
    lode::SavedType known = Sketch::saved_type();
    known.version = type.version;
    return type == known ? lode::load<Sketch>(in) : load_kind<Kind + 1>(in, type);
  }
}

}  // namespace

Records describe(const AnySketch& sketch, const Description& wanted, Report& report) {
  report.set("kind", std::visit([](const auto& held) { return held.saved_type().kind; }, sketch));
  return std::visit(Describer(wanted, report), sketch);
}

std::vector<AnySketch> load_sketches(const std::string& bytes) {
  std::istringstream in(bytes);
  // An image's second byte is a small version number, which no text has.
  if (bytes.size() >= 8 && bytes[1] > 0 && bytes[1] < '\t') {
    return {std::visit([](auto sketch) { return AnySketch(std::move(sketch)); },
                       lode::read_datasketches(in))};
  }
  std::vector<AnySketch> sketches;
  do {
    sketches.push_back(load_kind(in, lode::peek(in)));
  } while (in.rdbuf()->in_avail() > 0);
  return sketches;
}

}  // namespace programs
