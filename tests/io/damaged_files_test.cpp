#include <lode/core/random.hpp>

#include "support/readers.hpp"
#include "support/test.hpp"

TEST_CASE("each reader takes its samples, and reads or refuses them cut short or damaged") {
  lode::Random random(1);
  for (const test::Reader& reader : test::every_reader()) {
    for (const std::string& sample : reader.samples) {
      INFO(reader.name << ": " << sample);
      REQUIRE(test::read_or_refuse(reader, sample));
      for (int trial = 0; trial < 40; ++trial) {
        std::string damaged = sample;
        damaged[random.below(sample.size())] = sample[random.below(sample.size())];
        if (trial % 2 == 0) damaged.resize(random.below(sample.size()));
        INFO("damaged to " << damaged);
        CHECK_NOTHROW(test::read_or_refuse(reader, damaged));
      }
    }
  }
}
