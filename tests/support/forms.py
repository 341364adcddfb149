"""Sending a page's form back as a browser would."""

from html.parser import HTMLParser


class Fields(HTMLParser):
    """The values of a page's inputs, menus and text areas."""

    def __init__(self, html):
        super().__init__()
        self.values, self.open = {}, None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "input" and attrs.get("type") in ("radio", "checkbox"):
            if "checked" in attrs:
                self.values[attrs["name"]] = attrs.get("value", "on")
        elif tag == "input" and "name" in attrs and attrs.get("type") not in ("submit", "file"):
            self.values[attrs["name"]] = attrs.get("value", "")
        elif tag in ("select", "textarea"):
            self.open = attrs["name"]
        elif tag == "option" and "selected" in attrs:
            self.values[self.open] = attrs["value"]

    def handle_data(self, data):
        if self.lasttag == "textarea" and self.open:
            self.values[self.open] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.open = None


def open_form(browser, address, page=None):
    """A function that sends the form as it is now, with some fields changed. None unticks a box."""
    shown = Fields((page or browser.get(address)).text).values

    def send(**changes):
        data = {name: value for name, value in {**shown, **changes}.items() if value is not None}
        return browser.post(address, data, follow=True)

    return send
