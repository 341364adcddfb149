from django.urls import include, path

from .accounts import views as accounts
from .admin.site import site as curation
from .analysis import views as analysis
from .api.reference import reference_page
from .api.root import api
from .charts import views as charts
from .entries import owner_views
from .entries import views as entries
from .exports import views as exports
from .guide import views as guide
from .history import views as history
from .literature import views as literature
from .operations import views as operations
from .submissions import views as submissions
from .tables import views as tables
from .truth import downloads

urlpatterns = [
    path("", tables.home, name="home"),
    path("metrics/", tables.metrics_page, name="metrics"),
    path("boards/<slug:slug>/", tables.board_page, name="board"),
    path("boards/<slug:slug>/files/<slug:edition>/<str:name>", downloads.download, name="download"),
    path("boards/<slug:slug>/propose/", literature.propose_page, name="propose"),
    path("boards/<slug:slug>/history/", history.history_page, name="board_history"),
    path("boards/<slug:slug>/feed.atom", history.feed, name="board_feed"),
    # Comparing and citing
    path("boards/<slug:slug>.<str:extension>", exports.export, name="export"),
    path("boards/<slug:slug>/charts/<slug:name>.<slug:extension>", charts.chart, name="chart"),
    path("compare/", analysis.compare_page, name="compare"),
    path("references/", guide.references_page, name="references"),
    path("references.bib", exports.all_references, name="references_bib"),
    path("how-to-submit/", guide.how_to_submit, name="how_to_submit"),
    # Results
    path("submit/", submissions.submit, name="submit"),
    path("submissions/", submissions.my_submissions, name="my_submissions"),
    path("submissions/<uuid:pk>/", submissions.submission_page, name="submission"),
    path("submissions/<uuid:pk>/publish/", owner_views.publish, name="publish"),
    path("entries/<int:pk>/", entries.entry_page, name="entry"),
    path("entries/<int:pk>/edit/", owner_views.edit, name="edit_entry"),
    path("entries/<int:pk>/withdraw/", owner_views.withdraw, name="withdraw_entry"),
    path("entries/<int:pk>/reveal/", owner_views.reveal, name="reveal_entry"),
    # Accounts, curators and programs
    path("account/", accounts.account, name="account"),
    path("account/tokens/<int:pk>/revoke/", accounts.revoke_token, name="revoke_token"),
    path("account/delete/", accounts.delete, name="delete_account"),
    path("accounts/", include("allauth.urls")),
    path("admin/", curation.urls),
    path("api/v1/docs", reference_page, name="api_reference"),
    path("api/v1/", api.urls),
    path("healthz", operations.healthz, name="healthz"),
    path("status/", operations.status_page, name="status"),
]
handler400 = "leaderboard.operations.errors.bad_request"
handler403 = "leaderboard.operations.errors.forbidden"
handler404 = "leaderboard.refusals.not_found"
handler500 = "leaderboard.operations.errors.server_error"
