"""Every address of the site, and what it answers a visitor, another user, the owner and a curator."""

ANYONE = (200, 200, 200, 200)
SIGNED_IN = (302, 200, 200, 200)
OWNER = (302, 404, 200, 404)
OWNER_ACTS = (302, 404, 302, 404)
OWNER_AND_CURATORS = (404, 404, 200, 200)
CURATORS = (302, 302, 302, 200)
CURATORS_SENT_ON = (302, 302, 302, 302)
NOT_EVEN_CURATORS = (302, 302, 302, 403)
IN_USE = (302, 302, 302, 409)
TOKEN = (401, 200, 200, 200)
OWNERS_TOKEN = (401, 404, 200, 404)

EXPORTS = ("csv", "tex", "bib", "md", "json", "pwc.json")
CHARTS = ("by-year.svg", "precision-recall.svg", "by-year.pdf")

# The owner has an anonymous entry {listed}, an unreviewed one {waiting}, and a result {private} with none.
# They take part in the challenges `closed` and, with the result {entered}, `running`.
PAGES = {
    "GET /": ANYONE,
    "GET /metrics/": ANYONE,
    "GET /references/": ANYONE,
    "GET /references.bib": ANYONE,
    "GET /how-to-submit/": ANYONE,
    "GET /healthz": ANYONE,
    "GET /robots.txt": ANYONE,
    "GET /status/": (302, 403, 403, 200),
    "GET /boards/secret/": ANYONE,
    "GET /boards/secret/?as_of=2100-01-01&show=best": ANYONE,
    "GET /boards/secret/history/": ANYONE,
    "GET /boards/secret/feed.atom": ANYONE,
    "GET /boards/secret/files/default/test.csv": ANYONE,
    "GET /boards/secret/files/default/test-categories.csv": (404, 404, 404, 404),
    "GET /boards/secret/propose/": SIGNED_IN,
    **{f"GET /boards/secret.{extension}": ANYONE for extension in EXPORTS},
    "GET /boards/secret.csv?entry={waiting}": (404, 404, 200, 404),
    "GET /boards/secret.json?entry={private}": (404, 404, 200, 404),
    **{f"GET /boards/secret/charts/{chart}": ANYONE for chart in CHARTS},
    "GET /boards/secret/charts/by-year.svg?entry={private}": (404, 404, 200, 404),
    "GET /across/": ANYONE,
    "GET /across/?board=corel5k,secret": ANYONE,
    "GET /across/?board=corel5k,secret&entry={listed},{private}": (404, 404, 200, 404),
    **{f"GET /across.{extension}?board=corel5k,secret": ANYONE for extension in EXPORTS},
    "GET /across.json?board=corel5k,secret&entry={private}": (404, 404, 200, 404),
    "GET /compare/?board=secret": ANYONE,
    "GET /compare/?entry={listed}&entry={rival}": ANYONE,
    "GET /compare/?entry={listed}&entry={waiting}": OWNER_AND_CURATORS,
    "GET /compare/?entry={listed}&entry={private}": (404, 404, 200, 404),
    "GET /boards/closed/": ANYONE,
    "GET /boards/closed/ranking/": ANYONE,
    "GET /boards/closed/ranking.json": ANYONE,
    "GET /boards/running/": ANYONE,
    "GET /boards/running/rules/": ANYONE,
    "POST /boards/running/rules/": (302, 422, 422, 422),
    "POST /submissions/{entered}/final/": OWNER_ACTS,
    "GET /submit/": SIGNED_IN,
    "GET /submissions/": SIGNED_IN,
    "GET /submissions/{private}/": OWNER,
    "GET /submissions/{rejected}/": OWNER,
    "GET /submissions/{private}/publish/": OWNER,
    "POST /submissions/{private}/publish/": (302, 404, 422, 404),
    "GET /entries/{listed}/": ANYONE,
    "GET /entries/{waiting}/": OWNER_AND_CURATORS,
    "GET /entries/{listed}/edit/": OWNER,
    "POST /entries/{listed}/edit/": (302, 404, 422, 404),
    "POST /entries/{listed}/withdraw/": OWNER_ACTS,
    "POST /entries/{listed}/offer/": OWNER_ACTS,
    "POST /entries/{listed}/reveal/": OWNER_ACTS,
    "GET /account/": SIGNED_IN,
    "POST /account/tokens/{token}/revoke/": OWNER_ACTS,
    "GET /account/delete/": (302, 302, 302, 302),
}

ACCOUNTS = {
    "GET /accounts/login/": (200, 302, 302, 302),
    "GET /accounts/signup/": (200, 302, 302, 302),
    "GET /accounts/logout/": SIGNED_IN,
    "GET /accounts/inactive/": ANYONE,
    "GET /accounts/reauthenticate/": SIGNED_IN,
    "GET /accounts/reauthenticate/code/": SIGNED_IN,
    "GET /accounts/reauthenticate/code/confirm/": (302, 302, 302, 302),
    "GET /accounts/login/code/confirm/": (302, 302, 302, 302),
    "GET /accounts/email/": SIGNED_IN,
    "GET /accounts/confirm-email/": ANYONE,
    "GET /accounts/confirm-email/wrong/": ANYONE,
    "GET /accounts/password/change/": SIGNED_IN,
    "GET /accounts/password/set/": (302, 302, 302, 302),
    "GET /accounts/password/reset/": ANYONE,
    "GET /accounts/password/reset/done/": ANYONE,
    "GET /accounts/password/reset/key/1-wrong/": ANYONE,
    "GET /accounts/password/reset/key/done/": ANYONE,
}

