"""A benchmark's files, in a folder or an archive or as one file of labels, put together into a benchmark."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np

from ..benchmarks import stored
from ..benchmarks.model import FEEDBACK, HELD_BACK, Benchmark, Indices, Labels
from ..benchmarks.stored import CATEGORIES, IGNORED, PARTS, TEST, TEST_CATEGORIES, TRAIN, WORDS
from ..errors import BenchmarkError, InputError
from .containers import read_file_for_each_word, read_table
from .containers.archives import Member, is_litter, unwrap
from .containers.lines import is_skipped, open_text
from .expected import Expected
from .labels import Faults, folded_codes, read_labels, sort_order
from .limits import LABEL_LIMITS, MAX_FOLDER_BYTES
from .listings import Listing
from .matching import Axis
from .names import Names, fold, image_spellings
from .table import Table
from .wording import quote, unquoted

_VOC_FILE = re.compile(r"(.*/)?(?P<word>[^/]+)_(?P<split>train|val|trainval|test)\.txt")
_WHERE_TO_LOOK = ("*", "*/*", "ImageSets/Main/*", "*/ImageSets/Main/*", "*/*/ImageSets/Main/*")
_LONE_FILE = "The file"
_PUBLIC = (WORDS, TRAIN, CATEGORIES)

Sources = dict[str, tuple[str, Callable[[Expected], Table]]]
"""By its standard name, what messages call each file of labels, and how to read it."""


def read_folder(path: Path) -> tuple[Benchmark, tuple[str, ...]]:
    """The benchmark, which may have no test labels, and sentences that say how its files were read."""
    with ExitStack() as files:
        with _refusing(_LONE_FILE, public=True):
            members = _members(path, files)
        reader = _Reader(_find_sources(members))
        words = next((reader.read_words(each) for each in members if _standard(each) == WORDS), ())
        return reader.read(Names(words, "word")), tuple(reader.notices)


def _members(path: Path, files: ExitStack) -> list[Member]:
    if path.is_file():
        content, _ = unwrap(files.enter_context(path.open("rb")), LABEL_LIMITS, files)
        return content if isinstance(content, list) else [Member("", 0, lambda: content)]
    for pattern in (*_WHERE_TO_LOOK, "*"):
        paths = {each.relative_to(path).as_posix(): each for each in sorted(path.glob(pattern))}
        members = [
            Member(name, each.stat().st_size, partial(_open, each))
            for name, each in paths.items()
            if each.is_file() and not is_litter(name)
        ]
        if any(_standard(each) in (TEST, WORDS) or _VOC_FILE.fullmatch(each.name) for each in members):
            break
    return members


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _standard(member: Member) -> str:
    return PurePosixPath(member.name).name.lower().replace("_", "-")


def _find_sources(members: list[Member]) -> Sources:
    def read(member: Member, expected: Expected) -> Table:
        with member.open() as file:
            return read_table(file, expected)[0]

    names = [_standard(each) for each in members]
    known = {name: each for name, each in zip(names, members, strict=True) if name in stored.FILE_NAMES}
    others = [each for name, each in zip(names, members, strict=True) if name not in known]
    sources: Sources = {name: (name, partial(read, each)) for name, each in known.items() if name != WORDS}
    repeated = (name for name in known if names.count(name) > 1)
    problems = [f"There is more than one {name}. Keep one benchmark." for name in repeated]
    if sum(each.size for each in known.values()) > MAX_FOLDER_BYTES:
        problems += [f"The files are above the limit of {MAX_FOLDER_BYTES // 10**6} MB. {LABEL_LIMITS.cure}"]
    if TEST not in known and (voc := _voc_sources(others)):
        sources, others = voc | sources, []
    elif TEST not in known and len(others) == 1:
        sources[TEST] = others[0].name or _LONE_FILE, partial(read, others.pop())
    elif TEST not in known:
        problems.append(f"{TEST} is missing. Give a folder or an archive with it, or one file of labels.")
    # Training labels that went unnoticed would change which words are evaluated.
    stems = {_standard(each).partition(".")[0] for each in others}
    for name in stored.FILE_NAMES:
        if name not in known and name.partition(".")[0] in stems:
            problems.append(f"A file is called like {name} but ends differently. Save it as {name}.")
    if TEST_CATEGORIES in known and CATEGORIES not in known:
        problems.append(f"{CATEGORIES} is missing, which {TEST_CATEGORIES} needs.")
    if problems:
        raise BenchmarkError(*problems)
    return sources


def _voc_sources(members: list[Member]) -> Sources:
    """Pascal VOC's ImageSets/Main has a file such as dog_test.txt for each word and split."""
    splits: dict[str, dict[str, Member]] = {}
    for member in [each for each in members if "Main/" in each.name] or members:
        if match := _VOC_FILE.fullmatch(member.name):
            splits.setdefault(match["split"], {})[match["word"]] = member
    chosen = {TEST: "test", TRAIN: "trainval"} if "test" in splits else {TEST: "val", TRAIN: "train"}
    return {
        name: (f"VOC's {split} set", partial(read_file_for_each_word, sorted(splits[split].items())))
        for name, split in chosen.items()
        if split in splits and chosen[TEST] in splits
    }


@contextmanager
def _refusing(file: str, public: bool) -> Iterator[None]:
    """Name the file in its refusals, and take out whatever they quote of it, unless it is public."""
    try:
        yield
    except InputError as error:
        problems = error.problems if public else map(unquoted, error.problems)
        raise BenchmarkError(*(f"{file}: " * (file != _LONE_FILE) + each for each in problems)) from None


