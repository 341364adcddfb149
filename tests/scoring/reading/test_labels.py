"""Labels as hosts have them. Every file here says a: sky; b: snow, tree; c: sky, water; d: water."""

import gzip
import json
import shutil
import zipfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from scoring.errors import BenchmarkError
from scoring.loading import load_benchmark, read_benchmark
from tests.support.needs import ROOT
from tests.support.prediction_files import each, hdf5, lines, rows, saved, tarred, zipped

INPUTS = Path(__file__).with_name("inputs") / "labels"
WORDS = ("sky", "snow", "tree", "water")
LISTS = {"a": ["sky"], "b": ["snow", "tree"], "c": ["sky", "water"], "d": ["water"]}


def lists_in(labels, words):
    return {
        name: [words[word] for word in labels.words[labels.rows == row]]
        for row, name in enumerate(labels.names)
    }


def assert_labels(source, lists=LISTS, words=WORDS):
    benchmark = load_benchmark(source)
    assert benchmark.words == words
    assert list(lists_in(benchmark.test, words).items()) == list(lists.items())
    return benchmark


def refusal(source):
    with pytest.raises(BenchmarkError) as refused:
        load_benchmark(source)
    return str(refused.value)


@pytest.mark.parametrize("name", ["tags-in-one-cell.csv", "pairs.csv", "one-hot.csv", "coco-instances.json"])
def test_each_usual_file_gives_the_benchmark(name):
    assert assert_labels(INPUTS / name).ignored is None


def test_vocs_difficult_images_are_ignored_in_a_zip_and_in_a_folder(tmp_path):
    zipfile.ZipFile(INPUTS / "voc-imagesets.zip").extractall(tmp_path / "VOCdevkit/VOC2007")
    (tmp_path / "VOCdevkit/VOC2007/ImageSets/Main/sky_trainval.txt").write_text("t 1\nu -1\n")
    for source in (INPUTS / "voc-imagesets.zip", tmp_path):
        benchmark = assert_labels(source)
        assert lists_in(benchmark.ignored, WORDS) == {"a": [], "b": [], "c": [], "d": ["tree"]}
    assert lists_in(benchmark.train, WORDS) == {"t": ["sky"], "u": []}


def test_ones_and_zeros_over_numbered_words_are_a_matrix():
    assert_labels(
        INPUTS / "numbered-words", {"a": ["0"], "b": ["1", "2"], "c": ["0", "3"], "d": ["3"]}, tuple("0123")
    )


def tags(lists, mark):
    return pd.DataFrame({"image_name": lists.keys(), "tags": map(mark.join, lists.values())})


def column_of_lists(lists):
    return pd.DataFrame({"image": lists.keys(), "labels": lists.values()})


def pairs(lists):
    return column_of_lists(lists).explode("labels")


def matrix(lists):
    ones = [[int(word in each) for word in WORDS] for each in lists.values()]
    return pd.DataFrame(ones, pd.Index(lists, name="image"), WORDS)


def arrays(lists):
    return {"Y": matrix(lists).to_numpy(), "ids": list(lists), "classes": list(WORDS)}


