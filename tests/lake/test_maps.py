import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gymnasium.envs.toy_text.frozen_lake import is_valid
from helpers import CLASSROOM, any_map, lake

import gym_frozenq as fq

LETTERS = [list(row) for row in CLASSROOM]
PLAIN = "\n".join(CLASSROOM)


def joined(separator):
    return "\n".join(separator.join(row) for row in LETTERS)


def read(text, name="lake.txt", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return fq.read_map(name)


@pytest.mark.parametrize(
    "desc",
    [
        tuple(CLASSROOM),
        LETTERS,
        f"\n  {PLAIN.lower()}\n",
        PLAIN.encode(),
        np.array(CLASSROOM),
        np.array(LETTERS),
        np.array(CLASSROOM, "S"),
        np.asarray(CLASSROOM, "c"),
        (PLAIN + "\n\n").splitlines(True),
        joined(" "),
        ",".join(CLASSROOM),
        pd.DataFrame(LETTERS),
    ],
)
def test_desc_as_people_hold_it(desc):
    assert lake(desc=desc).unwrapped.P == lake().unwrapped.P


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN.replace("\n", "\r\n") + "\r\n\r\n",
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\n\n").lower(),
        *map(joined, ",;\t|"),
        joined(";") + "\n;;;\n",
        "# Lago de la práctica\n\n" + PLAIN + "  # the goal",
        "My first lake,,,\n,,,\n" + joined(","),
        "Lake\n" + PLAIN,
        "sep=;\n" + joined(";"),
        "A,B,C,D\n" + joined(","),
        pd.DataFrame(LETTERS).to_csv(),
        pd.DataFrame(LETTERS).to_csv(index=False, quoting=1),
        f"desc = {CLASSROOM}",
        json.dumps(LETTERS),
        json.dumps(CLASSROOM, indent=2),
        json.dumps({"name": "mine", "Desc": CLASSROOM}),
    ],
)
def test_files_as_people_save_them(text):
    assert read(text) == CLASSROOM


def test_a_title_in_another_encoding_does_no_harm():
    assert read("Práctica número 3\n" + PLAIN, encoding="cp1252") == CLASSROOM
    with pytest.raises(ValueError, match="not UTF-8"):
        read(PLAIN, encoding="utf-16")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "empty"),
        ("SFFF\nFHF\nFFFG", "row 2 .* has 3 tiles"),
        ("SFF\nFHFF\nFFFG", "row 1 .* has 3 tiles"),
        ("SFFF\nFFXG", "row 2, column 3 .*'X'"),
        ("FXXF\nSFFG", "row 1, column 2 .*'X'"),
        ("XXXX\nSFFG", "row 1, column 1 .*'X'"),
        ("S#FF\nFFFG", "row 1, column 2 .*'#'"),
        ("####\n#SG#\n####", "row 1, column 1 .*'#'"),
        ("SFFF\n##FF\nFFFG", "row 2, column 1 .*'#'"),
        ("S,,F\nF,F,\n,F,G", "row 1, column 2 .*empty"),
        ("FFFG", "no start"),
        ("SFFF", "no goal"),
    ],
)
def test_faults_are_given_their_place(text, message):
    with pytest.raises(ValueError, match=f"lake.txt: .*{message}"):
        read(text)
    with pytest.raises(ValueError, match=message):
        lake(desc=text.splitlines())


@pytest.mark.parametrize("seed", range(10))
def test_any_written_map_reads_back(seed):
    rows = any_map(np.random.default_rng(seed), "FHTW")
    assert read("\n".join(rows)) == read(json.dumps(rows), "lake.json") == rows


@pytest.mark.parametrize("frozen", [0, 0.3, 0.5, 0.8, 1])
@pytest.mark.parametrize("side", [2, 5, 64])
def test_random_maps_are_solvable_by_stocks_own_check(side, frozen):
    for seed in range(5):
        assert is_valid(fq.random_map(side, p=frozen, seed=seed), side)


def test_random_maps_are_seeded_oblong_and_as_dense_as_asked():
    rows = fq.random_map(100, 300, p=0.4, seed=1)
    assert rows == fq.random_map(100, 300, p=0.4, seed=1) != fq.random_map(100, 300, p=0.4, seed=2)
    assert (len(rows), len(rows[0]), rows[0][0], rows[-1][-1]) == (100, 300, "S", "G")
    assert "".join(rows).count("H") / 30_000 == pytest.approx(0.6, abs=0.02)
    with pytest.raises(ValueError, match="no room"):
        fq.random_map(1)


def test_maps_past_the_limits_are_refused():
    with Path("huge.txt").open("wb") as file:
        file.truncate(33_000_000)
    Path("tall.txt").write_text("F\n" * 5_000_000)
    for attempt in (
        lambda: fq.random_map(10**6),
        lambda: lake(desc=["F" * 10**5] * 10**5),
        lambda: fq.read_map("huge.txt"),
        lambda: fq.read_map("tall.txt"),
        lambda: lake(desc=np.broadcast_to(np.bytes_(b"F"), (10**5, 10**5))),
    ):
        with pytest.raises(ValueError, match="over the limit"):
            attempt()


@pytest.mark.parametrize(
    "text",
    [
        joined(",").replace("F", ""),
        "My lake\n" + joined(";").replace("F", " ").lower(),
        pd.DataFrame(LETTERS).to_csv().replace("F", ""),
        str(np.asarray(CLASSROOM, "c")),
        "desc = " + repr(np.asarray(CLASSROOM, "c")),
        repr(np.array(LETTERS)),
    ],
)
def test_blank_ice_and_pasted_arrays(text):
    assert read(text) == CLASSROOM


def test_a_row_of_blank_ice_is_kept_inside_and_refused_at_the_edge():
    assert read("S,,\n,,\nH,,G") == ["SFF", "FFF", "HFG"]
    for text in ("S,,\nH,,G\n,,", "S,,\nH,G,"):
        with pytest.raises(ValueError, match="ice or a margin"):
            read(text)


@pytest.mark.parametrize(
    "text",
    [f"{PLAIN}\n\n{PLAIN}", f"Map 1\n{PLAIN}\n# Map 2\n{PLAIN}", json.dumps([CLASSROOM] * 2)],
)
def test_two_maps_in_one_file_are_refused(text):
    with pytest.raises(ValueError, match=r"lake.json|lake.txt.*2 maps"):
        read(text, "lake.json" if text.startswith("[") else "lake.txt")


def test_several_rows_on_a_line():
    assert read('desc = ["SFFF", "FHFF",\n        "FFFH", "FFFG"]') == CLASSROOM
    for text in ("['SF', 'FG']\n['SH', 'FG']", "SFF  SHF\nFFG  FFG"):
        with pytest.raises(ValueError, match="several rows"):
            read(text)
