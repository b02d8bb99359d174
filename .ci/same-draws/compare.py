"""Checks that the CSV files of the other clients hold exactly the draws that Python gets.

Usage: compare.py ADDRESS FILE...
"""

import json
import sys
from pathlib import Path

import hastings
import numpy as np
import pandas as pd

address, *files = sys.argv[1:]
data = {name: np.array(nested, dtype=float) for name, nested in json.loads(Path("data.json").read_text()).items()}
fit = hastings.sample("model.bug", data, monitor=["sigma", "b", "y", "z"], seed=2**53 - 1, server=address)

for name, given in data.items():
    known = ~np.isnan(given)
    assert (fit.draws[name][:, :, known] == given[known]).all(), f"the elements of {name} have moved"
    assert (fit.draws[name][:, :, ~known].std(axis=1) > 0).all(), f"the missing elements of {name} are not sampled"

expected = {
    name + (f"[{','.join(str(i + 1) for i in index)}]" if index else ""): draws[(..., *index)].ravel()
    for name, draws in fit.draws.items()
    for index in np.ndindex(draws.shape[2:])
}
for file in files:
    table = pd.read_csv(file, dtype=str).map(float).set_index([".chain", ".iteration"]).sort_index()
    assert set(table.columns) == set(expected), f"{file} has other columns: {list(table.columns)}"
    for name, values in expected.items():
        np.testing.assert_array_equal(table[name], values, f"{name} in {file}")
    print(f"{Path(file).stem}: {table.size:,} values are the same as Python's")
