import tempfile
from functools import partial

import numpy as np
import pandas
import polars

from harness import Race, native, within

READERS = {"pandas": pandas.read_csv, "Polars": polars.read_csv}


def read_table(peer, number_format):
    file = tempfile.NamedTemporaryFile(suffix=".csv")
    values = 10 * np.random.default_rng(1).standard_normal((500_000, 8))
    np.savetxt(file, values, number_format, ",", header="a,b,c,d,e,f,g,h", comments="")
    file.flush()
    return Race(
        peer,
        lambda: native("table_last_value", file.name.encode()),
        lambda: READERS[peer](file.name).to_numpy()[-1, -1],
        within(1e-14),
        file.tell() / 1e9,
    )


def races():
    for peer in READERS:
        for digits, form in (("6 digits", "%.6g"), ("17 digits", "%.17g"), ("as NumPy saves it", "%.18e")):
            yield f"CSV to a matrix, {digits}, a GB", partial(read_table, peer, form)
