"""The curators' pages. They ask and show; `curation` does the work."""
