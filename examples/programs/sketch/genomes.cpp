#include <lode/core/parallel.hpp>
#include <lode/io/mash_json.hpp>
#include <lode/io/sequences.hpp>
#include <lode/sketch/genome_distance.hpp>

#include "common/input.hpp"
#include "common/output.hpp"
#include "common/report.hpp"
#include "common/text.hpp"
#include "sketch/commands.hpp"

namespace programs {
namespace {

struct GenomesCommand : CommonOptions {
  std::string reference;
  std::int64_t k = 0;
  std::int64_t size = 0;
  std::int64_t min_copies = 1;
  bool reads = false;
  bool individual = false;
  bool containment = false;
  double max_distance = 1;
  std::string hasher = "mash";
  std::string output;
  std::string save;
};

template <class Sketch>
std::vector<Sketch> sketch_sequences(Input& input, const lode::GenomeSketchOptions& settings,
                                     bool individual) {
  std::vector<Sketch> sketches;
  lode::SequenceReader reader(input.stream());
  Sketch sketch(settings);
  while (reader.next_into(sketch)) {
    sketch.set_name(individual ? std::string(reader.name()) : input.name());
    if (individual) sketches.push_back(std::exchange(sketch, Sketch(settings)));
  }
  if (!individual && reader.records() > 0) sketches.push_back(std::move(sketch));
  if (sketches.empty()) throw lode::Error("there is no FASTA or FASTQ record");
  return sketches;
}

template <class Sketch>
std::vector<Sketch> sketches_in(const std::string& path, const lode::GenomeSketchOptions& settings,
                                bool individual) {
  return read_input(path, [&](Input& input) {
    if (path.ends_with(".msh")) {
      throw lode::Error("this is Mash's binary format; expected the output of mash info -d");
    }
    if constexpr (std::same_as<Sketch, lode::MashSketch>) {
      if (input.starts_with("{") || path.ends_with(".json")) {
        return lode::read_mash_json(input.stream());
      }
    }
    if (!input.starts_with(lode::detail::saved_magic)) {
      return sketch_sequences<Sketch>(input, settings, individual);
    }
    std::vector<Sketch> sketches;
    while (!input.at_end()) sketches.push_back(lode::load<Sketch>(input.stream()));
    return sketches;
  });
}

/// Writes rows as `mash dist` does, or keeps them for JSON.
template <class Sketch>
class DistanceWriter {
 public:
  DistanceWriter(const GenomesCommand& options, std::ostream* out) : options_(&options), out_(out) {
    if (options.containment) {
      records_.columns.insert(records_.columns.end(), {"query_in_reference", "reference_in_query"});
    }
  }

  void compare(const Sketch& query, std::span<const Sketch> references) {
    const auto distances = lode::distances_to(query, references, {.threads = options_->threads});
    for (std::size_t i = 0; i < distances.size(); ++i) {
      if (distances[i].value <= options_->max_distance) write(references[i], query, distances[i]);
    }
  }

  [[nodiscard]] const Report::Records& records() const { return records_; }

 private:
  void write(const Sketch& reference, const Sketch& query, const lode::MashDistance& distance) {
    std::vector<double> shares;
    if (options_->containment) {
      shares = {lode::containment(query, reference).value,
                lode::containment(reference, query).value};
    }
    if (options_->json) {
      records_.rows.push_back({reference.name(), query.name(), distance.value, distance.lower,
                               distance.upper, distance.p_value, std::uint64_t{distance.shared},
                               std::uint64_t{distance.sampled}});
      records_.rows.back().insert(records_.rows.back().end(), shares.begin(), shares.end());
    }
    if (out_ == nullptr) return;
    *out_ << formatted("{}\t{}\t{:g}\t{:g}\t{}/{}", reference.name(), query.name(), distance.value,
                       distance.p_value, distance.shared, distance.sampled);
    for (const double share : shares) *out_ << formatted("\t{:g}", share);
    *out_ << '\n';
  }