WRITERS = {
    "lists": lambda file, lists: lines(rows(lists)),
    "lists with tabs": lambda file, lists: lines(rows(lists), "\t"),
    "lists with spaces": lambda file, lists: lines(rows(lists), " "),
    "lists behind a tab": lambda file, lists: tags(lists, ",").to_csv(sep="\t", index=False, header=False),
    "lists behind a colon": lambda file, lists: lines(tags(lists, ", ").to_numpy(), ": "),
    "tags": lambda file, lists: tags(lists, " ").to_csv(index=False),
    "tags with row numbers": lambda file, lists: tags(lists, " ").to_csv(),
    "tags beside other columns": lambda file, lists: (
        tags(lists, " ").assign(split="test").to_csv(index=False)
    ),
    "tags with bars": lambda file, lists: tags(lists, "|").to_csv(index=False),
    "tags among many numbers": lambda file, lists: (
        tags(lists, "|")
        .set_axis(["Image Index", "Finding Labels"], axis=1)
        .assign(**{f"size {letter}": 0.5 for letter in "abcdefg"}, num_labels=2)
        .to_csv(index=False)
    ),
    "tags with commas": lambda file, lists: tags(lists, ", ").to_csv(index=False),
    "tags from excel": lambda file, lists: (
        "Labels;\n" + tags(lists, " ").to_csv(index=False, sep=";")
    ).encode("utf-16"),
    "tags in xlsx": lambda file, lists: tags(lists, " ").to_excel(file, index=False, engine="openpyxl"),
    "tags in parquet": lambda file, lists: tags(lists, " ").to_parquet(file),
    "tags in json": lambda file, lists: tags(lists, " ").to_json(orient="records"),
    "printed lists": lambda file, lists: column_of_lists(lists).to_csv(index=False),
    "parquet lists": lambda file, lists: column_of_lists(lists).to_parquet(file),
    "json": lambda file, lists: json.dumps(lists),
    "json lines": lambda file, lists: column_of_lists(lists).to_json(orient="records", lines=True),
    "json wrapped": lambda file, lists: json.dumps({"samples": column_of_lists(lists).to_dict("records")}),
    "pairs": lambda file, lists: gzip.compress(pairs(lists).to_csv(index=False).encode()),
    "pairs without a header": lambda file, lists: pairs(lists).to_csv(index=False, header=False),
    "pairs with the label first": lambda file, lists: pairs(lists).iloc[:, ::-1].to_csv(index=False),
    "tags before the id": lambda file, lists: tags(lists, " ").iloc[:, ::-1].to_parquet(file),
    "matrix with a row of units": lambda file, lists: matrix(lists).to_csv().replace("\n", "\n,-,-,-,-\n", 1),
    "pairs by label": lambda file, lists: pairs(lists).sort_values("labels").to_csv(index=False),
    "boxes": lambda file, lists: pairs(lists).assign(x=3, y=4, w=30, h=40, area=9.5).to_csv(index=False),
    "pairs with marks": lambda file, lists: (
        matrix(lists).stack().rename_axis(["id", "class"]).rename("target").to_csv()
    ),
    "tags under unusual headings": lambda file, lists: tags(lists, " ").to_csv(
        index=False, header=["StudyInstanceUID", "findings"]
    ),
    "pairs in parquet": lambda file, lists: pairs(lists).to_parquet(file),
    "pairs in a tar": lambda file, lists: tarred(file, {"x/pairs.csv": pairs(lists).to_csv(index=False)}),
    "open images": lambda file, lists: (
        "ImageID,Source,LabelName,Confidence\n"
        + lines((image, "verification", word, one) for (image, word), one in matrix(lists).stack().items())
    ),
    "matrix": lambda file, lists: matrix(lists).to_csv(),
    "matrix of booleans": lambda file, lists: matrix(lists).astype(bool).rename_axis(None).to_csv(),
    "matrix of signs": lambda file, lists: (2 * matrix(lists) - 1).to_csv(),
    "matrix transposed": lambda file, lists: matrix(lists).T.to_csv(index_label="word"),
    "matrix in xlsx": lambda file, lists: matrix(lists).to_excel(file, engine="openpyxl"),
    "matrix in parquet": lambda file, lists: matrix(lists).to_parquet(file),
    "matrix in json": lambda file, lists: matrix(lists).reset_index().to_json(orient="records"),
    "matrix in npz": lambda file, lists: np.savez(file, **arrays(lists)),
    "matrix in npz, transposed": lambda file, lists: np.savez(
        file, **arrays(lists) | {"Y": matrix(lists).to_numpy().T}
    ),
    "matrix in mat": lambda file, lists: savemat(
        file, arrays(lists) | {"Y": sparse.csc_array(matrix(lists))}
    ),
    "matrix in hdf5": lambda file, lists: hdf5(file, **arrays(lists)),
}


@pytest.mark.parametrize(
    "ids", ["abcde", ["000001", "000002", "000005", "000010", "000011"], ["7", "9", "10", "25", "300"]]
)
@each(WRITERS)
def test_every_form_in_every_container_gives_the_same_labels(path, write, ids):
    lists = dict(zip(ids, [*LISTS.values(), ["sky", "tree", "water"]], strict=True))
    assert_labels(saved(path, write, lists), lists)


def test_the_vocabulary_is_the_files_own_or_else_alphabetical(path):
    matrix(LISTS).iloc[:, ::-1].to_csv(path)
    assert load_benchmark(path).words == WORDS[::-1]
    path.write_text("a,water,Tree\nb,sky,tree\n")
    assert load_benchmark(path).words == ("sky", "tree", "water")


def test_words_txt_orders_the_vocabulary_and_keeps_phrases_whole(path):
    saved(
        path, zipped, {"words.txt": "polar bear\nsky\n", "train_v2.csv": "id,tags\na,sky polar bear\nb,sky\n"}
    )
    assert_labels(path, {"a": ["polar bear", "sky"], "b": ["sky"]}, ("polar bear", "sky"))


def test_a_space_separates_words_only_where_an_image_has_one_cell(path):
    path.write_text("image,label\na,polar bear\na,sky\nb,sky\n")
    assert load_benchmark(path).words == ("polar bear", "sky")
    path.write_text("image,label\na,polar bear\nb,sky\n")
    assert "could be one word or several" in refusal(path)


