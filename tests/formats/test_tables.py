import io
import json
import os
import pickle
import zipfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import CLASSROOM, ROOT, lake, trained

import gym_frozenq as fq
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.tables import estimate_of

Q = np.random.default_rng(0).normal(size=(16, 4)).round(6)
Q[[5, 15]] = 0
ENGLISH, SPANISH = ["Left", "Down", "Right", "Up"], ["Izquierda", "Abajo", "Derecha", "Arriba"]
FRAME = pd.DataFrame(Q, columns=ENGLISH)
FROM_ONE = pd.DataFrame(Q, columns=SPANISH, index=range(1, 17))
SHUFFLED = FROM_ONE.iloc[::-1, [3, 1, 0, 2]]
BY_STATE = {state: row.tolist() for state, row in enumerate(Q) if row.any()}
BY_PAIR = {cell: float(value) for cell, value in np.ndenumerate(Q) if value}


class HasArray:
    def __array__(self, dtype=None, copy=None):
        return Q


@pytest.mark.parametrize(
    "q",
    [
        Q,
        Q.T,
        Q.tolist(),
        list(Q),
        HasArray(),
        lambda: Q,
        pd.DataFrame(Q),
        FRAME,
        FROM_ONE,
        SHUFFLED,
        SHUFFLED.reset_index(),
        FRAME.assign(best="Left"),
        pd.DataFrame(Q, columns=list("←↓→↑")),
        BY_STATE,
        BY_PAIR,
        {(divmod(state, 4), action): x for (state, action), x in BY_PAIR.items()},
        FRAME.to_dict(),
        FRAME.to_dict("index"),
        {state: dict(enumerate(row)) for state, row in BY_STATE.items()},
    ],
)
def test_tables_in_memory(q):
    assert np.array_equal(estimate_of(q, EnvInfo(lake())).table, Q)


def test_a_defaultdict_gains_no_keys():
    q = defaultdict(lambda: defaultdict(float))
    q[3][1] = 1.0
    fq.diagnose(lake(), q)
    fq.QValueOverlay(lake(), q).draw_frame()
    assert q == {3: {1: 1.0}}


def saved(save, *arrays, **options):
    buffer = io.BytesIO()
    save(buffer, *arrays, **options)
    return buffer.getvalue()


FILES = {
    "q.npy": saved(np.save, Q),
    "fortran.npy": saved(np.save, np.asfortranarray(Q).astype(">f8")),
    "one.npz": saved(np.savez_compressed, Q),
    "named.npz": saved(np.savez, Q_table=Q, returns=np.ones(3)),
    "spaces.csv": saved(np.savetxt, Q),
    "commas.txt": saved(np.savetxt, Q, delimiter=",", footer="the end"),
    "header.txt": saved(np.savetxt, Q[:, ::-1], delimiter=",", header="up right down left"),
    "comment.txt": saved(np.savetxt, Q, header="trained for many episodes"),
    "printed.txt": str(Q),
    "frame.txt": SHUFFLED.to_string(),
    "pandas.csv": pd.DataFrame(Q).to_csv(),
    "no-index.csv": pd.DataFrame(Q).to_csv(index=False),
    "no-header.csv": FROM_ONE.to_csv(header=False),
    "shuffled.csv": SHUFFLED.to_csv(),
    "tabs.tsv": SHUFFLED.to_csv(sep="\t", index_label="State").upper(),
    "spanish.csv": "\ufeffTabla Q;;;;\n;;;;\n"
    + SHUFFLED.to_csv(sep=";", decimal=",", index_label="Estado", lineterminator="\r\n")
    + ";;;;\n",
    "quoted.csv": FRAME.to_csv(decimal=",", index=False),
    "margin.csv": "".join(f",{line},\n\n" for line in SHUFFLED.to_csv().splitlines()),
    "labels.csv": SHUFFLED.rename(index="s{}".format).assign(best="Up").to_csv(),
    "units.csv": SHUFFLED.to_csv().replace("\n", "\n-,pts,pts,pts,pts\n", 1),
    "index-last.csv": SHUFFLED.assign(**{"": SHUFFLED.index}).to_csv(index=False),
    "float-header.csv": pd.DataFrame(Q, columns=np.arange(4.0)).to_csv(),
    "rows.json": json.dumps(Q.tolist()),
    "by-state.json": json.dumps(BY_STATE),
    "by-pair.json": json.dumps({str(key): value for key, value in BY_PAIR.items()}),
    **{
        f"{orient}.json": SHUFFLED.to_json(orient=orient)
        for orient in ("columns", "split", "index")
    },
    "records.json": FRAME.to_json(orient="records"),
    "numbered.json": pd.DataFrame(Q).to_json(),
    **{f"array-{n}.pkl": pickle.dumps(np.asfortranarray(Q), n) for n in range(6)},
    "course.pkl": pickle.dumps(
        {"qtable": Q, "env_id": "FrozenLake-v1", "gamma": np.float64(0.9), "eval_seed": []}
    ),
    "defaultdict.pkl": pickle.dumps(
        defaultdict(float, {(np.int64(s), a): v for (s, a), v in BY_PAIR.items()})
    ),
}


