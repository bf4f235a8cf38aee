import ctypes
import subprocess
import sys
from functools import partial

from harness import BIN, Race, within
from mixture_race import TWENTY_STEPS, doubles, ours

CALLER = """
#include <armadillo>
extern "C" double twenty_steps(double* values, long rows, long columns, long k) {
  const arma::mat data(values, columns, rows, false);
  arma::gmm_diag model;
  model.set_params(data.head_cols(k).eval(), arma::mat(columns, k, arma::fill::ones),
                   arma::rowvec(k, arma::fill::value(1.0 / k)));
  model.learn(data, k, arma::eucl_dist, arma::keep_existing, 0, 20, 1e-10, false);
  return model.avg_log_p(data);
}
"""


def twenty_steps(rows, columns, k):
    library = BIN / "armadillo-caller.so"
    flags = "-O3 -march=native -fopenmp -DARMA_NO_DEBUG -shared -fPIC -x c++ - -larmadillo".split()
    places = [f"-I{sys.prefix}/include", f"-L{sys.prefix}/lib", f"-Wl,-rpath,{sys.prefix}/lib"]
    subprocess.run(["g++", *places, *flags, "-o", library], input=CALLER, text=True, check=True)
    peer = ctypes.CDLL(library).twenty_steps
    peer.restype = ctypes.c_double
    data = doubles(rows, columns)
    arguments = ctypes.c_void_p(data.ctypes.data), *map(ctypes.c_long, (rows, columns, k))
    return Race("Armadillo", ours(data, k, "diagonal", TWENTY_STEPS), partial(peer, *arguments), within(1e-6))


def races():
    yield "Mixture, 20 steps, diagonal, 200k x 16 noise, k = 16", partial(twenty_steps, 200_000, 16, 16)
