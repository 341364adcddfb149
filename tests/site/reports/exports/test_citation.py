import re
from datetime import timedelta
from html import unescape

from django.utils import timezone

from leaderboard.models import Board, Reference
from leaderboard.services.literature.bibtex import parse_bibtex
from tests.support.making import make_entry
from tests.support.tables import report


def citation(client, address):
    [found] = parse_bibtex(unescape(re.search("@misc.*?\n}", client.get(address).text, re.DOTALL)[0]))
    return found


def test_a_table_is_cited_by_an_address_of_the_same_view_that_is_final_at_once(client, settings):
    cited = citation(client, "/boards/corel5k/?q=TagProp&page=1")
    assert cited.url.startswith(f"{settings.SITE_URL}/boards/corel5k/?q=TagProp&as_of=")
    assert (cited.title, cited.year) == ("Results on Corel5k", timezone.now().year)
    report(Board.objects.get(slug="corel5k"), "TagProp 2", precision="0.5", recall="0.5")
    address = cited.url.removeprefix(settings.SITE_URL)
    assert client.get(address).text.count('id="entry-') == 3
    assert citation(client, address).key == cited.key != citation(client, "/boards/corel5k/?q=TagProp").key


def test_a_past_table_is_cited_by_its_own_day_and_a_future_one_as_it_is_now(client):
    today = timezone.now().date()
    past, future = today - timedelta(days=1), today + timedelta(days=1)
    assert citation(client, f"/boards/psu/?as_of={past}").key == f"annoboard-psu-{past}"
    assert citation(client, f"/boards/psu/?as_of={future}").key == citation(client, "/boards/psu/").key


def test_each_view_has_one_key_on_its_page_and_in_its_exports(client):
    keys = {view: citation(client, f"/boards/corel5k/?{view}").key for view in ("", "q=CRM", "sort=method")}
    assert len(set(keys.values())) == 3
    for view, key in keys.items():
        assert rf"\cite{{{key}}}" in client.get(f"/boards/corel5k.tex?{view}&scale=percent").text
        assert f"@misc{{{key}," in client.get(f"/boards/corel5k.bib?{view}").text


def test_the_references_page_lists_only_what_named_listed_entries_cite(client, user, sandbox, reviewed):
    def paper(title):
        return Reference(title=title, authors="Zed, A.", year=2020)

    make_entry(user, sandbox, ref=paper("Open paper"))
    make_entry(user, sandbox, ref=paper("Masked paper"), anonymous=True)
    make_entry(user, reviewed, ref=paper("Waiting paper"))
    for address in ("/references/", "/references.bib"):
        assert re.findall(r"(Open|Masked|Waiting) paper", client.get(address).text) == ["Open"]
    assert re.findall(r'href="/boards/(\S+)/\?q=zed2020\w+"', client.get("/references/").text) == ["sandbox"]
