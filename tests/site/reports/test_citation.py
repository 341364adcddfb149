import re
from datetime import timedelta
from html import unescape

from django.utils import timezone

from leaderboard.models import Reference
from leaderboard.services.literature.bibtex import parse_bibtex
from tests.support.making import make_entry


def citation(client, address):
    [found] = parse_bibtex(unescape(re.search("@misc.*?\n}", client.get(address).text, re.DOTALL)[0]))
    return found


def test_a_table_is_cited_by_a_dated_address_of_the_same_view(client, settings):
    today = timezone.now().date()
    cited = citation(client, "/boards/corel5k/?q=TagProp&page=1")
    assert cited.url == f"{settings.SITE_URL}/boards/corel5k/?q=TagProp&as_of={today}"
    assert (cited.title, cited.year) == ("Results on Corel5k", today.year)
    assert client.get(cited.url.removeprefix(settings.SITE_URL)).text.count('id="entry-') == 3


def test_a_past_table_is_cited_by_its_own_day_and_a_future_one_by_today(client):
    today = timezone.now().date()
    past, future = today - timedelta(days=1), today + timedelta(days=1)
    assert citation(client, f"/boards/psu/?as_of={past}").key == f"annoboard-psu-{past}"
    assert citation(client, f"/boards/psu/?as_of={future}").key == f"annoboard-psu-{today}"


def test_the_references_page_lists_only_what_named_listed_entries_cite(client, user, sandbox, reviewed):
    def paper(title):
        return Reference(title=title, authors="Zed, A.", year=2020)

    make_entry(user, sandbox, ref=paper("Open paper"))
    make_entry(user, sandbox, ref=paper("Masked paper"), anonymous=True)
    make_entry(user, reviewed, ref=paper("Waiting paper"))
    for address in ("/references/", "/references.bib"):
        assert re.findall(r"(Open|Masked|Waiting) paper", client.get(address).text) == ["Open"]
    assert re.findall(r'href="/boards/(\S+)/\?q=zed2020\w+"', client.get("/references/").text) == ["sandbox"]
