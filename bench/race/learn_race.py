import warnings
from functools import partial

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.svm import SVC, SVR, LinearSVC

from harness import Race, native
from learn_inputs import use, width

warnings.filterwarnings("ignore", module="sklearn")


def same_quality(name):
    """Accuracy or R^2, on the training rows."""
    return lambda _, model: abs(native("learn_quality") - model.score(*use(name))) < 0.002


def svm(name, peer="LIBSVM", model=SVC):
    data, labels = use(name)
    return Race(peer, partial(native, "learn_svm", width(data), 1.0),
                partial(model(gamma=width(data)).fit, data, labels), same_quality(name))


def svm_predict(name, peer="LIBSVM", model=SVC):
    fit = svm(name, peer, model)
    fit.lode()
    return Race(peer, partial(native, "learn_quality"), partial(fit.peer().score, *use(name)),
                lambda ours, theirs: abs(ours - theirs) < 0.002)


def svm_regression(name, peer="LIBSVM", model=SVR):
    data, values = use(name)
    return Race(peer, partial(native, "learn_svm_regression", width(data)),
                partial(model(gamma=width(data)).fit, data, values), same_quality(name))


def linear_svm(name):
    data, labels = use(name)

    def objective(model):
        scores = model.decision_function(data).reshape(len(labels), -1)
        signs = np.where(labels[:, None] == model.classes_[-scores.shape[1]:], 1, -1)
        return np.square(model.coef_).sum() / 2 + np.maximum(0, 1 - signs * scores).sum()

    # A tolerance of 0.1 is LIBLINEAR's own default.
    return Race("LIBLINEAR", partial(native, "learn_linear_svm"),
                partial(LinearSVC(loss="hinge", tol=0.1).fit, data, labels),
                lambda ours, model: ours <= objective(model) * (1 + 1e-4))


def logistic(name):
    data, labels = use(name)

    def objective(model):
        loss = log_loss(labels, model.predict_proba(data), normalize=False)
        return np.square(model.coef_).sum() / 2 + loss

    return Race("scikit-learn", partial(native, "learn_logistic"),
                partial(LogisticRegression(max_iter=5000).fit, data, labels),
                lambda ours, model: ours <= objective(model) * (1 + 1e-6))


def ridge(name):
    data, values = use(name)
    return Race("scikit-learn", partial(native, "learn_ridge", 1 / len(values)),
                partial(Ridge().fit, data, values), same_quality(name))


def kernel_ridge(name):
    data, values = use(name)
    return Race("scikit-learn", partial(native, "learn_kernel_ridge", width(data), 1 / len(values)),
                partial(KernelRidge(kernel="rbf", gamma=width(data)).fit, data, values),
                same_quality(name))


def each(*rows):
    for title, set_up, *names in rows:
        for name in names:
            yield f"{title}: {name}", partial(set_up, name)


def races():
    return each(
        ("Gaussian SVM, fit", svm, "200 x 10", "optdigits", "a9a", "SMS spam"),
        ("Gaussian SVM, predict", svm_predict, "optdigits", "SMS spam"),
        ("Linear SVM", linear_svm, "200k x 64", "200k x 64, float", "200 x 10", "a9a", "optdigits",
         "SMS spam", "100k made texts"),
        ("Logistic regression", logistic, "200k x 64", "a9a", "Fashion-MNIST 10k", "SMS spam",
         "100k made texts"),
        ("Ridge", ridge, "200k x 64 values", "SMS spam"),
        ("Kernel ridge", kernel_ridge, "8k x 32 values", "500 x 8 values"))
