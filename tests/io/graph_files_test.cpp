#include <lode/io/comparisons.hpp>
#include <lode/io/graph_formats.hpp>

#include "support/graphs.hpp"
#include "support/test.hpp"

using lode::Graph;
using lode::GraphFormat;
using Names = std::vector<std::string>;

namespace {

lode::GraphFile parsed(const std::string& text, GraphFormat format = GraphFormat::edge_list,
                       const lode::GraphFileOptions& options = {}) {
  std::istringstream in(text);
  return lode::read_graph(in, format, options);
}

lode::ComparisonFile matches(const std::string& text) {
  std::istringstream in(text);
  return lode::read_comparisons(in);
}

}  // namespace

TEST_CASE("R1: ids of any size, and names, map to a dense range") {
  const lode::GraphFile hashed = parsed("18446744073709551615 0\n0 900000000000\n-5 0\n");
  CHECK(hashed.graph.node_count() == 4);
  CHECK(hashed.graph.has_edge(hashed.node("18446744073709551615"), hashed.node("0")));
  CHECK(parsed("30 10\n10 20\n").names == Names{"10", "20", "30"});
  CHECK(parsed("007 7\n7 1\n").graph.node_count() == 3);
  CHECK(parsed("New York,Oslo\nOslo,\"Paris, TX\"\n").names ==
        Names{"New York", "Oslo", "Paris, TX"});
  CHECK_ERROR("no node is called \"1\"", hashed.node("1"));
}

TEST_CASE("an edge list reads the same however it was saved") {
  const Graph expected = Graph::directed(3, {{0, 1, 0.5}, {1, 2, 2.0}, {2, 0, 1.5}});
  for (const char* text :
       {"1 2 0.5\n2 3 2\n3 1 1.5", "# notes\r\n1\t2\t0.5\r\n\r\n2\t3\t2\r\n3\t1\t1.5\r\n",
        "\xEF\xBB\xBFSource,Target,Weight\n1,2,0.5\n2,3,2\n,,\n3,1,1.5\n",
        "My network\n\nFROM;TO;WEIGHT\na;b;0,5\nb;c;2\nc;a;1,5\n", "1 2 0,5\n2 3 2,0\n3 1 1,5\n",
        "from to weight\na b 0,5\nb c 2,0\nc a 1,5\n",
        "date,sender,recipient,count\n2020-01-01,a,b,.5\n2020-01-02,b,c,2\n2020-01-03,c,a,1.5\n",
        "weight,target,source\n0.5,b,a\n2,c,b\n1.5,a,c\n",
        ",source,target,weight\n0,1,2,0.5\n1,2,3,2\n2,3,1,1.5\n",
        "% asym posweighted\n  1  2 .5 99\n  2  3 2 99\n  3  1 1.5 99\n"}) {
    INFO(text);
    CHECK(parsed(text).graph == expected);
  }
}

TEST_CASE("a table that may not be an edge list needs its columns chosen") {
  for (const char* text : {"0 1 1\n1 0 1\n1 1 0\n", ",a,b,c\na,0,1,1\nb,1,0,0\nc,0,1,0\n",
                           "a,b,c\n0,2,1\n2,0,0\n1,0,0\n"}) {
    INFO(text);
    CHECK_ERROR("adjacency matrix", parsed(text));
  }
  for (const char* text : {"2020-01-01,1,2\n2020-01-02,2,3\n", "id,node1,node2\n1,7,8\n2,8,9\n",
                           "1 -> 2\n2 -> 3\n", "a likes b\nb likes c\n"}) {
    INFO(text);
    CHECK_ERROR("the ends may not be", parsed(text));
  }
  CHECK_ERROR("bipartite", parsed("% bip unweighted\n1 1\n1 2\n"));
  const lode::GraphFileOptions chosen{.table = {.columns = {"1", "2", "3"}}};
  CHECK(parsed("0 1 1\n1 0 1\n1 1 0\n", GraphFormat::edge_list, chosen).graph.edge_count() == 3);
  CHECK(parsed("10.0.0.1 10.0.0.2 5\n10.0.0.2 10.0.0.3 1\n").graph.node_count() == 3);
  CHECK_THAT(parsed("1 2 1082040961\n2 3 1082155839\n").notes.at(0), test::contains("Unix times"));
  CHECK_THAT(parsed("4 3\n1 2\n2 3\n3 4\n").notes.at(0), test::contains("may count the nodes"));
}

