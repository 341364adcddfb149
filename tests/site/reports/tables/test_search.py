import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.core.audit import change
from leaderboard.models import Reference
from tests.support.making import make_entry
from tests.support.tables import methods


def test_a_pasted_title_finds_its_methods():
    title = Reference.objects.get(key="carneiro2007").title
    assert len(title.split()) > 8
    assert methods("corel5k", q=f"Carneiro, “{title}.”") == ["SML"]
    assert methods("corel5k", q=f"{title} zebras") == []


def test_the_query_grows_no_faster_than_the_number_of_words():
    def length(words):
        with CaptureQueriesContext(connection) as queries:
            methods("corel5k", q=" ".join(words))
        return sum(len(query["sql"]) for query in queries)

    assert length("aeio") < 4 * length("a")
    assert methods("corel5k", q=" ".join("abcdefghijklmnopqrstuvwxyz0123456789!#$%&()*+-/:<=")) == []


def test_each_of_several_cited_papers_counts_and_only_by_its_whole_key(user, curator, sandbox):
    change(Reference(key="feng", title="Lookalike", authors="Doe, J.", year=2000), curator, "Test")
    make_entry(user, sandbox, "Both", ref="lavrenko2003 feng2004")
    found = [methods("sandbox", q=word) for word in ("lavrenko2003", "Bernoulli", "Lookalike")]
    assert found == [["Both"], ["Both"], []]


@pytest.mark.parametrize("typed", ["łódź", "ŁÓDŹ", "(łódź)", "v1.2"])
def test_capitals_beyond_ascii_match(user, sandbox, typed):
    make_entry(user, sandbox, "Net v1.2 (Łódź)")
    make_entry(user, sandbox, "Net v1 2")
    assert methods("sandbox", q=typed) == ["Net v1.2 (Łódź)"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Carneiro 2007 SML", {"SML"}),
        ("Guillaumin et al. (2009) tagprop ml", {"TagProp ML", "TagProp σML"}),
        ("Ruger", {"NPDE"}),
        ("Feng et al., CVPR 2004 MBRM", {"MBRM"}),
        ("Feng et al., ICCV 2004 MBRM", set()),
        ("Carneiro TPAMI", {"SML"}),
        ("Yavlinsky, Schofield & Rüger", {"NPDE"}),
        ("Guillaumin et al. (1989)", set()),
    ],
)
def test_a_citation_finds_its_methods(typed, expected):
    assert set(methods("corel5k", q=typed)) == expected


def test_a_venue_finds_its_methods():
    assert "SML" in methods("corel5k", q=Reference.objects.get(key="carneiro2007").venue)


def test_a_set_up_finds_its_rivals(user, sandbox):
    for features, size in (("ResNet-101", "448"), ("ResNet-101", "576"), ("TResNet-L", "448")):
        make_entry(user, sandbox, f"{features[0]}{size[0]}", features=features, input_size=size)
    assert methods("sandbox", q="ResNet-101 at 448") == ["R4"]
    assert methods("sandbox", features="resnet-101", input_size="448") == ["R4"]
    assert methods("sandbox", features="ResNet") == []
