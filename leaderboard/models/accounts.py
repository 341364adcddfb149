from typing import Any, ClassVar

from django.contrib.auth.models import AbstractBaseUser, BaseUserManager, PermissionsMixin
from django.db import models, transaction
from django.utils import timezone
from django.utils.functional import cached_property

CURATORS = "Curators"


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str, password: str | None = None, *, is_superuser: bool = False) -> "User":
        """An account made by the site's operator, who thereby vouches for its address."""
        user = self.model(email=email.lower(), is_superuser=is_superuser)
        user.set_password(password)
        user.save()
        user.emailaddress_set.create(email=user.email, verified=True, primary=True)
        return user

    def create_superuser(self, email: str, password: str | None = None) -> "User":
        return self.create_user(email, password, is_superuser=True)

    def curators(self) -> models.QuerySet["User"]:
        return self.filter(
            models.Q(groups__name=CURATORS) | models.Q(is_superuser=True), is_active=True
        ).distinct()


class User(AbstractBaseUser, PermissionsMixin):
    """An account is only an address; the name that an entry shows belongs to the entry.

    One that is not active has been suspended by a curator.
    """

    email = models.EmailField(unique=True)
    is_active = models.BooleanField(default=True)
    date_joined = models.DateTimeField(default=timezone.now)

    emailaddress_set: "models.Manager[Any]"
    objects: ClassVar[UserManager] = UserManager()
    USERNAME_FIELD = EMAIL_FIELD = "email"

    def save(self, *args: Any, **kwargs: Any) -> None:
        """A new password ends the account's tokens, as it ends its sessions, however it was set."""
        new_password = self._password is not None  # type: ignore[attr-defined]
        with transaction.atomic():
            super().save(*args, **kwargs)
            if new_password:
                self.tokens.all().delete()

    @cached_property
    def is_staff(self) -> bool:
        """Whether the user is a curator, under the name that Django's admin asks for."""
        return self.is_superuser or self.groups.filter(name=CURATORS).exists()


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(default=timezone.now)
    last_used = models.DateField(null=True, blank=True)

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return self.name
