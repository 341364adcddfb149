from django import template
from django.conf import settings

register = template.Library()


@register.inclusion_tag("accounts/_no_mail.html")
def no_mail_notice() -> dict[str, object]:
    return {"configured": settings.EMAIL_CONFIGURED}