@pytest.mark.parametrize(
    ("heading", "cells", "line"),
    [
        ("labels", ["sky", "polar bear", "polar bear"], 3),
        ("class", ["bear", "polar bear", "brown bear"], 3),
        ("tags", ["sky", "polar bear", "polar bear sky"], 3),
        ("labels", ["sky", "snow", "sky snow", "snow sky", "snow polar bear", "polar bear sky"], 6),
    ],
)
def test_a_phrase_is_not_split_at_its_space(path, heading, cells, line):
    path.write_text(content := lines([("image", heading), *zip("abcdef", cells, strict=False)]))
    message = refusal(path)
    assert f"could be one word or several, as in line {line}" in message and "polar" not in message
    saved(path, zipped, {"words.txt": "polar bear\nbrown bear\nbear\nsky\nsnow\n", "tags.csv": content})
    assert 0 in load_benchmark(path).test.words


@pytest.mark.parametrize("stray", [";", "|", "\t", ","])
def test_a_stray_separator_does_not_make_one_word_of_each_list(path, stray):
    path.write_text(f'image,tags\na,sky water\nb,sky sun\nc,water\nd,"sun{stray}sky"\n')
    message = refusal(path)
    assert "Separate them all alike" in message and "sky" not in message


def test_phrases_stay_whole_beside_lists_with_separators(path):
    path.write_text("image,tags\na,polar bear\nb,brown bear\nc,polar bear;snow\nd,snow;sky\n")
    assert load_benchmark(path).words == ("brown bear", "polar bear", "sky", "snow")


def test_kaggles_tags_may_go_together_in_a_few_cells_but_not_in_many(path):
    others = ["".join(letters) for letters in product("abcde", repeat=2)]

    def write(together):
        cells = [f"{'zebra herd' if at < together else 'sky'} {word}" for at, word in enumerate(others)]
        path.write_text(lines([("image", "tags"), *zip(others, cells, strict=True)]))

    write(9)
    assert {"zebra", "herd"} < set(load_benchmark(path).words)
    write(10)
    assert "could be one word or several" in refusal(path)


def test_spaces_in_a_column_that_is_left_out_do_not_matter(path):
    path.write_text("image,caption,labels\na,hot dog,hot;dog\nb,a cat,cat\nc,two pets,cat;dog\n")
    assert load_benchmark(path).words == ("cat", "dog", "hot")


def test_names_of_image_files_need_no_heading_in_a_matrix(path):
    path.write_text(",n0144,n0153\np7.jpg,1,0\np3.jpg,0,1\np9.jpg,1,1\n")
    assert load_benchmark(path).words == ("n0144", "n0153")


def test_tags_with_underscores_hold_no_spaces(path):
    path.write_text("image,labels\na,scab leaf_spot\nb,scab\n")
    assert_labels(path, {"a": ["leaf_spot", "scab"], "b": ["scab"]}, ("leaf_spot", "scab"))


@pytest.mark.parametrize("corner", ["", "image", "name"])
@pytest.mark.parametrize("ids", ["abcd", ["7", "9", "10", "25"], ["im3", "im5", "im8", "im9"]])
def test_a_matrix_is_not_read_turned_round(path, corner, ids):
    lists = dict(zip(ids, LISTS.values(), strict=True))
    path.write_text(matrix(lists).to_csv(index_label=corner))
    assert_labels(path, lists)
    path.write_text(turned := matrix(lists).T.to_csv(index_label=corner))
    assert "rows could be images or words" in refusal(path)
    assert_labels(saved(path, zipped, {"words.txt": "\n".join(WORDS), "labels.csv": turned}), lists)


def test_where_ids_and_words_look_alike_a_heading_tells_them_apart(path):
    lists = dict(zip(["noon", "winter", "beach", "lake"], LISTS.values(), strict=True))
    matrix(lists).to_csv(path, index_label="")
    assert "rows could be images or words" in refusal(path)
    for content in (matrix(lists).to_csv(), matrix(lists).T.to_csv(index_label="word")):
        path.write_text(content)
        assert_labels(path, lists)


def test_a_square_matrix_needs_names(path):
    saved(path, zipped, {"words.txt": "\n".join(WORDS), "labels.csv": lines(matrix(LISTS).T.to_numpy())})
    assert "rows could be images or words" in refusal(path)


def test_kaggles_numbered_tags_are_words(path):
    path.write_text("id,attribute_ids\n1e3f,13 2\n00ab,2\n77c0,147 13\n")
    assert_labels(path, {"1e3f": ["2", "13"], "00ab": ["2"], "77c0": ["13", "147"]}, ("2", "13", "147"))


