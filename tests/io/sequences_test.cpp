#include <lode/core/random.hpp>
#include <lode/io/mash_json.hpp>
#include <lode/io/sequences.hpp>

#include "support/test.hpp"

namespace {

std::string records_of(const std::string& text) {
  std::istringstream in(text);
  std::string all;
  for (lode::SequenceReader reader(in); reader.next();) {
    all += lode::detail::concat(reader.name(), '=', reader.sequence(), ';');
  }
  return all;
}

std::vector<lode::MashSketch> from_json(const std::string& text) {
  std::istringstream in(text);
  return lode::read_mash_json(in);
}

}  // namespace

TEST_CASE("FASTA and FASTQ give the same records, however they are wrapped") {
  for (const std::string text : {">a first\nACGT\n>empty\n>b\nggN\n",
                                 "; note\r\n>a\r\nAC\r\n\r\nG T \r\n>empty\r\n> b\r\nggN",
                                 "@a first\nACGT\n+\n@III\n@empty\n\n+\n\n@b\nggN\n+b\n>+I\n",
                                 "@a\nAC\nGT\n+\nII\n@I\n@empty\n+\n@b\nggN\n+\nIII"}) {
    CHECK(records_of(text) == "a=ACGT;empty=;b=ggN;");
  }
  CHECK(records_of("").empty());
}

TEST_CASE("a long record read in pieces gives the sketch of the whole") {
  lode::Random random(1);
  std::string bases;
  std::string text = ">long";
  for (int i = 0; i < 200'000; ++i) {
    text.append(i % 61 == 0 ? "\n" : "").push_back(bases.append(1, "ACGT"[random.below(4)]).back());
  }
  lode::GenomeSketch whole;
  whole.insert_sequence(bases);
  std::istringstream in(text);
  lode::GenomeSketch in_pieces;
  CHECK(lode::SequenceReader(in).next_into(in_pieces));
  CHECK((test::saved(in_pieces) == test::saved(whole)));
}

TEST_CASE("damaged sequence files are named by record") {
  CHECK_ERROR("record 1 starts with \"ACGT\"", records_of("ACGT\n"));
  CHECK_ERROR("record 2, \"b\", has 4 bases and 2 qualities",
              records_of("@a\nA\n+\nI\n@b\nACGT\n+\nII"));
  CHECK_ERROR("cut short", records_of("@a\nACGT\n"));
}

TEST_CASE("Mash's dump is read whole or refused") {
  const std::string dump =
      R"({"kmer":15,"alphabet":"ACGT","preserveCase":false,"canonical":true,"sketchSize":3,
    "hashType":"MurmurHash3_x64_128","hashBits":32,"hashSeed":7,"sketches":[
    {"name":"a "b"","length":99,"comment":"the "name" of it","hashes":[1,5,9],"counts":[1,1,2]},
    {"name" : "c", "length" : 0, "comment" : "", "hashes" : [ ]}]})";
  const auto sketches = from_json(dump);
  REQUIRE(sketches.size() == 2);
  CHECK((sketches[0].name() == "a \"b\"" && sketches[0].length() == 99 && sketches[0].k() == 15 &&
         sketches[0].seed() == 7));
  CHECK(sketches[0].hashes() == std::vector<std::uint64_t>{1, 5, 9});
  CHECK(sketches[1].empty());
  for (std::size_t size = 0; size < dump.size(); ++size) {
    CHECK_THROWS_AS(from_json(dump.substr(0, size)), lode::Error);
  }
  CHECK(from_json(dump + "\n" + std::string(dump).replace(dump.find("15"), 2, "16")).at(2).k() ==
        16);
  CHECK_ERROR("DNA", from_json(std::string(dump).replace(dump.find("ACGT"), 4, "ACDE")));
}
