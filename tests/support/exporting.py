"""Reading exports."""

import csv
import io


def csv_rows(client, address):
    response = client.get(address)
    assert response.status_code == 200, response.text
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def table_and_bibliography(client, path, query=""):
    return [client.get(f"{path}.{extension}{query}").text for extension in ("tex", "bib")]