@pytest.mark.parametrize("header", ["Id,Target\n", ""])
def test_numbered_tags_above_single_ones_are_no_title(path, header):
    path.write_text(header + "a1,16 0\nb2,7 1\nc3,5\nd4,1\ne5,1 16\nf6,5\n")
    lists = {"a1": ["0", "16"], "b2": ["1", "7"], "c3": ["5"], "d4": ["1"], "e5": ["1", "16"], "f6": ["5"]}
    assert_labels(path, lists, ("0", "1", "5", "7", "16"))


def test_a_column_that_is_left_out_is_named(path):
    tags(LISTS, " ").assign(is_valid=[1, 1, 0, 0]).to_csv(path, index=False)
    assert "These columns were left out: “is_valid”." in read_benchmark(path)[1]
    assert_labels(path)


def test_the_reading_is_told_without_any_label():
    _, notices = read_benchmark(INPUTS / "tags-in-one-cell.csv")
    assert "a list of words for each image" in notices[0]
    assert "Spaces were taken to separate" in notices[1]
    assert "alphabetical" in notices[2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("image,canary,sky\na,0.7,1\nb,0,1\n", "the first in line 2. Give labels, not scores"),
        ("id,width,canary,sky\na,640,1,0\nb,480,0,1\n", "other numbers than 1 and 0"),
        ("id,canary,sky\na,1,0\nb,1\nc,0,1\n", "line 3 has 2"),
        ("image,tags\n", "no rows below it"),
        ("image,canary,sky\na,0,-1\nb,0,1\n", "0 could mean difficult"),
        ("image,canary,sky\na,-1,-1\nb,0,1\n", "0 could mean difficult"),
        ("word,image,value\ncanary,a,-1\ncanary,b,0\n", "0 could mean difficult"),
        ("Id,Expected,Usage\na,canary,Public\nb,sky,Private\n", "add test-parts.csv"),
        ("Id,canary,sky,Usage\na,1,0,Public\nb,0,1,Private\n", "add test-parts.csv"),
        ("id,canary,sky\na,yes,no\nb,no,yes\n", "Several columns could hold the labels"),
        ("image,label,difficult\na,canary,0\na,sky,1\n", "Head it present"),
        ("image,category_id,iscrowd\na,17,0\na,4,1\nb,4,0\n", "Head it present"),
        ('{"canary": ["a.jpg", "b.jpg"], "sky": ["b.jpg"]}', "The words look like images"),
        ("a,canary:0.9,sky:0.1\nb,sky:0.8\n", "The words have scores"),
        ("id,stuff\na,canary\nb,canary\nc,1\nd,0\ne,1\nf,0\n", "is a title or labels"),
        ("a,1,0,0\nb,0,1,1\n", "Put the words in a header"),
        ("picture code,stuff\n17,canary\n18,canary\n", "could be a title, a header"),
        ('{"a": ["canary"], "b": [canary]}', "invalid on line 1"),
        ('{"a": {"canary": 1, "canary": 1}}', "is repeated"),
        (
            '{"images": [], "categories": [], "annotations": [{"image_id": 1, "category_id": "canary"}]}',
            "not listed",
        ),
    ],
)
def test_a_doubtful_file_is_refused_without_quoting_a_label(path, content, cause):
    path.write_text(content)
    message = refusal(path)
    assert cause in message
    assert "canary" not in message


def test_ignored_pairs_and_parts_are_read(tmp_path):
    folder = shutil.copytree(ROOT / "examples/tiny", tmp_path / "tiny")
    (folder / "test-ignored.csv").write_text("image,word\nd,tree\nA.jpg,snow,moss\n")
    (folder / "test-parts.csv").write_text("image,part\nd,feedback\nb,Held back\nc,held-back\na,feedback\n")
    benchmark = load_benchmark(folder)
    assert lists_in(benchmark.ignored, benchmark.words) == {
        "a": ["snow", "moss"],
        "b": [],
        "c": [],
        "d": ["tree"],
    }
    assert benchmark.feedback.tolist() == [True, False, False, True]
    (folder / "test-parts.csv").write_text("a,feedback\nb,public\nz,feedback\n")
    assert refusal(folder).splitlines() == [
        "test-parts.csv, line 3: the image is not in test.csv.",
        "test-parts.csv, line 2: the image needs exactly one of feedback and held-back.",
        "test-parts.csv, image number 3 of test.csv, image number 4 of test.csv: this image has no line.",
    ]


def test_an_unknown_name_suggests_a_public_benchmark():
    assert "Did you mean voc2007?" in refusal("voc207")
    assert "Did you mean voc2007?" in refusal("VOC2007")