TEST_CASE("the row that names the chosen columns is the header") {
  const lode::GraphFileOptions chosen{.table = {.columns = {"caller", "callee"}}};
  CHECK(parsed("day,Caller,Callee\nMon,a,b\nTue,b,c\n", GraphFormat::edge_list, chosen).names ==
        Names{"a", "b", "c"});
}

TEST_CASE("nodes may share the names of the headings") {
  CHECK(parsed("source,target\na,b\nsource,target\nb,c\n").graph.edge_count() == 2);
  CHECK(parsed("source,target\nsource,target\nsource,a\na,target\n").graph ==
        Graph::directed(3, {{0, 1}, {1, 2}, {0, 2}}));
}

TEST_CASE("an undirected edge may be listed once or both ways") {
  const lode::GraphFileOptions undirected{.orientation = lode::Orientation::undirected};
  const Graph path = Graph::undirected(3, {{0, 1}, {1, 2}});
  CHECK(parsed("0 1\n2 1\n", GraphFormat::edge_list, undirected).graph == path);
  CHECK(parsed("0 1\n1 0\n1 2\n2 1\n", GraphFormat::edge_list, undirected).graph == path);
  CHECK(parsed("Source,Target,Type\na,b,Undirected\nb,c,Undirected\n").graph == path);
}

TEST_CASE("nodes that are called like headings keep their edges") {
  const Graph graph = Graph::directed(3, {{0, 1}, {0, 1}, {1, 2}});
  for (const Names& names : {Names{"source", "target", "x"}, Names{"from", "to", "x"}}) {
    std::ostringstream list;
    lode::write_edge_list(graph, list, names);
    CHECK(parsed(list.str()).graph == graph);
  }
}

TEST_CASE("graphs come back as they were written") {
  const Names odd{"#a", "b\"c", "d\te", "source", "1", "%", "f g", "NA", "=1,2"};
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    INFO("seed " << seed);
    const Graph graph = test::awkward_graph(seed, odd.size());
    const auto same_matrix = [&](const Graph& read) {
      return graph.edge_count() == 0 ? read.node_count() == graph.node_count() : read == graph;
    };
    std::ostringstream list;
    lode::write_edge_list(graph, list);
    CHECK(same_matrix(parsed(list.str()).graph));
    std::ostringstream matrix;
    lode::write_matrix_market(graph, matrix);
    CHECK(same_matrix(parsed(matrix.str(), GraphFormat::matrix_market).graph));

    std::ostringstream named;
    lode::write_edge_list(graph, named, std::span(odd).first(graph.node_count()));
    const lode::GraphFile file = parsed(named.str());
    std::vector<lode::Node> order(file.names.size());
    std::ranges::transform(std::span(odd).first(order.size()), order.begin(),
                           [&](const std::string& name) { return file.node(name); });
    CHECK(same_matrix(lode::subgraph(file.graph, order)));
  }
}

TEST_CASE("METIS and GML keep weights, attributes and isolated nodes") {
  const Graph expected = Graph::undirected(3, {{0, 1, 4}});
  const lode::GraphFile metis = parsed("% note\n3 1 11\n7 2 4\n8 1 4\n9\n", GraphFormat::metis);
  CHECK(metis.graph == expected);
  CHECK(metis.attributes.at("weight") == Names{"7", "8", "9"});
  CHECK(parsed("3 1 1\n2 4\n1 4\n\n", GraphFormat::metis).graph == expected);

  const lode::GraphFile gml = parsed(R"(Creator "x" graph [ edge [ source 9 target 5 value 4 ]
      node [ id 9 label "A &amp; [B]" graphics [ x 1 ] ] # note
      node [ id 5 label "C" side 1 ] node [ id 2 label "D" ] ])",
                                     GraphFormat::gml);
  CHECK(gml.graph == expected);
  CHECK(gml.names == Names{"A & [B]", "C", "D"});
  CHECK(gml.attributes.at("side") == Names{"", "1", ""});
}

