from django.core.validators import URLValidator

validate_link = URLValidator(
    schemes=["http", "https"], message="Enter a link that starts with http:// or https://."
)
