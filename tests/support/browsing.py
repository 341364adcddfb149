"""Steps that people take in a browser."""

PASSWORD = "correct horse battery"


def sign_up(page, site, email):
    page.goto(site.url)
    page.get_by_role("link", name="Sign up").click()
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()


def sign_in(page, site, email, password=PASSWORD):
    page.goto(f"{site.url}/accounts/login/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def upload(page, site, board, path, method):
    page.goto(f"{site.url}/submit/?board={board}")
    page.get_by_label("Predictions").set_input_files(path)
    page.get_by_label("Method name").fill(method)
    page.get_by_role("button", name="Upload and score").click()


def add_to_table(page, bibtex=""):
    page.get_by_role("link", name="Add to table").click()
    page.get_by_label("BibTeX").fill(bibtex)
    page.get_by_label("No", exact=True).check()
    page.get_by_role("button", name="Add to table").click()


def save(page, reason):
    """Send a form of the admin."""
    page.get_by_label("Reason:", exact=True).fill(reason)
    page.get_by_role("button", name="Save", exact=True).click()
