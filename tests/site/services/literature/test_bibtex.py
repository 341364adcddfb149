"""Entries in the styles in which Google Scholar, DBLP, arXiv, Crossref and publishers export them."""

import pytest
from django.core.exceptions import ValidationError

from leaderboard.services.literature.authors import author_lines, authors_as_typed
from leaderboard.services.literature.bibtex import parse_bibtex, problems_of
from leaderboard.services.literature.latex import plain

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
        (r"Tags {\textbar} {\textless}5{\textgreater} im\textunderscore tag", "Tags | <5> im_tag"),
        (r"394{\unicode{8211}}410, Ma\unicode{x142}y", "394–410, Mały"),
        (r"{\LaTeX} {\bf at} \~{}10 im\-ages", "LaTeX at ~10 images"),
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
        ("Ada Byron, Alan Turing", "Byron, Ada\nTuring, Alan"),
        ("Ada Byron, Alan Turing et al.", "Byron, Ada\nTuring, Alan\nothers"),
    ],
)
def test_typed_authors_are_split_into_people(typed, stored):
    assert author_lines(typed) == stored


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("A. Smith, B. Jones, C. Wu", "Smith, A.\nJones, B.\nWu, C."),
        ("A. Smith, B. Jones", "Smith, A.\nJones, B."),
        ("Smith, A., Jones, B.-C., & Wu, C. D.", "Smith, A.\nJones, B.-C.\nWu, C. D."),
        ("A. Smith And B. Jones", "Smith, A.\nJones, B."),
        ("张伟, 李娜", "张伟\n李娜"),
        ("张伟，李娜、王芳", "张伟\n李娜\n王芳"),
        ("山田, 太郎 and 鈴木, 花子", "山田, 太郎\n鈴木, 花子"),
        ("Wei LI and Na WU and Andrew NG", "LI, Wei\nWU, Na\nNG, Andrew"),
        ("Garcia Marquez, Gabriel Jose and Byron, Ada", "Garcia Marquez, Gabriel Jose\nByron, Ada"),
        ("Henry Ford Jr. and King, Martin Luther, Jr.", "Ford, Jr., Henry\nKing, Jr., Martin Luther"),
        ("M&uuml;ller, Ada; {Barnes and Noble}", "Müller, Ada\nBarnes and Noble"),
        (
            "family=Maaten, given=Laurens, prefix=van der, useprefix=true and family=Byron, given=Ada",
            "van der Maaten, Laurens\nByron, Ada",
        ),
    ],
)
def test_authors_read_alike_typed_and_in_bibtex(written, stored):
    [paper] = parse_bibtex(f"@misc{{k, author={{{written}}}}}")
    assert paper.authors == author_lines(written) == author_lines(authors_as_typed(stored)) == stored


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("author={Ada Byron, Alan Turing}", "one author or two"),
        ("author={Smith, Jones, Wu}", "how many authors"),
        ("author={Chan AB and Wu C}", "which part of “Chan AB”"),
        ("author={Smith J., Jones B.-C.}", "which part of “Smith J.”"),
        ("author={Иванов И.И. and Петров П.П.}", "which part of “Иванов И.И.”"),
        (r"title={\ourmethod: Tags}", r"\ourmethod is unknown"),
    ],
)
def test_what_would_be_guessed_or_lost_is_refused(fields, cause):
    with pytest.raises(ValidationError) as caught:
        parse_bibtex(f"@misc{{k, {fields}}}")
    assert cause in caught.value.messages[0]


@pytest.mark.parametrize(
    ("degree", "source"),
    [("phdthesis", "PhD thesis"), ("Master's thesis", "Master's thesis"), ("Habilitation", "Thesis")],
)
def test_a_biblatex_thesis_keeps_its_subtitle_degree_and_place(degree, source):
    [paper] = parse_bibtex(
        f"@thesis{{k, author={{Lee, Ann}}, title={{Tags}}, subtitle={{A Study}}, type={{{degree}}},"
        "institution={MIT}, location={Boston}, date={2007-05}}"
    )
    assert (paper.title, paper.source) == ("Tags: A Study", f"{source}, MIT, Boston, 2007")


def test_comments_are_skipped_and_a_percent_sign_in_a_value_is_not():
    [paper] = parse_bibtex(
        """% From ada@example.org {
        % @misc{old, title={Old}}
        @misc{k, title={Nearly 100
          % of Tags}, % or @all
          % year=1999,
          journal="50% Journal", year=2020} % end @"""
    )
    assert (paper.title, paper.venue, paper.year) == ("Nearly 100 % of Tags", "50% Journal", 2020)


@pytest.mark.parametrize(
    ("note", "link"),
    [
        (r"\url{https://example.org}", "https://example.org"),
        (r"\url{www.example.org}", ""),
        (r"\url{https://example.org}, \emph{seen in May}", ""),
        (r"\url{https://example.org} and \url{https://example.com}", ""),
    ],
)
def test_a_note_gives_the_link_only_if_it_is_one(note, link):
    [paper] = parse_bibtex(f"@article{{a, author={{Lee, A.}}, title={{T}}, year=2020, note={{{note}}}}}")
    assert (paper.url, problems_of(paper)) == (link, [])


def test_only_a_web_page_may_lack_authors_and_year():
    page, paper = parse_bibtex(
        r"@misc{a, title={README}, howpublished={\url{https://example.org/a_b}}} @article{b, title={T}}"
    )
    assert (problems_of(page), page.link, page.short, page.source) == (
        [],
        "https://example.org/a_b",
        "README",
        "",
    )
    assert problems_of(paper) == ["The paper has no authors.", "The paper has no year."]
