#include "programs/shell.hpp"

using test::contains;

namespace {

const std::string pets =
    "id,weight,sound,kind\n1,4,Meow,cat\n2,5,meow,cat\n3,3,purr,Cat\n4,30,woof,dog\n5,22,woof,"
    "dog\n6,4,woof,dog\n";

}  // namespace

TEST_CASE("every classifier trains, saves and predicts with no flags") {
  const test::Shell shell;
  shell.write("pets.csv", pets);
  shell.write("new.csv", "SOUND;Weight\nwoof;25,5\nMEOW;4\n");
  for (const std::string model :
       {"perceptron", "linear-svm", "logistic", "kernel-perceptron", "svm", "mlp"}) {
    const auto fit = shell.json_of(
        "lode-learn train pets.csv --save m.lode --plot p.svg --curve c.svg --model " + model);
    CHECK(fit["classes"].dump() == R"(["cat","dog"])");
    CHECK(shell.output_of("lode-learn predict m.lode new.csv") == "row,prediction\n1,dog\n2,cat\n");
    CHECK(shell.json_of("lode-learn evaluate m.lode <pets.csv")["accuracy"] == fit["accuracy"]);
    for (const char* plot : {"p.svg", "c.svg"}) {
      CHECK_THAT(shell.read(plot), contains("</svg>") && !contains("nan"));
    }
  }
  CHECK(shell.output_of("lode-learn predict '" + test::fixture_path("learn-pets-v1.lode").string() +
                        "' new.csv") == "row,prediction\n1,dog\n2,cat\n");
}

TEST_CASE("every regressor learns a line from a table with no header") {
  const test::Shell shell;
  shell.run("seq 200 | awk '{ print $1, $1 % 7, 1000 + $1 / 4 }' >line.txt");
  for (const std::string model : {"ridge", "svm", "kernel-ridge", "mlp"}) {
    CHECK(shell.json_of(
              "lode-learn train line.txt --holdout 0.2 --save m.lode --plot p.svg --model " +
              model)["r_squared"] > 0.98);
    CHECK(shell.json_of("echo 100 3 | lode-learn predict m.lode")["predictions"][0].get<double>() ==
          Approx(1025).margin(2));
  }
  CHECK(shell.json_of("lode-learn train line.txt --folds 3")["fold_scores"].size() == 3);
  CHECK_THAT(shell.complaint_of("lode-learn train line.txt --model logistic"),
             contains("labels are values"));
  CHECK_THAT(shell.complaint_of("lode-learn train line.txt --model mlp --sgd --learning-rate 1000"),
             contains("diverged in epoch"));
}

TEST_CASE("a file with other columns is refused, and a dropped row keeps its number") {
  const test::Shell shell;
  shell.write("pets.csv", pets);
  shell.run("lode-learn train pets.csv --save m.lode --probabilities");
  const auto predicting = [&](const std::string& text) {
    shell.write("new", text);
    return std::string("lode-learn predict m.lode new");
  };
  CHECK_THAT(shell.complaint_of(predicting("mass,sound\n4,woof\n")),
             contains("no column \"weight\""));
  CHECK_THAT(shell.complaint_of(predicting("weight,sound,age\n4,woof,2\n")),
             contains("\"age\"") && contains("--ignore-extra"));
  CHECK_THAT(shell.complaint_of(predicting("1 1:4\n")), contains("LIBSVM"));
  CHECK_THAT(shell.complaint_of(predicting("weight,sound\nNA,woof\n30,woof\n")),
             contains("line 2") && contains("--drop-missing"));
  CHECK_THAT(shell.output_of("lode-learn predict m.lode new --drop-missing --probabilities"),
             contains("row,prediction,p(cat),p(dog)\n1,,,\n2,dog,0."));
  CHECK_THAT(shell.complaint_of("lode-learn train pets.csv --epochs 3"),
             contains("no use for --epochs"));
}

TEST_CASE("text is learned from lines or from a column, and labels stay text") {
  const test::Shell shell;
  shell.write("mail.txt",
              "=spam\t\"Win a free prize now\nham\tsee you at lunch\"\n=spam\tfree cash for "
              "you\nham\tlunch is at noon\n");
  shell.write("mail.csv",
              "message,kind\nWin a free prize now,=spam\nsee you at lunch,ham\n\"free cash, for "
              "you\",=spam\nlunch is at noon,ham\n");
  for (const auto& [file, heading] : {std::pair("mail.txt", ""), {"mail.csv", "message\n"}}) {
    CHECK(shell.json_of(std::string("lode-learn train --save m.lode ") + file)["rows"] == 4);
    shell.write("new", std::string(heading) + "FREE prize\nlunch at noon\n");
    CHECK(shell.output_of("lode-learn predict m.lode new") ==
          "row,prediction\n1,\"'=spam\"\n2,ham\n");
  }
}

