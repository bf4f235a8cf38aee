// Uses of each program, on a file called `input`, with samples of what it reads.
#pragma once

#include <string>
#include <vector>

namespace test {

struct ProgramUse {
  std::string name;                   ///< It starts with the program's family.
  std::vector<std::string> commands;  ///< Each runs if the one before succeeded.
  std::vector<std::string> samples;
};

inline std::vector<ProgramUse> every_use() {
  const std::string flowers =
      "id,x,y,label\n1,0.5,2,a\n2,1,2.5,a\n3,7,9,b\n4,8,9.5,B\n5,0,1,a\n6,9,7,b\n7,2,0,a\n8,6,8,"
      "b\n";
  const std::string mixed = "age,town,fare\n22,york,7.5\n38,bath,71\n26,York,8\n35,bath,53.1\n";
  const std::string messages =
      "ham\tsee you at home\nspam\twin a free prize\nham\tcome home\n"
      "spam\tfree prize now\n";
  const std::string series =
      "date,level\n2020-01-01,3\n2020-01-02,1\n2020-01-03,4\n2020-01-04,1\n"
      "2020-01-05,5\n2020-01-06,9\n2020-01-07,2\n2020-01-08,6\n";
  const std::string grid = "1,2,0,4\n3,9,5,1\n2,6,8,3\n7,1,2,5\n";
  const std::string image = "P2\n4 4\n9\n1 2 0 4 3 9 5 1 2 6 8 3 7 1 2 5\n";
  const std::string distances = "a,b,c\n0,1,2\n1,0,3\n2,3,0\n";
  const std::string edges = "from,to,weight\na,b,2\nb,c,1\nc,a,1\nc,d,0.5\n";
  const std::string ratings = "user,item,rating\na,x,4\na,y,2\nb,x,5\nb,z,1\nc,y,3\n";
  const std::string drawn = " --plot plot.svg";
  const std::string shown = drawn + " --output out.csv";
  return {
      {"sketch-counts",
       {"distinct input --column label", "top input --column label --weights id" + drawn,
        "norm input --column id --change x", "quantiles input --column y"},
       {flowers}},
      {"sketch-similar", {"similar input --output out.csv"}, {messages}},
      {"sketch-genomes",
       {"genomes input input -k 5"},
       {">one\nACGTTGCATGCA\n", "@read\nACGTAC\n+\nIIIIII\n"}},
      {"cluster-kmeans",
       {"kmeans input -k 2 --drop-missing --silhouette --save model" + shown, "predict model input",
        "kmeans input -k 2 --compare label --weights id", "kmeans input -k 2 --stream"},
       {flowers}},
      {"cluster-mixture", {"mixture input -k 2 --keep-missing" + shown}, {flowers}},
      {"cluster-tree", {"tree input -k 2 --newick out.nwk" + shown}, {flowers}},
      {"cluster-distances", {"tree input --distances -k 2" + shown}, {distances}},
      {"cluster-embed", {"embed input" + shown, "spectral input -k 2"}, {flowers}},
      {"graph-measures",
       {"stats input" + drawn, "pagerank input", "hits input", "communities input" + shown},
       {edges}},
      {"graph-rank",
       {"rank input" + shown},
       {"home,away,home_score,away_score\nA,B,3,0\nB,C,1,1\n"}},
      {"learn-default",
       {"train input --save model" + drawn, "predict model input --output out.csv",
        "evaluate model input"},
       {flowers, mixed, messages, "+1 1:0.5 7:-2\n-1 2:3\n+1 1:1\n-1 2:1 3:1\n"}},
      {"learn-logistic", {"train input --model logistic --drop-missing --folds 2"}, {flowers}},
      {"infer-numbers",
       {"hmm train input -k 2 --max-iterations 3 --save model", "hmm decode model input" + shown},
       {series}},
      {"infer-symbols",
       {"hmm train input --emits symbols -c word --labels tag --by line --save model",
        "hmm score model input"},
       {"line,word,tag\n1,the,D\n1,dog,N\n2,a,D\n2,Dog,N\n"}},
      {"infer-letters",
       {"hmm train input --emits letters -k 2 --max-iterations 3 --save model",
        "hmm decode model input" + shown},
       {">one\nACGTTGCA\nttga\n", "déjà vu\nabba\n"}},
      {"infer-network", {"learn input --output out.bif", "query out.bif"}, {mixed}},
      {"infer-restore", {"restore input --output out.pgm" + drawn}, {image}},
      {"factor-topics",
       {"topics input -k 2 --save model" + shown, "topics input --model model"},
       {messages,
        "<DOC>\n<DOCNO> 1 </DOCNO>\n<TEXT>\nred fox\n</TEXT>\n</DOC>\n"
        "<DOC>\n<TEXT>\nblue whale\n</TEXT>\n</DOC>\n"}},
      {"factor-matrix",
       {"svd input -k 2 --standardize" + shown, "nmf input -k 2 --max-iterations 3" + shown},
       {grid, flowers}},
      {"factor-recommend", {"recommend input --output out.csv"}, {ratings}},
      {"wavelet-signals",
       {"transform input --wavelet haar" + shown, "denoise input --wavelet haar" + shown,
        "compress input --wavelet haar --keep 0.5 --save model", "restore model --output out.csv"},
       {series, image}},
      {"wavelet-scalogram", {"scalogram input" + shown}, {series}},
      {"topology-rips",
       {"rips input --plot-cycles cycles.svg" + shown, "distance out.csv out.csv"},
       {flowers}},
      {"topology-distances", {"rips input" + shown}, {distances}},
      {"topology-signal", {"signal input --simplify 2 --simplified plain.csv" + shown}, {series}},
      {"topology-image", {"image input" + shown}, {image, grid}},
  };
}

}  // namespace test
