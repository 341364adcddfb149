import secrets
from typing import Any

from allauth.account.forms import AddEmailForm
from allauth.account.models import EmailAddress
from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest

from leaderboard.services import accounts

from .fields import LineField


class TokenForm(forms.Form):
    name = LineField(label="Name of a new token", max_length=60)
    # Tells a form that is sent again from a new one.
    nonce = forms.CharField(
        widget=forms.HiddenInput, initial=secrets.token_hex, required=False, max_length=64
    )


class AddressForm(AddEmailForm):
    """A verified address stays until its successor is verified too. Any other is replaced at once."""

    def clean_email(self) -> str:
        email = self.cleaned_data["email"].lower()
        if accounts.belongs_to_another(email, self.user):
            raise forms.ValidationError(accounts.ADDRESS_TAKEN)
        return email

    def save(self, request: HttpRequest) -> Any:
        email, addresses = self.cleaned_data["email"], self.user.emailaddress_set
        # After a second click, the address is there already.
        if known := addresses.filter(email=email).first():
            return known
        if addresses.filter(verified=True).exists() and not settings.EMAIL_DISCARDED:
            return EmailAddress.objects.add_new_email(request, self.user, email)
        address = accounts.replace_address(self.user, email, verified=False)
        if settings.EMAIL_CONFIGURED:
            address.send_confirmation(request)
        messages.success(request, f"From now on, you sign in as {email}.")
        return address