API = {
    "GET /api/v1/": (404, 404, 404, 404),
    "GET /api/v1/docs": ANYONE,
    "GET /api/v1/openapi.json": ANYONE,
    "GET /api/v1/boards": ANYONE,
    "GET /api/v1/boards/secret": ANYONE,
    "GET /api/v1/boards/secret/history": ANYONE,
    "POST /api/v1/boards/secret/entries": (401, 422, 422, 422),
    "GET /api/v1/boards/running/challenge": ANYONE,
    "POST /api/v1/boards/running/join": (401, 422, 422, 422),
    "GET /api/v1/boards/closed/ranking": ANYONE,
    "POST /api/v1/submissions/{entered}/final": OWNERS_TOKEN,
    "DELETE /api/v1/submissions/{entered}/final": OWNERS_TOKEN,
    "GET /api/v1/references": ANYONE,
    "GET /api/v1/submissions": TOKEN,
    "POST /api/v1/submissions": (401, 422, 422, 422),
    "GET /api/v1/submissions/{private}": OWNERS_TOKEN,
    "GET /api/v1/submissions/{rejected}": OWNERS_TOKEN,
    "GET /api/v1/submissions/{private}/detail": (401, 404, 403, 404),
    "POST /api/v1/submissions/{private}/publish": OWNERS_TOKEN,
    "GET /api/v1/entries": TOKEN,
    "GET /api/v1/entries/{listed}": ANYONE,
    "GET /api/v1/entries/{waiting}": OWNER_AND_CURATORS,
    "GET /api/v1/entries/{listed}/detail": (403, 403, 403, 403),
    "GET /api/v1/entries/{waiting}/detail": (404, 404, 403, 403),
    "PATCH /api/v1/entries/{listed}": OWNERS_TOKEN,
    "POST /api/v1/entries/{listed}/withdraw": OWNERS_TOKEN,
    "GET /api/v1/compare?id={listed}&id={rival}": ANYONE,
    "GET /api/v1/compare?id={listed}&id={private}": (404, 404, 200, 404),
    "GET /api/v1/me": TOKEN,
    "POST /api/v1/me/delete": (401, 422, 422, 422),
    "GET /api/v1/tokens": TOKEN,
    "DELETE /api/v1/tokens/{token}": (401, 404, 204, 404),
}


def _model_pages(model, pk, *, add=CURATORS, delete=NOT_EVEN_CURATORS):
    return {
        f"GET /admin/leaderboard/{model}/": CURATORS,
        f"GET /admin/leaderboard/{model}/add/": add,
        f"GET /admin/leaderboard/{model}/{{{pk}}}/": CURATORS_SENT_ON,
        f"GET /admin/leaderboard/{model}/{{{pk}}}/change/": CURATORS,
        f"GET /admin/leaderboard/{model}/{{{pk}}}/history/": CURATORS,
        f"GET /admin/leaderboard/{model}/{{{pk}}}/delete/": delete,
    }


ADMIN = {
    "GET /admin/": CURATORS,
    "GET /admin/login/": (302, 403, 403, 302),
    "POST /admin/logout/": (302, 302, 302, 200),
    "GET /admin/password_change/": CURATORS_SENT_ON,
    "GET /admin/password_change/done/": CURATORS,
    "GET /admin/autocomplete/": NOT_EVEN_CURATORS,
    "GET /admin/jsi18n/": CURATORS,
    "GET /admin/r/0/0/": (302, 302, 302, 404),
    "GET /admin/elsewhere/": (302, 302, 302, 404),
    "GET /admin/leaderboard/": CURATORS_SENT_ON,
    "GET /admin/review/": CURATORS,
    "GET /admin/changes/": CURATORS,
    "GET /admin/changes/{action}/undo/": CURATORS,
    "GET /admin/challenges/closed/contacts.csv": CURATORS,
    "GET /admin/import/rows/": CURATORS,
    "GET /admin/import/bibtex/": CURATORS,
    "GET /admin/public-benchmarks/": CURATORS,
    "GET /admin/leaderboard/submission/{private}/file/": CURATORS,
    "GET /admin/truth-previews/secret/{private}/": (*CURATORS[:3], 404),
    "GET /admin/truth/secret/": CURATORS,
    "GET /admin/truth/secret/default/rescore/": CURATORS,
    **_model_pages("entry", "listed"),
    **_model_pages("reference", "reference", delete=IN_USE),
    **_model_pages("board", "board", delete=IN_USE),
    **_model_pages("dataset", "dataset", delete=IN_USE),
    **_model_pages("submission", "private", add=NOT_EVEN_CURATORS),
    **_model_pages("user", "owner", add=NOT_EVEN_CURATORS),
}

ADDRESSES = PAGES | ACCOUNTS | API | ADMIN
