"""Where django-allauth must know that the worker sends letters, and that an address has one account."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.contrib import messages
from django.contrib.sites.shortcuts import get_current_site
from django.db import transaction
from django.http import HttpRequest

from leaderboard.core.mail import queue_letter
from leaderboard.models import User
from leaderboard.services import accounts


class AccountAdapter(DefaultAccountAdapter):
    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        context = {"email": email, "current_site": get_current_site(self.request), **context}
        letter = self.render_mail(template_prefix, email, context)
        queue_letter(context.get("user"), email, letter.subject, letter.body)

    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        # The password is hashed first, since that is too slow for a transaction.
        super().save_user(request, user, form, commit=False)
        if commit:
            with accounts.claiming_address():
                user.save()
        return user

    @transaction.atomic
    def confirm_email(self, request: HttpRequest, email_address: Any) -> bool:
        if accounts.belongs_to_another(email_address.email, email_address.user):
            messages.error(request, accounts.ADDRESS_TAKEN)
            return False
        return super().confirm_email(request, email_address)

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        # Following the link would make the address this account's.
        if not accounts.belongs_to_another(email, user):
            super().send_password_reset_mail(user, email, context)
