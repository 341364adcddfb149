from django import template
from django.conf import settings

from leaderboard.models import User
from leaderboard.services.accounts import has_verified_email

register = template.Library()


@register.inclusion_tag("accounts/_no_mail.html")
def no_mail_notice() -> dict[str, object]:
    return {"configured": settings.EMAIL_CONFIGURED}


@register.filter
def needs_verifying(user: User) -> bool:
    return not has_verified_email(user)