  const GenomesCommand* options_;
  std::ostream* out_;
  Report::Records records_{
      {"reference", "query", "distance", "lower", "upper", "p_value", "shared", "sampled"}};
};

template <class Sketch>
void check_sketches(std::vector<Sketch>& sketches, const Sketch& model, Report& report) {
  for (Sketch& sketch : sketches) {
    sketch.set_name(printable(sketch.name()));
    lode::detail::naming_source({sketch.name()}, [&] { model.require_comparable(sketch); });
    if (sketch.empty()) {
      report.note(sketch.name(),
                  {"there is no k-mer to compare, so its distances are unknown and shown as 1"});
    }
    if (sketch.skipped_kmers() > 0) {
      report.note(sketch.name(),
                  {formatted("k-mers skipped for a letter other than A, C, G or T: {}",
                             sketch.skipped_kmers())});
    }
  }
}

template <class Sketch>
void run_with(const GenomesCommand& options) {
  lode::GenomeSketchOptions settings{.min_copies = 1, .seed = options.seed};
  if (options.k != 0) settings.k = options.k;
  if (options.size != 0) settings.size = options.size;
  std::vector<Sketch> references;
  if (!options.reference.empty()) {
    references = sketches_in<Sketch>(options.reference, settings, options.individual);
  }
  if (!references.empty()) {
    const Sketch& first = references.front();
    settings = {.k = options.k != 0 ? settings.k : lode::Integer(first.k()),
                .size = options.size != 0 ? settings.size : lode::Integer(first.size()),
                .seed = first.seed()};
  }
  settings.min_copies = options.min_copies;
  settings.reads = options.reads;

  std::vector<std::vector<Sketch>> by_file(options.inputs.size());
  lode::detail::parallel_for(
      by_file.size(), lode::detail::choose_threads(options.threads, by_file.size()),
      [&](std::size_t file, std::size_t) {
        by_file[file] = sketches_in<Sketch>(options.inputs[file], settings, options.individual);
      });
  std::vector<Sketch> queries;
  for (std::vector<Sketch>& sketches : by_file) {
    std::ranges::move(sketches, std::back_inserter(queries));
  }
  if (queries.empty() || (references.empty() && !options.reference.empty())) {
    throw lode::Error("a list of sketches is empty");
  }
  if (references.empty() && queries.size() == 1 && options.save.empty()) {
    throw lode::Error("there is one genome; expected another, --reference, --individual or --save");
  }
  Report report;
  const Sketch model = references.empty() ? queries.front() : references.front();
  if (options.k != 0) {
    lode::detail::require_same("k", options.k, static_cast<std::int64_t>(model.k()));
  }
  check_sketches(references, model, report);
  check_sketches(queries, model, report);

  write_output(options.save, [&](std::ostream& out) {
    for (const Sketch& sketch : queries) lode::save(sketch, out);
  });
  const auto compare_all = [&](std::ostream* out) {
    DistanceWriter<Sketch> writer(options, out);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      writer.compare(queries[i], references.empty() ? std::span(queries).first(i) : references);
    }
    report.set("distances", writer.records());
  };
  if (!options.output.empty()) {
    write_output(options.output, [&](std::ostream& out) { compare_all(&out); });
  } else if (options.save.empty() || !references.empty()) {
    clear_status();
    compare_all(options.json || options.result_on_standard_output ? nullptr : &std::cout);
  }
  report.print(options);
}

void run_genomes(const GenomesCommand& options) {
  if (options.hasher != "mash" && options.hasher != "xxh3") {
    lode::detail::fail("--hasher is ", options.hasher, "; expected mash or xxh3");
  }
  options.hasher == "mash" ? run_with<lode::MashSketch>(options)
                           : run_with<lode::GenomeSketch>(options);
}

}  // namespace

void add_genomes(Command& program) {
  auto [command, options] = program.subcommand(
      "genomes", "Estimate the distances between genomes, in the columns of mash dist",
      "lode-sketch genomes reads.fastq.gz --min-copies 2 --reference refseq.json", run_genomes);
  options.seed = lode::GenomeSketchOptions{}.seed;
  command.inputs(
      "FILE", 0, -1,
      "FASTA, FASTQ, saved sketches, or the JSON of mash info -d. Each pair is compared once");
  command.input("--reference", options.reference,
                "Compare each FILE with the genomes in this one, and take its k, size and seed");
  command.option("-k", &options.k, "The k-mer length, up to 32; 0 means 21");
  command.option("-s,--size", &options.size, "The hashes in a sketch; 0 means 1000");
  command.option("-m,--min-copies", &options.min_copies,
                 "Ignore k-mers seen less often, as the errors of reads are");
  command.flag("-r,--reads", options.reads,
               "The files hold reads, so estimate the genomes' lengths");
  command.flag("-i,--individual", options.individual, "Sketch each record, and not each file");
  command.flag("--containment", options.containment,
               "Add the share of the query in the reference, and the reverse");
  command.option("-d,--max-distance", &options.max_distance,
                 "Leave out pairs that are farther apart");
  command.option("--hasher", &options.hasher, "mash, or the faster xxh3 of lode::GenomeSketch");
  command.output("-o,--output", options.output,
                 "Write the distances here, and not to standard output");
  command.output("--save", options.save,
                 "Save the sketches of the FILEs. Pairs are then compared only for --output");
  command.seed_and_threads();
}

}  // namespace programs