TEST_CASE("malformed graphs give the line and the cause") {
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  using enum GraphFormat;
  const std::vector<std::tuple<GraphFormat, std::string, std::string, std::string>> cases{
      {edge_list, "", "no edges", ""},
      {edge_list, "1 2\n2 3\n3\n4 5\n", "line 3", "1 cell"},
      {edge_list, "1,2\n2,3\n3,\n", "line 3", "empty"},
      {edge_list, "1 2 1\n2 3 -1\n", "line 2", "weight is -1"},
      {edge_list, "1 2 1\n2 3 1\n3 4 x\n", "line 3", "\"x\""},
      {matrix_market, "%%MatrixMarket matrix array real general\n", "line 1", "coordinate"},
      {matrix_market, banner + "2 3 0\n", "line 2", "square"},
      {matrix_market, banner + "2 2 1\n0 1 1\n", "line 3", "row"},
      {matrix_market, banner + "2 2 1\n1 1 nan\n", "line 3", "value"},
      {matrix_market, banner + "2 2 999999999999\n1 1 1\n", "line 3", "ends after 1"},
      {metis, "2 1\n2\n\n", "line 2", "both its ends"},
      {metis, "2 1\n3\n1\n", "line 2", "neighbour"},
      {metis, "2 5\n2\n1\n", "5 edges", "list 1"},
      {metis, "2000000000 1\n2\n", "line 2", "ends after"},
      {gml, "graph [\nnode [ id 1 ]\nedge [ source 1 target 2 ] ]", "line 3", "no node has the id"},
      {gml, "graph [\nnode [ id 1 ]\nnode [ id 1 ] ]", "line 3", "second node"},
      {gml, "graph [\nnode\xC2\xA0[ id 1 ] ]", "line 2", "expected a key"},
      {gml, "graph [\nnode [ id 1 ]", "line 1", "does not close"}};
  for (const auto& [format, text, place, cause] : cases) {
    INFO(text);
    const std::string message =
        test::error_of([&, kind = format, &bytes = text] { parsed(bytes, kind); });
    CHECK_THAT(message, test::contains(place) && test::contains(cause));
  }
}

TEST_CASE("the format comes from the first bytes, then the name") {
  CHECK(lode::graph_format("a.txt", "%%MatrixMarket matrix") == GraphFormat::matrix_market);
  CHECK(lode::graph_format("a.txt", "graph\n[") == GraphFormat::gml);
  CHECK(lode::graph_format("A.GRAPH.gz", "1 2") == GraphFormat::metis);
  CHECK(lode::graph_format("a.csv", "graph,to") == GraphFormat::edge_list);
  CHECK_ERROR("not one of lode's", lode::graph_format("a", "<?xml"));
}

