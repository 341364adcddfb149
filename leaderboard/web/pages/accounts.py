from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from leaderboard.core.errors import Refusal
from leaderboard.services.account_deletion import delete_account
from leaderboard.services.accounts import create_token, has_verified_email
from leaderboard.web.forms.accounts import TokenForm
from leaderboard.web.requests import SignedInRequest


@login_required
@never_cache
def account(request: SignedInRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        # Shown in this response alone: a redirect would have to carry it in a cookie.
        _, secret = create_token(request.user, form.cleaned_data["name"])
        form = TokenForm()
    context = {"form": form, "secret": secret, "verified": has_verified_email(request.user)}
    return render(request, "accounts/account.html", context)


@login_required
@require_POST
def revoke_token(request: SignedInRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=pk).delete()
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
