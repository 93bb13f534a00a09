"""Rendering reads no file and no URL but our own assets and the logo."""

import io
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pypdf
import pytest
from commands import Markup
from PIL import Image

import explainer

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40">{}</svg>'


@pytest.fixture
def server():
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/picture.png", asked
        server.shutdown()


@pytest.fixture
def private():
    Image.new("RGB", (37, 37), "magenta").save("private.png")
    return Path("private.png").absolute()


def template(name, content):
    Path("own").mkdir()
    Path("own", name).write_text(content)
    return {"template": "own"}


def assert_nothing_embedded(report):
    with suppress(explainer.ExplainerError):  # a refusal is as good
        reader = pypdf.PdfReader(io.BytesIO(report.pdf()))
        assert not reader.attachments
        assert not [picture for page in reader.pages for picture in page.images]


@pytest.mark.parametrize("way", ["template", "logo"])
def test_the_pdf_follows_no_link(tree, server, private, way):
    url, asked = server
    links = url, private.as_uri(), private, private.name
    if way == "template":
        tags = (
            '<img alt="x" src="{0}"><link rel="attachment" href="{0}"><style>@import "{0}";</style>'
        )
        options = template("masthead.html", "".join(map(tags.format, links)))
    else:
        images = "".join(f'<image href="{link}" width="40" height="40"/>' for link in links)
        Path("logo.svg").write_text(SVG.format(images))
        options = {"config": {"logo": "logo.svg"}}
    assert_nothing_embedded(explainer.explain(tree, **options))
    assert asked == []


def test_the_png_follows_no_link(tree, server, private):
    url, asked = server
    images = "".join(f'<image href="{link}" width="40" height="40"/>' for link in (url, private))
    report = explainer.explain(tree, **template("standalone.svg", SVG.format(images)))
    with suppress(explainer.ExplainerError):
        report.save_diagram("diagram.png")
        with Image.open("diagram.png") as picture:
            assert (255, 0, 255) not in {colour for _, colour in picture.convert("RGB").getcolors()}
    assert asked == []


def test_the_html_stands_alone(tree):
    Path("logo.svg").write_text(SVG.format("<script>alert(1)</script>"))
    config = {"logo": "logo.svg"}
    source = explainer.explain(Path("model.pkl").absolute(), data="train.csv", config=config).html()
    page = Markup(source)
    links = [v for _, tag in page.tags for k, v in tag.items() if k.endswith(("src", "href"))]
    links += [part.lstrip("'\"") for part in source.split("url(")[1:]]
    assert all(link.startswith(("data:", "#")) for link in links)
    assert not page.names & {"script", "iframe", "object"}
    assert str(Path.cwd()) not in source