@dataclass
class _Reader:
    sources: Sources
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def read(self, listed: Names) -> Benchmark:
        nouns = {TEST: "image", TRAIN: "image", CATEGORIES: "category"}
        given = [name for name in nouns if name in self.sources]
        files = {name: self._read(name, Names((), nouns[name]), listed) for name in given}
        words = listed or Names(self._vocabulary_of(files), "word")
        files = {name: self._in_vocabulary(name, file, words) for name, file in files.items()}
        self._refuse_if_wrong()
        test, train, categories = (_labels(files[name], 1) if name in files else None for name in nouns)
        assert test is not None
        images, ignored = Names(test.names, "image", image_spellings), _labels(files[TEST], 0)
        if IGNORED in self.sources:
            file = self._in_vocabulary(IGNORED, self._read(IGNORED, images, words), words)
            rows = np.concatenate([ignored.rows, self._test_rows(IGNORED, file, images)[file.rows]])
            ignored = stored.labels_of_pairs(test.names, rows, np.concatenate([ignored.words, file.columns]))
        parts = self._one_each(PARTS, images, (HELD_BACK, FEEDBACK), f"of {FEEDBACK} and {HELD_BACK}")
        choices = categories.names if categories else ()
        of_images = self._one_each(TEST_CATEGORIES, images, choices, f"category from {CATEGORIES}")
        self._refuse_if_wrong()
        benchmark = Benchmark(tuple(words.official), test, train, categories, of_images)
        feedback = None if parts is None else parts == 1
        return replace(benchmark, ignored=ignored if len(ignored.rows) else None, feedback=feedback)

    def read_words(self, member: Member) -> Sequence[str]:
        nothing, lines = Expected(Names((), "image"), Names((), "word"), LABEL_LIMITS), {}
        with _refusing(WORDS, public=True), member.open() as file, open_text(file) as stream:
            for number, line in enumerate(map(str.strip, stream), 1):
                LABEL_LIMITS.check_names(number)
                if not is_skipped(line, nothing):
                    lines[number] = re.sub(r'^"(.+)"$', r"\1", line.rstrip(",;").strip()).strip()
        if not lines:
            raise BenchmarkError(f"{WORDS} is empty. List the vocabulary, one word a line.")
        axis = Axis(list(lines.values()), lambda at: f"line {list(lines)[at]}")
        Faults(WORDS, self.problems).check_names(axis)
        Faults(WORDS, self.problems).check_distinct(axis, "word", folded_codes(axis.names), quoted=True)
        self._refuse_if_wrong()
        return axis.names

    def _refuse_if_wrong(self) -> None:
        if self.problems:
            raise BenchmarkError(*self.problems)

    def _faults(self, name: str) -> Faults:
        return Faults(self.sources[name][0], self.problems)

    def _read(self, name: str, images: Names, words: Names) -> Listing:
        (title, read), expected = self.sources[name], Expected(images, words, LABEL_LIMITS)
        with _refusing(title, public=name in _PUBLIC):
            labels = read_labels(read(expected), expected, self._faults(name))
        if name in (TEST, TRAIN):
            self.notices += [f"{title} was read as {labels.notices[0]}.", *labels.notices[1:]]
        return labels

    def _vocabulary_of(self, files: dict[str, Listing]) -> Sequence[str]:
        """Never in the order of first appearance, which would tell the first images' labels."""
        words = files[TEST].words.names
        if files[TEST].words.repeatable:
            found = [word for file in files.values() for word in file.words.names]
            words = list({fold(found[at]): found[at] for at in sort_order(found)}.values())
            self.notices.append("The vocabulary is every word that occurs, in alphabetical order.")
        else:
            self._faults(TEST).check_distinct(files[TEST].words, "word", folded_codes(words))
            self.notices.append("The vocabulary is the file's own, in its order.")
        return [" ".join(word.split()) for word in words]

    def _in_vocabulary(self, name: str, file: Listing, words: Names) -> Listing:
        found = words.find_all(file.words.names)
        unknown = np.flatnonzero(found < 0)
        shown = (file.words.names[at] for at in unknown.tolist() if name in _PUBLIC)
        details = (f" ({quote(word)}{words.suggestion(word)})" for word in shown)
        problem = f"a word is not in {WORDS}; add it there or correct it"
        self._faults(name).add(problem, file.words, unknown, details)
        return replace(file, columns=found[file.columns])

    def _test_rows(self, name: str, file: Listing, images: Names) -> Indices:
        found = images.find_all(file.images.names)
        self._faults(name).add(f"the image is not in {TEST}", file.images, np.flatnonzero(found < 0))
        self._faults(name).check_distinct(file.images, "image", found)
        return found

    def _one_each(self, name: str, images: Names, choices: Sequence[str], what: str) -> Indices | None:
        """Each test image's choice, from a file that has a line for every one."""
        if name not in self.sources:
            return None
        file = self._read(name, images, known := Names(choices, "choice"))
        rows, found = self._test_rows(name, file, images), known.find_all(file.words.names)[file.columns]
        counts = np.bincount(file.rows, np.where(found < 0, 2, 1), len(rows))
        faults = self._faults(name)
        faults.add(f"the image needs exactly one {what}", file.images, np.flatnonzero(counts != 1))
        in_test = Axis(images.official, lambda at: f"image number {at + 1} of {TEST}")
        faults.add("this image has no line", in_test, np.setdiff1d(np.arange(len(images)), rows))
        chosen = np.zeros(len(images), np.intp)
        chosen[rows[file.rows].clip(0)] = found
        return chosen


def _labels(file: Listing, mark: int) -> Labels:
    chosen = file.scores == mark
    return stored.labels_of_pairs(file.images.names, file.rows[chosen], file.columns[chosen])
