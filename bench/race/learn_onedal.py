from functools import partial

from sklearnex.svm import SVC, SVR

from learn_race import each, svm, svm_predict, svm_regression


def races():
    names = "20k x 32", "20k x 32, float", "30k x 4", "Fashion-MNIST 10k"
    return each(
        ("Gaussian SVM, fit", partial(svm, peer="oneDAL", model=SVC), *names, "a9a"),
        ("Gaussian SVM, predict", partial(svm_predict, peer="oneDAL", model=SVC), *names),
        ("Gaussian SVM, regression", partial(svm_regression, peer="oneDAL", model=SVR), "8k x 32 values"))
