"""Entries in the styles in which Google Scholar, DBLP, arXiv, Crossref and publishers export them."""

import pytest
from django.core.exceptions import ValidationError

from leaderboard.services.literature.bibtex import parse_bibtex, plain, problems_of
from leaderboard.web.forms.papers import author_lines

SCHOLAR = r"""@inproceedings{yavlinsky2005automated,
  title={Automated image annotation},
  author={Yavlinsky, Alexei and R{\"u}ger, Stefan and Van der Maaten, Laurens and others},
  booktitle={Image and Video Retrieval: Singapore, July 20-22, 2005. Proceedings 4},
  pages={507--517}, year={2005}, organization={Springer}
}"""
DBLP = r"""@inproceedings{DBLP:conf/eccv/DuyguluBFF02,
  author       = {Pinar Duygulu and
                  Jo{\~{a}}o F. G. de Freitas and
                  Herv{\'{e}} J{\'{e}}gou},
  editor       = {Anders Heyden},
  title        = {Object Recognition as Machine Translation: Learning a Lexicon for
                  a Fixed Image Vocabulary},
  booktitle    = {Computer Vision - {ECCV} 2002, Part {IV}},
  publisher    = {Springer},
  year         = {2002},
  url          = {https://doi.org/10.1007/3-540-47979-1\_7},
  doi          = {10.1007/3-540-47979-1\_7},
  timestamp    = {Tue, 14 May 2019 10:00:45 +0200}
}"""
ARXIV = r"""@misc{gong2014deep,
      title={Top-$k$ Ranking for 100% of Images & Tags},
      author={Yunchao Gong and Łukasz Kaiser},
      year={2014}, eprint={1312.4894}, archivePrefix={arXiv}, primaryClass={cs.CV},
}"""
CROSSREF = (
    " @article{Carneiro_2007, title={Learning <i>Semantic</i> Classes &amp; Tags}, volume={29}, "
    "url={http://dx.doi.org/10.1109/TPAMI.2007.61}, DOI={10.1109/tpami.2007.61}, number={3}, "
    "journal={IEEE Transactions}, author={Carneiro, Gustavo and Chan, Antoni B.}, year={2007}, "
    "month=Mar, pages={394–410} }"
)
IEEE = """@ARTICLE{4069257, author={Carneiro, Gustavo}, journal={TPAMI}, title={SML}, year={2007},
  volume={}, number={}, month=Sept, keywords={Supervised learning;Image retrieval}, doi={}}"""


@pytest.mark.parametrize(
    ("bibtex", "expected"),
    [
        (
            SCHOLAR,
            {
                "names": ["Alexei Yavlinsky", "Stefan Rüger", "Laurens Van der Maaten", "et al"],
                "pages": "507–517",
            },
        ),
        (
            DBLP,
            {
                "authors": "Duygulu, Pinar\nde Freitas, João F. G.\nJégou, Hervé",
                "venue": "Computer Vision - ECCV 2002, Part IV",
                "doi": "10.1007/3-540-47979-1_7",
            },
        ),
        (
            ARXIV,
            {
                "title": "Top-k Ranking for 100% of Images & Tags",
                "authors": "Gong, Yunchao\nKaiser, Łukasz",
                "venue": "arXiv:1312.4894",
                "link": "https://arxiv.org/abs/1312.4894",
            },
        ),
        (
            CROSSREF,
            {"title": "Learning Semantic Classes & Tags", "doi": "10.1109/tpami.2007.61", "year": 2007},
        ),
        (IEEE, {"source": "TPAMI, 2007"}),
        (
            "@misc{k, author={{Barnes and Noble} and Ford, Jr., Henry}, title={T}, date={2020-05}}",
            {"names": ["Barnes and Noble", "Henry Ford Jr."], "year": 2020},
        ),
        (
            "@article{k, author={A}, year=2020, title={T}, journal={}, booktitle={CVPR},url={https://a.org/~b/c%20d}}",
            {"venue": "CVPR", "url": "https://a.org/~b/c%20d"},
        ),
    ],
    ids=["scholar", "dblp", "arxiv", "crossref", "ieee", "biblatex", "empty-field"],
)
def test_exports_read_right(bibtex, expected):
    [paper] = parse_bibtex(bibtex)
    assert {name: getattr(paper, name) for name in expected} == expected
    assert problems_of(paper) == []


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (
            r"{\c{C}}elik, Erd{\H{o}}s, Mart{\'\i}n, {\v S}ivic, {\O}rsted",
            "Çelik, Erdős, Martín, Šivic, Ørsted",
        ),
        (r"{TagProp} $\sigma$ML for \emph{all}", "TagProp σML for all"),
        (r"\texttt{im2tag} in \textsf{C\#} by \mbox{k-NN} and \textsc{Svm}", "im2tag in C# by k-NN and Svm"),
        (r"Tags for $5 each", "Tags for $5 each"),
        (r"snake_case \& more", "snake_case & more"),
    ],
)
def test_latex_becomes_plain_text(latex, text):
    assert plain(latex) == text


@pytest.mark.parametrize(
    "bibtex",
    [
        "",
        "Smith 2020",
        "@article{k, title={Open",
        IEEE + IEEE,
        "@misc{k, title={" + "{" * 5000 + "}" * 5000 + "}}",
        r"@misc{k, title={\href}, author={a, b, c, d, e}}",
        "@article{k, journal=CVPR, title={T}}",
    ],
    ids=range(7),
)
def test_broken_bibtex_is_refused(bibtex):
    with pytest.raises(ValidationError):
        parse_bibtex(bibtex)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("Ada Byron, Alan Turing, and Grace Hopper", "Byron, Ada\nTuring, Alan\nHopper, Grace"),
        ("Byron, Ada; de Freitas, J. F.", "Byron, Ada\nde Freitas, J. F."),
        ("Laurens van der Maaten & A. Byron", "van der Maaten, Laurens\nByron, A."),
        ("Ada Byron et al.", "Byron, Ada\nothers"),
        ("van Gool, Luc Jan", "van Gool, Luc Jan"),
    ],
)
def test_typed_authors_are_split_into_people(typed, stored):
    assert author_lines(typed) == stored
