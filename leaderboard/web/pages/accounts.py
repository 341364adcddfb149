import secrets
from functools import partial

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from leaderboard.core.errors import Refusal
from leaderboard.models import ApiToken
from leaderboard.services.account_deletion import delete_account
from leaderboard.services.accounts import TOKEN_PREFIX, create_token, find_token
from leaderboard.web.forms.accounts import TokenForm
from leaderboard.web.forms.refusals import attempt
from leaderboard.web.requests import SignedInRequest


@login_required
@never_cache
def account(request: SignedInRequest) -> HttpResponse:
    form = TokenForm(request.POST or None)
    # Shown in this response alone: a redirect would have to carry it in a cookie.
    secret = attempt(form, partial(_token_for_form, request))
    if not form.errors:
        form = TokenForm()
    return render(request, "accounts/account.html", {"form": form, "secret": secret})


def _token_for_form(request: SignedInRequest, name: str, nonce: str) -> str | None:
    """A form makes one token, and shows that again after a second click or a reload, unless it is revoked."""
    seed = salted_hmac(
        "token", f"{request.session.session_key} {nonce or secrets.token_hex()}", algorithm="sha256"
    )
    secret, used = TOKEN_PREFIX + seed.hexdigest()[:48], request.session.get("token_forms", [])
    if nonce and nonce in used:
        return secret if find_token(secret) else None
    create_token(request.user, name, secret)
    request.session["token_forms"] = [*used, nonce]
    return secret


@login_required
@require_POST
def revoke_token(request: SignedInRequest, pk: int) -> HttpResponse:
    """A token that is gone already, as after a second click, is no error."""
    if ApiToken.objects.filter(pk=pk).exclude(user=request.user).exists():
        raise Http404
    request.user.tokens.filter(pk=pk).delete()
    messages.success(request, "The token no longer works.")
    return redirect("account")


@login_required
@reauthentication_required
def delete(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "accounts/delete.html")
    try:
        delete_account(request.user, request.POST.get("email", ""), withdraw="withdraw" in request.POST)
    except Refusal as refusal:
        return render(request, "accounts/delete.html", {"refusal": refusal}, status=refusal.status)
    logout(request)
    messages.success(request, "Your account has been deleted.")
    return redirect("home")
