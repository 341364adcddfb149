from django import forms

from .fields import LineField


class TokenForm(forms.Form):
    name = LineField(label="Name of a new token", max_length=60)