TEST_CASE("match results are found among other columns") {
  const std::vector<lode::Comparison> expected{{0, 1, 2}, {1, 2, -1}};
  const char* const dated =
      "date,home_team,away_team,home_score,away_score,city\n"
      "1 May 1999,A,B,3,1,X\n2 May 1999,B,C,0,1,Y\n3 May 1999,A,C,NA,NA,Z\n";
  for (const char* text : {dated, "A;B;2\nB;C;-1\n", "2020-01-01,A,B,3,1\n2020-01-02,B,C,0,1\n",
                           "home,away,away_score,home_score\nA,B,1,3\nB,C,1,0\n",
                           "HomeTeam,AwayTeam,FTHG,FTAG,HTHG\nA,B,3,1,0\nB,C,0,1,0\n",
                           "Team 1,Score 1,Team 2,Score 2\nA,3,B,1\nB,0,C,1\n"}) {
    INFO(text);
    CHECK(matches(text).comparisons == expected);
    CHECK(matches(text).names == Names{"A", "B", "C"});
  }
  CHECK(matches("Loser,Winner\nB,A\n").names == Names{"A", "B"});
  CHECK_ERROR("who won", matches("home,away,fans\nA,B,300\nB,C,400\n"));
  CHECK_ERROR("who won", matches("white,black,score\nA,B,1\nB,C,0\n"));
  CHECK_ERROR("who won", matches("1,A,B,3\n2,B,C,1\n"));
  CHECK_ERROR("line 2: the winner trails", matches("Winner,Loser,WPts,LPts\nA,B,100,900\n"));
  CHECK_THAT(matches("victor,beaten\nA,B\nB,C\n").notes.at(0), test::contains("may be a header"));
  CHECK_ERROR("line 2 compares", matches("A,B\nB,B\n"));

  std::istringstream ratings("movieId,userId,rating,timestamp\n7,1,4.5,99\n8,1,3,99\n");
  const lode::RatingFile file = lode::read_ratings(ratings);
  CHECK(file.names == Names{"7", "8"});
  CHECK((file.ratings[1].rater == 0 && file.ratings[1].item == 1 && file.ratings[1].value == 3));
}

TEST_CASE("ratings are not taken from dates or from a column for each item") {
  const auto rated = [](const std::string& text) {
    std::istringstream in(text);
    return lode::read_ratings(in);
  };
  CHECK(rated("user,item,rating_year,rating\nx,A,2020,4\n").ratings.at(0).value == 4);
  CHECK(rated("timestamp,user,book,rating\n5,x,A,4\n").names == Names{"A"});
  CHECK(rated("1,7,4,99\n1,8,3,99\n").names == Names{"7", "8"});
  CHECK_THAT(rated("wine,taster,rating\nA,x,4\n").notes.at(0), test::contains("rater is taken"));
  CHECK(rated("user,film,rating,remarks\nA,x,4,good\n").names.at(0) == "x");
  CHECK_THAT(rated("user,film,rating\nAnn,x,4\nann,y,2\n").notes.at(0),
             test::contains(R"("Ann" and "ann" differ only)"));
  CHECK_THAT(parsed("from,to\nAnn,Bob\nBob.,Cy\n").notes.at(0),
             test::contains(R"("Bob" and "Bob." differ only)"));
  CHECK_ERROR("a row for each rating", rated("user,A,B,C\nx,4,3,1\ny,5,3,2\n"));
}

TEST_CASE("scores named for sides A and B may come in either order") {
  for (const char* const header : {"team_a,team_b,score_b,score_a", "TeamA,TeamB,ScoreB,ScoreA"}) {
    CHECK(matches(header + std::string("\nX,Y,3,0\nY,Z,1,1\n")).comparisons[0].margin == -3);
  }
  CHECK(matches("team_a,team_b,score_a,score_b\nX,Y,3,0\nY,Z,1,1\n").comparisons[0].margin == 3);
}

TEST_CASE("no edge is lost to its name or its type") {
  CHECK(parsed("source,target,weight\na,b,1\nb,sum,2\nsum,a,3\n").graph.edge_count() == 3);
  CHECK(parsed("source,target,weight\na,b,1\nb,c,2\nTotal,,3\n").graph.edge_count() == 2);
  CHECK_ERROR("line 3 mixes", parsed("Source,Target,Type\na,b,Undirected\nb,c,Directed\n"));
  std::ostringstream out;
  CHECK_ERROR("two nodes are called",
              lode::write_edge_list(Graph::directed(2, {{0, 1}}), out, Names{"a", "a"}));
}

TEST_CASE("a word among numbered nodes is a slip, unless the declared counts include it") {
  std::stringstream file;
  lode::write_edge_list(Graph::directed(3, {{0, 1}, {1, 2}}), file, Names{"1", "2", "NA"});
  CHECK(lode::read_edge_list(file).names == Names{"1", "2", "NA"});
  std::istringstream damaged("# Nodes: 3 Edges: 3\n1 2\n2 3\n3 NA\n");
  CHECK_ERROR("line 4 has the id \"NA\"", lode::read_edge_list(damaged));
}
