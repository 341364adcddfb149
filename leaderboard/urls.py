from django.urls import include, path

from leaderboard.web.admin.site import site as curation
from leaderboard.web.api.reference import reference_page
from leaderboard.web.api.root import api
from leaderboard.web.pages import (
    accounts,
    boards,
    challenges,
    comparison,
    downloads,
    entries,
    exports,
    guide,
    history,
    own_entries,
    proposals,
    status,
    submissions,
)

urlpatterns = [
    path("", boards.home, name="home"),
    path("metrics/", guide.metrics_page, name="metrics"),
    path("boards/<slug:slug>/", boards.board_page, name="board"),
    path("boards/<slug:slug>/files/<slug:edition>/<str:name>", downloads.download, name="download"),
    path("boards/<slug:slug>/propose/", proposals.propose_page, name="propose"),
    path("boards/<slug:slug>/history/", history.history_page, name="board_history"),
    path("boards/<slug:slug>/feed.atom", history.feed, name="board_feed"),
    # Challenges
    path("boards/<slug:slug>/rules/", challenges.rules, name="challenge_rules"),
    path("boards/<slug:slug>/ranking/", challenges.ranking_page, name="ranking"),
    path("boards/<slug:slug>/ranking.<str:extension>", challenges.export_ranking, name="export_ranking"),
    path("submissions/<uuid:pk>/final/", challenges.choose_final, name="choose_final"),
    # Comparing and citing
    path("boards/<slug:slug>.<str:extension>", exports.export, name="export"),
    path("boards/<slug:slug>/charts/<slug:name>.<slug:extension>", exports.chart, name="chart"),
    path("compare/", comparison.compare_page, name="compare"),
    path("across/", comparison.across_page, name="across"),
    path("across.<str:extension>", exports.export_across, name="export_across"),
    path("references/", guide.references_page, name="references"),
    path("references.bib", exports.all_references, name="references_bib"),
    path("how-to-submit/", guide.how_to_submit, name="how_to_submit"),
    # Results
    path("submit/", submissions.submit, name="submit"),
    path("submissions/", submissions.my_submissions, name="my_submissions"),
    path("submissions/<uuid:pk>/", submissions.submission_page, name="submission"),
    path("submissions/<uuid:pk>/publish/", own_entries.publish, name="publish"),
    path("entries/<int:pk>/", entries.entry_page, name="entry"),
    path("entries/<int:pk>/edit/", own_entries.edit, name="edit_entry"),
    path("entries/<int:pk>/withdraw/", own_entries.withdraw, name="withdraw_entry"),
    path("entries/<int:pk>/offer/", own_entries.offer_again, name="offer_entry"),
    path("entries/<int:pk>/reveal/", own_entries.reveal, name="reveal_entry"),
    # Accounts, curators and programs
    path("account/", accounts.account, name="account"),
    path("account/tokens/<int:pk>/revoke/", accounts.revoke_token, name="revoke_token"),
    path("account/delete/", accounts.delete, name="delete_account"),
    path("accounts/", include("allauth.urls")),
    path("admin/", curation.urls),
    path("api/v1/docs", reference_page, name="api_reference"),
    path("api/v1/", api.urls),
    path("healthz", status.healthz, name="healthz"),
    path("robots.txt", status.robots),
    path("status/", status.status_page, name="status"),
]
handler400 = "leaderboard.web.errors.bad_request"
handler403 = "leaderboard.web.errors.forbidden"
handler404 = "leaderboard.web.errors.not_found"
handler500 = "leaderboard.web.errors.server_error"