TEST_CASE("the format is found when the first line is long") {
  const test::Shell shell;
  shell.run("for y in 1 -1 1 -1; do echo $y $(seq -f %g:1 $((30 + y))); done >long");
  CHECK(shell.json_of("lode-learn train long")["rows"] == 4);
}

TEST_CASE("a table of words keeps its first row") {
  const test::Shell shell;
  shell.write("words.csv", "red,small,yes\nblue,big,no\nred,big,yes\nblue,small,no\n");
  CHECK(shell.json_of("lode-learn train words.csv --save m.lode")["rows"] == 4);
  CHECK(shell.output_of("printf 'red,small\\nblue,big\\n' | lode-learn predict m.lode") ==
        "row,prediction\n1,yes\n2,no\n");
}

TEST_CASE("lines of text lose only a header, and a blank line keeps its number") {
  const test::Shell shell;
  const std::string lines =
      "class\tmaths is at noon\nsport\twe won the match\n\"class\"\tmaths is off\nsport\tthe match "
      "is on\n";
  for (const std::string heading : {"", "v1\tv2\n", "label\tbody\n"}) {
    shell.write("lines", heading + lines);
    const auto fit = shell.json_of("lode-learn train lines --save m.lode");
    CHECK(fit["rows"] == 4);
    CHECK(fit["classes"].dump() == R"(["class","sport"])");
  }
  shell.write("new", "text\nmaths\n\nthe match\n");
  CHECK(shell.output_of("lode-learn predict m.lode new") ==
        "row,prediction\n1,class\n2,\n3,sport\n");
  shell.write("lines", "topic\tbody\n" + lines);
  CHECK_THAT(shell.complaint_of("lode-learn train lines"), contains("--no-header"));
}

TEST_CASE("codes are words, and labels that cannot be learned are named") {
  const test::Shell shell;
  shell.write("codes.csv", "x,y\n1,1\n2,1\n3,2\n4,2\n5,X\n6,X\n7,X\n");
  CHECK(shell.json_of("lode-learn train codes.csv --save m.lode")["classes"].size() == 3);
  CHECK(shell.output_of("printf 'x\\n1\\n\\n7\\n' | lode-learn predict m.lode") ==
        "row,prediction\n1,1\n2,\n3,X\n");
  for (const std::string remark : {"\"fine\"", "\"note\" $1"}) {
    shell.run("seq 20 | awk '{ print $1 % 2 \",\" " + remark + " }' >remarks.csv");
    CHECK_THAT(shell.complaint_of("lode-learn train remarks.csv"), contains("--label"));
  }
  shell.write("rare.csv", "x,y\n1,a\n2,a\n3,a\n4,a\n5,b\n");
  CHECK_THAT(shell.complaint_of("lode-learn train rare.csv --folds 2"), contains("enough rows"));
}

TEST_CASE("LIBSVM and IDX files give their published results", "[data]") {
  const test::Shell shell;
  shell.run("ln -s '" + test::data_path("classification").string() + "' d");
  const auto heart = shell.json_of("lode-learn train d/heart_scale --gamma 0.07 --save m.lode");
  CHECK(heart["objective"].get<double>() - heart["duality_gap"].get<double>() ==
        Approx(101.855).margin(1e-3));
  CHECK(heart["accuracy"] == 234.0 / 270);
  CHECK(shell.output_of("head -2 d/heart_scale | lode-learn predict m.lode") ==
        "row,prediction\n1,1\n2,-1\n");
  CHECK(shell.json_of("lode-learn train d/a9a.gz --model logistic")["rows"] == 32561);
  CHECK(shell.json_of("lode-learn train '" + test::data_path("csv").string() +
                      "/titanic.csv' --label survived --drop-missing")["rows"] == 714);
  shell.run("lode-learn train d/optdigits.tra.gz --save m.lode");
  CHECK(shell.json_of("lode-learn evaluate m.lode d/optdigits.tes.gz")["accuracy"] >= 0.975);
  CHECK(shell.json_of("lode-learn train d/SMSSpamCollection --holdout 0.2")["accuracy"] >= 0.98);
  shell.run(
      "lode-learn train d/fash*/train20k-images* --labels d/fash*/train20k-labels* --epochs 3 "
      "--save m.lode");
  CHECK(
      shell.json_of("lode-learn evaluate m.lode d/fash*/t10k-images* --labels d/fash*/t10k-labels*")
          ["accuracy"] > 0.82);
}
