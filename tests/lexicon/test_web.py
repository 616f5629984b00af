import random
from contextlib import suppress

import pytest

import clinterm
from clinterm import ClintermError, UsageError
from clinterm.cli import main
from clinterm.lexicon.web import download, site
from clinterm.lexicon.web.glossary import read_glossary

OBO = "format-version: 1.2\n[Term]\nid: DOID:1\nname: gout\n"


def crawled(server, path="/", **options):
    lexicon = clinterm.crawl_lexicon(server.url + path, delay=0, **options)
    return {each.term: each.page.removeprefix(server.url) for each in lexicon}


def defining(term, *links):
    return f"<dl><dt>{term}<dd>Meaning</dl>" + "".join(f'<a href="{x}">see</a>' for x in links)


def test_each_layout_of_glossary_gives_its_terms_and_their_pages(serve):
    index = '<nav><a href="/x/a">A</a> <a href="/x/b">B</a> <h2>Donate</h2><p>Now</p></nav>'
    server = serve(
        {
            "/words/": index + defining("Intraocular pressure (IOP):", "table", "/shop/"),
            "/words/table": "<table><tr><th>Term<th>Meaning<tr><td>Ménière disease<td>x</table>",
            "/x/a": '<ul><li><a href="/y">Amblyopia</a><li><a href="#">Back to top</a></ul>',
            "/x/b": "<h2>B</h2><h3>Bleb</h3><p>A <b>raised</b> area<p><b>Bulla</b>: a blister",
        }
    )
    assert crawled(server, "/words/") == {
        "Intraocular pressure": "/words/",
        "IOP": "/words/",
        "Ménière disease": "/words/table",
        "Amblyopia": "/x/a",
        "Bleb": "/x/b",
        "Bulla": "/x/b",
    }
    assert "/shop/" not in server.asked


def test_robots_and_other_sites_are_left_alone_even_by_redirect(serve):
    other = serve({"/": defining("elsewhere")})
    server = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /*private",
            "/": defining("gout", "/a/private", "/in", "/out", other.url, "mailto:a@example.org"),
            "/in": (302, {"Location": "/b/private"}, ""),
            "/out": (302, {"Location": other.url}, ""),
        }
    )
    assert list(crawled(server)) == ["gout"]
    assert (server.asked, other.asked) == (["/robots.txt", "/", "/in", "/out"], [])


def test_a_failing_robots_file_stops_the_crawl(serve):
    server = serve({"/robots.txt": (500, {}, ""), "/": defining("gout")})
    with pytest.raises(ClintermError, match="No terms"):
        crawled(server)
    assert server.asked == ["/robots.txt"]


def test_errors_loops_and_busy_pages_do_not_stop_it(serve):
    server = serve(
        {
            "/": defining("gout", "/gone", "/loop", "/busy", "/moved", "/empty", "http://[", "/"),
            "/loop": (301, {"Location": "/loop"}, ""),
            "/busy": [(429, {"Retry-After": "0"}, ""), defining("acne")],
            "/moved": (301, {"Location": "/new"}, ""),
            "/new": defining("iritis"),
            "/empty": "",
        }
    )
    assert crawled(server) == {"gout": "/", "acne": "/busy", "iritis": "/new"}


def test_it_is_bounded_and_waits_as_the_site_asks(serve, monkeypatch):
    waits = []
    monkeypatch.setattr(site.time, "sleep", waits.append)
    pages = {f"/{n}": defining(f"term {n}", f"/{n + 1}") for n in range(20)}
    server = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 50", **pages})
    assert len(crawled(server, "/0", max_pages=3)) == 3
    assert sum(wait > 25 for wait in waits) == 3


def test_any_bytes_are_a_page_or_are_skipped():
    choose = random.Random(3)
    parts = [
        b"<dt>",
        b"<a href='//['>",
        b"<base href=':'>",
        b"gout",
        b"\xff",
        b"\0",
        b"<nav>",
        b"<!--",
    ]
    for _ in range(100):
        page = site.Page("http://127.0.0.1/", b"".join(choose.choices(parts, k=5)), "utf-8")
        with suppress(site.Skipped):
            assert all(read_glossary(page, in_index=True).defined)


def test_only_web_addresses_are_taken(tmp_path):
    with pytest.raises(UsageError):
        clinterm.crawl_lexicon(tmp_path.as_uri())
    with pytest.raises(UsageError):
        clinterm.download_lexicon("doid", url=tmp_path.as_uri())


def test_download_follows_the_publishers_redirect(serve, monkeypatch, tmp_path):
    server = serve({"/doid.obo": (302, {"Location": "/release"}, ""), "/release": OBO})
    monkeypatch.setattr(download, "PUBLISHERS", {"doid": f"{server.url}/doid.obo"})
    assert main(["lexicon", "download", "DO", "-o", str(tmp_path / "L")]) == 0
    assert clinterm.lookup("gout", lexicons=tmp_path / "L")["code"] == ["DOID:1"]
    assert main(["lexicon", "download", "snomed", "-o", str(tmp_path / "L")]) == 2


@pytest.mark.parametrize(
    "answer",
    [(200, {"Content-Length": 999}, OBO), (404, {}, ""), "<html>Sign in</html>", "Try later"],
)
def test_a_failed_download_leaves_the_old_file(serve, tmp_path, answer):
    server, output = serve({"/x": answer}), tmp_path / "L"
    output.write_text("old")
    assert main(["lexicon", "download", "hpo", "--url", f"{server.url}/x", "-o", str(output)]) == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
