#include <lode/sketch.hpp>

#include <iostream>
#include <string>
#include <vector>

namespace {

bool frequencies() {
  lode::CountMin counts({.width = 4096, .depth = 5});
  counts.insert("/home", 3);
  const lode::Estimate visits = counts.estimate("/home");

  lode::FrequentItems<std::string> pages({.capacity = 1024});
  pages.insert_all(std::vector<std::string>{"/home", "/help", "/home"});
  for (const auto& [page, count] : pages.top(10)) std::cout << page << ' ' << count.lower << '\n';

  return visits.value == 3 && pages.majority().has_value();
}

bool quantiles() {
  lode::QuantileSketch<float> latency({.k = 200});
  latency.insert_all(std::vector<float>{12, 15, 11, 240});
  const float median = latency.quantile(0.5);
  const lode::Estimate share_in_time = latency.rank(100);

  return median == 12 && share_in_time.value == 0.75;
}

bool membership() {
  lode::BloomFilter filter({.capacity = 1'000'000, .false_positive_rate = 0.01});
  filter.insert("alice");
  const bool maybe_seen = filter.contains("alice");

  return maybe_seen;
}

bool similarity() {
  lode::MinHash a({.slots = 128});
  lode::MinHash b({.slots = 128});
  a.insert_all(lode::word_shingles("It was the best of times, it was the worst of times"));
  b.insert_all(lode::word_shingles("it was the best of times; it was the worst of crimes"));
  const lode::Estimate overlap = lode::jaccard(a, b);

  lode::LshIndex index({.threshold = 0.5});
  index.insert(a);
  const std::vector<lode::LshMatch> matches = index.query(b);  // .id and .similarity

  return overlap.value > 0.7 && matches.size() == 1;
}

bool genomes() {
  lode::GenomeSketch g({.k = 21, .size = 1000});
  lode::GenomeSketch h({.k = 21, .size = 1000});
  g.insert_sequence("AGCTTTTCATTCTGACTGCAACGGGCAATATG");
  h.insert_sequence("agcttttcattctgactgcaacgggcaatatc");
  const lode::MashDistance d = lode::mash_distance(g, h);  // .value .shared .sampled .p_value

  return d.shared == 11 && d.sampled == 13;
}

bool turnstile() {
  lode::AmsSketch f2({.epsilon = 0.05, .delta = 0.01});
  f2.update("alice", 10);
  f2.update("alice", -7);
  const lode::Estimate sum_of_squares = f2.second_moment();  // .value is 9

  return sum_of_squares.value == 9;
}

}  // namespace

int main() {
  return frequencies() && quantiles() && membership() && similarity() && genomes() && turnstile()
             ? 0
             : 1;
}
