// Every reader, with samples of its format, for tests and fuzzers that damage those samples.
// A reader may throw lode::Error. What it accepts must be sound, or this throws std::logic_error.
#pragma once

#include <lode/io.hpp>

#include <array>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace test {

struct Reader {
  std::string name;
  void (*read)(std::istream&);
  std::vector<std::string> samples;
};

/// Whether the reader accepts these bytes.
inline bool read_or_refuse(const Reader& reader, const std::string& bytes) {
  std::istringstream in(bytes);
  try {
    reader.read(in);
  } catch (const lode::Error&) {
    return false;
  }
  return true;
}

inline void expect(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("expected that ") + claim);
}

/// Whatever `write` accepts must be read back.
template <class Write, class Read>
void expect_round_trip(Write write, Read read_same) {
  std::stringstream file;
  write(file);
  try {
    expect(read_same(file), "the file reads back as it was written");
  } catch (const lode::Error& error) {
    throw std::logic_error(std::string("a written file was refused: ") + error.what());
  }
}

inline void check_graph(const lode::GraphFile& file) {
  expect(file.names.size() == file.graph.node_count(), "each node has a name");
  for (const auto& [name, values] : file.attributes) {
    expect(values.size() == file.names.size(), "each node has each attribute");
  }
  if (file.graph.edge_count() == 0 || file.graph.node_count() > 10'000) return;
  expect_round_trip([&](std::ostream& out) { lode::write_edge_list(file.graph, out, file.names); },
                    [&](std::istream& in) {
                      return lode::read_edge_list(in).graph.edge_count() == file.graph.edge_count();
                    });
}

inline void check_table(std::istream& in) {
  const auto table = lode::read_table<float>(in, {.missing = lode::Missing::drop_row});
  expect(table.values.allFinite(), "the values are finite");
  expect(std::ssize(table.names) == table.values.cols(), "each column has a name");
}

inline void check_bif(std::istream& in) {
  const lode::BayesNet net = lode::read_bif(in);
  expect_round_trip([&](std::ostream& out) { lode::write_bif(net, out); },
                    [&](std::istream& file) {
                      return lode::read_bif(file).topological_order().size() ==
                             net.topological_order().size();
                    });
}

inline void check_dimacs(std::istream& in) {
  const lode::Formula formula = lode::read_dimacs(in);
  expect_round_trip([&](std::ostream& out) { lode::write_dimacs(formula, out); },
                    [&](std::istream& file) {
                      return lode::read_dimacs(file).clause_count() == formula.clause_count();
                    });
}

inline void check_pgm(std::istream& in) {
  const lode::GrayImage image = lode::read_pgm(in);
  expect_round_trip(
      [&](std::ostream& out) { lode::write_pgm(image, out); },
      [&](std::istream& file) { return lode::read_pgm(file).pixels == image.pixels; });
}

inline void check_image_of_sketch(std::istream& in) {
  std::visit(
      []<class Sketch>(const Sketch& sketch) {
        expect_round_trip([&](std::ostream& out) { lode::write_datasketches(sketch, out); },
                          [&](std::istream& file) {
                            return lode::read_datasketches<Sketch>(file).empty() == sketch.empty();
                          });
      },
      lode::read_datasketches(in));
}

template <class Write>
std::string written(Write write) {
  std::ostringstream out;
  write(out);
  return out.str();
}

template <class Sketch>
std::string image_of(Sketch sketch, int keys) {
  for (int key = 0; key < keys; ++key) sketch.insert(static_cast<float>(key));
  return written([&](std::ostream& out) { lode::write_datasketches(sketch, out); });
}

/// The bits of the first two bytes choose the options. "@@" gives the defaults.
inline lode::TableOptions options_in(std::istream& in) {
  const auto first = static_cast<unsigned>(in.get());
  const auto second = static_cast<unsigned>(in.get());
  const std::array<lode::ColumnList, 4> columns{{{}, {"2", "1"}, {"1-3"}, {"1-4"}}};
  return {.columns = columns[first & 3U],
          .separator = "\0, \n"[first >> 2U & 3U],
          .decimal_mark = "\0\0.,"[first >> 4U & 3U],
          .header = static_cast<lode::Header>((second & 3U) % 3),
          .skip_lines = second >> 2U & 1U,
          .missing = static_cast<lode::Missing>((second >> 3U & 3U) % 3),
          .keep_totals = (second & 32U) != 0};
}

inline void read_with_options(std::istream& in) {
  lode::TableOptions options = options_in(in);
  const int kind = in.get();
  if (kind == 'e') return check_graph(lode::read_edge_list(in, {.table = options}));
  if (kind == 'c') return static_cast<void>(lode::read_comparisons(in, options));
  if (kind == 'r') return static_cast<void>(lode::read_ratings(in, options));
  if (kind == 'b') return static_cast<void>(lode::read_barcode(in, options));
  if (kind == 'n') options.text_columns = {"1"};
  const auto table = lode::read_table(in, options);
  for (const std::vector<std::string>& texts : table.texts) {
    expect(std::ssize(texts) == table.values.rows(), "each row has its text");
  }
}

inline std::vector<Reader> table_readers() {
  using In = std::istream&;
  using namespace std::string_literals;
  return {
      {"table",
       check_table,
       {"Trees\n\nname,height,girth\n\"oak, "
        "old\",21.5,1e2\nash,NA,-3\nelm,7,\"1,200\"\nTotal,28.5,1297\n",
        "sep=;\r\na;b\r\nm;kg\r\n1,5;2 000\r\n3,25;4\r\n", "# note\n1 2\t3\n4  5 6\n"}},
      {"cells",
       [](In in) {
         for (lode::TableReader reader(in); reader.next_row();) {
           expect(reader.cells().size() == reader.columns().size(), "each row is as wide");
         }
       },
       {"who|said\nann|\"a \"\"b\"\"\nc\"\nbob|d\n"}},
      {"lines",
       [](In in) {
         for (lode::LineReader reader(in); !reader.next().empty();) {
         }
       },
       {"\xEF\xBB\xBFone\r\n\ntwo\rthree"}},
      {"edge-list",
       [](In in) { check_graph(lode::read_edge_list(in)); },
       {"source,target,weight\nann,bob,2\nbob,\"c, d\",0.5\n", "# Undirected graph\n1\t20\n20\t3\n",
        "% sym positive\n1 2 3\n2 3 1\n"}},
      {"comparisons",
       [](In in) { static_cast<void>(lode::read_comparisons(in)); },
       {"home,away,home_score,away_score\nA,B,3,0\nB,C,1,1\n", "winner,loser\nA,B\nB,C\n"}},
      {"ratings",
       [](In in) { static_cast<void>(lode::read_ratings(in)); },
       {"user,item,rating\n1,x,4.5\n2,y,3\n"}},
      {"barcode",
       [](In in) { static_cast<void>(lode::read_barcode(in)); },
       {"dimension,birth,death\n0,0,inf\n1,0.5,2\n"}},
      {"distances",
       [](In in) { static_cast<void>(lode::read_distances(in)); },
       {"1\n2,3\n4,inf,6\n", "0 1 2\n1 0 3\n2 3 0\n",
        std::string(lode::detail::dipha_magic) + "\7\0\0\0\0\0\0\0\2"s + std::string(39, 0)}},
      {"table-options",
       read_with_options,
       {"@@nname,x\na,1\nb,2\n", "A@ea,b\n1,2\n2,3\n", "C@cA,B,3,0\nB,C,1,1\n",
        "B@r1,x,4.5\n2,y,3\n", "@@b0,0,inf\n1,0.5,2\n"}},
  };
}

inline std::vector<Reader> text_readers() {
  using In = std::istream&;
  return {
      {"matrix-market",
       [](In in) { check_graph(lode::read_matrix_market(in)); },
       {"%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 2\n2 1 0.5\n3 3 1\n"}},
      {"sparse-matrix",
       [](In in) { static_cast<void>(lode::read_sparse_matrix<float>(in)); },
       {"%%MatrixMarket matrix coordinate integer general\n2 3 2\n2 1 5\n1 3 -1\n"}},
      {"metis",
       [](In in) { check_graph(lode::read_metis(in)); },
       {"% note\n3 2 011 1\n5 2 7\n6 1 7 3 1\n4 2 1\n", "3 1\n2\n1\n\n"}},
      {"gml",
       [](In in) { check_graph(lode::read_gml(in)); },
       {"graph [ directed 1 node [ id 1 label \"a &amp; b\" value 3 ] node [ id 7 label \"c\"\n"
        "graphics [ x 1.5 ] ] # note\nedge [ source 1 target 7 weight 2.5 ] ]\n"}},
      {"bif",
       check_bif,
       {"network n { property x; }\nvariable a { type discrete [2] { y, n }; }\n// note\n"
        "variable \"b c\" { type discrete [2] { y, n }; }\nprobability ( a ) { table 0.3, 0.7; }\n"
        "probability ( \"b c\" | a ) { (y) 0.1, 0.9; /* note */ default 0.5, 0.5; }\n"}},
      {"uai",
       [](In in) { static_cast<void>(lode::read_uai(in)); },
       {"MARKOV\n2\n2 3\n2\n1 0\n2 0 1\n2\n0.4 0.6\n6\n1 2 3 4 5 0\n"}},
      {"uai-evidence",
       [](In in) { static_cast<void>(lode::read_uai_evidence(in)); },
       {"2 0 1 3 0\n"}},
      {"dimacs", check_dimacs, {"c note\np cnf 3 2\n1 -3 0\n2 3\n-1 0\n%\n0\n"}},
      {"libsvm",
       [](In in) { static_cast<void>(lode::read_libsvm<float>(in)); },
       {"+1 1:0.5 7:-2 # note\n-1 qid:3 2:1e3\n"}},
      {"ldac", [](In in) { static_cast<void>(lode::read_ldac(in)); }, {"2 0:3 5:1\n0\n1 2:7\n"}},
      {"sequences",
       [](In in) {
         lode::GenomeSketch sketch({.k = 3});
         for (lode::SequenceReader reader(in); reader.next_into(sketch);) {
         }
       },
       {">one x\nACGT\nnnac\n>two\nTTGA\n", "@read\nACGT\nAC\n+\nIIII\n@I\n"}},
      {"mash-json",
       [](In in) { static_cast<void>(lode::read_mash_json(in)); },
       {R"({"kmer": 21, "alphabet": "ACGT", "preserveCase": false, "canonical": true, "sketchSize": 4,
            "hashType": "MurmurHash3_x64_128", "hashBits": 64, "hashSeed": 42, "sketches":
            [{"name": "a", "length": 90, "comment": "b", "hashes": [3, 50, 700]}]})"}},
  };
}

inline std::vector<Reader> binary_readers() {
  using In = std::istream&;
  using namespace std::string_literals;
  const std::string npy = written(
      [](std::ostream& out) { lode::write_npy(lode::Matrix<double>::Ones(3, 2).eval(), out); });
  return {
      {"pgm", check_pgm, {"P2\n# note\n2 2\n300\n0 1\n299 300\n", "P5 3 1 255\nabc"}},
      {"idx",
       [](In in) { static_cast<void>(lode::read_idx<float>(in)); },
       {"\0\0\x08\x02\0\0\0\x02\0\0\0\x03"
        "abcdef"s}},
      {"npy", [](In in) { static_cast<void>(lode::read_npy<float>(in)); }, {npy}},
      {"npy-rows",
       [](In in) {
         for (lode::NpyRows<double> rows(in); rows.next(2).rows() > 0;) {
         }
       },
       {npy}},
      {"npy-tensor", [](In in) { static_cast<void>(lode::read_npy_tensor<double>(in)); }, {npy}},
      {"datasketches",
       check_image_of_sketch,
       {image_of(lode::DataSketchesHll({.precision = 5, .seed = lode::datasketches_seed}), 3),
        image_of(lode::DataSketchesHll({.precision = 5, .seed = lode::datasketches_seed}), 99),
        image_of(lode::QuantileSketch<float>({.k = 8}), 1),
        image_of(lode::QuantileSketch<float>({.k = 8}), 50)}},
  };
}

inline std::vector<Reader> every_reader() {
  std::vector<Reader> readers = table_readers();
  readers.append_range(text_readers());
  readers.append_range(binary_readers());
  return readers;
}

}  // namespace test
