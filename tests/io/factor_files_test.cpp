#include <lode/io/ldac.hpp>
#include <lode/io/npy_tensor.hpp>
#include <lode/io/sparse_matrix_market.hpp>

#include "support/test.hpp"

TEST_CASE("LDA-C: any order of words, empty documents, and lines that contradict themselves") {
  const auto read = [](const std::string& text, int words = 0) {
    std::istringstream in(text);
    return Eigen::MatrixXf(lode::read_ldac(in, {words}));
  };
  CHECK(read("2 2:5 0:1\r\n\r\n0\r\n1\t1:2") == Eigen::MatrixXf{{1, 0, 5}, {0, 0, 0}, {0, 2, 0}});
  CHECK(read("1 0:1", 7).cols() == 7);
  CHECK_ERROR("line 2: there are 1 words; expected 2", read("0\n2 0:1"));
  CHECK_ERROR("line 1: a word is number 7", read("1 7:1", 7));
  CHECK_ERROR("a count is -1", read("1 7:-1"));
  CHECK_ERROR("given twice", read("2 7:1 7:2"));
  CHECK_ERROR("no documents", read("\n"));
}

TEST_CASE("Matrix Market files give sparse matrices of any shape") {
  const auto read = [](const std::string& text) {
    std::istringstream in("%%MatrixMarket matrix coordinate " + text);
    return Eigen::MatrixXd(lode::read_sparse_matrix(in));
  };
  CHECK(read("real general\n2 3 3\n2 3 -1.5\n1 1 2\n1 1 1\n") ==
        Eigen::MatrixXd{{3, 0, 0}, {0, 0, -1.5}});
  CHECK(read("pattern symmetric\n2 2 2\n2 1\n1 1\n") == Eigen::MatrixXd{{1, 1}, {1, 0}});
  CHECK_ERROR("the number of columns", read("real symmetric\n2 3 0\n"));
  CHECK_ERROR("at most 2^28", read("real general\n2000000000 3 0\n"));
}

TEST_CASE("tensors go to .npy and back, and Fortran order is put right") {
  lode::Tensor<float> tensor({2, 3, 4});
  std::iota(tensor.data(), tensor.data() + tensor.size(), 0.0F);
  std::stringstream file;
  lode::write_npy(tensor, file);
  CHECK(lode::read_npy_tensor<float>(file) == tensor);
  std::string bytes = file.str();
  std::istringstream fortran(std::string(bytes).replace(bytes.find("False"), 5, "True "));
  CHECK((lode::read_npy_tensor(fortran)[1, 1, 2]) == 1 + 2 * 1 + 6 * 2);
  bytes.pop_back();
  std::istringstream cut(bytes);
  CHECK_THROWS_AS(lode::read_npy_tensor(cut), lode::Error);
}
