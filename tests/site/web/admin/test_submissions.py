from django.core.files.storage import default_storage

from tests.support.making import browser_of, make_result, predictions


def test_a_curator_sees_both_parts_figures_of_an_unlisted_upload(admin, user, hidden):
    result = make_result(user, hidden)
    figures = [f"{each.exact_metrics['f1']:.3f}" for each in (result.evaluation, result.listed_evaluation)]
    assert figures[0] != figures[1]
    for path in ("leaderboard/submission/", f"leaderboard/submission/{result.pk}/change/"):
        page = admin.get(path).text
        assert figures[0] in page and figures[1] in page
    assert "Its owner has not seen the last column" in page


def test_only_a_curator_downloads_an_uploaded_file(admin, user, hidden):
    result = make_result(user, hidden, content := predictions(hidden))
    path = f"leaderboard/submission/{result.pk}/file/"
    response = admin.get(path)
    assert (response.getvalue(), response["Content-Disposition"]) == (
        content,
        'attachment; filename="scores.npy"',
    )
    assert browser_of(user).get(f"/admin/{path}").status_code in (302, 403)
    default_storage.delete(result.path)
    assert "no longer stored" in admin.get(path).text


def test_a_rejected_upload_shows_its_cause_and_no_figures(admin, user, hidden):
    result = make_result(user, hidden, b"nonsense")
    page = admin.get(f"leaderboard/submission/{result.pk}/change/").text
    assert "rejected" in page.lower() and "held-back" not in page