def read(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return fq.read_q(name, lake())


@pytest.mark.parametrize("name", FILES)
def test_tables_in_files(name):
    assert np.array_equal(read(name, FILES[name]), Q)


def test_our_own_file_and_special_values():
    agent = trained(lake(), 20)
    agent.q[0] = [np.nan, np.inf, -np.inf, 1e300]
    agent.save("agent.npz")
    np.testing.assert_array_equal(fq.read_q("agent.npz", lake()), agent.q)
    np.testing.assert_array_equal(read("q.txt", saved(np.savetxt, agent.q)), agent.q)


class Sneaky:
    def __reduce__(self):
        return os.mkdir, ("it-ran",)


def declaring(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return saved(np.lib.format.write_array_header_1_0, header)


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("q.npy", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.json", json.dumps(Q.T.tolist()), r"\(4, 16\).*\(16, 4\).*transposed"),
        ("t.csv", FRAME.T.to_csv(), "transposed"),
        ("stack.npy", saved(np.save, [Q, Q]), r"\(2, 16, 4\).*stack of runs"),
        ("big.npy", saved(np.save, np.ones((64, 4))), r"another lake \(8x8\)"),
        ("cut.npy", FILES["q.npy"][:300], "cut short"),
        (
            "gap.csv",
            FRAME.to_csv().replace(str(Q[2, 1]), ""),
            "line 4 has an empty cell in column 3",
        ),
        ("word.csv", FRAME.to_csv().replace(str(Q[2, 1]), "oops"), "line 4, column 3 holds 'oops'"),
        ("div.csv", FRAME.to_csv(index=False).replace(str(Q[0, 0]), "#DIV/0!"), "line 2, column 1"),
        ("three.csv", pd.DataFrame(Q[:, :3]).to_csv(), "leaves 3 actions"),
        ("twice.csv", FRAME.to_csv().replace("Up", "Left"), "name each"),
        ("compass.csv", pd.DataFrame(Q, columns=list("NESW")).to_csv(), "which action"),
        ("doubt.csv", "1,250;2,500;1,000;3,125\n" * 16, "decimal or a number of thousands"),
        ("null.json", json.dumps([[None] * 4] * 16), "numbers"),
        ("code.pkl", pickle.dumps({"qtable": Sneaky()}), "refused.*mkdir"),
        ("objects.pkl", pickle.dumps(np.array([Sneaky()])), "not numeric"),
        ("objects.npy", saved(np.save, np.array([Sneaky()])), "Python objects"),
        ("huge.npy", declaring((10**6, 10**6)), "over the limit"),
        ("huge.npz", zipped(declaring((10**6, 10**6))), "over the limit"),
        ("memo.pkl", b"\x80\x04]r\xff\xff\xff\x7f.", "damaged"),
        ("nothing.json", "{}", "no values"),
        ("cut.txt", repr(np.zeros((2000, 4))), "in place of some rows"),
        ("empty.csv", "", "no rows"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 14 else "",
)
def test_faults_name_the_file_and_the_cause(name, content, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read(name, content)
    assert not Path("it-ran").exists()


def mutations(content, count):
    rng, original = (
        np.random.default_rng(len(content)),
        content if isinstance(content, bytes) else content.encode(),
    )
    for _ in range(count):
        data = bytearray(original)
        for _ in range(rng.integers(1, 4)):
            at, source = rng.integers(min(len(data), rng.choice([150, 10**6])) + 1, size=2)
            pieces = [
                b"",
                rng.bytes(1),
                data[source : source + 9],
                bytes([rng.choice(list(b'[]{}",;\n#-.e0 '))]),
            ]
            data[at : at + rng.choice([0, 1, 1, 5, 10**6])] = pieces[rng.integers(4)]
        yield bytes(data)


SAMPLES = {
    **{
        name: (
            content,
            lambda path: (
                estimate_of(fq.read_q(path, lake()), EnvInfo(lake())).table.shape == (16, 4)
            ),
        )
        for name, content in FILES.items()
    },
    "map.csv": (
        pd.DataFrame(map(list, CLASSROOM)).to_csv(),
        lambda path: "S" in "".join(fq.read_map(path)),
    ),
    "map.json": (json.dumps({"desc": CLASSROOM}), lambda path: "S" in "".join(fq.read_map(path))),
    "agent.npz": (
        (ROOT / "tests/fixtures/agent-format-1.npz").read_bytes(),
        lambda path: fq.QLearningAgent.load(path).q.shape == (16, 4),
    ),
    "log.csv": (
        (ROOT / "tests/fixtures/format-1.monitor.csv").read_bytes(),
        lambda path: len(fq.read_log(path)) <= 6,
    ),
}


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
@pytest.mark.parametrize("name", SAMPLES)
def test_a_mutated_file_gives_a_result_or_a_value_error(name):
    content, reads_sensibly = SAMPLES[name]
    for data in mutations(content, int(os.environ.get("MUTATIONS", "60"))):
        Path(name).write_bytes(data)
        with suppress(ValueError):
            assert reads_sensibly(name)
